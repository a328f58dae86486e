package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/lakehouse"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/internal/rulecheck"
	"github.com/schemaregistry/schema-registry/internal/sources"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// Proposal is a file that someone means to register.
type Proposal struct {
	Subject string
	// File is read but not linked.
	File   *sources.File
	Search sources.Search
	// References are those that the author gave; the rest are inferred.
	References []model.Reference
	Normalize  bool
	// Tables names formats that must take the schema, beyond the policy's.
	Tables []string
	// Rules, if set, replaces the rule set that the new version would inherit.
	Rules *model.RuleSet
}

// check is a proposal on its way to a report.
type check struct {
	*Registry
	Proposal
	// latest is empty for a subject without live versions.
	latest wire.Schema
	pinned map[sources.Reference]*model.Reference
	// unregistered lists the imported files that the registry does not have.
	unregistered []string
	notes        []string
}

// Check gives the verdict that registering a file would get.
func (r *Registry) Check(ctx context.Context, p Proposal) (report wire.Report, err error) {
	c, content, err := r.begin(ctx, p)
	if err != nil {
		return report, err
	}
	if len(c.unregistered) > 0 {
		report, err = c.judgeHere(ctx, content.References)
	} else {
		report, err = c.ask(ctx, content)
	}
	report.Notes = slices.Concat(c.notes, report.Notes)
	return report, err
}

// begin reads the subject and finds the references.
func (r *Registry) begin(ctx context.Context, p Proposal) (c *check, content model.Content, err error) {
	c = &check{Registry: r, Proposal: p, pinned: map[sources.Reference]*model.Reference{}}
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

func (c *check) note(format string, args ...any) {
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

func (c *check) query() string { return fmt.Sprint("?normalize=", c.Normalize) }

func (c *check) ask(ctx context.Context, content model.Content) (wire.Report, error) {
	path := "/ext/v1" + client.Path("subjects", c.Subject, "check") + c.query()
	for _, table := range c.Tables {
		path += "&table=" + url.QueryEscape(table)
	}
	report, err := client.Send[wire.Report](ctx, c.client, http.MethodPost, path, content)
	switch {
	case errors.Is(err, errcode.InvalidSchema): // Parsing it here tells the file and line.
		if _, fault := c.schema(ctx, content.References, model.Config{}); errors.As(fault, new(*sources.Fault)) {
			return report, fault
		}
	case unsupported(err) && !errors.Is(err, errcode.Forbidden):
		return c.askAnother(ctx, content)
	}
	return report, err
}

// schema parses the file with references that the registry has, and with the
// imported files that it lacks.
func (c *check) schema(ctx context.Context, references []model.Reference, config model.Config) (compat.Schema, error) {
	imports, err := c.imports(ctx, c.Subject, references)
	if err != nil {
		return nil, err
	}
	src := c.File.Source()
	if len(c.unregistered) > 0 {
		for _, local := range src.Imports {
			if !slices.ContainsFunc(imports, func(i compat.Import) bool { return i.Name == local.Name }) {
				imports = append(imports, local)
			}
		}
	}
	src.Imports, src.Lenient = imports, !model.Or(config.ValidateNewSchemas, true)
	src.Unvalidated = src.Lenient
	schema, err := c.File.Format.Parse(ctx, src)
	return schema, c.File.Blame(err)
}

// terms are those of a verdict that is reached here: the proposal's, and the
// policy's if the registry is ours.
func (c *check) terms(ctx context.Context, h compat.History) (review.Terms, error) {
	found, err := client.Get[wire.ScopedPolicy](ctx, c.client, "/ext/v1"+client.Path("policies", c.Subject)+"?effective=true")
	if err != nil && !unsupported(err) {
		return review.Terms{}, err
	}
	tables, err := lakehouse.Checks(slices.Concat(c.Tables, found.Policy.Tables), func() (lakehouse.History, error) { return c.allVersions(ctx) })
	rules := rulecheck.Checks(cmp.Or(c.Rules, c.latest.RuleSet), h)
	return review.Terms{Refuse: found.Policy.Refuse, Checks: slices.Concat(tables, rules)}, err
}

// allVersions fetches what is left of a table's history.
func (c *check) allVersions(ctx context.Context) (h lakehouse.History, err error) {
	var numbers [2][]int32
	for i, query := range [...]string{"", "?deleted=true"} {
		if numbers[i], err = client.Get[[]int32](ctx, c.client, client.Path("subjects", c.Subject, "versions")+query); err != nil && !absent(err) {
			return nil, err
		}
	}
	live, all := numbers[0], numbers[1]
	for _, number := range slices.Sorted(slices.Values(all)) {
		old, err := c.version(ctx, c.Subject, number)
		if err != nil {
			return nil, err
		}
		schema, err := c.parse(ctx, c.Subject, old.Content)
		if err != nil {
			return nil, fmt.Errorf("version %d of %.300q cannot be read: %w", number, c.Subject, err)
		}
		h = append(h, lakehouse.Version{Number: int(number), Schema: schema, Deleted: !slices.Contains(live, number)})
	}
	return h, nil
}
