package tables_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
)

var hooked = registry.Config{Hooks: registry.Hooks{
	BeforePurge: []registry.PurgeHook{tables.BeforePurge},
	Demands:     []registry.Demand{policy.Demand},
}}

// add registers a version of "orders" with an id and one more field.
func add(field string) rt.Step { return rt.Register("orders", rt.Record("Order", "id int", field)) }

func purge(number int32) []rt.Step {
	return []rt.Step{rt.DeleteVersion("orders", number), rt.PurgeVersion("orders", number)}
}

// historyTo answers with the table's history, such as "1, 2 outline deleted, 3".
func historyTo(number int32) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		_, history, err := tables.Read(tx.View, "orders", number)
		var labels []string
		for _, version := range history {
			label := fmt.Sprint(version.Number)
			if version.Outline != "" {
				label += " outline"
			}
			if version.Deleted {
				label += " deleted"
			}
			if version.Retracted {
				label += " retracted"
			}
			labels = append(labels, label)
		}
		return strings.Join(labels, ", "), err
	}
}

func TestTheHistoryOfATable(t *testing.T) {
	two := []rt.Step{add("a int 0"), add("b int 0")}
	third := []rt.Step{add("c int 0")}
	rt.Run(t, hooked, []rt.Case{
		{
			Name:  "it ends at the version that is asked for",
			Given: slices.Concat(two, third),
			When:  historyTo(2),
			Want:  "1, 2",
		},
		{
			Name:  "a purged version keeps its place and its outline",
			Given: slices.Concat(two, third, purge(2)),
			When:  historyTo(registry.Latest),
			Want:  "1, 2 outline deleted, 3",
		},
		{
			Name:  "a version that was deleted before the next came is retracted",
			Given: slices.Concat(two, []rt.Step{rt.DeleteVersion("orders", 2)}, third),
			When:  historyTo(registry.Latest),
			Want:  "1, 2 deleted retracted, 3",
		},
		{
			Name:  "a number that is used again gets a place of its own",
			Given: slices.Concat(two, purge(2), third),
			When:  historyTo(registry.Latest),
			Want:  "1, 2 outline deleted retracted, 2",
		},
		{
			Name:  "a subject that was purged whole starts a new table",
			Given: slices.Concat(two, purge(1), purge(2), third),
			When:  historyTo(registry.Latest),
			Want:  "1",
		},
		{
			Name:    "it needs the permission to read",
			Given:   two,
			When:    historyTo(registry.Latest),
			As:      rt.Grants{},
			Refused: errcode.Forbidden,
		},
	})
}

func TestAPolicyRemembersPurgedColumns(t *testing.T) {
	demandTable := []rt.Step{func(tx *registry.Tx) (any, error) {
		return policy.Set(tx, "orders", model.Policy{Tables: []string{"iceberg"}})
	}}
	// The column "a" is only in version 1, which is then purged.
	given := slices.Concat([]rt.Step{add("a int 0"), rt.Register("orders", rt.Record("Order", "id int"))}, purge(1))
	rt.Run(t, hooked, []rt.Case{
		{
			Name:    "the name cannot come back with another type",
			Given:   slices.Concat(given, demandTable),
			When:    add(`a string ""`),
			Refused: errcode.Incompatible,
		},
		{
			Name:  "without the policy it can",
			Given: given,
			When:  add(`a string ""`),
			Want:  "orders v3 id3",
		},
	})
}
