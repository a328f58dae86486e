package association_test

import (
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

var (
	protected = registry.Config{Hooks: registry.Hooks{Protections: []registry.Protection{association.Protects}}}

	orderText = rt.Record("Order", "id int")
	shared    = rt.Register("shared", orderText)

	weak       = association.Item{Subject: new("shared")}
	strong     = association.Item{Subject: new("shared"), Lifecycle: model.Strong}
	withSchema = association.Item{Schema: &registry.Request{Content: model.Content{Text: orderText}}}
)

func topicNamed(name string) model.Resource {
	return model.Resource{Name: name, Namespace: "kafka", ID: name + "-id", Type: "topic"}
}

func save(topic string, o association.SaveOptions, items []association.Item) rt.Step {
	o.Context = storage.DefaultContext
	return func(tx *registry.Tx) (any, error) {
		request := association.Request{Resource: topicNamed(topic), Items: items}
		if err := association.Validate(&request, false); err != nil {
			return nil, err
		}
		saved, err := association.Save(tx, request, o)
		return len(saved), err
	}
}

// create and upsert answer with the number of associations that they wrote.
func create(topic string, items ...association.Item) rt.Step {
	return save(topic, association.SaveOptions{}, items)
}

func upsert(topic string, items ...association.Item) rt.Step {
	return save(topic, association.SaveOptions{Update: true}, items)
}

func deleteAlone(tx *registry.Tx) (any, error) {
	return nil, association.Delete(tx, "orders-id", association.Filter{}, false)
}

func deleteWithSubject(tx *registry.Tx) (any, error) {
	return nil, association.Delete(tx, "orders-id", association.Filter{}, true)
}

// listed answers with all associations, such as "orders value shared WEAK".
func listed(tx *registry.Tx) (any, error) {
	var labels []string
	for _, a := range association.Named(tx.View, association.Wildcard, association.Wildcard, association.Filter{}) {
		label := fmt.Sprintf("%s %s %s %s", a.Name, a.Part, a.Subject, a.Lifecycle)
		if a.Frozen {
			label += " frozen"
		}
		labels = append(labels, label)
	}
	return labels, nil
}

func TestSavingAssociations(t *testing.T) {
	strongKey := association.Item{Subject: new("shared"), Lifecycle: model.Strong, Part: "key"}
	rt.Run(t, protected, []rt.Case{
		{
			Name:  "WEAK associations share a subject",
			Given: []rt.Step{shared, create("returns", weak)},
			When:  create("orders", weak),
			Then:  listed,
			Want:  []string{"orders value shared WEAK", "returns value shared WEAK"},
		},
		{
			Name: "a create with a schema is STRONG and frozen, on the default subject",
			When: create("orders", withSchema),
			Then: listed,
			Want: []string{"orders value :.kafka:orders-value STRONG frozen"},
		},
		{
			Name: "an upsert with a schema is not frozen",
			When: upsert("orders", withSchema),
			Then: listed,
			Want: []string{"orders value :.kafka:orders-value STRONG"},
		},
		{
			Name:  "the same create again writes nothing",
			Given: []rt.Step{create("orders", withSchema)},
			When:  create("orders", withSchema),
			Want:  0,
		},
		{
			Name:    "a different create is refused",
			Given:   []rt.Step{shared, create("orders", weak)},
			When:    create("orders", strong),
			Refused: errcode.ResourceAssociated,
		},
		{
			Name:  "an upsert may change the lifecycle",
			Given: []rt.Step{shared, create("orders", weak)},
			When:  upsert("orders", strong),
			Then:  listed,
			Want:  []string{"orders value shared STRONG"},
		},
		{
			Name:    "but not the subject",
			Given:   []rt.Step{shared, rt.Register("other", orderText), create("orders", weak)},
			When:    upsert("orders", association.Item{Subject: new("other")}),
			Refused: errcode.InvalidAssociation,
		},
		{
			Name:    "a STRONG association owns its subject",
			Given:   []rt.Step{shared, create("returns", strong)},
			When:    create("orders", weak),
			Refused: errcode.SubjectOwned,
		},
		{
			Name:    "and cannot take a shared one",
			Given:   []rt.Step{shared, create("returns", weak)},
			When:    create("orders", strong),
			Refused: errcode.SubjectAssociated,
		},
		{
			Name:    "not even from the same request, which then writes nothing",
			Given:   []rt.Step{shared},
			When:    create("orders", weak, strongKey),
			Refused: errcode.SubjectAssociated,
			Then:    listed,
			Want:    []string(nil),
		},
		{
			Name:    "a frozen association needs a subject without other versions",
			Given:   []rt.Step{rt.Register(":.kafka:orders-value", rt.Record("Order", "id int", "size int"))},
			When:    create("orders", withSchema),
			Refused: errcode.InvalidAssociation,
		},
		{
			Name:    "the subject needs a live version",
			When:    create("orders", weak),
			Refused: errcode.NoLiveVersion,
		},
		{
			Name:    "a WEAK association needs a subject",
			When:    create("orders", association.Item{}),
			Refused: errcode.InvalidAssociation,
		},
		{
			Name:    "a part may occur once",
			Given:   []rt.Step{shared},
			When:    create("orders", weak, weak),
			Refused: errcode.InvalidAssociation,
		},
		{
			Name:    "the topic's name must be valid",
			Given:   []rt.Step{shared},
			When:    create("or ders", weak),
			Refused: errcode.InvalidAssociation,
		},
		{
			Name:    "a grant on the subject alone cannot redirect a topic",
			Given:   []rt.Step{shared},
			When:    create("orders", weak),
			As:      rt.Grants{registry.Write: {"shared"}},
			Refused: errcode.Forbidden,
		},
		{
			Name:  "with one on the topic's usual subject it can",
			Given: []rt.Step{shared},
			When:  create("orders", weak),
			As:    rt.Grants{registry.Write: {"shared", "orders-value"}},
			Want:  1,
		},
		{
			Name:  "a list has only subjects that the caller may read",
			Given: []rt.Step{shared, create("orders", withSchema), create("returns", weak)},
			When:  listed,
			As:    rt.Grants{registry.Read: {"shared"}},
			Want:  []string{"returns value shared WEAK"},
		},
	})
}

func TestValidatingABatch(t *testing.T) {
	creating := func(item association.Item) association.Item {
		item.Operation = association.OpCreate
		return item
	}
	upserting := func(item association.Item) association.Item {
		item.Operation = association.OpUpsert
		return item
	}
	for name, c := range map[string]struct {
		item  association.Item
		valid bool
	}{
		"no operation":                     {item: weak},
		"an unknown part":                  {item: association.Item{Operation: association.OpDelete, Part: "header"}},
		"an empty subject":                 {item: upserting(association.Item{Subject: new("")})},
		"a WEAK create without a subject":  {item: creating(association.Item{})},
		"a frozen create on other subject": {item: creating(association.Item{Subject: new("shared"), Schema: withSchema.Schema})},
		"a WEAK upsert with a schema":      {item: upserting(association.Item{Lifecycle: model.Weak, Schema: withSchema.Schema})},
		"a frozen WEAK upsert":             {item: upserting(association.Item{Lifecycle: model.Weak, Frozen: new(true)})},
		"a create with a schema":           {item: creating(withSchema), valid: true},
		"an upsert that states nothing":    {item: upserting(association.Item{}), valid: true},
		"an upsert that is only frozen":    {item: upserting(association.Item{Frozen: new(true)}), valid: true},
	} {
		request := association.Request{Resource: topicNamed("orders"), Items: []association.Item{creating(weak), c.item}}
		err := association.ValidateBatch(request, storage.DefaultContext)
		if refused := errcode.Of(err) == errcode.InvalidAssociation; refused == c.valid {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestDeletingAssociations(t *testing.T) {
	batchDelete := func(tx *registry.Tx) (any, error) {
		item := association.Item{Operation: association.OpDelete}
		_, err := association.Mutate(tx, topicNamed("orders"), item, storage.DefaultContext)
		return nil, err
	}
	rt.Run(t, protected, []rt.Case{
		{
			Name:    "an association protects its subject",
			Given:   []rt.Step{shared, create("orders", weak)},
			When:    rt.DeleteSubject("shared"),
			Refused: errcode.SubjectAssociated,
		},
		{
			Name:  "until it is deleted",
			Given: []rt.Step{shared, create("orders", strong), deleteAlone},
			When:  rt.DeleteSubject("shared"),
			Want:  []int32{1},
		},
		{
			Name:    "a frozen association goes only with its subject",
			Given:   []rt.Step{create("orders", withSchema)},
			When:    deleteAlone,
			Refused: errcode.AssociationFrozen,
		},
		{
			Name:  "a cascade purges the subject of a STRONG association",
			Given: []rt.Step{create("orders", withSchema)},
			When:  deleteWithSubject,
			Then:  rt.Stored,
			Want:  []string{},
		},
		{
			Name:  "but not that of a WEAK one",
			Given: []rt.Step{shared, create("orders", weak)},
			When:  deleteWithSubject,
			Then:  rt.Stored,
			Want:  []string{"shared v1 id1"},
		},
		{
			Name:  "nor any in IMPORT mode",
			Given: []rt.Step{shared, create("orders", strong), rt.SetMode("", model.Import)},
			When:  deleteWithSubject,
			Then:  rt.Stored,
			Want:  []string{"shared v1 id1"},
		},
		{
			Name:    "a missing association is not found",
			When:    deleteAlone,
			Refused: errcode.AssociationNotFound,
		},
		{
			Name: "which is no error in a batch",
			When: batchDelete,
		},
	})
}
