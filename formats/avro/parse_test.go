package avro

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
)

func TestStoredText(t *testing.T) {
	pair := record("KV", member("key", "int"), member("value", "int"))
	for name, c := range map[string]struct{ text, want string }{
		"comments and a byte-order mark": {"\uFEFF// hi\r\n{\"type\": /* a */ \"long\"}", `"long"`},
		"keys without meaning":           {`{"size":1,"doc":"d","type":"int","default":1e3}`, `{"type":"int","default":1000.0}`},
		"key order": {
			`{"z":-0,"aliases":["a.B","c.D","B"],"fields":[{"p":1,"order":"IGNORE","default":"1.50f","doc":"","type":"float","name":"f"}],"name":"a.R","type":"error"}`,
			`{"type":"error","name":"R","namespace":"a","fields":[{"name":"f","type":"float","doc":"","default":1.5,"order":"ignore","p":1}],"z":0,"aliases":["B","c.D"]}`,
		},
		"definition moves to first use": {union(array("E"), enum("E", "A")), union(array(enum("E", "A")), "E")},
		"equal second definition":       {union(array(enum("E", "A")), enum("E", "A", `"doc":"d"`)), union(array(enum("E", "A")), "E")},
		"name that is a keyword":        {record("a.map", member("v", "map")), `{"type":"record","name":"map","namespace":"a","fields":[{"name":"v","type":"a.map"}]}`},
		"logical map": {
			with(array(pair), `"a":1,"logicalType":"map"`), with(array(pair), `"logicalType":"map","a":1`),
		},
		"default of a later branch": {holder(union("string", "null"), `"default":null`), holder(union("string", "null"), `"default":null`)},
	} {
		if got := mustParse(t, c.text).Text(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text, want string
		// lenient is set where lenient parsing takes the text.
		lenient bool
	}{
		{text: "[\n  null]", want: "line 2, column 3: the null type"},
		{text: `{"type":["int"]}`, want: "must be a string"},
		{text: `{"type":"record","name":"R"}`, want: `needs the key "fields"`},
		{text: holder("Int"), want: `write "int"`},
		{text: holder("array"), want: "not a type by itself"},
		{text: union(enum("a.E", "A"), "E"), want: `did you mean "a.E"`},
		{text: union(enum("E", "A"), array(".E")), want: "not defined"},
		{text: union("int", union("long")), want: "may not hold a union"},
		{text: union("long", annotated("long", "timestamp-millis")), want: "already holds"},
		{text: union(enum("E", "A"), "E"), want: "already holds E"},
		{text: union(enum("E", "A"), array(enum("E", "B"))), want: "defined differently"},
		{text: record("R", member("a", "int"), member("a", "int")), want: "already has a field"},
		{
			text: record("a.R", member("x", enum(".E", "A")), member("y", enum("E", "B")), member("z", union(enum(".E", "A"), "E"))),
			want: "give it a namespace",
		},
		{text: record("int"), want: "primitive"},
		{text: record("a-b"), want: "not a valid type name"},
		{text: enum("E", "A A"), want: "already has the symbol"},
		{text: enum("E", "A", `"default":"B"`), want: "not one of the enum's symbols"},
		{text: fixed("F", 2147483640), want: "from 0 to"},
		{text: holder("int", `"order":"up"`), want: "order"},
		{text: holder("int", `"aliases":null`), want: "array of strings"},
		{text: holder("double", `"default":"inf"`), want: "must be a number"},
		{text: with(array("int"), `"p":[99999999999999999999]`), want: "64 bits"},
		{text: record("Größe"), want: "not a valid type name", lenient: true},
		{text: record("my-team.R"), want: "not a valid namespace", lenient: true},
		{text: with(record("R"), `"aliases":["a-b"]`), want: "not a valid alias", lenient: true},
		{text: holder("int", `"default":1.0`), want: "not a value of its type int", lenient: true},
		{text: holder("string", `"default":null`), want: `union with "null"`, lenient: true},
		{text: holder(record("P", member("x", "int")), `"default":{}`), want: "not a value", lenient: true},
		{text: holder(union("R", "null"), `"default":{"v":null}`), want: "itself part of", lenient: true},
	} {
		_, err := Format.Parse(t.Context(), compat.Source{Text: c.text})
		if refusal, ok := errors.AsType[*compat.ParseError](err); !ok || refusal.Position.Line == 0 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
		if _, err := Format.Parse(t.Context(), compat.Source{Text: c.text, Lenient: true}); (err == nil) != c.lenient {
			t.Errorf("%s leniently: %v", c.text, err)
		}
	}
}

// forwardChain is a flat text in which each type uses the one after it.
func forwardChain(length int) string {
	types := make([]string, length)
	for i := range types {
		types[i] = record(fmt.Sprint("T", i), member("next", fmt.Sprint("T", (i+1)%length)))
	}
	return union(types...)
}

func TestLimits(t *testing.T) {
	ambiguous := record("T0", member("x", "int"))
	for i := 1; i < 40; i++ {
		inner := fmt.Sprint("T", i-1)
		ambiguous = record(fmt.Sprint("T", i), member("x", union(ambiguous, `{"type":"map","values":"`+inner+`"}`, record(fmt.Sprint("U", i), member("x", union(inner, "null"))))))
	}
	fields := make([]string, 100)
	for i := range fields {
		fields[i] = member(fmt.Sprint("f", i), fixed(fmt.Sprint("F", i), 1))
	}
	for want, text := range map[string]string{
		"limit of 1000":  forwardChain(400),
		"limit of 10000": forwardChain(11_000),
		"work limit":     holder(ambiguous, `"default":`+strings.Repeat(`{"x":`, 40)+"true"+strings.Repeat("}", 40)),
		"32 MiB":         record(strings.Repeat("n", 400_000)+".R", fields...),
	} {
		if _, err := Format.Parse(t.Context(), source(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Format.Parse(ctx, source(record("R"))); !errors.Is(err, context.Canceled) {
		t.Errorf("after a hang-up: %v", err)
	}
}

func TestNormalized(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{`{"type":"bytes","z":{"b":1,"a":2},"scale":2,"precision":9,"logicalType":"decimal"}`, with(decimal(9, 2), `"z":{"a":2,"b":1}`)},
		{`{"type":"bytes","scale":3,"precision":2,"logicalType":"decimal","a":1}`, `{"type":"bytes","a":1,"logicalType":"decimal","precision":2,"scale":3}`},
		{`{"type":"error","name":"R","doc":"","fields":[],"aliases":["b","a"]}`, with(record("R"), `"aliases":["a","b"]`)},
		{holder(array("float"), `"default":[2,0.123456789]`), holder(array("float"), `"default":[2.0,0.12345679]`)},
		{holder("bytes", `"default":"é€"`), holder("bytes", `"default":"é?"`)},
		{holder(union("null", "int"), `"default":1`), holder(union("null", "int"))},
		{holder(union("int", "null"), `"default":null`), holder(union("int", "null"), `"default":null`)},
		{record("a.R", member("v", enum(".E", "A"))), `{"type":"record","name":"R","namespace":"a","fields":[` + member("v", enum("E", "A")) + "]}"},
		{`{"type":"int","a\\n":1,"b\\":2}`, `{"type":"int","a\n":1,"b\\":2}`},
	} {
		if got, err := mustParse(t, c.text).Normalized(); err != nil || got != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
}

func TestReferences(t *testing.T) {
	address := record("Address", member("country", enum("Country", "DE")))
	s := mustParse(t, record("R", member("to", address), member("in", "Country")), address)
	if want := record("R", member("to", "Address"), member("in", enum("Country", "DE"))); s.Text() != want {
		t.Errorf("stored as %s", s.Text())
	}
	inline := mustParse(t, s.src.Text)
	if got, _ := s.Render("RESOLVED"); got != inline.Text() || s.Fingerprint() != inline.Fingerprint() {
		t.Errorf("resolved to %s, which a lookup must find", got)
	}
	_, err := Format.Parse(t.Context(), source(`"int"`, holder("Later"), record("Later")))
	if refusal, ok := errors.AsType[*compat.ParseError](err); !ok || refusal.Import != "ref0" {
		t.Errorf("a reference used one after it: %v", err)
	}
}

func TestFingerprint(t *testing.T) {
	const digest = "ead3e9c7964108bf342f6f271f4802be1dc6904964d2384de81af9bfdd162c11"
	text := with(holder("int", `"aliases":["a","b"],"x":{"p":1,"q":2},"y":1`), `"aliases":["A","B"]`)
	want := mustParse(t, text).Fingerprint()
	if got := fmt.Sprintf("%x", want); got != digest {
		t.Errorf("registries have stored the fingerprint %s, and it is now %s", digest, got)
	}
	for _, c := range []struct {
		from, to string
		same     bool
	}{
		{`"a","b"`, `"b","a"`, true},
		{`"A","B"`, `"B","A"`, true},
		{`"x":{"p":1,"q":2},"y":1`, `"y":1,"x":{"q":2,"p":1}`, true},
		{`"record"`, `"error"`, true},
		{`"y":1`, `"y":1.0`, false},
		{`"y":1`, `"y":1,"doc":""`, false},
	} {
		if got := mustParse(t, strings.Replace(text, c.from, c.to, 1)).Fingerprint(); (got == want) != c.same {
			t.Errorf("with %s for %s, a match is %t", c.to, c.from, !c.same)
		}
	}
}

func TestOutline(t *testing.T) {
	got, err := Format.Outline(record("a.R", member("x", "b.X"), member("y", union("Y", "E")), member("e", enum("E", "A"))))
	if want := (compat.Outline{Defines: []string{"a.R", "a.E"}, Needs: []string{"b.X", "a.Y"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTags(t *testing.T) {
	s := mustParse(t, record("a.R", member("in", record("b.R", member("x", "int", `"confluent:tags":["OLD"]`))), member("y", "int")))
	text, err := s.EditTags(
		[]compat.Tagged{{Path: "R", Record: true, Tags: []string{"TOP"}}, {Path: "a.R.y", Tags: []string{"B", "A", "B"}}},
		[]compat.Tagged{{Path: "R.x", Tags: []string{"OLD", "ABSENT"}}})
	if err != nil || strings.Count(text, jsontags.Key) != 2 {
		t.Fatalf("got %s, %v", text, err)
	}
	want := []compat.Tagged{{Path: "a.R", Record: true, Tags: []string{"TOP"}}, {Path: "a.R.y", Tags: []string{"B", "A"}}}
	if got, err := mustParse(t, text).Tags(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if _, err := s.EditTags([]compat.Tagged{{Path: "R"}}, nil); err == nil {
		t.Error("a record's path passed for a field's")
	}
}

func TestShape(t *testing.T) {
	s := mustParse(t, record("a.R",
		"\n"+member("next", union("null", "R"), `"default":null,"doc":"d","confluent:tags":["T"]`),
		member("price", decimal(9, 2)), member("at", array(annotated("long", "local-timestamp-micros")))))
	root := s.Shape()[0]
	next, price, at := root.Fields[0], root.Fields[1].Type, root.Fields[2].Type
	if root.Name != "a.R" || next.Type.Branches[1] != root || next.Default != "null" || next.Doc != "d" || next.Tags[0] != "T" || next.Position.Line != 2 {
		t.Errorf("next is %+v", next)
	}
	if price.Kind != compat.KindDecimal || price.Precision != 9 || price.Scale != 2 {
		t.Errorf("price is %+v", price)
	}
	if at.Label != "array<local-timestamp-micros>" || at.Element.Kind != compat.KindLocalTimestamp || at.Element.Scale != 6 {
		t.Errorf("at is %+v", at)
	}
	if got := s.FieldNames(); !reflect.DeepEqual(got, []string{"next", "price", "at"}) {
		t.Errorf("the fields are %v", got)
	}
}
