package check

import (
	"context"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/schema/route"
)

// addRoute searches for compatible versions that lead to a refused schema.
func (r *reporter) addRoute(ctx context.Context) {
	v := r.verdict
	// A transitive level goes on comparing with the version that refuses the schema.
	refusesForGood := func(one *Verdict) bool { return one.Config.Level.Transitive() && len(one.Findings) > 0 }
	if v.Compatible() || len(v.History.Versions) == 0 || slices.ContainsFunc(v.all(), refusesForGood) {
		return
	}
	subject := routeSubject{verdict: v, budget: newBudget(ctx, r.options.Steps), steps: r.options.Steps}
	found, err := route.Find(ctx, subject, v.Sent, r.refusedFields())
	if r.completed("a route", err) {
		r.report.Route = found
	}
}

// refusedFields lists the fields that the report's findings point into.
func (r *reporter) refusedFields() []diff.Lineage {
	fields := fieldsInTextOrder(r.verdict.History.Versions[0].Schema, r.verdict.Sent)
	var refused []diff.Lineage
	for _, f := range r.report.Findings {
		field, found := fieldAt(fields, compat.Position{Line: f.Line, Column: f.Column})
		if found && !slices.Contains(refused, field) {
			refused = append(refused, field)
		}
	}
	return refused
}

// routeSubject is the [route.Subject] that a verdict was reached for.
type routeSubject struct {
	verdict *Verdict
	// budget is shared by the whole search. Each verdict on a later state has steps of its own.
	budget *compat.Budget
	steps  int
}

// History has the level FULL if the subject's level and a floor check one direction each, so
// that the search proposes fixes for both.
func (s routeSubject) History() compat.History {
	history := s.verdict.caseWith(s.budget).History
	for _, other := range s.verdict.others {
		levels := []compat.Level{history.Level, other.History.Level}
		opposite := slices.Contains(levels, compat.Backward) && slices.Contains(levels, compat.Forward)
		sameLatest := len(other.History.Versions) > 0 && other.History.Versions[0].Number == history.Versions[0].Number
		if opposite && sameLatest && other.History.Lenient == history.Lenient {
			history.Level = compat.Full
		}
	}
	return history
}

func (s routeSubject) Demand(ctx context.Context) compat.Demand {
	return s.verdict.caseWith(s.budget).meetsTerms(ctx)
}

func (s routeSubject) VersionOf(schema compat.Schema) int {
	for _, version := range s.verdict.versionsRead() {
		if version.Schema.Text() == schema.Text() {
			return version.Number
		}
	}
	return 0
}

// After judges the proposal again, by each standard, as if a schema had been registered first.
func (s routeSubject) After(ctx context.Context, schema compat.Schema) (route.Subject, error) {
	added := compat.Version{Number: s.verdict.History.Versions[0].Number + 1, Schema: schema}
	if s.verdict.Normalized {
		var err error
		added.Schema, err = normalized(ctx, schema)
		if err != nil {
			return nil, err
		}
	}
	var verdicts []*Verdict
	for _, one := range s.verdict.all() {
		next, err := Judge(ctx, staged{verdict: one, added: added}, one.Proposal, s.steps)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, next)
	}
	s.verdict = verdicts[0]
	s.verdict.others = verdicts[1:]
	return s, nil
}

// versionsRead lists the versions that the verdict has parsed, newest first.
func (v *Verdict) versionsRead() []compat.Version {
	if len(v.older) > len(v.History.Versions) {
		return v.older
	}
	return v.History.Versions
}

// staged is the [Source] of a verdict's subject once it has a further version.
type staged struct {
	verdict *Verdict
	added   compat.Version
}

func (s staged) Config() model.Config { return s.verdict.Config }

func (staged) Reported() bool { return false }

// Versions gives each version the proposal's metadata. The added one would have it, and that
// of the older ones only serves to place them in the proposal's compatibility group.
func (s staged) Versions() iter.Seq2[Earlier, error] {
	return func(yield func(Earlier, error) bool) {
		for _, version := range append([]compat.Version{s.added}, s.verdict.versionsRead()...) {
			if !yield(stagedVersion{version: version, metadata: s.verdict.Metadata}, nil) {
				return
			}
		}
	}
}

func (s staged) Demand(next *Verdict) error {
	next.Terms.Refuse = s.verdict.demanded.Refuse
	for _, check := range s.verdict.demanded.Checks {
		if check.After != nil {
			check = check.After(s.added)
		}
		next.Terms.Checks = append(next.Terms.Checks, check)
	}
	return nil
}

// stagedVersion is the [Earlier] of a version that is parsed already.
type stagedVersion struct {
	version  compat.Version
	metadata *model.Metadata
}

func (v stagedVersion) Number() int32                      { return int32(v.version.Number) }
func (v stagedVersion) Metadata() (*model.Metadata, error) { return v.metadata, nil }
func (v stagedVersion) Parse() (compat.Schema, error)      { return v.version.Schema, nil }
