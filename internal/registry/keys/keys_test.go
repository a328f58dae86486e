package keys_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

var (
	masterKey = model.KEK{Name: "master", KMSType: "aws-kms", KMSKeyID: "arn:aws:kms:key"}
	orderKeys = keys.Series{KEK: "master", Subject: "orders", Algorithm: model.DefaultAlgorithm}

	withKEK = []rt.Step{createKEK(nil)}
	withDEK = []rt.Step{createKEK(nil), createDEK(1, "one")}
)

// createKEK creates masterKey, changed by edit unless that is nil, and answers with its KMS type.
func createKEK(edit func(*model.KEK)) rt.Step {
	kek := masterKey
	if edit != nil {
		edit(&kek)
	}
	return func(tx *registry.Tx) (any, error) {
		created, err := keys.CreateKEK(tx, kek, false)
		return created.KMSType, err
	}
}

func createDEK(version int32, material string) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		dek, err := orderKeys.Create(tx, keys.NewDEK{Version: &version, Material: material}, false)
		return dek.Material, err
	}
}

func rewrapDEK(tx *registry.Tx) (any, error) {
	return orderKeys.Create(tx, keys.NewDEK{Material: "rewrapped"}, true)
}

func latestMaterial(tx *registry.Tx) (any, error) {
	dek, err := orderKeys.Get(tx.View, registry.Latest, false)
	return dek.Material, err
}

func liveKEKs(tx *registry.Tx) (any, error) {
	return slices.Collect(keys.KEKs(tx.View, nil, false)), nil
}

func deleteKEK(tx *registry.Tx) (any, error)   { return nil, keys.DeleteKEK(tx, "master", false) }
func purgeKEK(tx *registry.Tx) (any, error)    { return nil, keys.DeleteKEK(tx, "master", true) }
func undeleteKEK(tx *registry.Tx) (any, error) { return nil, keys.UndeleteKEK(tx, "master") }
func deleteLatestDEK(tx *registry.Tx) (any, error) {
	return nil, orderKeys.Delete(tx, registry.Latest, false)
}
func purgeDEKs(tx *registry.Tx) (any, error) {
	return nil, orderKeys.Delete(tx, keys.AllVersions, true)
}
func undeleteDEKs(tx *registry.Tx) (any, error) { return nil, orderKeys.Undelete(tx, keys.AllVersions) }

func after(start []rt.Step, more ...rt.Step) []rt.Step { return slices.Concat(start, more) }

func TestKEKRules(t *testing.T) {
	document := func(tx *registry.Tx) (any, error) {
		kek, err := keys.UpdateKEK(tx, "master", keys.KEKPatch{Doc: model.Set(new("ours"))}, false)
		return model.Or(kek.Doc, "") + " in " + kek.KMSProps["region"], err
	}
	rt.Run(t, registry.Config{}, []rt.Case{
		{
			Name: "a cloud's KMS type gets its usual name",
			When: createKEK(func(k *model.KEK) { k.KMSType = "AWS" }),
			Want: "aws-kms",
		},
		{
			Name:    "the key id must suit the KMS",
			When:    createKEK(func(k *model.KEK) { k.KMSKeyID = "projects/p" }),
			Refused: errcode.InvalidKey,
		},
		{
			Name:    "the name must be valid",
			When:    createKEK(func(k *model.KEK) { k.Name = "1st key" }),
			Refused: errcode.InvalidKey,
		},
		{
			Name:    "the size is bounded",
			When:    createKEK(func(k *model.KEK) { k.Doc = new(strings.Repeat("a", 64<<10)) }),
			Refused: errcode.InvalidKey,
		},
		{
			Name:    "the same KEK is refused a second time",
			Given:   withKEK,
			When:    createKEK(nil),
			Refused: errcode.KeyExists,
		},
		{
			Name:  "the same KEK revives a soft-deleted one",
			Given: after(withKEK, deleteKEK),
			When:  createKEK(nil),
			Then:  liveKEKs,
			Want:  []string{"master"},
		},
		{
			Name:    "another KEK does not",
			Given:   after(withKEK, deleteKEK),
			When:    createKEK(func(k *model.KEK) { k.KMSKeyID += "2" }),
			Refused: errcode.KeyExists,
		},
		{
			Name:  "a patch keeps what it does not name",
			Given: []rt.Step{createKEK(func(k *model.KEK) { k.KMSProps = model.Properties{"region": "eu"} })},
			When:  document,
			Want:  "ours in eu",
		},
		{
			Name:  "a soft-deleted KEK is not listed",
			Given: withKEK,
			When:  deleteKEK,
			Then:  liveKEKs,
			Want:  []string(nil),
		},
		{
			Name:  "it can be undeleted",
			Given: after(withKEK, deleteKEK),
			When:  undeleteKEK,
			Then:  liveKEKs,
			Want:  []string{"master"},
		},
		{
			Name:    "a live KEK cannot be purged",
			Given:   withKEK,
			When:    purgeKEK,
			Refused: errcode.KeyNotSoftDeleted,
		},
		{
			Name:    "a live DEK blocks a soft delete",
			Given:   withDEK,
			When:    deleteKEK,
			Refused: errcode.KEKInUse,
		},
		{
			Name:    "a soft-deleted DEK blocks a purge",
			Given:   after(withDEK, deleteLatestDEK, deleteKEK),
			When:    purgeKEK,
			Refused: errcode.KEKInUse,
		},
		{
			Name:    "a purged KEK is gone",
			Given:   after(withDEK, deleteLatestDEK, deleteKEK, purgeDEKs, purgeKEK),
			When:    undeleteKEK,
			Refused: errcode.KeyNotFound,
		},
		{
			Name:    "a change needs admin on all contexts",
			When:    createKEK(nil),
			As:      rt.Grants{registry.Read: {""}, registry.Admin: {""}},
			Refused: errcode.Forbidden,
		},
	})
}

func TestDEKRules(t *testing.T) {
	producer := rt.Grants{registry.Read: {"orders"}, registry.Write: {"orders"}}
	rt.Run(t, registry.Config{}, []rt.Case{
		{
			Name:  "a producer may create a DEK",
			Given: withKEK,
			When:  createDEK(1, "one"),
			As:    producer,
			Then:  latestMaterial,
			Want:  "one",
		},
		{
			Name:  "the latest version is the highest",
			Given: after(withDEK, createDEK(16, "sixteen"), createDEK(2, "two")),
			When:  latestMaterial,
			Want:  "sixteen",
		},
		{
			Name:  "a soft delete uncovers the version before",
			Given: after(withDEK, createDEK(2, "two")),
			When:  deleteLatestDEK,
			Then:  latestMaterial,
			Want:  "one",
		},
		{
			Name:    "material is never overwritten by a create",
			Given:   withDEK,
			When:    createDEK(1, "other"),
			Refused: errcode.KeyExists,
			Then:    latestMaterial,
			Want:    "one",
		},
		{
			Name:    "not even after a soft delete",
			Given:   after(withDEK, deleteLatestDEK),
			When:    createDEK(1, "other"),
			Refused: errcode.KeyExists,
		},
		{
			Name:  "the same material revives a soft-deleted DEK",
			Given: after(withDEK, deleteLatestDEK),
			When:  createDEK(1, "one"),
			Then:  latestMaterial,
			Want:  "one",
		},
		{
			Name:  "a rewrap replaces the material",
			Given: withDEK,
			When:  rewrapDEK,
			Then:  latestMaterial,
			Want:  "rewrapped",
		},
		{
			Name:    "a rewrap needs the permission to delete",
			Given:   withDEK,
			When:    rewrapDEK,
			As:      producer,
			Refused: errcode.Forbidden,
		},
		{
			Name:    "a DEK needs its KEK",
			When:    createDEK(1, "one"),
			Refused: errcode.KeyNotFound,
		},
		{
			Name:    "a DEK needs material",
			Given:   withKEK,
			When:    createDEK(1, ""),
			Refused: errcode.InvalidKey,
		},
		{
			Name:    "versions start at 1",
			Given:   withKEK,
			When:    createDEK(0, "zero"),
			Refused: errcode.InvalidVersion,
		},
		{
			Name:    "a shared KEK would need a KMS",
			Given:   []rt.Step{createKEK(func(k *model.KEK) { k.Shared = true })},
			When:    createDEK(1, "one"),
			Refused: errcode.KMSFailure,
		},
		{
			Name:    "a live DEK cannot be purged",
			Given:   withDEK,
			When:    purgeDEKs,
			Refused: errcode.KeyNotSoftDeleted,
		},
		{
			Name:  "an undelete brings the material back",
			Given: after(withDEK, deleteLatestDEK),
			When:  undeleteDEKs,
			Then:  latestMaterial,
			Want:  "one",
		},
		{
			Name:    "an undelete needs a live KEK",
			Given:   after(withDEK, deleteLatestDEK, deleteKEK),
			When:    undeleteDEKs,
			Refused: errcode.KEKSoftDeleted,
		},
		{
			Name:    "a DEK obeys the grants on its subject",
			Given:   withDEK,
			When:    latestMaterial,
			As:      rt.Grants{registry.Read: {"returns"}},
			Refused: errcode.Forbidden,
		},
	})
}
