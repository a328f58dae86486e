package registry_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func expecting(number int32, text string) rt.Step {
	return rt.Send("orders", registry.Request{Content: model.Content{Text: text}, Version: number})
}

func latestProperties(tx *registry.Tx) (any, error) {
	version, err := tx.Version("orders", registry.Latest, false)
	if version.Metadata == nil {
		return nil, err
	}
	return version.Metadata.Properties, err
}

func TestRegister(t *testing.T) {
	faultyRules := model.Content{Text: first, RuleSet: &model.RuleSet{DomainRules: []model.Rule{{Name: "untyped"}}}}
	run(t, []rt.Case{
		{
			Name: "the first schema gets version 1 and id 1",
			When: rt.Register("orders", first),
			Want: "orders v1 id1",
		},
		{
			Name:  "a compatible schema gets the next version and id",
			Given: orders,
			When:  rt.Register("orders", second),
			Want:  "orders v2 id2",
		},
		{
			Name:    "an incompatible schema is refused and leaves nothing",
			Given:   orders,
			When:    rt.Register("orders", breaking),
			Refused: errcode.Incompatible,
			Then:    rt.Stored,
			Want:    []string{"orders v1 id1"},
		},
		{
			Name:  "a soft-deleted version is not compared with, and keeps its number",
			Given: after(orders, rt.DeleteSubject("orders")),
			When:  rt.Register("orders", breaking),
			Want:  "orders v2 id2",
		},
		{
			Name:  "an old schema answers with its own version",
			Given: after(orders, rt.Register("orders", second)),
			When:  rt.Register("orders", first),
			Want:  "orders v1 id1",
		},
		{
			Name:  "white space makes no new version",
			Given: orders,
			When:  rt.Register("orders", strings.ReplaceAll(first, ",", ",\n  ")),
			Want:  "orders v1 id1",
		},
		{
			Name:  "a soft-deleted schema comes back with its id and replaces the old version",
			Given: after(orders, rt.DeleteSubject("orders")),
			When:  rt.Register("orders", first),
			Then:  rt.Stored,
			Want:  []string{"orders v2 id1"},
		},
		{
			Name:  "a soft-deleted version that is referenced survives its return",
			Given: after(priced, rt.DeleteSubject("price"), rt.DeleteSubject("money")),
			When:  rt.Register("money", money),
			Then:  rt.Stored,
			Want:  []string{"money v1 id1 deleted", "money v2 id1", "price v1 id2 deleted"},
		},
		{
			Name:    "the expected version must be the next one",
			Given:   orders,
			When:    expecting(3, second),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:  "an expected version is stamped into the metadata",
			Given: orders,
			When:  expecting(2, second),
			Then:  latestProperties,
			Want:  model.Properties{"confluent:version": "2"},
		},
		{
			Name:  "expecting the latest makes an old schema the latest again",
			Given: after(orders, rt.Register("orders", second)),
			When:  expecting(registry.Latest, first),
			Want:  "orders v3 id3",
		},
		{
			Name:  "expecting the latest changes nothing if it already is",
			Given: orders,
			When:  expecting(registry.Latest, first),
			Want:  "orders v1 id1",
		},
		{
			Name:    "text that does not parse is refused",
			When:    rt.Register("orders", "{"),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "an empty text is refused in a new subject",
			When:    rt.Register("orders", " "),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "an unknown format is refused",
			When:    rt.Send("orders", registry.Request{Content: model.Content{Type: "XML", Text: first}}),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "a faulty rule is refused",
			When:    rt.Send("orders", registry.Request{Content: faultyRules}),
			Refused: errcode.InvalidRuleSet,
		},
	})
}

func TestRegisterCompletesTheContract(t *testing.T) {
	layers := model.ConfigPatch{
		DefaultMetadata:  model.Set(&model.Metadata{Properties: model.Properties{"owner": "nobody", "tier": "free"}}),
		OverrideMetadata: model.Set(&model.Metadata{Properties: model.Properties{"region": "eu"}}),
	}
	run(t, []rt.Case{
		{
			Name:  "metadata that is left out is inherited",
			Given: steps{rt.Send("orders", owned(first, "ann"))},
			When:  rt.Register("orders", second),
			Then:  latestProperties,
			Want:  model.Properties{"owner": "ann"},
		},
		{
			Name:  "new metadata alone makes a version with the previous text",
			Given: orders,
			When:  rt.Send("orders", owned("", "ann")),
			Want:  "orders v2 id2",
		},
		{
			Name:  "the config lays defaults under the request and overrides over it",
			Given: steps{rt.Configure("", layers)},
			When:  rt.Send("orders", owned(first, "ann")),
			Then:  latestProperties,
			Want:  model.Properties{"owner": "ann", "tier": "free", "region": "eu"},
		},
		{
			Name:  "an inherited stamp is no reason for a new version",
			Given: steps{expecting(1, first), rt.Configure("", model.ConfigPatch{DefaultMetadata: model.Set(&model.Metadata{})})},
			When:  rt.Register("orders", first),
			Want:  "orders v1 id1",
		},
	})
}

func TestInlineTags(t *testing.T) {
	personal := []compat.Tagged{{Path: "Order.id", Tags: []string{"PII"}}}
	tag := func(tx *registry.Tx) (any, error) {
		return rt.Label(tx.EditTags("orders", 1, registry.TagEdit{Add: personal}))
	}
	latestTags := func(tx *registry.Tx) (any, error) {
		version, err := tx.Version("orders", registry.Latest, false)
		if err != nil {
			return nil, err
		}
		return tx.FindTags(version, []string{"PII"})
	}
	run(t, []rt.Case{
		{
			Name:  "an edit makes a new version",
			Given: orders,
			When:  tag,
			Want:  "orders v2 id2",
		},
		{
			Name:  "tags are propagated on request",
			Given: after(orders, tag),
			When:  rt.Send("orders", registry.Request{Content: model.Content{Text: second}, PropagateTags: true}),
			Then:  latestTags,
			Want:  personal,
		},
		{
			Name:    "an edit needs the permission to write",
			Given:   orders,
			When:    tag,
			As:      rt.Grants{registry.Read: {"orders"}},
			Refused: errcode.Forbidden,
		},
	})
}

func TestCheckAndPreview(t *testing.T) {
	// Only the version between them lets withSize follow first.
	withSize := rt.Record("Order", "id int", "size int")
	twoVersions := after(orders, rt.Register("orders", second))
	preview := func(tx *registry.Tx) (any, error) {
		_, verdict, err := tx.Preview("orders", registry.Request{Content: model.Content{Text: breaking}})
		return verdict != nil && verdict.Compatible(), err
	}
	run(t, []rt.Case{
		{
			Name:  "BACKWARD compares with the latest version only",
			Given: twoVersions,
			When:  compatible("orders", withSize, registry.CheckOptions{}),
			Want:  true,
		},
		{
			Name:  "a transitive level compares with all versions",
			Given: after(twoVersions, rt.SetLevel("orders", "BACKWARD_TRANSITIVE")),
			When:  compatible("orders", withSize, registry.CheckOptions{}),
			Want:  false,
		},
		{
			Name:  "a check may name the version",
			Given: twoVersions,
			When:  compatible("orders", withSize, registry.CheckOptions{Against: 1}),
			Want:  false,
		},
		{
			Name:    "a check against a missing version is no pass",
			Given:   orders,
			When:    compatible("orders", first, registry.CheckOptions{Against: 9}),
			Refused: errcode.VersionNotFound,
		},
		{
			Name:  "a reader may preview, and gets a verdict in place of a refusal",
			Given: orders,
			When:  preview,
			As:    rt.Grants{registry.Read: {"orders"}},
			Want:  false,
		},
		{
			Name: "a preview that passes stores nothing",
			When: preview,
			Then: rt.Stored,
			Want: []string{},
		},
	})
}

func TestLimitsOfOneSchema(t *testing.T) {
	rt.Run(t, registry.Config{Limits: registry.Limits{SchemaBytes: len(first)}}, []rt.Case{
		{
			Name: "a text at the limit is taken",
			When: rt.Register("orders", first),
			Want: "orders v1 id1",
		},
		{
			Name:    "one byte more is refused",
			When:    rt.Register("orders", first+" "),
			Refused: errcode.SchemaTooLarge,
		},
		{
			Name:    "metadata counts too",
			When:    rt.Send("orders", owned(first, "ann")),
			Refused: errcode.SchemaTooLarge,
		},
	})
	rt.Run(t, registry.Config{Limits: registry.Limits{Steps: 1}}, []rt.Case{
		{
			Name:    "a check that runs out of budget is no pass",
			Given:   steps{rt.Register("orders", second)},
			When:    rt.Register("orders", third),
			Refused: errcode.InvalidSchema,
		},
	})
}
