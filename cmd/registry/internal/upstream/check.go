package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Proposal is a file that someone means to register.
type Proposal struct {
	Subject string
	// File is read but not linked.
	File   *files.File
	Search files.Search
	// References are those that the author gave; the rest are inferred.
	References []model.Reference
	Normalize  bool
	// Tables names formats that must take the schema, beyond the policy's.
	Tables []string
	// Rules, if set, replaces the rule set that the new version would inherit.
	Rules *model.RuleSet
}

// checking is a proposal on its way to a report.
type checking struct {
	*Registry
	Proposal
	// latest is empty for a subject without live versions.
	latest api.Schema
	pinned map[files.Reference]*model.Reference
	// unregistered lists the imported files that the registry does not have.
	unregistered []string
	notes        []string
}

// Check gives the verdict that registering a file would get.
func (r *Registry) Check(ctx context.Context, p Proposal) (report check.Report, err error) {
	c, content, err := r.begin(ctx, p)
	if err != nil {
		return report, err
	}
	if len(c.unregistered) > 0 {
		report, _, err = c.judgeHere(ctx, content)
	} else {
		report, err = c.ask(ctx, content)
	}
	report.Notes = slices.Concat(c.notes, report.Notes)
	return report, err
}

// begin reads the subject and finds the references.
func (r *Registry) begin(ctx context.Context, p Proposal) (c *checking, content model.Content, err error) {
	c = &checking{Registry: r, Proposal: p, pinned: map[files.Reference]*model.Reference{}}
	if c.latest, err = r.version(ctx, p.Subject, registry.Latest); err != nil && !absent(err) {
		return c, content, err
	}
	if c.latest.Text == "" {
		c.note("The subject %.300q has no version yet, so there is nothing to compare with.", p.Subject)
	}
	content = model.Content{Type: p.File.Format.Name(), Text: p.File.Text, RuleSet: p.Rules}
	content.References, err = c.references(ctx)
	return c, content, err
}

func (c *checking) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// absent is true for Confluent's codes alone, so that a wrong URL's 404 never
// passes for an empty subject.
func absent(err error) bool {
	return slices.Contains([]errcode.Code{errcode.SubjectNotFound, errcode.VersionNotFound, errcode.SchemaNotFound}, errcode.Of(err))
}

// unsupported reports whether a registry lacks a route. A gateway may answer
// for it, with a refusal of its own.
func unsupported(err error) bool {
	return slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, errcode.Of(err).Status())
}

func (c *checking) query() string { return fmt.Sprint("?normalize=", c.Normalize) }

func (c *checking) ask(ctx context.Context, content model.Content) (check.Report, error) {
	path := "/ext/v1" + client.Path("subjects", c.Subject, "check") + c.query()
	for _, table := range c.Tables {
		path += "&table=" + url.QueryEscape(table)
	}
	report, err := client.Send[check.Report](ctx, c.client, http.MethodPost, path, content)
	switch {
	case errors.Is(err, errcode.InvalidSchema): // Parsing it here tells the file and line.
		if fault := c.parses(ctx, content.References); errors.As(fault, new(*files.Fault)) {
			return report, fault
		}
	case unsupported(err) && !errors.Is(err, errcode.Forbidden):
		return c.askAnother(ctx, content)
	}
	return report, err
}

// propose parses the file with references that the registry has, and with the
// imported files that it lacks.
func (c *checking) propose(ctx context.Context, content model.Content, how check.Parsing) (check.Proposal, error) {
	imports, err := c.imports(ctx, c.Subject, content.References)
	if err != nil {
		return check.Proposal{}, err
	}
	if len(c.unregistered) > 0 {
		for _, local := range c.File.Source().Imports {
			if !slices.ContainsFunc(imports, func(i compat.Import) bool { return i.Name == local.Name }) {
				imports = append(imports, local)
			}
		}
	}
	proposal, err := check.Propose(ctx, c.File.Format, content, imports, how)
	return proposal, c.File.Blame(err)
}

// parses reports what keeps the file from parsing with some references.
func (c *checking) parses(ctx context.Context, references []model.Reference) error {
	_, err := c.propose(ctx, model.Content{Text: c.File.Text, References: references}, check.Parsing{Strict: true})
	return err
}

// judgeHere reaches the verdict in this process, from the subject's settings and
// versions. It also gives the contract that a registration would complete.
func (c *checking) judgeHere(ctx context.Context, content model.Content) (check.Report, model.Content, error) {
	config, err := c.config(ctx, c.Subject)
	if err != nil {
		return check.Report{}, content, err
	}
	content = content.Canonical().Inherit(&c.latest.Content, config)
	proposal, err := c.propose(ctx, content, check.ParsingFor(config, c.Normalize))
	if err != nil {
		return check.Report{}, content, err
	}
	source := &remoteSubject{registry: c.Registry, ctx: ctx, subject: c.Subject, config: config, latest: c.latest, tables: c.Tables}
	verdict, err := check.Judge(ctx, source, proposal, 0)
	if err != nil {
		return check.Report{}, content, err
	}
	return verdict.Report(ctx, check.Options{}), content, ctx.Err()
}
