package registry

import (
	"errors"
	"iter"

	"go.opentelemetry.io/otel/attribute"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/tracing"
	"github.com/schemaregistry/schema-registry/storage"
)

// storedSubject is the store's [check.Source]. It is a [check.Memo] too, which
// keeps parsing and comparing out of the single writer.
type storedSubject struct {
	view    *View
	subject Subject
	config  model.Config
	// records are the versions to judge against, newest first.
	records iter.Seq[storage.Version]
	demands []Demand
	floors  []model.ScopedFloor
	digests closureDigests
	// skipGrants skips the check that the caller may read what the versions refer to.
	skipGrants bool
	// reported is set if the verdict will get a full report.
	reported bool
}

// source sets a subject up as a registration is judged: against its live versions,
// by its config, and with the demands and floors of the hooks.
func (v *View) source(subject Subject) *storedSubject {
	source := &storedSubject{
		view:    v,
		subject: subject,
		config:  v.InForce(v.EffectiveConfig(subject)),
		records: v.newestFirst(subject, LiveOnly),
		demands: v.registry.hooks.Demands,
		digests: closureDigests{records: v.Records},
	}
	if floors := v.registry.hooks.Floors; floors != nil {
		source.floors = floors.Of(v, subject)
	}
	return source
}

// dropPolicies leaves only the subject's config to judge by.
func (s *storedSubject) dropPolicies() {
	s.demands = nil
	s.floors = nil
}

func (s *storedSubject) judge(proposal check.Proposal) (*check.Verdict, error) {
	ctx, span := tracing.Start(s.view.ctx, "check")
	verdict, err := check.Judge(ctx, s, proposal, s.view.registry.limits.Steps)
	if err == nil && span.IsRecording() {
		span.SetAttributes(
			tracing.Text("registry.subject", string(s.subject)),
			attribute.Int("registry.findings", len(verdict.Findings)),
			attribute.Bool("registry.in_writer", s.view.inWriter),
		)
	}
	if errors.Is(err, storage.ErrRehearse) {
		span.End() // The write starts over, which is no failure.
	} else {
		tracing.End(span, err)
	}
	return verdict, OverBudget(err)
}

func (s *storedSubject) Config() model.Config { return s.config }

func (s *storedSubject) Reported() bool { return s.reported }

func (s *storedSubject) Versions() iter.Seq2[check.Earlier, error] {
	return func(yield func(check.Earlier, error) bool) {
		for record := range s.records {
			if !yield(earlier{source: s, record: record}, nil) {
				return
			}
		}
	}
}

func (s *storedSubject) Checkpoint() int32 {
	return s.view.highestOf(s.view.registry.hooks.Checkpoints, s.subject)
}

func (s *storedSubject) HasDeleted() bool {
	for range s.view.newestFirst(s.subject, DeletedOnly) {
		return true
	}
	return false
}

func (s *storedSubject) Demand(verdict *check.Verdict) error {
	for _, demand := range s.demands {
		if err := demand(s.view, s.subject, verdict); err != nil {
			return err
		}
	}
	return nil
}

func (s *storedSubject) Floors() ([]model.ScopedFloor, error) { return s.floors, nil }

func (s *storedSubject) Enforce(demands model.Policy, terms *check.Terms) error {
	return s.view.registry.hooks.Floors.Enforce(s.view, s.subject, terms, demands)
}

func (s *storedSubject) KeyOf(version check.Earlier) check.Key {
	return check.Key(s.digests.of(version.(earlier).record))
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
	if !e.source.skipGrants {
		if err := view.requireReferenced(e.record); err != nil {
			return nil, err
		}
	}
	return view.parseStored(e.record, e.source.digests.of(e.record))
}
