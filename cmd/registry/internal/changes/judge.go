package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// judge gives the verdict on a pair. It may run for several pairs at once.
// Only the report of a refused dependant is limited to the given detail.
func (c *comparison) judge(ctx context.Context, p pair, detail Detail) (Change, error) {
	if p.newer == nil {
		path := c.newer.counterpart(c.old, p.old.Path)
		shown := check.Report{Compatible: true, Notes: c.typeMoves(p)}
		return Change{Kind: Deleted, File: address(path, p.old), Shown: shown, detail: Full}, nil
	}
	if err := p.newer.Unlinked(); err != nil {
		return Change{}, err
	}
	change := c.describe(p)
	old, unusable, err := c.parseOld(ctx, p)
	if err != nil {
		return Change{}, err
	}
	settings := c.settings(p.listing)
	source := files.History{Settings: settings.Config, Policy: settings.Policy}
	options := check.Options{}
	earlier := c.oldListing(p)
	if old != nil {
		source.Old = []files.Old{{Schema: old, Metadata: earlier.Metadata}}
		options.Names = map[int]string{1: fmt.Sprintf("version 1 (%s)", filepath.ToSlash(p.old.Path))}
	}

	content := model.Content{Type: p.newer.Format.Name(), Text: p.newer.Text, Metadata: p.listing.Metadata, RuleSet: settings.Rules}
	content = content.Canonical().Inherit(&model.Content{Metadata: earlier.Metadata, RuleSet: earlier.RuleSet}, settings.Config)
	parsing := check.ParsingFor(settings.Config, settings.Normalize)
	proposal, err := check.Propose(ctx, p.newer.Format, content, p.newer.Source().Imports, parsing)
	if err != nil {
		return Change{}, inFile(p.newer, err)
	}
	verdict, err := check.Judge(ctx, source, proposal, 0)
	if err != nil {
		return Change{}, inFile(p.newer, err)
	}
	if change.Kind == Dependant && !verdict.Compatible() {
		change.detail = detail
	}
	report := change.detail.report(ctx, verdict, options)
	fits := checkExamples(&report, verdict.Sent, p.listing.Examples)
	if fits && p.listing.Name != "" && !verdict.Compatible() && verdict.Forcible() {
		digest, err := c.digest(ctx, p.newer, proposal)
		if err != nil {
			return Change{}, err
		}
		if !accept(&report, p.listing.Accept, digest) {
			change.Digest = digest
		}
	}

	switch {
	case unusable != nil:
		change.Kind = Repaired
		report.Notes = append(report.Notes, fmt.Sprintf("There is nothing to compare with, since the old file is invalid: %v.", unusable))
	case change.Kind == Dependant, change.Kind == ContractChanged:
		dropOldWarnings(&report, old, settings)
	case len(change.Follows) > 0 && len(report.Findings)+len(report.Warnings) > 0:
		change.own = ownCauses(ctx, p, source, proposal)
	}
	report.Notes = append(report.Notes, c.typeMoves(p)...)
	p.newer.LocateReport(&report)
	change.Report = &report
	return change, nil
}

// checkExamples reports whether a schema accepts all of the manifest's examples, and otherwise adds a finding.
func checkExamples(report *check.Report, schema compat.Schema, examples []plan.Sample) bool {
	if len(examples) == 0 {
		return true
	}
	err := plan.CheckExamples(schema, examples)
	if err != nil {
		report.Compatible = false
		report.Findings = append(report.Findings, check.Finding{ErrorType: "example-rejected", Remark: check.Remark{Message: err.Error()}})
	}
	return err == nil
}

// inFile makes sure that an error names the file that it is about.
func inFile(f *files.File, err error) error {
	if located, ok := errors.AsType[*files.Error](f.Locate(err)); ok {
		return located
	}
	return &files.Error{Path: f.Path, Message: err.Error()}
}

func address(path string, f *files.File) string {
	if f.Name == "" {
		return path
	}
	return path + "#" + f.Name
}

// describe says what has happened to a schema that still exists.
func (c *comparison) describe(p pair) Change {
	change := Change{Kind: Changed, File: p.newer.Address(), Subject: p.listing.Name, Schema: p.newer, pair: p, detail: Full}
	if p.old == nil {
		change.Kind = Added
		return change
	}
	change.Follows = c.changedImports(p)
	switch {
	case c.moved(p):
		change.Kind = Moved
		change.From = address(c.newer.counterpart(c.old, p.old.Path), p.old)
	case !sameText(p.old.Written, p.newer.Written):
	case len(change.Follows) == 0 && !p.listing.SameContract(c.oldListing(p)):
		change.Kind = ContractChanged
	default:
		change.Kind = Dependant
	}
	return change
}

// changedImports lists the paths of the imported files that the old version did not have as they are.
func (c *comparison) changedImports(p pair) []string {
	before := p.old.Imports()
	var paths []string
	for _, imported := range p.newer.Imports() {
		if !slices.ContainsFunc(before, func(f *files.File) bool { return sameText(f.Text, imported.Text) }) {
			paths = append(paths, imported.Path)
		}
	}
	for _, path := range p.newer.Inlined {
		if !c.sameBytes(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// parseOld parses the old version, if there is one. An invalid one is unusable and no error, because no
// registry can have it and its repair must be able to pass. One that only lacks an import may well be
// registered, and so is an error.
func (c *comparison) parseOld(ctx context.Context, p pair) (old compat.Schema, unusable, err error) {
	if p.old == nil {
		return nil, c.old.invalidAt(c.old.counterpart(c.newer, p.newer.Path)), nil
	}
	unlinked := p.old.Unlinked()
	if faults, ok := errors.AsType[files.Errors](unlinked); ok && faults.Missing() {
		return nil, nil, unlinked
	}
	if unlinked != nil {
		return nil, unlinked, nil
	}
	old, unusable = p.old.Parse(ctx, true)
	return old, unusable, nil
}

// settings puts what the manifest says of a subject over the defaults. Policies add up.
func (c *comparison) settings(listing manifest.Listing) Settings {
	s := c.defaults
	s.Config.Level = cmp.Or(listing.Level, s.InForce().Level)
	askedPolicy := s.Config.Policy
	s.Config.Options = listing.Options
	s.Config.Policy = cmp.Or(s.Config.Policy, askedPolicy)
	s.Rules = cmp.Or(listing.RuleSet, s.Rules)
	s.Normalize = s.Normalize || listing.Normalize
	s.Policy = listing.Policy
	s.Policy.Refuse = union(s.Policy.Refuse, c.defaults.Policy.Refuse)
	s.Policy.Tables = union(s.Policy.Tables, c.defaults.Policy.Tables)
	return s
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// dropOldWarnings removes the warnings that a schema had before, which an author who has not
// touched its file should not have to answer for.
func dropOldWarnings(report *check.Report, old compat.Schema, settings Settings) {
	if len(report.Warnings) == 0 {
		return
	}
	before, _ := compat.Warnings(old, compat.History{Level: report.Level}, settings.Normalize) // On a failure, all stay.
	report.Warnings = slices.DeleteFunc(report.Warnings, func(w check.Warning) bool {
		return w.Version == 0 && slices.ContainsFunc(before, func(b compat.Warning) bool { return b.ID == w.ID && b.Path == w.Path })
	})
}

// ownCauses finds the remarks that come from a file's own edit, by comparing it with its old text
// under the new imports. It returns nil if that cannot be told.
func ownCauses(ctx context.Context, p pair, source files.History, proposal check.Proposal) map[cause]bool {
	hybrid, err := p.old.Format.Parse(ctx, compat.Source{Text: p.old.Text, Imports: p.newer.Source().Imports, Lenient: true})
	if err != nil {
		return nil
	}
	source.Old = []files.Old{{Schema: hybrid}}
	verdict, err := check.Judge(ctx, source, proposal, 0)
	if err != nil {
		return nil
	}
	report := verdict.Remarks(ctx, check.Options{})
	own := map[cause]bool{}
	for _, f := range report.Findings {
		own[findingCause(f)] = true
	}
	for _, w := range report.Warnings {
		own[warningCause(w)] = true
	}
	return own
}
