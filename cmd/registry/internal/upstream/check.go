package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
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
	// File has been read but not linked.
	File   *files.File
	Search files.Search
	// References are those that the author gave; the rest are inferred.
	References []model.Reference
	Normalize  bool
	// Tables names table formats that must accept the schema, besides those in the policy.
	Tables []string
	// Rules, if set, replaces the rule set that the new version would inherit.
	Rules *model.RuleSet
}

// checker holds the state of one check.
type checker struct {
	*Registry
	Proposal
	// latest is the subject's latest version. It is empty if there is no live one.
	latest api.Schema
	// resolved remembers the version found for each imported file, or nil for none.
	resolved map[files.Reference]*model.Reference
	// unregistered lists the imported files that were not found in the registry.
	unregistered []missingImport
	notes        []string
}

// Check gives the verdict that registering a file would get.
func (r *Registry) Check(ctx context.Context, p Proposal) (check.Report, error) {
	c, content, err := r.prepare(ctx, p)
	if err != nil {
		return check.Report{}, err
	}
	var report check.Report
	if len(c.unregistered) > 0 { // The registry cannot parse the schema without them.
		report, _, err = c.judgeLocally(ctx, content)
	} else {
		report, err = c.askRegistry(ctx, content)
	}
	report.Notes = slices.Concat(c.notes, report.Notes)
	return report, err
}

// prepare reads the subject's latest version, and returns the content to register,
// with its references.
func (r *Registry) prepare(ctx context.Context, p Proposal) (*checker, model.Content, error) {
	latest, err := r.version(ctx, p.Subject, registry.Latest)
	if err != nil && !notFound(err) {
		return nil, model.Content{}, err
	}
	c := &checker{Registry: r, Proposal: p, latest: latest, resolved: map[files.Reference]*model.Reference{}}
	if latest.Text == "" {
		c.note("The subject %.300q has no version yet, so there is nothing to compare with.", p.Subject)
	}
	references, err := c.references(ctx)
	if err != nil {
		return nil, model.Content{}, err
	}
	return c, model.Content{Type: p.File.Format.Name(), Text: p.File.Text, References: references, RuleSet: p.Rules}, nil
}

// target is the subject that the new version would join, and in whose context its references lie.
// It differs from the proposal's subject if that is an alias.
func (c *checker) target() string { return cmp.Or(c.latest.Subject, c.Subject) }

func (c *checker) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// notFound reports whether the registry lacks a subject, version or schema. It takes
// only Confluent's codes, so that the 404 of a wrong URL never passes for an empty subject.
func notFound(err error) bool {
	switch errcode.Of(err) {
	case errcode.SubjectNotFound, errcode.VersionNotFound, errcode.SchemaNotFound:
		return true
	default:
		return false
	}
}

// unsupported reports whether a registry lacks a route. A gateway in front of it may
// answer 403 for a route that it does not know.
func unsupported(err error) bool {
	switch errcode.Of(err).Status() {
	case http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return true
	default:
		return false
	}
}

// askRegistry gets the report from our check route, or else through Confluent's routes.
func (c *checker) askRegistry(ctx context.Context, content model.Content) (check.Report, error) {
	report, err := c.client.Check(ctx, c.Subject, content, client.CheckOptions{Normalize: c.Normalize, Tables: c.Tables})
	switch {
	case errors.Is(err, errcode.InvalidSchema):
		// The registry's error names no file, but that of a local parse does.
		if located, ok := errors.AsType[*files.Error](c.tryParse(ctx, content.References)); ok {
			return report, located
		}
	case unsupported(err) && !errors.Is(err, errcode.Forbidden): // Forbidden is our own "you may not".
		return c.askConfluent(ctx, content)
	}
	return report, err
}

// propose parses the file. Its imports come from the registry, and from the disk
// where the registry lacks them.
func (c *checker) propose(ctx context.Context, content model.Content, parsing check.Parsing) (check.Proposal, error) {
	imports, err := c.imports(ctx, c.target(), content.References)
	if err != nil {
		return check.Proposal{}, err
	}
	if len(c.unregistered) > 0 {
		for _, local := range c.File.Source().Imports {
			fetched := slices.ContainsFunc(imports, func(i compat.Import) bool { return i.Name == local.Name })
			if !fetched {
				imports = append(imports, local)
			}
		}
	}
	proposal, err := check.Propose(ctx, c.File.Format, content, imports, parsing)
	return proposal, c.File.Locate(err)
}

// tryParse returns the error, if any, of parsing the file with the given references.
func (c *checker) tryParse(ctx context.Context, references []model.Reference) error {
	content := model.Content{Text: c.File.Text, References: references}
	_, err := c.propose(ctx, content, check.Parsing{Strict: true})
	return err
}

// judgeLocally reaches the verdict in this process, from the subject's settings and
// versions. It also returns the content with the metadata and rules that it would inherit.
func (c *checker) judgeLocally(ctx context.Context, content model.Content) (check.Report, model.Content, error) {
	config, err := c.governingConfig(ctx, c.Subject)
	if err != nil {
		return check.Report{}, content, err
	}
	content = content.Canonical().Inherit(&c.latest.Content, config)
	proposal, err := c.propose(ctx, content, check.ParsingFor(config, c.Normalize))
	if err != nil {
		return check.Report{}, content, err
	}
	source := &remoteSubject{
		registry: c.Registry,
		ctx:      ctx,
		subject:  c.Subject,
		config:   config,
		latest:   c.latest,
		tables:   c.Tables,
	}
	verdict, err := check.Judge(ctx, source, proposal, 0)
	if err != nil {
		return check.Report{}, content, err
	}
	return verdict.Report(ctx, check.Options{}), content, ctx.Err()
}
