package files

import (
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// History is the [check.Source] of a check without a registry: files stand for
// a subject's versions, and flags for its settings.
type History struct {
	Settings model.Config
	Policy   model.Policy
	// Old holds the earlier versions, oldest first. They count from 1.
	Old []Old
}

// Old is an earlier version of a schema.
type Old struct {
	Schema   compat.Schema
	Metadata *model.Metadata
}

// Config implements [check.Source].
func (h History) Config() model.Config { return h.Settings }

// Versions implements [check.Source].
func (h History) Versions() iter.Seq2[check.Earlier, error] {
	return func(yield func(check.Earlier, error) bool) {
		for i, old := range slices.Backward(h.Old) {
			if !yield(oldVersion{old: old, number: int32(i + 1)}, nil) {
				return
			}
		}
	}
}

// Reported implements [check.Source].
func (History) Reported() bool { return true }

// Demand implements [check.Source].
func (h History) Demand(verdict *check.Verdict) error {
	return h.Enforce(h.Policy, &verdict.Terms)
}

// Floors implements [check.Floored].
func (h History) Floors() ([]model.ScopedFloor, error) {
	if h.Policy.Floor == nil {
		return nil, nil
	}
	return []model.ScopedFloor{{Floor: *h.Policy.Floor}}, nil
}

// Enforce implements [check.Floored].
func (h History) Enforce(policy model.Policy, terms *check.Terms) error {
	return table.ApplyPolicy(terms, policy, func() (table.History, error) {
		versions := make(table.History, len(h.Old))
		for i, old := range h.Old {
			versions[i] = table.Version{Number: i + 1, Schema: old.Schema}
		}
		return versions, nil
	})
}

// oldVersion is the [check.Earlier] of an old file.
type oldVersion struct {
	old    Old
	number int32
}

func (v oldVersion) Number() int32                      { return v.number }
func (v oldVersion) Metadata() (*model.Metadata, error) { return v.old.Metadata, nil }
func (v oldVersion) Parse() (compat.Schema, error)      { return v.old.Schema, nil }
