// Package policy stores what subjects demand beyond their compatibility level,
// and puts it into the terms of their verdicts.
//
// A policy's scope is a subject, a prefix that ends in "*", a context, or
// everywhere. As with configs, the narrowest one applies whole, so an empty
// policy exempts a subject from a wider one. Unlike a config, a policy outlives
// its subject: deleting a subject is no way around it.
//
// A policy's floor is the exception: those of all scopes around a subject bind it.
package policy

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/storage"
)

const wildcard = "*"

// Scoped is a policy with the subject, prefix or context that has it.
type Scoped struct {
	Scope  string       `json:"scope"`
	Policy model.Policy `json:"policy"`
}

// Warnings lists the ids that a policy may refuse, sorted.
func Warnings() []string {
	rules := slices.Concat(cel.Rules(), check.Rules(), readers.Rules())
	for _, format := range formats.All() {
		rules = append(rules, format.Rules()...)
	}
	var ids []string
	for _, rule := range rules {
		if rule.Warning {
			ids = append(ids, rule.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Canonical validates a policy and sorts its sets, so that policies that mean
// the same are equal.
func Canonical(p model.Policy) (model.Policy, error) {
	known := Warnings()
	for _, id := range p.Refuse {
		if !slices.Contains(known, id) {
			return p, errcode.Unprocessable.Errorf(
				"%.80q is not the id of a warning. Use any of %s.", id, strings.Join(known, ", "))
		}
	}
	p.Refuse = slices.Compact(slices.Sorted(slices.Values(p.Refuse)))
	tableFormats, err := table.ParseFormats(p.Tables...)
	if err != nil {
		return p, err
	}
	p.Tables = table.Names(tableFormats)
	p.Notice, err = canonicalNotice(p.Notice)
	if err != nil {
		return p, err
	}
	if p.Floor != nil {
		p.Floor, err = canonicalFloor(*p.Floor)
	}
	return p, err
}

// Key is the key of a scope's policy, a [model.Policy] in JSON without its floor and notice.
func Key(scope registry.Subject) storage.Key { return storage.KindPolicy.Key(scopeName(scope)) }

// ScopeOf undoes [Key].
func ScopeOf(key storage.Key) registry.Subject {
	return canonicalScope(registry.Subject(key.Parts()[0]))
}

// canonicalScope turns the prefix "*" into the scope of its context, which means the same.
func canonicalScope(scope registry.Subject) registry.Subject {
	if scope.Name() == wildcard {
		return registry.ContextScope(scope)
	}
	return scope
}

// scopeName is how a scope is stored and shown. A context is written as its prefix
// "*", because the default context's own name is empty and cannot stand in a URL.
func scopeName(scope registry.Subject) string {
	scope = canonicalScope(scope)
	if scope.Name() == "" && scope != registry.Everywhere {
		return string(scope) + wildcard
	}
	return string(scope)
}

// Describe names a policy's scope in a message.
func Describe(scope registry.Subject) string {
	if strings.HasSuffix(string(scope), wildcard) {
		return fmt.Sprintf("subjects %.300q", scope)
	}
	return registry.Describe(scope)
}

// Own is the policy of exactly one scope. It checks no permission.
func Own(v *registry.View, scope registry.Subject) (Scoped, bool) {
	record, ok := v.Records.Get(Key(scope))
	own := Scoped{Scope: scopeName(scope), Policy: model.Decode[model.Policy](record.Value)}
	if ok {
		own.Policy.Floor = ownFloor(v, scope)
		own.Policy.Notice = ownNotice(v, scope)
	}
	return own, ok
}

// Effective is the policy that applies to a subject. It checks no permission.
func Effective(v *registry.View, subject registry.Subject) (Scoped, bool) {
	for _, scope := range slices.Backward(scopes(v, storage.KindPolicy, subject)) {
		if found, ok := Own(v, scope); ok {
			return found, true
		}
	}
	return Scoped{}, false
}

// scopes lists where a subject's policy may be set, widest first: everywhere, the
// context, each prefix of the name, and the subject. It stops at the first prefix
// that no record of the kind starts with, so the work is bounded by the records that
// exist and not by the length of the name.
func scopes(v *registry.View, kind storage.Kind, subject registry.Subject) []registry.Subject {
	scopes := []registry.Subject{registry.Everywhere}
	context, name := subject.Split()
	for end := 0; end <= len(name); end++ {
		start := storage.NewSubject(context, name[:end])
		if !anyUnder(v, kind.Key().Starting(string(start))) {
			return scopes
		}
		scopes = append(scopes, storage.NewSubject(context, name[:end]+wildcard))
	}
	return append(scopes, subject)
}

// anyUnder reports whether any record's key starts with a prefix.
func anyUnder(v *registry.View, prefix storage.Key) bool {
	for range v.Records.Scan(prefix) {
		return true
	}
	return false
}

// Demand is the registry's hook that applies a subject's policy to a new schema.
func Demand(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
	found, _ := Effective(v, subject)
	return tables.ApplyPolicy(v, subject, &verdict.Terms, found.Policy)
}

// Refuses reports whether a subject's policy, or one of its floors, refuses a warning. It checks no permission.
func Refuses(v *registry.View, subject registry.Subject, id string) bool {
	effective, _ := Effective(v, subject)
	inFloor := func(floor model.ScopedFloor) bool { return slices.Contains(floor.Refuse, id) }
	return slices.Contains(effective.Policy.Refuse, id) || slices.ContainsFunc(Floors{}.Of(v, subject), inFloor)
}

// Get reads a scope's own policy, or with effective the one that applies.
func Get(v *registry.View, scope registry.Subject, effective bool) (Scoped, error) {
	if err := cmp.Or(v.RequireSettings(canonicalScope(scope)), registry.ValidateScope(scope)); err != nil {
		return Scoped{}, err
	}
	find := Own
	if effective {
		find = Effective
	}
	found, ok := find(v, scope)
	if !ok {
		return found, notSet(scope)
	}
	return found, nil
}

func notSet(scope registry.Subject) error {
	return errcode.ListPolicies.For(errcode.PolicyNotSet.Errorf("No policy is set for %.300q.", scopeName(scope)))
}

// List lists the policies that the caller may read, sorted by scope.
func List(v *registry.View) iter.Seq[Scoped] {
	return func(yield func(Scoped) bool) {
		for key := range v.Records.Scan(storage.KindPolicy.Key()) {
			own, _ := Own(v, ScopeOf(key))
			if v.RequireSettings(ScopeOf(key)) == nil && !yield(own) {
				return
			}
		}
	}
}

// Set replaces a scope's policy.
func Set(tx *registry.Tx, scope registry.Subject, p model.Policy) (Scoped, error) {
	p, policyErr := Canonical(p)
	if err := cmp.Or(checkChange(tx, scope), policyErr); err != nil {
		return Scoped{}, err
	}
	stored := p
	stored.Floor = nil
	stored.Notice = ""
	tx.Records.Put(Key(scope), storage.Record{Value: model.Encode(stored)})
	putFloor(tx, scope, p.Floor)
	putNotice(tx, scope, p.Notice)
	return Scoped{Scope: scopeName(scope), Policy: p}, nil
}

// Delete removes a scope's policy and returns what it was.
func Delete(tx *registry.Tx, scope registry.Subject) (Scoped, error) {
	if err := checkChange(tx, scope); err != nil {
		return Scoped{}, err
	}
	found, ok := Own(tx.View, scope)
	if !ok {
		return found, notSet(scope)
	}
	tx.Records.Delete(Key(scope))
	putFloor(tx, scope, nil)
	putNotice(tx, scope, "")
	return found, nil
}

// checkChange refuses a caller or a scope that may not change a policy. A prefix is
// checked with its wildcard, so only a grant on the same or a shorter prefix covers it.
func checkChange(tx *registry.Tx, scope registry.Subject) error {
	scope = canonicalScope(scope)
	if err := cmp.Or(tx.Require(registry.Configure, scope), registry.ValidateScope(scope)); err != nil {
		return err
	}
	if scope != registry.Everywhere && registry.ContextScope(scope) == registry.Everywhere {
		return errcode.InvalidSubject.Errorf(
			"The context %q has no subjects. Use %q for a policy on all contexts.", scope.Context(), registry.Everywhere)
	}
	return tx.RequireWritable(scope)
}
