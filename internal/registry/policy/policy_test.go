package policy_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

// rounding is the warning for reading a long as a double.
const rounding = "integer-precision-lost"

var (
	hooked = registry.Config{Hooks: registry.Hooks{Demands: []registry.Demand{policy.Demand}}}
	exact  = rt.Record("Order", "id long")
	// rounded can read exact, with a warning.
	rounded = rt.Record("Order", "id double")
)

// set gives a scope a policy that refuses some warnings.
func set(scope registry.Subject, refuse ...string) rt.Step {
	return func(tx *registry.Tx) (any, error) { return policy.Set(tx, scope, model.Policy{Refuse: refuse}) }
}

func TestTheNarrowestPolicyApplies(t *testing.T) {
	r := rt.New(t, hooked)
	for _, scope := range []registry.Subject{
		registry.Everywhere, "", "or*", "orders*", "orders", "café*", ":.eu:*", ":.eu:orders-*", ":.us:orders",
	} {
		rt.Do(t, r, set(scope))
	}
	for subject, want := range map[registry.Subject]string{
		"orders":            "orders",
		"orders-value":      "orders*",
		"order":             "or*",
		"or":                "or*",
		"o":                 "*",
		"returns":           "*",
		"cafés":             "café*",
		"cafès":             "*",
		":.eu:orders-value": ":.eu:orders-*",
		":.eu:orders":       ":.eu:*",
		":.us:orders":       ":.us:orders",
		":.us:orders-value": string(registry.Everywhere),
		":.e:orders":        string(registry.Everywhere),
	} {
		got := rt.Do(t, r, func(tx *registry.Tx) (any, error) {
			found, err := policy.Get(tx.View, subject, true)
			return found.Scope, err
		})
		if got != want {
			t.Errorf("%q has the policy of %q, want that of %q", subject, got, want)
		}
	}
}

// Each read of the store allocates, so allocations count the reads without a clock.
func TestFindingAPolicyCostsNoMoreForALongName(t *testing.T) {
	r := rt.New(t, hooked)
	rt.Do(t, r, set("aa*"), func(tx *registry.Tx) (any, error) {
		cost := func(length int) float64 {
			subject := registry.Subject(strings.Repeat("a", length))
			return testing.AllocsPerRun(3, func() {
				if found, _ := policy.Effective(tx.View, subject); found.Scope != "aa*" {
					t.Errorf("a name of %d bytes has the policy of %q", length, found.Scope)
				}
			})
		}
		if short, long := cost(10), cost(10_000); long > 2*short {
			t.Errorf("a long name takes %v allocations, and a short one %v", long, short)
		}
		return nil, nil
	})
}

func TestPoliciesJudgeNewSchemas(t *testing.T) {
	round := rt.Register("orders", rounded)
	remove := func(tx *registry.Tx) (any, error) { return policy.Delete(tx, "*") }
	rt.Run(t, hooked, []rt.Case{
		{
			Name:    "a warning that the policy lists refuses the schema",
			Given:   []rt.Step{rt.Register("orders", exact), set("", rounding)},
			When:    round,
			Refused: errcode.Incompatible,
		},
		{
			Name:  "another warning does not",
			Given: []rt.Step{rt.Register("orders", exact), set("", "time-unit-changed")},
			When:  round,
			Want:  "orders v2 id2",
		},
		{
			Name:  "an empty policy exempts a subject from a wider one",
			Given: []rt.Step{rt.Register("orders", exact), set("", rounding), set("orders")},
			When:  round,
			Want:  "orders v2 id2",
		},
		{
			Name:  "a deleted policy has no say",
			Given: []rt.Step{rt.Register("orders", exact), set("", rounding), remove},
			When:  round,
			Want:  "orders v2 id2",
		},
		{
			Name: "a policy outlives its subject",
			Given: []rt.Step{
				set("orders", rounding), rt.Register("orders", exact),
				rt.DeleteSubject("orders"), rt.PurgeSubject("orders"), rt.Register("orders", exact),
			},
			When:    round,
			Refused: errcode.Incompatible,
		},
	})
}

func TestChangingPolicies(t *testing.T) {
	list := func(tx *registry.Tx) (any, error) {
		var scopes []string
		for found := range policy.List(tx.View) {
			scopes = append(scopes, found.Scope)
		}
		return scopes, nil
	}
	rt.Run(t, hooked, []rt.Case{
		{
			Name: "warnings are stored as a sorted set",
			When: set("", "time-unit-changed", rounding, rounding),
			Want: policy.Scoped{Scope: "*", Policy: model.Policy{Refuse: []string{rounding, "time-unit-changed"}}},
		},
		{
			Name:    "an unknown warning is refused",
			When:    set("", "no-such-warning"),
			Refused: errcode.Unprocessable,
		},
		{
			Name:    "an unknown table format is refused",
			When:    func(tx *registry.Tx) (any, error) { return policy.Set(tx, "", model.Policy{Tables: []string{"csv"}}) },
			Refused: errcode.Unprocessable,
		},
		{
			Name:    "an over-long scope is refused",
			When:    set(registry.Subject(strings.Repeat("a", 5000))),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "the context of global settings has no subjects",
			When:    set(registry.Everywhere + "orders"),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "a read-only scope takes no policy",
			Given:   []rt.Step{rt.SetMode("", model.ReadOnly)},
			When:    set("orders"),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "a grant on a subject does not cover a prefix",
			When:    set("orders*"),
			As:      rt.Grants{registry.Configure: {"orders"}},
			Refused: errcode.Forbidden,
		},
		{
			Name:    "a policy that is not set cannot be deleted",
			When:    func(tx *registry.Tx) (any, error) { return policy.Delete(tx, "orders") },
			Refused: errcode.PolicyNotSet,
		},
		{
			Name:  "the list has only policies that can apply to the caller's subjects",
			Given: []rt.Step{set(""), set("orders"), set("returns"), set(":.eu:")},
			When:  list,
			As:    rt.Grants{registry.Read: {"orders"}},
			Want:  []string{"*", "orders"},
		},
	})
}
