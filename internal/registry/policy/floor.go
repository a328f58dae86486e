package policy

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxExceptions bounds the list that every registration under a floor searches.
const maxExceptions = 1000

// canonicalFloor is [Canonical] for a floor.
func canonicalFloor(floor model.Floor) (*model.Floor, error) {
	if floor.Level != "" {
		level, err := compat.ParseLevel(string(floor.Level))
		if err != nil {
			return nil, errcode.InvalidLevel.Errorf("The floor's level is invalid: %v.", err)
		}
		floor.Level = level
	}
	demands, err := Canonical(model.Policy{Refuse: floor.Refuse, Tables: floor.Tables})
	if err != nil {
		return nil, err
	}
	floor.Refuse = demands.Refuse
	floor.Tables = demands.Tables
	if len(floor.Level.Directions())+len(floor.Refuse)+len(floor.Tables) == 0 {
		return nil, errcode.Unprocessable.Errorf(
			`The floor demands nothing. Give it a "level" above NONE, "refuse" or "tables", or leave it out.`)
	}
	floor.Except = slices.Compact(slices.Sorted(slices.Values(floor.Except)))
	return &floor, validateExceptions(floor.Except)
}

func validateExceptions(patterns []string) error {
	if len(patterns) > maxExceptions {
		return errcode.Unprocessable.Errorf(
			"The floor has %d exceptions, over the limit of %d. Use prefixes.", len(patterns), maxExceptions)
	}
	for _, pattern := range patterns {
		subject := registry.ParseSubject(pattern)
		if err := registry.ValidateScope(subject); err != nil {
			return err
		}
		if subject.Name() == "" || strings.Contains(strings.TrimSuffix(pattern, wildcard), wildcard) {
			return errcode.Unprocessable.Errorf(`The floor's exception %.80q must be a subject, or a prefix that ends in "*".`, pattern)
		}
	}
	return nil
}

// floorKey is the key of a scope's floor, a [model.Floor] in JSON.
func floorKey(scope registry.Subject) storage.Key { return storage.KindFloor.Key(scopeName(scope)) }

// ownFloor is the floor of exactly one scope, or nil.
func ownFloor(v *registry.View, scope registry.Subject) *model.Floor {
	record, _ := v.Records.Get(floorKey(scope))
	return model.Decode[*model.Floor](record.Value)
}

// putFloor replaces a scope's floor, or with nil removes it.
func putFloor(tx *registry.Tx, scope registry.Subject, floor *model.Floor) {
	if floor == nil {
		tx.Records.Delete(floorKey(scope))
		return
	}
	tx.Records.Put(floorKey(scope), storage.Record{Value: model.Encode(floor)})
}

// Floors is the registry's hook that holds a new schema to the floors of its subject.
type Floors struct{}

// Of implements [registry.Floors]. It checks no permission, and leaves out each floor's
// exceptions, which name other subjects.
func (Floors) Of(v *registry.View, subject registry.Subject) []model.ScopedFloor {
	if !anyUnder(v, storage.KindFloor.Key()) {
		return nil
	}
	var floors []model.ScopedFloor
	for _, scope := range scopes(v, storage.KindFloor, subject) {
		floor := ownFloor(v, scope)
		// A subject whose name ends in "*" has that scope twice.
		listed := slices.ContainsFunc(floors, func(f model.ScopedFloor) bool { return f.Scope == scopeName(scope) })
		if floor != nil && !listed && !isException(floor.Except, scope, subject) {
			floor.Except = nil
			floors = append(floors, model.ScopedFloor{Scope: scopeName(scope), Floor: *floor})
		}
	}
	return floors
}

// isException reports whether any pattern selects a subject. One that names no context lies
// in that of the floor's scope, or for a floor on all contexts in the default one.
func isException(patterns []string, scope, subject registry.Subject) bool {
	context := scope.Context()
	if scope == registry.Everywhere {
		context = storage.DefaultContext
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		excepted := registry.Qualify(context, pattern)
		start, isPrefix := strings.CutSuffix(excepted.Name(), wildcard)
		sameContext := excepted.Context() == subject.Context()
		return excepted == subject || (isPrefix && sameContext && strings.HasPrefix(subject.Name(), start))
	})
}

// Enforce implements [registry.Floors].
func (Floors) Enforce(v *registry.View, subject registry.Subject, terms *check.Terms, demands model.Policy) error {
	return tables.ApplyPolicy(v, subject, terms, demands)
}
