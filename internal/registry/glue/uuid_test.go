package glue_test

import (
	"fmt"
	"testing"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

// Package server tests the rules through both APIs. No route reaches these.

var foreign = uuid.MustParse("6268703f-7cc7-4bda-ae62-8c76de6e8f91")

// stored adds a version as a migration does.
func stored(number, id int32, text string) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		key := storage.VersionKey{Subject: "s", Number: number}
		return nil, tx.Adopt(registry.Version{VersionKey: key, ID: id, Content: model.Content{Text: text}})
	}
}

func adopt(number int32, id uuid.UUID, text string) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		return nil, glue.Adopt(tx, storage.VersionKey{Subject: "s", Number: number}, id, text)
	}
}

func purge(number int32) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		return nil, tx.Purge("s", []storage.VersionKey{{Subject: "s", Number: number}})
	}
}

// resolve gives the number and the definition of a UUID's version.
func resolve(id uuid.UUID) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		version, err := glue.ByUUID(tx.View, id)
		if err != nil {
			return nil, err
		}
		definition, err := glue.Load(tx.View, version)
		return fmt.Sprint(version.Number, " ", definition.Text), err
	}
}

func lookUp(text string) rt.Step {
	return func(tx *registry.Tx) (any, error) {
		found, err := glue.ByDefinition(tx.View, "s", text)
		return found.UUID, err
	}
}

func TestAVersionAdoptsAForeignUUID(t *testing.T) {
	const text, sent = `"int"`, `{"type": "int"}`
	adopted := []rt.Step{stored(4, 1, text), adopt(4, foreign, sent)}
	after := func(steps ...rt.Step) []rt.Step { return append(adopted[:2:2], steps...) }
	other := uuid.MustParse("00000000-0000-4000-8000-000000000000")
	adoptComputed := func(from, to int32) rt.Step {
		return func(tx *registry.Tx) (any, error) {
			version, _ := glue.ByNumber(tx.View, "s", from)
			return adopt(to, version.UUID, text)(tx)
		}
	}
	rt.Run(t, registry.Config{Hooks: registry.Hooks{BeforePurge: []registry.PurgeHook{glue.BeforePurge}}}, []rt.Case{
		{Name: "the UUID finds it", Given: adopted, When: resolve(foreign), Want: "4 " + sent},
		{Name: "a lookup gives the UUID", Given: adopted, When: lookUp(text), Want: foreign},
		{Name: "twice", Given: adopted, When: adopt(4, foreign, sent)},
		{Name: "no second UUID", Given: adopted, When: adopt(4, other, sent), Refused: errcode.Conflict},
		{Name: "not for a second version", Given: after(stored(5, 1, text)), When: adopt(5, foreign, sent), Refused: errcode.Conflict},
		{Name: "not another version's computed one", Given: []rt.Step{stored(1, 1, text), stored(2, 1, text)}, When: adoptComputed(1, 2), Refused: errcode.Conflict},
		{Name: "its own computed one", Given: []rt.Step{stored(1, 1, text)}, When: adoptComputed(1, 1)},
		{
			Name:  "versions with one schema are told apart by their definitions",
			Given: after(stored(5, 1, text), adopt(5, other, text)), When: lookUp(sent), Want: foreign,
		},
		{Name: "a text that does not parse", Given: []rt.Step{stored(1, 1, "{"), adopt(1, foreign, "{")}, When: lookUp("{"), Want: foreign},
		{Name: "other content in its place", Given: after(purge(4), stored(4, 1, `"long"`)), When: resolve(foreign), Refused: errcode.VersionNotFound},
		{Name: "not for other content", Given: after(purge(4), stored(4, 1, `"long"`)), When: adopt(4, foreign, sent), Refused: errcode.Conflict},
		{Name: "again after a purge", Given: after(purge(4), stored(4, 2, text), adopt(4, foreign, sent)), When: resolve(foreign), Want: "4 " + sent},
		{Name: "a successor answers", Given: after(stored(5, 1, text), purge(4)), When: resolve(foreign), Want: "5 " + text},
		{Name: "only an administrator", Given: adopted[:1], As: rt.Grants{registry.Write: {"s"}}, When: adopt(4, foreign, sent), Refused: errcode.Forbidden},
	})
}
