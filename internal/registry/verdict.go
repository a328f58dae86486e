package registry

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// CheckOptions tunes [View.Check].
type CheckOptions struct {
	// Against is the only version to compare with: a number or [Latest]. With 0
	// the level decides, as it does for a registration.
	Against   int32
	Normalize bool
}

// Check judges a schema without writing it. Unlike registration, it inherits no
// contract and judges a schema that is already there like any other.
func (v *View) Check(subject Subject, content model.Content, o CheckOptions) (*check.Verdict, error) {
	if err := cmp.Or(v.Require(Read, subject), v.RequireLength(subject)); err != nil {
		return nil, err
	}
	source := v.source(subject)
	if o.Against != 0 {
		var only []storage.Version
		if record, ok := v.find(subject, o.Against, false); ok {
			only = append(only, record)
		} else if o.Against != Latest {
			return nil, versionNotFound(subject, o.Against)
		}
		source.records = slices.Values(only)
	}
	content = content.Canonical()
	how := check.ParsingFor(source.config, o.Normalize)
	proposal, err := v.propose(subject.Context(), content, how)
	if err != nil {
		return nil, err
	}
	verdict, err := source.judge(proposal)
	if err != nil || len(verdict.Objections) == 0 {
		return verdict, err
	}

	// A policy must not fail in CI what it would let through in the deploy: an
	// import, or a schema that is already there.
	present, err := v.lookupIn(subject, content, how, false)
	if present == nil && !v.EffectiveMode(subject).Imports() {
		return verdict, err
	}
	source.demands = nil
	return source.judge(proposal)
}

// Recheck judges a stored version as if it were registered now, against those of
// the earlier live versions that the level covers and the filter picks. It checks
// no permission.
func (v *View) Recheck(record storage.Version, against func(earlier int32) bool) ([]compat.Finding, error) {
	version, err := v.Load(record)
	if err != nil {
		return nil, err
	}
	source := v.source(record.Subject)
	source.demands = nil
	source.unguarded = true
	source.records = filter(source.records, func(r storage.Version) bool { return r.Number < record.Number })
	covered, err := check.Covered(source.config, version.Metadata, source.Versions())
	if err != nil {
		return nil, err
	}
	var picked []storage.Version
	for _, old := range covered {
		if against(old.Number()) {
			picked = append(picked, old.(earlier).record)
		}
	}
	if len(picked) == 0 {
		return nil, nil
	}
	source.records = slices.Values(picked)

	signature := source.signatures.of(record)
	schema, err := v.parseStored(record, signature)
	if err != nil {
		return nil, err
	}
	verdict, err := source.judge(check.Proposal{Content: version.Content, Sent: schema, Schema: schema, Key: check.Key(signature)})
	if err != nil {
		return nil, err
	}
	return verdict.Findings, nil
}

// OverBudget turns the error of a spent budget into a refusal, and passes any
// other on.
func OverBudget(err error) error {
	if errors.Is(err, compat.ErrBudget) {
		return errcode.InvalidSchema.Errorf("The schema is too costly to compare: %v. "+
			"Simplify its unions, use a level that is not transitive, or raise --max-check-steps.", err)
	}
	return err
}

// storedSubject is the store's [check.Source]. It is a [check.Memo] too, which
// keeps parsing and comparing out of the single writer.
type storedSubject struct {
	view    *View
	subject Subject
	config  model.Config
	// records are the versions to judge against, newest first.
	records    iter.Seq[storage.Version]
	demands    []Demand
	signatures signatures
	// unguarded skips the check that the caller may read what the versions refer to.
	unguarded bool
}

// source is a subject as a registration meets it.
func (v *View) source(subject Subject) *storedSubject {
	return &storedSubject{
		view:       v,
		subject:    subject,
		config:     v.EffectiveConfig(subject).InForce(),
		records:    v.newestFirst(subject, false),
		demands:    v.registry.hooks.Demands,
		signatures: signatures{records: v.Records},
	}
}

func (s *storedSubject) judge(proposal check.Proposal) (*check.Verdict, error) {
	verdict, err := check.Judge(s.view.ctx, s, proposal, s.view.registry.limits.Steps)
	return verdict, OverBudget(err)
}

func (s *storedSubject) Config() model.Config { return s.config }

func (s *storedSubject) Versions() iter.Seq2[check.Earlier, error] {
	return func(yield func(check.Earlier, error) bool) {
		for record := range s.records {
			if !yield(earlier{source: s, record: record}, nil) {
				return
			}
		}
	}
}

func (s *storedSubject) Demand(verdict *check.Verdict) error {
	for _, demand := range s.demands {
		if err := demand(s.view, s.subject, verdict); err != nil {
			return err
		}
	}
	return nil
}

func (s *storedSubject) KeyOf(version check.Earlier) check.Key {
	return check.Key(s.signatures.of(version.(earlier).record))
}

func (s *storedSubject) Remember(key check.Key, compute func() (check.Comparison, error)) (check.Comparison, error) {
	return Remember(s.view, storage.Digest(key), compute)
}

// earlier is the store's [check.Earlier].
type earlier struct {
	source *storedSubject
	record storage.Version
}

func (e earlier) Number() int32 { return e.record.Number }

func (e earlier) Metadata() (*model.Metadata, error) {
	version, err := e.source.view.Load(e.record)
	return version.Metadata, err
}

// Parse checks the caller's grants, because findings and examples show the
// fields of whatever the version refers to.
func (e earlier) Parse() (compat.Schema, error) {
	view := e.source.view
	if !e.source.unguarded {
		if err := view.requireReferenced(e.record); err != nil {
			return nil, err
		}
	}
	return view.parseStored(e.record, e.source.signatures.of(e.record))
}

// filter keeps the items that pass a test.
func filter[T any](items iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for item := range items {
			if keep(item) && !yield(item) {
				return
			}
		}
	}
}
