package idl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

var importable = map[string]string{
	"cycle.avdl":  `import idl "main.avdl"; record C { R? r; }`,
	"broken.avdl": "\nrecord {",
	"a.avsc":      `{"type":"record","name":"n.A","fields":[{"name":"e","type":{"type":"enum","name":"E","symbols":["X"]}}]}`,
	"e.avsc":      `{"name":"E","namespace":"n","symbols":["X"],"type":"enum"}`,
	"broken.avsc": "\n{,",
	"p.avpr":      `{"protocol":"P","namespace":"p","types":[{"type":"fixed","name":"F","size":1}]}`,
}

func openImportable(_, name string) (compat.Document, error) {
	if importable[name] == "" && name != "main.avdl" {
		return compat.Document{}, fs.ErrNotExist
	}
	return compat.Document{Path: name, Text: importable[name]}, nil
}

// mainSchema returns the compact JSON of a text's main schema, which is empty if it has none.
func mainSchema(text string) (string, error) {
	declarations, err := Read(compat.Document{Path: "main.avdl", Text: text}, openImportable)
	for _, d := range declarations {
		if !d.Main {
			continue
		}
		translation, err := d.Translate()
		if err != nil {
			return "", err
		}
		var compact bytes.Buffer
		err = json.Compact(&compact, []byte(translation.Text))
		return compact.String(), err
	}
	return "", err
}

func TestFields(t *testing.T) {
	for field, want := range map[string]string{
		`int? a;`:                 `{"name":"a","type":["null","int"]}`,
		`int? a = 1, b;`:          `{"name":"a","type":["int","null"],"default":1},{"name":"b","type":["null","int"]}`,
		`@x(1) long? a;`:          `{"name":"a","type":["null",{"type":"long","x":1}]}`,
		`decimal(9,2) a;`:         `{"name":"a","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}`,
		`map<union{R,date}> a;`:   `{"name":"a","type":{"type":"map","values":["R",{"type":"int","logicalType":"date"}]}}`,
		"int `record` = 0x1F;":    `{"name":"record","type":"int","default":31}`,
		`float a = 1e3f;`:         `{"name":"a","type":"float","default":1000.0}`,
		`double a = -Infinity;`:   `{"name":"a","type":"double","default":"-Infinity"}`,
		`string a = "\101\'\\7";`: `{"name":"a","type":"string","default":"A'\\7"}`,

		`int @my-key({"k":[]}) @aliases(["b"]) a;`: `{"name":"a","type":"int","aliases":["b"],"my-key":{"k":[]}}`,
		"/**\r\n * One\r\n *  two\r\n */ int a;":   `{"name":"a","type":"int","doc":"One\n two"}`,
		"/** One\n    two\n  three */ int a;":      `{"name":"a","type":"int","doc":"One\n  two\nthree"}`,
		`/** All */ int /** Own */ a, b;`:          `{"name":"a","type":"int","doc":"Own"},{"name":"b","type":"int","doc":"All"}`,
	} {
		got, err := mainSchema("record R { " + field + " }")
		if want = `{"type":"record","name":"R","fields":[` + want + `]}`; got != want {
			t.Errorf("%s gives\n%s, %v; want\n%s", field, got, err, want)
		}
	}
}

var documents = map[string]string{
	`@namespace("n") protocol P { enum E { A } = A; void f(E e = "A") oneway; }`: `{"type":"enum","name":"E","namespace":"n",` +
		`"symbols":["A"],"default":"A"}`,
	`schema array<p.F>; import protocol "p.avpr";`:                `{"type":"array","items":{"type":"fixed","name":"F","namespace":"p","size":1}}`,
	`schema n.E; import schema "a.avsc"; import schema "e.avsc";`: `{"type":"enum","name":"E","namespace":"n","symbols":["X"]}`,
	`import idl "cycle.avdl"; record R { C c; }`: `{"type":"record","name":"R","fields":[{"name":"c","type":` +
		`{"type":"record","name":"C","fields":[{"name":"r","type":["null","R"]}]}}]}`,
	`record n.R { F f; } fixed F(1);`: `{"type":"record","name":"R","namespace":"n","fields":[{"name":"f","type":` +
		`{"type":"fixed","name":"F","namespace":"","size":1}}]}`,
	// No type holds all the others, so none stands for the document.
	`record A {} record B {}`:                         "",
	`record A {} record B { C c; } record C { B b; }`: "",
}

func TestMainSchema(t *testing.T) {
	for text, want := range documents {
		if got, err := mainSchema(text); got != want || err != nil {
			t.Errorf("%s gives\n%s, %v; want\n%s", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	var chain strings.Builder
	for i := range 400 {
		fmt.Fprintf(&chain, "record R%d { R%d r; } ", i, i+1)
	}
	for _, c := range []struct{ text, want string }{
		{"record R {\n int a }", `main.avdl:2: expected ";", not "}"`},
		{"record R {", `main.avdl:1: expected "}", not the end`},
		{"record Rec { rec r; }", `did you mean "Rec"?`},
		{"protocol P { void f() throws Gone; }", `"Gone" is not defined`},
		{"protocol P {} record R {}", "expected the end of the file"},
		{"record R {}\nrecord R { int a; }", "main.avdl:2: \"R\" is already defined differently at main.avdl:1"},
		{"record R { @x(1) R r; }", "takes no annotations"},
		{`record R { @aliases(["b"]) int a; }`, "before its name"},
		{`record R { int @default(1) a; }`, "has a meaning in Avro"},
		{`record R { @logicalType("x") date a; }`, "already has another value"},
		{"record R { int a = A; }", "written in quotes"},
		{"record R { long a = 9223372036854775808; }", "64 bits"},
		{`record R { string a = "\q"; }`, "unknown escape"},
		{"/* open", "does not end"},
		{`import idl "broken.avdl";`, "broken.avdl:2: expected the record's name"},
		{`import schema "broken.avsc";`, "broken.avsc:2: "},
		{`import idl "none.avdl";`, `main.avdl:1: "none.avdl" cannot be imported`},
		{"schema " + strings.Repeat("array<", 10_000), "limit of 200"},
		{"@a(" + strings.Repeat("[", 10_000), "limit of 200"},
		{`record R { @x("` + strings.Repeat("x", 10_000) + `") int a` + strings.Repeat(", a", 1000) + "; }", "limit of 8 MiB"},
		{chain.String() + "record R400 {}", "limit of 1000"},
	} {
		_, err := mainSchema(c.text)
		invalid, ok := errors.AsType[*compat.ParseError](err)
		if !ok || !strings.Contains(fmt.Sprintf("%s:%d: %s", invalid.Import, invalid.Position.Line, invalid.Message), c.want) {
			t.Errorf("%.80s gives %v, want %s", c.text, err, c.want)
		}
	}
}

// FuzzRead holds that a text gives either a parse error that names a file, or valid JSON.
func FuzzRead(f *testing.F) {
	for text := range documents {
		f.Add(text)
	}
	for _, text := range importable {
		f.Add(text)
	}
	f.Add(`/** a */ @b([1.5f, {"c": "\1"}]) error E { decimal(2)? @order("ignore") d = -0x1L; }`)
	f.Fuzz(func(t *testing.T, text string) {
		Recognize(text)
		doc := compat.Document{Path: "main.avdl", Text: text}
		fromIDL, idlErr := Read(doc, openImportable)
		fromJSON, jsonErr := ReadProtocol(doc, openImportable)
		errs := []error{idlErr, jsonErr}
		for _, d := range append(fromIDL, fromJSON...) {
			translation, err := d.Translate()
			errs = append(errs, err)
			if err == nil && !json.Valid([]byte(translation.Text)) {
				t.Errorf("not JSON: %s", translation.Text)
			}
		}
		for _, err := range errs {
			if invalid, ok := errors.AsType[*compat.ParseError](err); err != nil && (!ok || invalid.Import == "") {
				t.Errorf("an error without a file: %v", err)
			}
		}
	})
}
