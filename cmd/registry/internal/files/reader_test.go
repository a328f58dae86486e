package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/schemaregistry/schema-registry/compat"
)

func readerOf(texts map[string]string) Reader {
	tree := fstest.MapFS{}
	for path, text := range texts {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return Reader{FS: tree}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"broken.avsc", `{`, "AVRO"},
		{"a.AVDL", ``, "AVRO"},
		{"a.json", `{"type":"record","name":"A","fields":[]}`, "AVRO"},
		{"a.json", `{"type":"array","items":"long"}`, "AVRO"},
		{"a.json", `{"protocol":"P","types":[{"type":"fixed","name":"F","size":1}]}`, "AVRO"},
		{"orders", "/** Doc */ protocol P { import idl \"b.avdl\"; record A { B b; } }", "AVRO"},
		{"orders", "// Licence\nsyntax = \"proto3\";", "PROTOBUF"},
		{"orders", "message A { optional int32 a = 1; }", "PROTOBUF"},
		{"a.json", "\uFEFF" + `{"type":"array","items":{"type":"string"}}`, "JSON"},
		{"a.json", `{"definitions":{"A":{"type":"string"}}}`, "JSON"},
		{"broken.json", `{"$schema":"http://json-schema.org/draft-07/schema#",`, "JSON"},
		{"broken.yml", "$schema: https://json-schema.org/draft-07/schema#\na: [", "JSON"},
		{"1.0.0", "title: a\ntype: object\n", "JSON"},
		{"package.json", `{"name":"a","type":"module","description":"b"}`, ""},
		{"renovate.json", `{"$schema":"https://example.com/renovate.json","extends":[]}`, ""},
		{"record.json", `{"type":"string","user":1,"value":"a"}`, ""},
		{"feature.json", `{"type":"Feature","properties":{"a":{"type":"string"}}}`, ""},
		{"port.json", `{"protocol":"tcp"}`, ""},
		{"empty.json", `{}`, ""},
		{"swagger.yaml", "swagger: '2.0'\ninfo: {}\npaths: {}\ndefinitions: {A: {type: string}}", ""},
		{"registry.yaml", "subjects: []", ""},
		{"README", "Start with\nsyntax = \"proto3\";\n", ""},
		{"Colour", "enum Colour { RED }", ""},
		{"a.swift", "protocol P {}", ""},
		{"program", "\x7fELF\xff\x00", ""},
	} {
		format, err := readerOf(map[string]string{c.path: c.text}).Detect(c.path)
		if c.want == "" && !errors.Is(err, ErrNoSchema) || c.want != "" && (err != nil || format.Name() != c.want) {
			t.Errorf("%s with %q: got %v, %v; want %q", c.path, c.text, format, err, c.want)
		}
	}
}

func TestReadAllListsOwnTypes(t *testing.T) {
	const source = "namespace n;\r\nimport idl \"../common/money.avdl\";\r\n" +
		"record Order { Line line; }\r\nrecord Line { Money price; }"
	reader := readerOf(map[string]string{"shop/a.avdl": source, "common/money.avdl": "\uFEFFnamespace n;\nfixed Money(8);"})
	schemas, err := reader.ReadAll("shop/a.avdl", nil)
	if err != nil || len(schemas) != 2 {
		t.Fatalf("got %d schemas, %v", len(schemas), err)
	}
	order, line := schemas[0], schemas[1]
	if order.Address() != "shop/a.avdl#n.Order" || !order.Main || order.Nested || line.Main || !line.Nested {
		t.Errorf("got %+v and %+v", order, line)
	}
	money := filepath.FromSlash("common/money.avdl")
	if order.Written != source || !slices.Equal(order.Inlined, []string{money}) {
		t.Errorf("got the source %q and the imports %q", order.Written, order.Inlined)
	}
	before, _, _ := strings.Cut(order.Text, `"size"`)
	origin := order.Origin(compat.Position{Line: strings.Count(before, "\n") + 1})
	if origin.Path != money || origin.Position.Line != 2 {
		t.Errorf("the size comes from %+v", origin)
	}
	if err := order.Rewrite("{}"); err == nil || !strings.Contains(err.Error(), "Avro IDL source") {
		t.Errorf("Rewrite gives %v", err)
	}
}

func TestReadPicksByName(t *testing.T) {
	reader := readerOf(map[string]string{
		"a.avdl":   "record x.A {} record y.A {} record y.B {}",
		"all.avdl": `import idl "a.avdl";`,
		"a#b.avsc": `"int"`,
		"p.avpr":   `{"protocol":"P"}`,
	})
	for address, want := range map[string]string{
		"a.avdl#B":   `"B"`,
		"all.avdl#B": `"B"`,
		"a.avdl#x.A": `"x"`,
		"a#b.avsc":   `"int"`,
		"a.avdl#A":   "could be x.A or y.A",
		"a.avdl#C":   `no type "C"; it has x.A, y.A and y.B`,
		"a#b.avsc#A": "leave out #A",
		"p.avpr":     "declares no type",
	} {
		var got string
		if f, err := reader.Read(address, nil); err != nil {
			got = err.Error()
		} else {
			got = f.Text
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestImportsStayInTheFileSystem(t *testing.T) {
	outside := t.TempDir()
	inside := filepath.Join(outside, "repository")
	err := errors.Join(
		os.Mkdir(inside, 0o700),
		os.WriteFile(filepath.Join(outside, "b.avdl"), []byte("record B {}"), 0o600),
		os.WriteFile(filepath.Join(inside, "notes.txt"), []byte("record B {}"), 0o600),
		os.Symlink(filepath.Join("..", "b.avdl"), filepath.Join(inside, "link.avdl")),
	)
	if err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(inside)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for name, want := range map[string]string{
		"../b.avdl": "outside the repository",
		"link.avdl": "escapes",
		"/b.avdl":   "relative to this file",
		"notes.txt": "a schema's extension",
		"none.avdl": "no such file",
	} {
		if err := root.WriteFile("a.avdl", []byte(`import idl "`+name+`"; record A { B b; }`), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Reader{FS: root.FS()}.Read("a.avdl", nil)
		if err == nil || !strings.HasPrefix(err.Error(), "a.avdl:1:12: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("importing %s gives %v, want %q", name, err, want)
		}
	}
}
