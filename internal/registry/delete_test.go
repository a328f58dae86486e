package registry_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func TestDelete(t *testing.T) {
	twoVersions := after(orders, rt.Register("orders", second))
	deleted := after(orders, rt.DeleteSubject("orders"))
	configured := steps{rt.SetLevel("orders", "FULL"), rt.Register("orders", first), rt.Register("orders", second)}
	run(t, []rt.Case{
		{
			Name:  "a soft delete keeps the version",
			Given: twoVersions,
			When:  rt.DeleteVersion("orders", registry.Latest),
			Then:  rt.Stored,
			Want:  []string{"orders v1 id1", "orders v2 id2 deleted"},
		},
		{
			Name:  "deleting a subject lists only the versions that were live",
			Given: after(twoVersions, rt.DeleteVersion("orders", 1)),
			When:  rt.DeleteSubject("orders"),
			Want:  []int32{2},
		},
		{
			Name:    "a version is soft-deleted only once",
			Given:   deleted,
			When:    rt.DeleteVersion("orders", 1),
			Refused: errcode.VersionSoftDeleted,
		},
		{
			Name:    "a subject is soft-deleted only once",
			Given:   deleted,
			When:    rt.DeleteSubject("orders"),
			Refused: errcode.SubjectSoftDeleted,
		},
		{
			Name:    "a live version cannot be purged",
			Given:   orders,
			When:    rt.PurgeVersion("orders", 1),
			Refused: errcode.VersionNotSoftDeleted,
		},
		{
			Name:    "nor can a subject with one",
			Given:   after(twoVersions, rt.DeleteVersion("orders", 1)),
			When:    rt.PurgeSubject("orders"),
			Refused: errcode.SubjectNotSoftDeleted,
		},
		{
			Name:    "a missing version is told from a missing subject",
			Given:   orders,
			When:    rt.DeleteVersion("orders", 2),
			Refused: errcode.VersionNotFound,
		},
		{
			Name:  "the config stays while a version does",
			Given: after(configured, rt.DeleteSubject("orders")),
			When:  rt.PurgeVersion("orders", 1),
			Then:  levelOf("orders"),
			Want:  compat.Full,
		},
		{
			Name:  "the config goes with the last version",
			Given: after(configured, rt.DeleteSubject("orders")),
			When:  rt.PurgeSubject("orders"),
			Then:  levelOf("orders"),
			Want:  compat.Backward,
		},
	})
}

func TestNoReferenceIsLeftDangling(t *testing.T) {
	bothDeleted := after(priced, rt.DeleteSubject("price"), rt.DeleteSubject("money"))
	selfReferring := steps{rt.SetLevel("", "NONE"), rt.Register("money", money), rt.Register("money", price, usesMoney)}
	run(t, []rt.Case{
		{
			Name:    "a live referrer blocks the soft delete of a version",
			Given:   priced,
			When:    rt.DeleteVersion("money", 1),
			Refused: errcode.Referenced,
			Then:    rt.Stored,
			Want:    []string{"money v1 id1", "price v1 id2"},
		},
		{
			Name:    "and that of a subject",
			Given:   priced,
			When:    rt.DeleteSubject("money"),
			Refused: errcode.Referenced,
		},
		{
			Name:  "a soft-deleted referrer blocks no soft delete",
			Given: after(priced, rt.DeleteSubject("price")),
			When:  rt.DeleteVersion("money", 1),
			Want:  int32(1),
		},
		{
			Name:    "but it blocks the purge of a version",
			Given:   bothDeleted,
			When:    rt.PurgeVersion("money", 1),
			Refused: errcode.Referenced,
		},
		{
			Name:    "and the purge of a subject",
			Given:   bothDeleted,
			When:    rt.PurgeSubject("money"),
			Refused: errcode.Referenced,
		},
		{
			Name:  "a purged referrer blocks nothing",
			Given: after(bothDeleted, rt.PurgeSubject("price")),
			When:  rt.PurgeSubject("money"),
			Want:  []int32{1},
		},
		{
			Name:    "a referrer in the same subject blocks the delete of a version",
			Given:   selfReferring,
			When:    rt.DeleteVersion("money", 1),
			Refused: errcode.Referenced,
		},
		{
			Name:  "but goes together with the subject",
			Given: after(selfReferring, rt.DeleteSubject("money")),
			When:  rt.PurgeSubject("money"),
			Want:  []int32{1, 2},
		},
	})
}

func TestARefusalDoesNotNameAHiddenReferrer(t *testing.T) {
	r := rt.New(t, registry.Config{})
	rt.Do(t, r, priced...)
	ctx := registry.WithCaller(t.Context(), registry.Caller{Grants: &rt.Grants{registry.Delete: {"money"}}})
	_, err := rt.Try(ctx, r, rt.DeleteSubject("money"))
	if !errors.Is(err, errcode.Referenced) || strings.Contains(err.Error(), "price") {
		t.Errorf("got %v, want a refusal without the referrer's name", err)
	}
}
