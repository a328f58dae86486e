package registry_test

import (
	"context"
	"slices"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

func TestAnyProtectionKeepsASubjectLive(t *testing.T) {
	hooks := registry.Hooks{Protections: []registry.Protection{
		func(*registry.View, registry.Subject) bool { return false },
		func(_ *registry.View, subject registry.Subject) bool { return subject == "orders" },
	}}
	rt.Run(t, registry.Config{Hooks: hooks}, []rt.Case{
		{
			Name:    "the subject stays",
			Given:   orders,
			When:    rt.DeleteSubject("orders"),
			Refused: errcode.SubjectAssociated,
		},
		{
			Name:    "its last live version stays",
			Given:   orders,
			When:    rt.DeleteVersion("orders", 1),
			Refused: errcode.NoLiveVersion,
		},
		{
			Name:  "another version may go",
			Given: after(orders, rt.Register("orders", second)),
			When:  rt.DeleteVersion("orders", 1),
			Want:  int32(1),
		},
		{
			Name:  "another subject may go",
			Given: priced,
			When:  rt.DeleteSubject("price"),
			Want:  []int32{1},
		},
	})
}

// forbid is a demand that no schema has a field of some name.
func forbid(field string) registry.Demand {
	judge := func(_ context.Context, schema compat.Schema, _ *compat.Budget) (result check.Result, _ error) {
		if slices.Contains(schema.FieldNames(), field) {
			result.Findings = []compat.Finding{{Message: field + " is forbidden"}}
		}
		return result, nil
	}
	return func(_ *registry.View, _ registry.Subject, verdict *check.Verdict) error {
		verdict.Terms.Checks = append(verdict.Terms.Checks, check.Check{Key: field, Run: judge})
		return nil
	}
}

func TestEveryDemandIsApplied(t *testing.T) {
	hooks := registry.Hooks{Demands: []registry.Demand{forbid("cents"), forbid("size")}}
	rt.Run(t, registry.Config{Hooks: hooks}, []rt.Case{
		{
			Name:    "the first refuses",
			When:    rt.Register("money", money),
			Refused: errcode.Incompatible,
		},
		{
			Name:    "the second refuses",
			Given:   orders,
			When:    rt.Register("orders", second),
			Refused: errcode.Incompatible,
		},
		{
			Name: "a check agrees",
			When: compatible("money", money, registry.CheckOptions{}),
			Want: false,
		},
		{
			Name:  "a check passes a schema that is already there",
			Given: steps{adopt("money", money, 1)},
			When:  compatible("money", money, registry.CheckOptions{}),
			Want:  true,
		},
		{
			Name:  "an import is exempt",
			Given: steps{rt.SetMode("", model.Import)},
			When:  importing("money", money, 1, 1),
			Want:  "money v1 id1",
		},
	})
}

func TestPurgeHooksRunInOrderWhileTheTextIsThere(t *testing.T) {
	var seen []string
	note := func(name string) registry.PurgeHook {
		return func(tx *registry.Tx, subject registry.Subject, keys []storage.VersionKey) error {
			version, err := tx.Version(subject, keys[0].Number, true)
			if tx.Records.InWriter() {
				seen = append(seen, name, version.Text)
			}
			return err
		}
	}
	r := rt.New(t, registry.Config{Hooks: registry.Hooks{BeforePurge: []registry.PurgeHook{note("a"), note("b")}}})
	rt.Do(t, r, after(orders, rt.DeleteSubject("orders"), rt.PurgeSubject("orders"))...)
	if want := []string{"a", first, "b", first}; !slices.Equal(seen, want) {
		t.Errorf("the hooks saw %q, want %q", seen, want)
	}
}

func TestAnyAdmissionRefusesAWriteOnceItsEditsAreMade(t *testing.T) {
	hooks := registry.Hooks{Admissions: []registry.Admission{
		func(*registry.Tx, registry.Intent) error { return nil },
		func(tx *registry.Tx, _ registry.Intent) error {
			if exists, _ := tx.Records.Subject("money"); exists {
				return errcode.Conflict
			}
			return nil
		},
	}}
	rt.Run(t, registry.Config{Hooks: hooks}, []rt.Case{
		{
			Name:    "nothing of the write is stored",
			Given:   orders,
			When:    rt.Register("money", money),
			Refused: errcode.Conflict,
			Then:    rt.Stored,
			Want:    []string{"orders v1 id1"},
		},
	})
}
