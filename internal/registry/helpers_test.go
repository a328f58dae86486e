package registry_test

import (
	"slices"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

type (
	steps  = []rt.Step
	scopes = []registry.Subject
)

var (
	first = rt.Record("Order", "id int")
	// second and third can read all that comes before them.
	second = rt.Record("Order", "id int", "size int 0")
	third  = rt.Record("Order", "id int", "size int 0", "rank int 0")
	// breaking cannot read first.
	breaking = rt.Record("Order", "id string")

	money     = rt.Record("Money", "cents long")
	price     = rt.Record("Price", "amount Money")
	offer     = rt.Record("Offer", "price Price")
	usesMoney = model.Reference{Name: "Money", Subject: "money", Version: 1}
	usesPrice = model.Reference{Name: "Price", Subject: "price", Version: 1}

	// orders is one live version, and priced a chain of two subjects.
	orders = steps{rt.Register("orders", first)}
	priced = steps{rt.Register("money", money), rt.Register("price", price, usesMoney)}
)

func run(t *testing.T, cases []rt.Case) {
	t.Helper()
	rt.Run(t, registry.Config{}, cases)
}

// after adds steps to a shared beginning.
func after(start steps, more ...rt.Step) steps { return slices.Concat(start, more) }

// owned is an Avro text whose metadata names an owner.
func owned(text, owner string) registry.Request {
	metadata := &model.Metadata{Properties: model.Properties{"owner": owner}}
	return registry.Request{Content: model.Content{Text: text, Metadata: metadata}}
}

func importing(subject registry.Subject, text string, number, id int32) rt.Step {
	return rt.Send(subject, registry.Request{Content: model.Content{Text: text}, Version: number, ID: &id})
}

func lookup(subject registry.Subject, text string, o registry.LookupOptions) rt.Step {
	return func(tx *registry.Tx) (any, error) { return rt.Label(tx.Lookup(subject, model.Content{Text: text}, o)) }
}

func liveVersion(subject registry.Subject, number int32) rt.Step {
	return func(tx *registry.Tx) (any, error) { return rt.Label(tx.Version(subject, number, false)) }
}

func byID(id int32, hint registry.Subject) rt.Step {
	return func(tx *registry.Tx) (any, error) { return rt.Label(tx.ByID(id, hint)) }
}

// compatible answers whether a check of the text passes.
func compatible(subject registry.Subject, text string, o registry.CheckOptions) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		verdict, err := tx.Check(subject, model.Content{Text: text}, o)
		return err == nil && verdict.Compatible(), err
	}
}
