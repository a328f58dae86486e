package registry_test

import (
	"errors"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

// Each step must work with its one permission, and fail with all the others.
func TestEachOperationNeedsItsPermission(t *testing.T) {
	given := after(orders,
		rt.Register("orders", second), rt.DeleteVersion("orders", 2),
		rt.Register("old", money), rt.DeleteSubject("old"), rt.SetMode(":.new:", model.Import))
	needs := map[registry.Permission]map[string]rt.Step{
		registry.Read: {
			"read a version": liveVersion("orders", 1),
			"read by id":     byID(1, ""),
			"look up":        lookup("orders", first, registry.LookupOptions{}),
			"check":          compatible("orders", second, registry.CheckOptions{}),
			"read a config":  levelOf("orders"),
		},
		registry.Write: {"register": rt.Register("orders", third)},
		registry.Delete: {
			"delete a version": rt.DeleteVersion("orders", 1),
			"purge a version":  rt.PurgeVersion("orders", 2),
			"delete a subject": rt.DeleteSubject("orders"),
			"purge a subject":  rt.PurgeSubject("old"),
		},
		registry.Configure: {
			"set a level": rt.SetLevel("orders", "NONE"),
			"set a mode":  rt.SetMode("orders", model.ReadOnly),
		},
		registry.Admin: {"adopt": adopt("returns", first, 1)},
	}
	r := rt.New(t, registry.Config{})
	rt.Do(t, r, given...)
	rehearse := func(step rt.Step, grants rt.Grants) error {
		_, err := r.DryRun(registry.WithCaller(t.Context(), registry.Caller{Grants: &grants}), func(tx *registry.Tx) error {
			_, err := step(tx)
			return err
		})
		return err
	}
	for needed, operations := range needs {
		others := rt.Grants{}
		for _, permission := range registry.Permissions() {
			others[permission] = scopes{registry.Everywhere}
		}
		delete(others, needed)
		for name, step := range operations {
			if err := rehearse(step, rt.Grants{needed: {registry.Everywhere}}); err != nil {
				t.Errorf("%s with %s: %v", name, needed, err)
			}
			if err := rehearse(step, others); !errors.Is(err, errcode.Forbidden) {
				t.Errorf("%s without %s: got %v, want a denial", name, needed, err)
			}
		}
	}
}

func TestPermissionsBeyondTheSubject(t *testing.T) {
	run(t, []rt.Case{
		{
			Name:  "a reader may register what is already there",
			Given: orders,
			When:  rt.Register("orders", first),
			As:    rt.Grants{registry.Read: {"orders"}},
			Want:  "orders v1 id1",
		},
		{
			Name:    "a caller without a grant may not",
			Given:   orders,
			When:    rt.Register("orders", first),
			As:      rt.Grants{},
			Refused: errcode.Forbidden,
		},
		{
			Name:  "an id is served from a subject that the caller may read",
			Given: after(orders, rt.Register("returns", first)),
			When:  byID(1, ""),
			As:    rt.Grants{registry.Read: {"returns"}},
			Want:  "returns v1 id1",
		},
		{
			Name:    "indirect references must be readable",
			Given:   priced,
			When:    rt.Register("offer", offer, usesPrice),
			As:      rt.Grants{registry.Write: {"offer"}, registry.Read: {"price"}},
			Refused: errcode.Forbidden,
		},
		{
			Name:    "so must the references of the version that is compared with",
			Given:   priced,
			When:    compatible("price", first, registry.CheckOptions{}),
			As:      rt.Grants{registry.Read: {"price"}},
			Refused: errcode.Forbidden,
		},
		{
			Name:    "an import needs admin on the context",
			Given:   steps{rt.SetMode("", model.Import)},
			When:    importing("orders", first, 1, 1),
			As:      rt.Grants{registry.Write: {""}, registry.Admin: {"orders"}},
			Refused: errcode.Forbidden,
		},
		{
			Name:    "so does entering IMPORT",
			When:    rt.SetMode("orders", model.Import),
			As:      rt.Grants{registry.Configure: {""}},
			Refused: errcode.Forbidden,
		},
	})
}
