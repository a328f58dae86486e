package registry

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Hooks lets capabilities that keep their own records take part in the rules.
// The functions of each list are called in order.
type Hooks struct {
	// Protections report whether an association keeps a subject from being deleted.
	Protections []Protection
	// Demands add to what a new schema must pass. They do not apply to an import or
	// to a schema that is already there.
	Demands []Demand
	// Floors bind a subject whatever its own settings are. It is nil if there can be none.
	Floors Floors
	// Reservations keep version numbers from being handed out.
	Reservations []NumberHook
	// Checkpoints end the reach of a subject's transitive level at a version. They do not affect floors.
	Checkpoints []NumberHook
	// Removals may refuse a soft delete or a purge that the other rules allow.
	Removals []RemovalHook
	// BeforePurge sees versions of a subject while they still have their text.
	BeforePurge []PurgeHook
	// Admissions may refuse any write. They run last, and see its edits.
	Admissions []Admission
}

// Protection reports whether a subject must keep a live version.
type Protection func(v *View, subject Subject) bool

// Demand may add to a verdict's Terms, which are then applied. It runs in the
// writer too, so it leaves all expensive work to the terms' checks.
type Demand func(v *View, subject Subject, verdict *check.Verdict) error

// Floors is what a verdict needs of the capability that keeps floors.
type Floors interface {
	// Of lists the floors that bind a subject, the widest first.
	Of(v *View, subject Subject) []model.ScopedFloor
	// Enforce adds a floor's warnings and tables to the terms of a verdict.
	Enforce(v *View, subject Subject, terms *check.Terms, demands model.Policy) error
}

// NumberHook gives a version number of a subject, or 0 for none. The highest of a list counts.
type NumberHook func(v *View, subject Subject) int32

func (v *View) highestOf(hooks []NumberHook, subject Subject) (highest int32) {
	for _, hook := range hooks {
		highest = max(highest, hook(v, subject))
	}
	return highest
}

// RemovalHook refuses the delete of some versions of a subject by returning an error.
type RemovalHook func(v *View, subject Subject, versions []storage.Version) error

// PurgeHook is told of versions that are about to be erased.
type PurgeHook func(tx *Tx, subject Subject, keys []storage.VersionKey) error

// Admission refuses a write by returning an error.
type Admission func(tx *Tx, intent Intent) error
