package protobuf_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// exercise parses a text, and holds whatever is accepted to the properties of all schemas.
func exercise(t *testing.T, text string, lenient bool) compat.Schema {
	t.Helper()
	schema, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: text, Lenient: lenient})
	if err != nil {
		if _, ok := errors.AsType[*compat.ParseError](err); !ok {
			t.Fatalf("%v is no parse error", err)
		}
		return nil
	}
	reparse := func(text string) compat.Schema {
		again, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: text, Lenient: true})
		if err != nil {
			t.Fatalf("%v in the printed text\n%s", err, text)
		}
		return again
	}
	if stored := reparse(schema.Text()); stored.Text() != schema.Text() {
		t.Fatalf("the stored text\n%s\nparses to\n%s", schema.Text(), stored.Text())
	}
	if normalized, err := schema.Normalized(); err == nil {
		reparse(normalized)
	}
	if serialized, err := schema.Render("serialized"); err == nil {
		must(base64.StdEncoding.DecodeString(serialized))
	}
	reparse(must(schema.Render("ignore_extensions")))
	tagger := schema.(compat.Tagger)
	if edited, err := tagger.EditTags([]compat.Tagged{{Path: "M", Record: true, Tags: []string{"T"}}}, must(tagger.Tags())); err == nil {
		reparse(edited)
	}
	schema.(compat.Shaper).Shape()
	schema.(compat.Explainer).Lint(compat.LintOptions{Normalize: true})
	return schema
}

func FuzzText(f *testing.F) {
	f.Add(kitchenSink, false)
	f.Add(everyType, true)
	f.Add(m3(`option (a) = { [b.c]: "\x00\303" d { e: [1e3, {f: -inf}] } d: 2 }; reserved -5 to -3, 'x';`), false)
	f.Fuzz(func(t *testing.T, text string, lenient bool) { exercise(t, text, lenient) })
}

func FuzzDescriptor(f *testing.F) {
	f.Add(must(proto.Marshal(protodesc.ToFileDescriptorProto(must(compile(everyType))))))
	f.Add(must(base64.StdEncoding.DecodeString(must(parse(f, kitchenSink).Render("serialized")))))
	f.Fuzz(func(t *testing.T, raw []byte) { exercise(t, base64.StdEncoding.EncodeToString(raw), true) })
}

func FuzzChange(f *testing.F) {
	for _, c := range ruleCases {
		f.Add(c[0], c[1])
	}
	f.Add(kitchenSink, everyType)
	f.Fuzz(func(t *testing.T, oldText, newText string) {
		old, oldErr := protobuf.Format.Parse(t.Context(), compat.Source{Text: oldText, Lenient: true})
		changed, newErr := protobuf.Format.Parse(t.Context(), compat.Source{Text: newText, Lenient: true})
		if oldErr != nil || newErr != nil {
			return
		}
		h := history(compat.Full, old)
		for _, finding := range must(compat.Explain(changed, h)) {
			if e := finding.Example; e != nil && (!json.Valid([]byte(e.JSON)) || (e.Seen == "") == (e.Rejection == "")) {
				t.Fatalf("a malformed example: %+v", e)
			}
		}
		must(compat.Warnings(changed, h, true))
		must(compat.Mend(t.Context(), changed, h))
	})
}

func FuzzDecode(f *testing.F) {
	decoders := []compat.Decoder{parse(f, everyType).(compat.Decoder), parse(f, kitchenSink).(compat.Decoder)}
	f.Add(everyValuePayload())
	f.Add([]byte("\x02\x00\x08\x01\x23\x08\x05\x24"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, decoder := range decoders {
			text, err := decoder.Decode(payload)
			refusal, refused := errors.AsType[*compat.DecodeError](err)
			if refused && (refusal.Offset < 0 || refusal.Offset > len(payload)) || !refused && !json.Valid([]byte(text)) {
				t.Fatalf("got %q and %v", text, err)
			}
		}
	})
}
