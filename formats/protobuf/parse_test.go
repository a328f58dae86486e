package protobuf_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

const kitchenSink = `// A comment.
syntax = 'proto2';
service Desk { rpc Ask(Order) returns (stream Order) { option deprecated = true; } }
enum State { SENT = 0x2; NEW = 1; reserved 9 to max, "OLD"; }
import public "./b//c.proto"; import weak "w.proto"; import "a.proto";
option (unknown).a.(b.c) = [1.50, 2];
extend Order { optional string late = 100; }
message Order {
  oneof pay { string card = 5; group Cash = 4 { optional int32 cents = 1; } }
  optional double kg = 2 [json_name = "w", default = 1.2345, deprecated = true];; /* x */ required State state = 1;
  map<string, Order> parts = 3 [(confluent.field_meta).tags = "PII", (confluent.field_meta).doc = 'it' "'s"];
  extensions 100 to 199, 7;
}
package shop;
`

func TestStoredAndNormalizedText(t *testing.T) {
	schema := parse(t, kitchenSink)
	// The dots stand for spaces on lines that hold nothing else.
	stored := strings.ReplaceAll(`syntax = "proto2";
package shop;

import "a.proto";
import public "b/c.proto";

option (unknown).a.(b.c) = [
  1.50,
  2
];

message Order {
  optional double kg = 2 [
    deprecated = true,
    default = 1.2345,
    json_name = "w"
  ];
  required State state = 1;
  map<string, Order> parts = 3 [
    (confluent.field_meta).tags = "PII",
    (confluent.field_meta).doc = "it\'s"
  ];

  oneof pay {
    string card = 5;
··
    group Cash = 4 {
      optional int32 cents = 1;
    }
  }

  extensions 100 to 199, 7;
}
enum State {
  reserved 9 to max, "OLD";
  SENT = 2;
  NEW = 1;
}

extend Order {
  optional string late = 100;
}

service Desk {
  rpc Ask (Order) returns (stream Order) {
    option deprecated = true;
  };
}
`, "·", " ")
	if got := schema.Text(); got != stored {
		t.Errorf("stored text:\n%s\nwant:\n%s", got, stored)
	}
	normalized := must(schema.Normalized())
	for _, want := range []string{
		"package shop;\n\nimport",
		"  required .shop.State state = 1;\n  optional double kg = 2 [\n    default = 1.234,\n    deprecated = true,\n",
		"map<string, .shop.Order> parts = 3 [(confluent.field_meta) = {\n    doc: \"it\\'s\",\n    tags: \"PII\"\n  }];",
		"  extensions 7;\n  extensions 100 to 199;\n",
		"  reserved 9 to max;\n  reserved \"OLD\";\n  NEW = 1;\n  SENT = 2;\n",
		"extend .shop.Order {",
	} {
		if !strings.Contains(normalized, want) || strings.Contains(normalized, "syntax") {
			t.Errorf("the normalized text lacks %q or has a syntax:\n%s", want, normalized)
		}
	}
	if schema.Text() != parse(t, schema.Source().Text).Text() || must(schema.Normalized()) != normalized {
		t.Error("normalizing changed the schema itself")
	}
}

func TestSavedFormsAreOneSchema(t *testing.T) {
	want := parse(t, kitchenSink).Fingerprint()
	for name, text := range map[string]string{
		"byte-order mark": "\uFEFF" + kitchenSink,
		"CRLF":            strings.ReplaceAll(kitchenSink, "\n", "\r\n"),
		"comments":        strings.ReplaceAll(kitchenSink, "; ", "; /* \xff \x00 */ "),
	} {
		if parse(t, text).Fingerprint() != want {
			t.Errorf("%s changes the fingerprint", name)
		}
	}
	if parse(t, strings.Replace(kitchenSink, "card", "iban", 1)).Fingerprint() == want {
		t.Error("another schema has the same fingerprint")
	}
}

func TestNormalizedNumbers(t *testing.T) {
	for word, want := range map[string]string{
		"0x1F": "31", "-017": "-15", "1e3": "1000", "2.50": "2.5", "0.0025": "0.002", "0.0035": "0.004", "1e-9": "0", "100": "100",
		"09": "09", ".5": ".5", "-inf": "-inf", "1e999999999": "1e999999999", "18446744073709551615": "18446744073709551615",
	} {
		if got := must(parse(t, "option (a) = "+word+";").Normalized()); got != "\noption (a) = "+want+";\n" {
			t.Errorf("%s is normalized to %q, want %s", word, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{m3("string a = 1"), `line 2, column 26: "}" cannot stand here; expected ';'`},
		{m3("/* é */ Nope a = 1;"), `line 2, column 21: the type "Nope" is not defined`},
		{proto3 + "message M {", "a bracket is still open"},
		{proto3 + "/* open", "line 2, column 1: this comment never ends"},
		{`option a = "open`, "this string never ends"},
		{"message M { extensions 1 [a=1] }", "line 1, column 32"},
		{`edition = "2023";`, "editions"},
		{`edition = "2024"; export message M {}`, "editions"},
		{"// nothing", "declares nothing"},
		{m2("string a = 1;"), "needs optional, required or repeated"},
		{m3("required string a = 1;"), "proto3 has no required fields"},
		{m3("map<float, string> a = 1;"), "cannot be the key of a map"},
		{m3("string a = 2147483648;"), "fits 32 bits"},
		{m3("string 1a = 1;"), "cannot start with a digit"},
		{m3("reserved a;"), "names in quotes"},
		{m3("oneof o { string a = 1;; }"), "stray semicolon"},
		{m3("repeated E e = 1; message E { option map_entry = true; string key = 1; }"), "map entry"},
		{m2(`optional bytes a = 1 [default = "a b"];`), "stored without quotes"},
		{m2("optional group A = 1 { optional group B = 2 {} }"), "only fields inside a group"},
		{m3("") + "enum M { A = 0; }", "defined twice"},
		{"Cg==", "neither .proto text nor a FileDescriptorProto"},
		{strings.Repeat("message M {", 100_000), "limit of 200 levels"},
		{"option a = " + strings.Repeat("{a:", 100_000), "limit of 200 levels"},
		{"option (a)" + strings.Repeat(".b", 100_000) + " = 1;", "limit of 200 parts"},
		{"option a = [" + strings.Repeat("1,", 700_000), "limit of 1250000 words"},
		{strings.Repeat("message M {", 199) + strings.Repeat("message N {}", 30_000), "indentations"},
		{"package " + strings.Repeat("a.", 100) + "a;", "limit of 64 parts"},
		{"message " + strings.Repeat("M", 5000) + " {}", "full names"},
	} {
		_, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: c.text})
		if _, ok := errors.AsType[*compat.ParseError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want a parse error with %q", c.text, err, c.want)
		}
	}
}

func TestValidateFields(t *testing.T) {
	other := compat.Import{Name: "other.proto", Text: proto3 + "message Other {}"}
	for text, refused := range map[string]bool{
		m3("string a = 1; string b = 1;"):                    true,
		m3("string a = 0;"):                                  true,
		m3("string a = 1; message a {}"):                     true,
		m3("string a-b = 1;"):                                true,
		m3("enum E {}"):                                      true,
		m3("map<string, Nope> a = 1;"):                       true,
		m3("oneof o { map<string, string> a = 1; }"):         true,
		m3("repeated string a = 1 [packed = true];"):         true,
		m3(`string a = 1 [(confluent.field_meta) = "PII"];`): true,
		m3("Other a = 1;"):                                   true,
		m2("optional int32 a = 1 [default = 1.5];"):          true,
		m2("") + "extend M { optional int32 a = 5; }":        true,
		m3("") + "option optimize_for = FASTEST;":            true,
		m3("") + `import "other.proto"; message Other {}`:    true,

		m3("Other a = 1;") + `import "other.proto";`:                     false,
		m3("reserved 1; string a = 1; string b = 19000;"):                false,
		m3("enum E { A = 1; B = 1; } enum F { A = 0; }"):                 false,
		m3("string a_b = 1 [(x) = 1]; string aB = 2;") + `import "nil";`: false,
		m2("extensions 1 to 9;") + "extend M { optional int32 a = 5; }":  false,
	} {
		src := parse(t, text, other).Source()
		src.ValidateFields = true
		if _, err := protobuf.Format.Parse(t.Context(), src); (err != nil) != refused {
			t.Errorf("%s: got %v, want refused = %t", text, err, refused)
		}
	}
}

func TestLenientTakesUnresolvedTypes(t *testing.T) {
	schema := must(protobuf.Format.Parse(t.Context(), compat.Source{Text: m3("Nope a = 1;"), Lenient: true}))
	if _, err := schema.Normalized(); err == nil || !strings.Contains(schema.Text(), "Nope a = 1;") {
		t.Errorf("got the text %q and the error %v", schema.Text(), err)
	}
}

func TestReferences(t *testing.T) {
	const user = proto3 + "message M { google.protobuf.Timestamp t = 1; }"
	parse(t, user)
	replacement := compat.Import{Name: "google/protobuf/timestamp.proto", Text: proto3 + "package google.protobuf; message Tick {}"}
	if _, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: user, Imports: []compat.Import{replacement}}); err == nil {
		t.Error("a reference does not replace the built-in file of its name")
	}
	_, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: user, Imports: []compat.Import{{Name: "bad.proto", Text: "message {"}}})
	if refusal, ok := errors.AsType[*compat.ParseError](err); !ok || refusal.Import != "bad.proto" {
		t.Errorf("got %v, want an error in bad.proto", err)
	}
	outline := must(protobuf.Format.Outline(`import "a.proto"; import "google/type/money.proto"; import "google/rpc/status.proto"; import "a.proto";`))
	if want := []string{"a.proto", "google/rpc/status.proto"}; !slices.Equal(outline.Needs, want) {
		t.Errorf("needs %v, want %v", outline.Needs, want)
	}
}

func TestParseStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := protobuf.Format.Parse(ctx, compat.Source{Text: m3("")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
