package registry_test

import (
	"math"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

func levelOf(subject registry.Subject) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		config, err := tx.Config(subject, true)
		return config.Level, err
	}
}

func TestConfigs(t *testing.T) {
	layered := steps{rt.SetLevel(registry.Everywhere, "NONE"), rt.SetLevel(":.eu:", "FULL"), rt.SetLevel(":.eu:orders", "FORWARD")}
	normalize := model.ConfigPatch{Normalize: model.Set(new(true))}
	ownConfig := func(tx *registry.Tx) (any, error) { return tx.Config("orders", false) }
	deleteConfig := func(tx *registry.Tx) (any, error) { return tx.DeleteConfig(":.eu:orders") }
	alias := func(subject registry.Subject, target string) rt.Step {
		return rt.Configure(subject, model.ConfigPatch{Alias: model.Set(&target)})
	}
	resolve := func(tx *registry.Tx) (any, error) { return tx.Resolve(":.eu:a"), nil }
	run(t, []rt.Case{
		{
			Name: "the default level is BACKWARD",
			When: levelOf("orders"),
			Want: compat.Backward,
		},
		{
			Name:  "a subject's config comes first",
			Given: layered,
			When:  levelOf(":.eu:orders"),
			Want:  compat.Forward,
		},
		{
			Name:  "then its context's",
			Given: layered,
			When:  deleteConfig,
			Then:  levelOf(":.eu:orders"),
			Want:  compat.Full,
		},
		{
			Name:  "then the one for all contexts",
			Given: layered,
			When:  levelOf("orders"),
			Want:  compat.None,
		},
		{
			Name:  "configs are not merged",
			Given: after(layered, rt.Configure(":.eu:returns", normalize)),
			When:  levelOf(":.eu:returns"),
			Want:  compat.Backward,
		},
		{
			Name:  "a patch keeps what it does not name",
			Given: layered,
			When:  rt.Configure(":.eu:orders", normalize),
			Then:  levelOf(":.eu:orders"),
			Want:  compat.Forward,
		},
		{
			Name:    "a subject without a config has none of its own",
			Given:   layered,
			When:    ownConfig,
			Refused: errcode.ConfigNotSet,
		},
		{
			Name:    "nor one to delete",
			When:    deleteConfig,
			Refused: errcode.SubjectNotFound,
		},
		{
			Name:    "an unknown level is refused",
			When:    rt.SetLevel("orders", "BACKWARDS"),
			Refused: errcode.InvalidLevel,
		},
		{
			Name:  "an alias is followed once, within its context",
			Given: steps{alias(":.eu:a", "b"), alias(":.eu:b", "c")},
			When:  resolve,
			Want:  registry.Subject(":.eu:b"),
		},
		{
			Name:  "an alias is hidden from a caller who may read neither end",
			Given: steps{alias(":.eu:a", "b")},
			When:  resolve,
			As:    rt.Grants{},
			Want:  registry.Subject(":.eu:a"),
		},
	})
}

func TestModes(t *testing.T) {
	frozen := after(orders, rt.SetMode("", model.ReadOnly))
	deleteModes := func(tx *registry.Tx) (any, error) { return tx.DeleteMode("", true) }
	run(t, []rt.Case{
		{
			Name:    "READONLY refuses a new schema",
			Given:   frozen,
			When:    rt.Register("orders", second),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "READONLY refuses a delete",
			Given:   frozen,
			When:    rt.DeleteVersion("orders", 1),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "READONLY refuses a config",
			Given:   frozen,
			When:    rt.SetLevel("orders", "NONE"),
			Refused: errcode.NotPermitted,
		},
		{
			Name:  "READONLY answers for a schema that is already there",
			Given: frozen,
			When:  rt.Register("orders", first),
			Want:  "orders v1 id1",
		},
		{
			Name:  "a subject's mode beats its context's",
			Given: after(frozen, rt.SetMode("orders", model.ReadWrite)),
			When:  rt.Register("orders", second),
			Want:  "orders v2 id2",
		},
		{
			Name:  "a recursive delete takes the subjects' modes too",
			Given: after(frozen, rt.SetMode("orders", model.ReadOnly)),
			When:  deleteModes,
			Then:  rt.Register("orders", second),
			Want:  "orders v2 id2",
		},
		{
			Name:    "FORWARD is only for all contexts",
			When:    rt.SetMode("orders", model.Forward),
			Refused: errcode.InvalidMode,
		},
	})
}

func TestImports(t *testing.T) {
	enter := func(scope registry.Subject) rt.Step {
		return func(tx *registry.Tx) (any, error) { return nil, tx.SetMode(scope, new("IMPORT"), false) }
	}
	open := after(orders, rt.SetMode("", model.Import))
	reopen := rt.SetMode("", model.ReadWrite)
	run(t, []rt.Case{
		{
			Name:    "entering IMPORT needs a scope without live versions",
			Given:   orders,
			When:    enter(""),
			Refused: errcode.NotPermitted,
		},
		{
			Name:  "entering IMPORT purges the scope's soft-deleted versions",
			Given: after(orders, rt.Register("returns", first), rt.DeleteSubject("orders"), rt.DeleteSubject("returns")),
			When:  enter("orders"),
			Then:  rt.Stored,
			Want:  []string{"returns v1 id1 deleted"},
		},
		{
			Name:    "unless they are referenced",
			Given:   after(priced, rt.DeleteSubject("price"), rt.DeleteSubject("money")),
			When:    enter("money"),
			Refused: errcode.Referenced,
		},
		{
			Name:  "an import keeps its number and id, and is not judged",
			Given: open,
			When:  importing("orders", breaking, 7, 40),
			Want:  "orders v7 id40",
		},
		{
			Name:  "the counter moves past an imported id, and never back",
			Given: after(open, importing("a", second, 1, 40), importing("b", third, 1, 20), reopen),
			When:  rt.Register("money", money),
			Want:  "money v1 id41",
		},
		{
			Name:    "an import needs an id",
			Given:   open,
			When:    rt.Register("orders", second),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "an id needs IMPORT mode",
			When:    importing("orders", first, 1, 40),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "an id gets no second meaning",
			Given:   open,
			When:    importing("returns", second, 1, 1),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "nor does a version number",
			Given:   open,
			When:    importing("orders", second, 1, 2),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "ids do not wrap round",
			Given:   after(open, importing("a", second, 1, math.MaxInt32), reopen),
			When:    rt.Register("money", money),
			Refused: errcode.NotPermitted,
		},
		{
			Name:    "nor do version numbers",
			Given:   after(open, importing("orders", second, math.MaxInt32, 2), reopen),
			When:    rt.Register("orders", third),
			Refused: errcode.NotPermitted,
		},
	})
}

func adopt(subject registry.Subject, text string, id int32) rt.Step {
	key := storage.VersionKey{Subject: subject, Number: 1}
	return func(tx *registry.Tx) (any, error) {
		return nil, tx.Adopt(registry.Version{VersionKey: key, ID: id, Content: model.Content{Text: text}})
	}
}

func TestAdopt(t *testing.T) {
	run(t, []rt.Case{
		{
			Name: "an adopted version is found by a lookup",
			When: adopt("orders", " "+first, 9),
			Then: lookup("orders", first, registry.LookupOptions{}),
			Want: "orders v1 id9",
		},
		{
			Name: "a text that does not parse is stored",
			When: adopt("orders", "{", 9),
			Then: byID(9, ""),
			Want: "orders v1 id9",
		},
		{
			Name:    "but no schema passes a check against it",
			Given:   steps{adopt("orders", "{", 9)},
			When:    rt.Register("orders", first),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "an id gets no second meaning",
			Given:   orders,
			When:    adopt("returns", second, 1),
			Refused: errcode.NotPermitted,
		},
	})
}
