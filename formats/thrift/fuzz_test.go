package thrift_test

import (
	"errors"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift"
)

// FuzzParse holds that whatever parses is stored and normalized as a text that means the same.
func FuzzParse(f *testing.F) {
	f.Add(everything)
	for text := range invalid {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src := source(text)
		schema, err := thrift.Format.Parse(t.Context(), src)
		if _, refused := errors.AsType[*compat.ParseError](err); refused {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		compat.Describe(schema)
		normalized, err := schema.Normalized()
		if err != nil {
			t.Fatal(err)
		}
		for _, src.Text = range []string{schema.Text(), normalized} {
			again, err := thrift.Format.Parse(t.Context(), src)
			if err != nil || again.Text() != src.Text {
				t.Fatalf("this is not stored as it is: %v\n%s", err, src.Text)
			}
			if findings := explain(t, compat.Full, schema, again); len(findings) > 0 {
				t.Fatalf("this breaks the text that it was printed from: %+v\n%s", findings, src.Text)
			}
		}
	})
}

// FuzzEvolve holds that any two schemas can be compared, and that a safe fix only inserts.
func FuzzEvolve(f *testing.F) {
	for _, c := range changes {
		f.Add(c.old, c.changed)
	}
	f.Fuzz(func(t *testing.T, oldText, text string) {
		old, oldErr := thrift.Format.Parse(t.Context(), source(oldText))
		changed, err := thrift.Format.Parse(t.Context(), source(text))
		if oldErr == nil && err == nil {
			evolve(t, old, changed)
		}
	})
}

func evolve(t *testing.T, old, changed compat.Schema) {
	t.Helper()
	for _, level := range []compat.Level{compat.Backward, compat.Forward} {
		explain(t, level, old, changed)
		if _, err := compat.Warnings(changed, history(level, old), false); err != nil {
			t.Fatal(err)
		}
		fix, err := compat.Mend(t.Context(), changed, history(level, old))
		if err != nil {
			t.Fatal(err)
		}
		if fix != nil && fix.Safe && !onlyInserts(changed.Source().Text, fix.Text) {
			t.Fatalf("the safe fix of\n%s\nremoves text:\n%s", changed.Source().Text, fix.Text)
		}
	}
}

func onlyInserts(before, after string) bool {
	for i := range len(after) {
		if before != "" && before[0] == after[i] {
			before = before[1:]
		}
	}
	return before == ""
}

func FuzzDecode(f *testing.F) {
	codec := parse(f, allTypes).(compat.Codec)
	for _, branches := range []map[string]string{nil, {"": "compact"}} {
		payload, _ := codec.Encode(compat.Record{JSON: allValues, Branches: branches})
		f.Add(payload.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := codec.DecodeRecord(data)
		if _, refused := errors.AsType[*compat.DecodeError](err); refused {
			return
		}
		payload, err := codec.Encode(record)
		if err != nil {
			return // A set or a map may repeat a key on the wire.
		}
		if again, err := codec.Decode(payload.Data); err != nil || again != record.JSON {
			t.Fatalf("%s comes back as %s, %v", record.JSON, again, err)
		}
	})
}
