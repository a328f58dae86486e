package main

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// fromIsSubject reports whether the second argument is a subject or a context, and neither a
// version nor a file. A subject that is named like one of those is written with its context.
func (c *diffCommand) fromIsSubject(looksLikeFile bool) bool {
	if strings.HasPrefix(c.From, ":.") {
		return true
	}
	text := strings.TrimSpace(c.From)
	_, err := strconv.ParseFloat(text, 64)
	isVersion := err == nil || text == "" || strings.EqualFold(text, client.Latest)
	return !isVersion && !looksLikeFile && c.To == ""
}

// compareSubjects compares the latest versions of two subjects, or of all subjects of two contexts.
func (c *diffCommand) compareSubjects(ctx context.Context, out io.Writer) error {
	if c.To != "" || c.Past.AsOf != "" {
		return errors.New("two subjects or contexts are compared as they are now; leave out the version and --as-of")
	}
	connection, err := c.Remote.connect()
	if err != nil {
		return err
	}
	from := registry.Qualify(connection.Context(), c.Subject)
	to := registry.Qualify(connection.Context(), c.From)
	reader := upstream.New(connection.InContext(storage.DefaultContext))
	fromIsContext := from.Name() == ""
	toIsContext := to.Name() == ""
	if fromIsContext != toIsContext {
		return errors.New("a context can be compared only with another; write both like :.staging: with their colons")
	}

	if fromIsContext {
		diffs, err := reader.CompareContexts(ctx, from.Context(), to.Context())
		switch {
		case err != nil:
			return err
		case c.Output.json():
			return render.JSON(out, diffs)
		}
		render.ContextDiff(out, diffs, c.Lines)
		return nil
	}
	d, err := reader.CompareSubjects(ctx, from, to)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(out, d)
	}
	render.SubjectDiff(out, d, c.Lines)
	return nil
}
