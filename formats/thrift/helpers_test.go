package thrift_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift"
)

// source splits a text at lines like "-- money.thrift --", each of which starts an import.
func source(text string) compat.Source {
	parts := strings.Split(text, "\n-- ")
	src := compat.Source{Text: parts[0]}
	for _, part := range parts[1:] {
		name, text, _ := strings.Cut(part, " --\n")
		src.Imports = append(src.Imports, compat.Import{Name: name, Text: text})
	}
	return src
}

func parse(t testing.TB, text string) compat.Schema {
	t.Helper()
	schema, err := thrift.Format.Parse(t.Context(), source(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return schema
}

func history(level compat.Level, old compat.Schema) compat.History {
	return compat.History{Level: level, Versions: []compat.Version{{Number: 1, Schema: old}}}
}

func explain(t testing.TB, level compat.Level, old, changed compat.Schema) []compat.Finding {
	t.Helper()
	findings, err := compat.Explain(changed, history(level, old))
	if err != nil {
		t.Fatal(err)
	}
	return findings
}
