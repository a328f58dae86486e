package avro

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// fixesOf gives the text of the fix of each kind that a change has.
func fixesOf(t *testing.T, newer *schema, h compat.History) map[compat.Safety]string {
	t.Helper()
	texts := map[compat.Safety]string{}
	for fix, err := range compat.Fixes(t.Context(), newer, h) {
		if err != nil {
			t.Fatal(err)
		}
		texts[fix.Safety()] = fix.Text
	}
	return texts
}

// optional is a field that may be null and is by default.
func optional(name, typ string, more ...string) string {
	return member(name, union("null", typ), append(more, `"default":null`)...)
}

func TestFixes(t *testing.T) {
	const backward, forward, full = compat.Backward, compat.Forward, compat.Full
	const doc, pii = `"doc":"Who pays."`, `"confluent:tags":["PII"]`
	id, kind := member("id", "long"), enum("E", "A B")
	millis, micros := annotated("long", "timestamp-millis"), annotated("long", "timestamp-micros")
	// An empty safe, guess or revert means that there must be no fix of that kind.
	for _, c := range []struct {
		name                            string
		level                           compat.Level
		old, newer, safe, guess, revert string
	}{
		{
			name: "an added field, in the author's layout", level: backward, old: record("R"),
			newer: "\uFEFF{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\r\n\t\"name\": \"v\",\r\n\t\"type\": \"int\" // new\r\n}]}",
			safe:  "\uFEFF{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\r\n\t\"name\": \"v\",\r\n\t\"type\": [\"null\", \"int\"], // new\r\n\t\"default\": null\r\n}]}",
			guess: "\uFEFF{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\r\n\t\"name\": \"v\",\r\n\t\"type\": \"int\", // new\r\n\t\"default\": 0\r\n}]}",
		},
		{
			name: "null moves to the front", level: backward, old: record("R"),
			newer: holder(union("string", "null")), safe: record("R", optional("v", "string")),
		},
		{
			name: "a default inside the type is the author's own", level: backward, old: record("R"),
			newer: holder(`{"type":"int","default":5}`), safe: holder(`{"type":"int","default":5}`, `"default":5`),
		},
		{
			name: "null must not push another default off the first branch", level: backward, old: holder(record("P"), `"default":{}`),
			newer: holder(record("P", id), `"default":{"id":7}`), guess: holder(record("P", with(id, `"default":0`)), `"default":{"id":7}`),
		},
		{
			name: "a field of its own record", level: backward, old: record("R"),
			newer: holder("R"), safe: record("R", optional("v", "R")),
		},
		{
			name: "another spelling is evidence", level: backward, old: record("R", member("user_id", "int")),
			newer: record("R", member("userId", "long")), safe: record("R", member("userId", "long", `"aliases":["user_id"]`)),
			guess: record("R", optional("userId", "long")), revert: record("R", member("user_id", "long")),
		},
		{
			name: "so is an identical doc", level: backward, old: record("R", with(id, doc)),
			newer: holder("long", doc), safe: holder("long", doc, `"aliases":["id"]`),
			guess: record("R", optional("v", "long", doc)), revert: record("R", with(id, doc)),
		},
		{
			name: "a placeholder is none", level: backward, old: record("R", with(id, `"doc":"TODO"`)),
			newer: holder("long", `"doc":"TODO"`), guess: holder("long", `"doc":"TODO"`, `"aliases":["id"]`),
			revert: record("R", with(id, `"doc":"TODO"`)),
		},
		{
			name: "nor is a doc that other fields have", level: backward, old: record("R", with(id, doc), member("w", "int", doc)),
			newer:  record("R", member("v", "long", doc), member("w", "int", doc)),
			guess:  record("R", member("v", "long", doc, `"aliases":["id"]`), member("w", "int", doc)),
			revert: record("R", with(id, doc), member("w", "int", doc)),
		},
		{
			name: "an alias that changes the unit is a guess", level: backward, old: record("R", member("V", millis)),
			newer: holder(micros), guess: holder(micros, `"aliases":["V"]`), revert: record("R", member("V", micros)),
		},
		{
			name: "so is one that leaves a tag behind", level: backward, old: record("R", member("V", "int", pii)),
			newer: holder("int"), guess: holder("int", `"aliases":["V"]`), revert: record("R", member("V", "int")),
		},
		{
			name: "fields described as different things are never linked", level: backward,
			old: record("R", member("ssn", "string", `"doc":"Social security number"`)), newer: holder("string", doc),
			safe: record("R", optional("v", "string", doc)), guess: holder("string", doc, `"default":""`),
		},
		{
			name: "a suspected rename when both sides read", level: full, old: record("R", id), newer: holder("long"),
			guess:  record("R", optional("v", "long"), with(id, `"default":0`)),
			revert: record("R", with(id, `"aliases":["v"]`)),
		},
		{
			name: "a removed field that may be null stays in its place", level: forward,
			old: record("R", member("v", union("int", "null")), id), newer: record("R", id), safe: record("R", optional("v", "int"), id),
		},
		{
			name: "any other needs a value", level: forward, old: record("R", member("v", "int"), id), newer: record("R", id),
			guess: record("R", member("v", "int", `"default":0`), id), revert: record("R", member("v", "int"), id),
		},
		{
			name: "equal fields are no evidence for a type's alias", level: backward, old: union("null", record("a.P", id)),
			newer: union("null", record("b.Q", id)), guess: union("null", with(record("b.Q", id), `"aliases":["a.P"]`)),
		},
		{
			name: "its doc is", level: backward, old: with(record("P", id), doc),
			newer: with(record("Q", id), doc), safe: with(record("Q", id), doc, `"aliases":["P"]`),
		},
		{
			name: "a rename is staged for old readers", level: forward, old: holder(union("null", "R")),
			newer: record("S", member("v", union("null", "S"))), revert: with(holder(union("null", "R")), `"aliases":["S"]`),
		},
		{
			name: "a removed symbol keeps its place", level: backward, old: enum("E", "A B C D"), newer: enum("E", "C"),
			safe: enum("E", "A B C D"), guess: enum("E", "C UNKNOWN", `"default":"UNKNOWN"`),
		},
		{
			name: "old readers must not meet a catch-all", level: full, old: kind,
			newer: enum("E", "A", doc), safe: enum("E", "A B", doc),
		},
		{
			name: "a new type joins the old", level: backward, old: holder("int"), newer: holder("string", `"default":""`),
			guess: holder(union("string", "int"), `"default":""`), revert: holder("int"),
		},
		{
			name: "narrowing is taken back alone", level: backward, old: holder("long"),
			newer:  record("R", member("v", union("null", "int")), id),
			revert: record("R", member("v", union("null", "long")), optional("id", "long")),
		},
		{
			name: "a default goes with its branch", level: forward, old: holder("int"),
			newer: holder(union("null", "int"), `"default":null`, doc), revert: holder("int", doc),
		},
		{
			name: "a definition outlives its branch", level: forward, old: holder("int"),
			newer:  record("R", member("v", union("int", kind)), member("w", "E")),
			revert: record("R", member("v", "int"), member("w", `{"type":"enum","name":"E","namespace":"","symbols":["A","B"]}`)),
		},
		{
			name: "a name has one kind", level: backward, old: union("null", fixed("E", 1)),
			newer: union("null", "int", kind), revert: union("null", "int", fixed("E", 1)),
		},
		{
			name: "a second definition follows the first", level: backward, old: union(array(fixed("F", 1)), "F"),
			newer: union(array(fixed("F", 2)), fixed("F", 2)), revert: union(array(fixed("F", 1)), "F"),
		},
	} {
		got := fixesOf(t, mustParse(t, c.newer), history(c.level, mustParse(t, c.old)))
		for safety, want := range map[compat.Safety]string{compat.SafeFix: c.safe, compat.GuessFix: c.guess, compat.RevertFix: c.revert} {
			if got[safety] != want {
				t.Errorf("%s, %s:\n got %s\nwant %s", c.name, safety, got[safety], want)
			}
		}
	}
}

// Version 2 has both names, so an alias would give the field two sources.
func TestFixWhereAnAliasIsAmbiguous(t *testing.T) {
	v1 := mustParse(t, record("R", member("a", "int")))
	v2 := mustParse(t, record("R", member("a", "int"), member("b", "int", `"default":0`)))
	got := fixesOf(t, mustParse(t, record("R", member("b", "int"))), history(compat.BackwardTransitive, v1, v2))
	if got[compat.SafeFix] != "" || !strings.Contains(got[compat.GuessFix], `"default":null`) {
		t.Errorf("got %v", got)
	}
}
