// Package upstream checks and decodes with the schemas of any Confluent-compatible
// registry.
//
// Ours explains its own verdicts. From any other, the subject's level and
// history are fetched and explained here, and that registry's own verdict has
// the last word, since it is the one that a deploy will meet. Nothing is ever
// written.
package upstream

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
)

// Registry reads from a registry, each version once. It is not safe for
// concurrent use.
type Registry struct {
	client   *client.Client
	versions map[model.SubjectVersion]api.Schema
}

// New wraps a connection.
func New(c *client.Client) *Registry {
	return &Registry{c, map[model.SubjectVersion]api.Schema{}}
}

// version reads a version by number, also a soft-deleted one, or the latest.
func (r *Registry) version(ctx context.Context, subject string, number int32) (schema api.Schema, err error) {
	key := model.SubjectVersion{Subject: subject, Version: number}
	if schema, ok := r.versions[key]; ok {
		return schema, nil
	}
	path := client.Path("subjects", subject, "versions", "latest")
	if number != registry.Latest {
		path = client.Path("subjects", subject, "versions", fmt.Sprint(number)) + "?deleted=true"
	}
	if schema, err = client.Get[api.Schema](ctx, r.client, path); err == nil {
		r.versions[key] = schema
	}
	return schema, err
}

// beside names a reference's subject from the subject that holds the reference.
func beside(holder, subject string) string {
	return string(registry.Qualify(registry.Subject(holder).Context(), subject))
}

// imports fetches the closure of the references of a subject's schema.
func (r *Registry) imports(ctx context.Context, subject string, references []model.Reference) ([]compat.Import, error) {
	fetched := 0
	fetch := func(holder string, reference model.Reference) (api.Schema, error) {
		fetched++
		if fetched > registry.DefaultReferences {
			return api.Schema{}, fmt.Errorf("the schema has over %d references, direct and indirect", registry.DefaultReferences)
		}
		target := beside(holder, reference.Subject)
		schema, err := r.version(ctx, target, reference.Version)
		if err != nil {
			return schema, fmt.Errorf("the reference %.200q cannot be fetched: %w", reference.Name, err)
		}
		schema.Subject = target
		return schema, nil
	}
	root := api.Schema{Subject: subject, Content: model.Content{References: references}}
	closure, err := refs.Closure(root, func(user api.Schema) (links []refs.Link[api.Schema]) {
		for _, reference := range user.References {
			links = append(links, refs.Link[api.Schema]{
				Name:  reference.Name,
				Fetch: func() (api.Schema, error) { return fetch(user.Subject, reference) },
			})
		}
		return links
	})
	imports := make([]compat.Import, len(closure))
	for i, imported := range closure {
		imports[i] = compat.Import{Name: imported.Name, Text: imported.Target.Text}
	}
	return imports, err
}

// parse reads content that a subject holds.
func (r *Registry) parse(ctx context.Context, subject string, content model.Content) (compat.Schema, error) {
	format, err := files.Named(cmp.Or(content.Type, model.DefaultType))
	if err != nil {
		return nil, err
	}
	imports, err := r.imports(ctx, subject, content.References)
	if err != nil {
		return nil, err
	}
	schema, err := format.Parse(ctx, compat.Source{Text: content.Text, Imports: imports, Lenient: true})
	if err != nil && ctx.Err() == nil {
		return nil, &registry.InvalidSchema{Type: format.Name(), Cause: err}
	}
	return schema, err
}

// Writer fetches the schema that a message names. The subject, if any, picks
// the context that an id counts in.
func (r *Registry) Writer(ctx context.Context, message message.Message, subject string) (api.Schema, compat.Schema, error) {
	path := client.Path("schemas", "ids", strconv.Itoa(int(message.ID)))
	if message.GUID != nil {
		path = client.Path("schemas", "guids", message.GUID.String())
	} else if subject != "" {
		path += "?subject=" + url.QueryEscape(subject)
	}
	found, err := client.Get[api.Schema](ctx, r.client, path)
	if err != nil {
		return found, nil, fmt.Errorf("the message names %v: %w", message, err)
	}
	schema, err := r.parse(ctx, cmp.Or(found.Subject, subject), found.Content)
	if err != nil {
		return found, nil, fmt.Errorf("%v cannot be read: %w", message, err)
	}
	return found, schema, nil
}
