package registry_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func TestLookup(t *testing.T) {
	var plain registry.LookupOptions
	deleted := after(orders, rt.DeleteSubject("orders"))
	run(t, []rt.Case{
		{
			Name:  "it finds an old version",
			Given: after(orders, rt.Register("orders", second)),
			When:  lookup("orders", first, plain),
			Want:  "orders v1 id1",
		},
		{
			Name:  "it completes the contract as a registration would",
			Given: steps{rt.Send("orders", owned(first, "ann"))},
			When:  lookup("orders", first, plain),
			Want:  "orders v1 id1",
		},
		{
			Name:  "it finds referenced types that are written inline",
			Given: priced,
			When:  lookup("price", strings.Replace(price, `"Money"`, money, 1), plain),
			Want:  "price v1 id2",
		},
		{
			Name:    "another schema is not found",
			Given:   orders,
			When:    lookup("orders", second, plain),
			Refused: errcode.SchemaNotFound,
		},
		{
			Name:    "another subject's schema is not found",
			Given:   orders,
			When:    lookup("returns", first, plain),
			Refused: errcode.SubjectNotFound,
		},
		{
			Name:    "an invalid text is not reported as a miss",
			Given:   orders,
			When:    lookup("orders", "{", plain),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "a soft-deleted version is hidden",
			Given:   deleted,
			When:    lookup("orders", first, plain),
			Refused: errcode.SubjectNotFound,
		},
		{
			Name:  "a soft-deleted version is found on request",
			Given: deleted,
			When:  lookup("orders", first, registry.LookupOptions{Deleted: true}),
			Want:  "orders v1 id1",
		},
		{
			Name:  "the latest version is the highest live one",
			Given: after(orders, rt.Register("orders", second), rt.DeleteVersion("orders", 2)),
			When:  liveVersion("orders", registry.Latest),
			Want:  "orders v1 id1",
		},
	})
}

func TestReadsFallThroughFromTheDefaultContext(t *testing.T) {
	abroad := steps{rt.Register(":.us:orders", first), rt.Register(":.eu:orders", first)}
	run(t, []rt.Case{
		{
			Name:  "a version is found in the first context that has it",
			Given: abroad,
			When:  liveVersion("orders", 1),
			Want:  ":.eu:orders v1 id1",
		},
		{
			Name:  "so is a schema",
			Given: abroad,
			When:  lookup("orders", first, registry.LookupOptions{}),
			Want:  ":.eu:orders v1 id1",
		},
		{
			Name:  "so is an id with a subject as its hint",
			Given: abroad,
			When:  byID(1, "orders"),
			Want:  ":.eu:orders v1 id1",
		},
		{
			Name:    "an id without a hint stays in the default context",
			Given:   abroad,
			When:    byID(1, ""),
			Refused: errcode.SchemaNotFound,
		},
		{
			Name:  "the default context comes first",
			Given: after(abroad, rt.Register("orders", second)),
			When:  liveVersion("orders", 1),
			Want:  "orders v1 id1",
		},
		{
			Name:    "a named context does not fall through",
			Given:   abroad,
			When:    liveVersion(":.asia:orders", 1),
			Refused: errcode.SubjectNotFound,
		},
		{
			Name:  "a subject that the caller may not read is passed over",
			Given: abroad,
			When:  liveVersion("orders", 1),
			As:    rt.Grants{registry.Read: {"orders", ":.us:"}},
			Want:  ":.us:orders v1 id1",
		},
		{
			Name:    "a delete does not fall through",
			Given:   abroad,
			When:    rt.DeleteVersion("orders", 1),
			Refused: errcode.SubjectNotFound,
		},
	})
}

func TestIDsAndGUIDs(t *testing.T) {
	guid := model.Content{Text: first}.GUID()
	byGUID := func(tx *registry.Tx) (any, error) { return rt.Label(tx.ByGUID(guid)) }
	identities := func(tx *registry.Tx) (any, error) {
		ids := map[string]int32{}
		for _, identity := range tx.Identities(guid) {
			ids[identity.Context] = identity.ID
		}
		return ids, nil
	}
	deleteContext := func(tx *registry.Tx) (any, error) { return nil, tx.DeleteContext(".eu") }
	purged := after(orders, rt.DeleteSubject("orders"), rt.PurgeSubject("orders"))
	emptied := steps{rt.Register(":.eu:orders", first), rt.DeleteSubject(":.eu:orders"), rt.PurgeSubject(":.eu:orders")}
	run(t, []rt.Case{
		{
			Name:  "subjects of one context share the id of a schema",
			Given: orders,
			When:  rt.Register("returns", first),
			Want:  "returns v1 id1",
		},
		{
			Name:  "each context counts its own ids",
			Given: orders,
			When:  rt.Register(":.eu:orders", second),
			Want:  ":.eu:orders v1 id1",
		},
		{
			Name:  "a purged id is never given again",
			Given: purged,
			When:  rt.Register("orders", first),
			Want:  "orders v1 id2",
		},
		{
			Name:  "not even after its context was deleted",
			Given: after(emptied, deleteContext),
			When:  rt.Register(":.eu:orders", second),
			Want:  ":.eu:orders v1 id2",
		},
		{
			Name:    "a context with a soft-deleted subject cannot be deleted",
			Given:   emptied[:2],
			When:    deleteContext,
			Refused: errcode.ContextNotEmpty,
		},
		{
			Name:  "a soft-deleted version is still served by id",
			Given: purged[:2],
			When:  byID(1, ""),
			Want:  "orders v1 id1",
		},
		{
			Name:    "a purged version is not",
			Given:   purged,
			When:    byID(1, ""),
			Refused: errcode.SchemaNotFound,
		},
		{
			Name:  "the hint picks among the holders of an id",
			Given: after(orders, rt.Register("returns", first)),
			When:  byID(1, "returns"),
			Want:  "returns v1 id1",
		},
		{
			Name:  "a GUID finds its schema in any context",
			Given: emptied[:1],
			When:  byGUID,
			Want:  ":.eu:orders v1 id1",
		},
		{
			Name:  "a GUID has one id in each context",
			Given: steps{rt.Register("money", money), rt.Register("orders", first), rt.Register(":.eu:orders", first)},
			When:  identities,
			Want:  map[string]int32{".": 2, ".eu": 1},
		},
		{
			Name:    "an unknown GUID is not found",
			When:    byGUID,
			Refused: errcode.SchemaNotFound,
		},
		{
			Name:    "a GUID is denied without a grant on a holder",
			Given:   orders,
			When:    byGUID,
			As:      rt.Grants{registry.Read: {"returns"}},
			Refused: errcode.Forbidden,
		},
	})
}

func TestContentThatSharesAGUIDKeepsItsOwnID(t *testing.T) {
	// The GUID does not frame its parts, so "ab" = "c" and "a" = "bc" collide.
	one := model.Content{Text: first, Metadata: &model.Metadata{Properties: model.Properties{"ab": "c"}}}
	other := model.Content{Text: first, Metadata: &model.Metadata{Properties: model.Properties{"a": "bc"}}}
	if one.GUID() != other.GUID() {
		t.Fatal("the GUIDs differ")
	}
	r := rt.New(t, registry.Config{})
	got := rt.Do(t, r, rt.Send("a", registry.Request{Content: one}), rt.Send("b", registry.Request{Content: other}))
	if got != "b v1 id2" {
		t.Errorf("got %v, want an id of its own", got)
	}
}

func TestListingSubjects(t *testing.T) {
	given := steps{
		rt.Register("orders", first), rt.Register("returns", first), rt.Register(":.eu:orders", first),
		rt.Register("old", first), rt.DeleteSubject("old"),
	}
	list := func(prefix registry.Prefix, deletion registry.Deletion) rt.Step {
		return func(tx *registry.Tx) (any, error) { return slices.Collect(tx.Subjects(prefix, deletion)), nil }
	}
	run(t, []rt.Case{
		{
			Name:  "a prefix stays in its context",
			Given: given,
			When:  list("o", registry.LiveAndDeleted),
			Want:  scopes{"old", "orders"},
		},
		{
			Name:  "a wildcard searches every context",
			Given: given,
			When:  list(":*:o", registry.LiveOnly),
			Want:  scopes{":.eu:orders", "orders"},
		},
		{
			Name:  "soft-deleted subjects can be listed alone",
			Given: given,
			When:  list(":*:", registry.DeletedOnly),
			Want:  scopes{"old"},
		},
		{
			Name:  "the list has only what the caller may read",
			Given: given,
			When:  list(":*:", registry.LiveOnly),
			As:    rt.Grants{registry.Read: {"returns"}},
			Want:  scopes{"returns"},
		},
	})
}
