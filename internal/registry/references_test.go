package registry_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func TestReferences(t *testing.T) {
	moneyAt := func(subject string, number int32) model.Reference {
		return model.Reference{Name: "Money", Subject: subject, Version: number}
	}
	referencesOfPrice := func(tx *registry.Tx) (any, error) {
		version, err := tx.Version("price", 1, false)
		return version.References, err
	}
	liveReferrers := func(tx *registry.Tx) (any, error) { return tx.Referrers("money", 1, false) }
	run(t, []rt.Case{
		{
			Name:  "indirect references are resolved",
			Given: priced,
			When:  rt.Register("offer", offer, usesPrice),
			Want:  "offer v1 id3",
		},
		{
			Name:  "a reference to the latest is stored with its number",
			Given: priced[:1],
			When:  rt.Register("price", price, moneyAt("money", registry.Latest)),
			Then:  referencesOfPrice,
			Want:  []model.Reference{usesMoney},
		},
		{
			Name:    "a reference needs a version",
			Given:   priced[:1],
			When:    rt.Register("price", price, moneyAt("money", 0)),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "a missing target is refused",
			When:    rt.Register("price", price, usesMoney),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "a soft-deleted target is refused",
			Given:   after(priced[:1], rt.DeleteSubject("money")),
			When:    rt.Register("price", price, usesMoney),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "a target lies in the referrer's context",
			Given:   priced[:1],
			When:    rt.Register(":.eu:price", price, usesMoney),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:  "unless it names its own",
			Given: priced[:1],
			When:  rt.Register(":.eu:price", price, moneyAt(":.:money", 1)),
			Want:  ":.eu:price v1 id1",
		},
		{
			Name:  "referrers that share an id are listed once",
			Given: after(priced, rt.Register("cost", price, usesMoney)),
			When:  liveReferrers,
			Want:  []int32{2},
		},
		{
			Name:  "soft-deleted referrers are left out",
			Given: after(priced, rt.DeleteSubject("price")),
			When:  liveReferrers,
			Want:  []int32{},
		},
	})
}

func TestLimitsOfReferences(t *testing.T) {
	rt.Run(t, registry.Config{Limits: registry.Limits{References: 1}}, []rt.Case{
		{
			Name:    "direct references are counted",
			Given:   priced,
			When:    rt.Register("offer", offer, usesMoney, usesPrice),
			Refused: errcode.InvalidSchema,
		},
		{
			Name:    "so are indirect ones",
			Given:   priced,
			When:    rt.Register("offer", offer, usesPrice),
			Refused: errcode.InvalidSchema,
		},
	})

	// Each of these schemas has nearly the largest size, and a closure may have four times that.
	var large steps
	var references []model.Reference
	for _, letter := range []string{"A", "B", "C", "D", "E"} {
		large = append(large, rt.Register(registry.Subject(letter), rt.Record(strings.Repeat(letter, 900))))
		references = append(references, model.Reference{Name: letter, Subject: letter, Version: 1})
	}
	rt.Run(t, registry.Config{Limits: registry.Limits{SchemaBytes: 1000}}, []rt.Case{
		{
			Name:  "four large targets fit",
			Given: large,
			When:  rt.Register("orders", first, references[:4]...),
			Want:  "orders v1 id6",
		},
		{
			Name:    "five do not",
			Given:   large,
			When:    rt.Register("orders", first, references...),
			Refused: errcode.SchemaTooLarge,
		},
	})
}
