package rollback_test

import (
	"slices"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	. "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
)

var (
	good = Record("R", "id long")
	bad  = Record("R", "id long", "oops int 0")
)

func back(subject registry.Subject, number int32, block bool) Step {
	return func(tx *registry.Tx) (any, error) { return nil, rollback.To(tx, subject, number, block) }
}

func unblock(number int32) Step {
	return func(tx *registry.Tx) (any, error) { return rollback.Unblock(tx, "s", number) }
}

func send(subject registry.Subject, content model.Content) Step {
	return Send(subject, registry.Request{Content: content})
}

func proto(subject registry.Subject, body string, references ...model.Reference) Step {
	return send(subject, model.Content{Type: "PROTOBUF", Text: `syntax = "proto3"; ` + body, References: references})
}

func lookUp(text string, deleted bool) Step {
	return func(tx *registry.Tx) (any, error) {
		return Label(tx.Lookup("s", model.Content{Text: text}, registry.LookupOptions{Deleted: deleted}))
	}
}

func TestRollbacksAndBlocks(t *testing.T) {
	two := []Step{Register("s", good), Register("s", bad)}
	after := func(steps ...Step) []Step { return slices.Concat(two, steps) }
	blocked := after(back("s", 1, true))
	contract := model.Content{
		Text:     good,
		Metadata: &model.Metadata{Properties: model.Properties{"owner": "me"}},
		RuleSet:  model.Decode[*model.RuleSet](`{"domainRules":[{"name":"r","kind":"CONDITION","mode":"WRITE","type":"CEL","expr":"false"}]}`),
	}
	latestHasContract := func(tx *registry.Tx) (any, error) {
		latest, err := tx.Version("s", registry.Latest, false)
		_, hasOwner := latest.Metadata.Property("owner")
		return hasOwner || len(latest.RuleSet.All()) > 0, err
	}
	order := func(money int32) Step {
		return proto("s", `import "m.proto"; message O {M m = 1;}`, model.Reference{Name: "m.proto", Subject: "m", Version: money})
	}
	badImport := []Step{
		proto("m", "message M {}"), proto("m", "message M {int32 oops = 1;}"), proto("m", "message M {int32 fine = 1;}"),
		order(1), order(2), back("s", 1, true),
	}
	Run(t, registry.Config{Hooks: registry.Hooks{Demands: []registry.Demand{rollback.Demand}}}, []Case{
		{Name: "adds a version and rewrites none", Given: two, When: back("s", 1, false),
			Then: Stored, Want: []string{"s v1 id1", "s v2 id2", "s v3 id3"}},
		{Name: "a repeat does nothing", Given: blocked, When: back("s", 1, true),
			Then: Stored, Want: []string{"s v1 id1", "s v2 id2 deleted", "s v3 id3"}},
		{Name: "is checked against the version that it blocks", Given: []Step{Register("s", `"int"`), Register("s", `"long"`)},
			When: back("s", 1, true), Refused: errcode.Incompatible},
		{Name: "takes back metadata and rules", Given: []Step{Register("s", good), send("s", contract)},
			When: back("s", 1, false), Then: latestHasContract, Want: false},
		{Name: "needs the version", Given: two, When: back("s", 3, false), Refused: errcode.VersionNotFound},
		{Name: "stays in its context", Given: []Step{Register(":.eu:s", good)}, When: back("s", 1, false), Refused: errcode.SubjectNotFound},
		{Name: "obeys the mode", Given: after(SetMode("s", model.ReadOnly)), When: back("s", 1, false), Refused: errcode.NotPermitted},
		{Name: "needs the grant to write", Given: two, As: Grants{registry.Read: {"s"}}, When: back("s", 1, false), Refused: errcode.Forbidden},
		{Name: "without a block the bad producer keeps its id", Given: after(back("s", 1, false)), When: Register("s", bad), Want: "s v2 id2"},

		{Name: "the good producer keeps its id", Given: blocked, When: Register("s", good), Want: "s v1 id1"},
		{Name: "the bad producer is refused", Given: blocked, When: Register("s", " "+bad), Refused: errcode.Incompatible},
		{Name: "other metadata is no way around a block", Given: blocked,
			When: send("s", model.Content{Text: bad, Metadata: contract.Metadata}), Refused: errcode.Incompatible},
		{Name: "nor is the level NONE", Given: after(back("s", 1, true), SetLevel("s", "NONE")),
			When: Register("s", bad), Refused: errcode.Incompatible},
		{Name: "nor a permanent delete", Given: after(back("s", 1, true), DeleteSubject("s"), PurgeSubject("s")),
			When: Register("s", bad), Refused: errcode.Incompatible},
		{Name: "nor another order of fields",
			Given: []Step{proto("s", "message M {}"), proto("s", "message M {int32 b = 2; int32 a = 1;}"), back("s", 1, true)},
			When:  proto("s", "message M {int32 a = 1; int32 b = 2;}"), Refused: errcode.Incompatible},
		{Name: "nor a rollback", Given: blocked, When: back("s", 2, false), Refused: errcode.Incompatible},
		{Name: "a producer's lookup misses", Given: blocked, When: lookUp(bad, false), Refused: errcode.SchemaNotFound},
		{Name: "a consumer's lookup does not", Given: blocked, When: lookUp(bad, true), Want: "s v2 id2"},
		{Name: "another subject takes the schema", Given: blocked, When: Register("s2", bad), Want: "s2 v1 id2"},
		{Name: "a bad import is blocked", Given: badImport, When: order(2), Refused: errcode.Incompatible},
		{Name: "the same text with another import is not", Given: badImport, When: order(3), Want: "s v4 id7"},
		{Name: "a block needs the grant to configure", Given: two, When: back("s", 1, true), Refused: errcode.Forbidden,
			As: Grants{registry.Read: {"s"}, registry.Write: {"s"}, registry.Delete: {"s"}}},
		{Name: "a block of nothing is refused", Given: two, When: back("s", 2, true), Refused: errcode.Conflict},
		{Name: "so is one that an earlier version defeats", Given: after(back("s", 1, false)), When: back("s", 2, true), Refused: errcode.Conflict},

		{Name: "unblocking lifts every block of the schema",
			Given: after(back("s", 1, false), back("s", 2, false), back("s", 1, true), unblock(2)), When: Register("s", bad), Want: "s v6 id6"},
		{Name: "unblocking needs a block", Given: blocked, When: unblock(1), Refused: errcode.VersionNotFound},
		{Name: "unblocking needs the grant to configure", Given: blocked, When: unblock(2), Refused: errcode.Forbidden,
			As: Grants{registry.Read: {"s"}, registry.Write: {"s"}}},
	})
}
