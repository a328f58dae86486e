package jsonschema_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// order is a schema of about 1.5 KB.
func order(last string) compat.Source {
	return source(`{"title":"Order","type":"object","additionalProperties":false,"required":["id","lines"],"properties":{` +
		`"id":{"type":"string","format":"uuid"},"status":{"type":"string","enum":["new","paid","shipped"]},` +
		`"note":{"type":["string","null"],"maxLength":200},"lines":{"type":"array","minItems":1,"items":{"$ref":"#/definitions/Line"}},` +
		joined(14, `"field%[1]d":{"type":"string","description":"What this field of the order holds."}`) + `,"last":` + last + `},` +
		`"definitions":{"Line":{"type":"object","properties":{"sku":{"type":"string","pattern":"^[A-Z]+$"},"quantity":{"type":"integer","minimum":1}}}}}`)
}

var sizes = []struct {
	name string
	make func(last string) compat.Source
}{
	{"order", order},
	{"modern order", func(last string) compat.Source { return source(strings.Replace(order(last).Text, "{", "{D20,", 1)) }},
	{"2000 fields", func(last string) compat.Source { return source(wide(2000, last)) }},
	{"20000 fields", func(last string) compat.Source { return source(wide(20_000, last)) }},
	{"50 references", func(last string) compat.Source { return chain(50, last) }},
	{"500 references", func(last string) compat.Source { return chain(500, last) }},
	{"30 shared levels", func(last string) compat.Source { return source(doubling("", 30, last)) }},
}

func BenchmarkParse(b *testing.B) {
	for _, size := range sizes {
		src := size.make(integer)
		b.Run(size.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				parseSource(b, src)
			}
		})
	}
}

// benchmarkChange changes one integer of each size of schema to another type.
func benchmarkChange(b *testing.B, to string, run func(compat.Schema, compat.History) error) {
	b.Helper()
	for _, size := range sizes {
		schema, h := parseSource(b, size.make(to)), history(compat.Backward, parseSource(b, size.make(integer)))
		b.Run(size.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := run(schema, h); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCompare(b *testing.B) {
	benchmarkChange(b, number, func(schema compat.Schema, h compat.History) error {
		_, err := compat.Check(schema, h)
		return err
	})
}

func BenchmarkWarnings(b *testing.B) {
	benchmarkChange(b, number, func(schema compat.Schema, h compat.History) error {
		_, err := compat.Warnings(schema, h, false)
		return err
	})
}

func BenchmarkExplain(b *testing.B) {
	benchmarkChange(b, text, func(schema compat.Schema, h compat.History) error {
		_, err := compat.Explain(schema, h)
		return err
	})
}

func BenchmarkMend(b *testing.B) {
	benchmarkChange(b, text, func(schema compat.Schema, h compat.History) error {
		_, err := compat.Mend(b.Context(), schema, h)
		return err
	})
}

func BenchmarkTagsAmongInvalidDefinitions(b *testing.B) {
	tagger := parse(b, `{"definitions":{`+joined(20_000, `"d%[1]d":1`)+`}}`).(compat.Tagger)
	for b.Loop() {
		if _, err := tagger.Tags(); err != nil {
			b.Fatal(err)
		}
	}
}
