package protobuf_test

import (
	"encoding/base64"
	"errors"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/compat"
)

func encode(d proto.Message) string { return base64.StdEncoding.EncodeToString(must(proto.Marshal(d))) }

func TestDescriptorAndTextMeetWhenNormalized(t *testing.T) {
	text := proto3 + `package p; option java_package = "x";
		message M { map<string, E> by_name = 2; optional int32 n = 1; oneof o { M next = 3; } reserved 5 to 6; enum E { A = 0; } }`
	d := protodesc.ToFileDescriptorProto(must(compile(text)))
	for _, m := range []*descriptorpb.DescriptorProto{d.MessageType[0], d.MessageType[0].NestedType[0]} {
		for _, field := range m.Field {
			field.JsonName = nil
		}
	}
	schema := parse(t, strings.TrimRight(encode(d), "="))
	if want := "repeated .p.M.ByNameEntry by_name = 2;\n  optional int32 n = 1;"; !strings.Contains(schema.Text(), want) {
		t.Errorf("the stored text lacks %q:\n%s", want, schema.Text())
	}
	if got, want := must(schema.Normalized()), must(parse(t, text).Normalized()); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if findings := must(compat.Check(schema, history(compat.Backward, parse(t, m3(""))))); findings[0].Position != (compat.Position{}) {
		t.Errorf("a descriptor has the position %v", findings[0].Position)
	}
}

func TestSerialized(t *testing.T) {
	schema := parse(t, proto3+`import public "confluent/meta.proto"; import "absent.proto"; import "google/protobuf/any.proto";
		message M {
			map<string, int32> tags = 1;
			optional In in = 2 [(confluent.field_meta).tags = "PII", (confluent.field_meta) = {params: {key: "k", value: "v"}}, (lost) = 1];
			oneof o { string a = 3 [deprecated = true]; }
			message In {}
		}`)
	serialized := must(schema.Render("SERIALIZED"))
	var d descriptorpb.FileDescriptorProto
	if err := proto.Unmarshal(must(base64.StdEncoding.DecodeString(serialized)), &d); err != nil {
		t.Fatal(err)
	}
	m := d.MessageType[0]
	got := []any{
		d.GetName(), d.Dependency, d.PublicDependency, m.NestedType[0].GetName(), m.NestedType[1].GetName(),
		m.Field[0].GetName(), m.Field[0].Options.GetDeprecated(), m.Field[2].GetTypeName(), m.OneofDecl[1].GetName(),
	}
	want := []any{"default", []string{"google/protobuf/any.proto", "confluent/meta.proto"}, []int32{1}, "In", "tagsEntry", "a", true, "In", "_in"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	again := parse(t, serialized)
	if tags := must(again.(compat.Tagger).Tags()); len(tags) != 1 || tags[0].Tags[0] != "PII" || !strings.Contains(again.Text(), `value: "v"`) {
		t.Errorf("the meta option did not survive:\n%s", again.Text())
	}
	if _, err := parse(t, m3("string a = 1; string b = 1;")).Render("serialized"); err == nil {
		t.Error("built a descriptor with a duplicate number")
	}
}

func TestIgnoreExtensions(t *testing.T) {
	schema := parse(t, kitchenSink)
	got := must(schema.Render("ignore_extensions"))
	if strings.Contains(got, "exten") || strings.Contains(got, "(unknown)") || !strings.Contains(got, "(confluent.field_meta)") {
		t.Errorf("got:\n%s", got)
	}
	if must(schema.Render("resolved")) != schema.Text() {
		t.Error("an unknown form is not the stored text")
	}
}

func TestTags(t *testing.T) {
	tagger := parse(t, proto3+`package p; message M {
		string a = 1 [(confluent.field_meta).tags = "X", (confluent.field_meta).doc = "d"];
		oneof o { string b = 2; }
		message In { option (confluent.message_meta) = { tags: ["OLD"] }; }
	}`).(compat.Tagger)
	text := must(tagger.EditTags(
		[]compat.Tagged{{Path: ".M.a", Tags: []string{"Y", "X"}}, {Path: "M.o.b", Tags: []string{`"`}}, {Path: "M", Record: true, Tags: []string{"R"}}},
		[]compat.Tagged{{Path: "M.In", Record: true, Tags: []string{"OLD"}}}))
	want := []compat.Tagged{{Path: "M", Record: true, Tags: []string{"R"}}, {Path: "M.b", Tags: []string{`"`}}, {Path: "M.a", Tags: []string{"X", "Y"}}}
	if got := must(parse(t, text).(compat.Tagger).Tags()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !strings.Contains(text, "message In {}") || !strings.Contains(text, `doc: "d"`) || len(must(tagger.Tags())) != 2 {
		t.Errorf("the edit changed too much or too little:\n%s", text)
	}
	for _, unknown := range []compat.Tagged{{Path: "p.M.a"}, {Path: "M.In"}, {Path: "M.a", Record: true}, {Path: "M.x.b"}, {Path: "M."}} {
		_, err := tagger.EditTags(nil, []compat.Tagged{unknown})
		if _, ok := errors.AsType[*compat.ParseError](err); !ok {
			t.Errorf("%v: got %v", unknown, err)
		}
	}
}

func TestEditingTagsKeepsTheRestOfTheFile(t *testing.T) {
	const source = `message M { optional string a = 1 [debug_redact = true, default = "x"];
		optional group G = 2 { optional int32 b = 3; } }`
	edited := must(parse(t, source).(compat.Tagger).EditTags([]compat.Tagged{{Path: "M.a", Tags: []string{"PII"}}}, nil))
	want := strings.Replace(source, "[", `[(confluent.field_meta) = {tags: ["PII"]}, `, 1)
	if got := parse(t, edited).Text(); got != parse(t, want).Text() {
		t.Errorf("got\n%s", got)
	}
}

func TestShape(t *testing.T) {
	root := parse(t, proto2+`package p; message M {
		required sint64 id = 1 [default = 0x10];
		oneof o { M next = 9; }
		optional google.protobuf.Timestamp at = 2;
		optional google.protobuf.UInt32Value count = 3;
		optional confluent.type.Decimal price = 4 [(confluent.field_meta) = {doc: "net", params: [{key: "precision", value: "9"}, {key: "scale", value: "2"}]}];
		map<string, E> by_name = 5;
		repeated google.type.Date days = 6;
		enum E { A = 0; B = 1; }
	}`).(compat.Shaper).Shape()[0]
	f := root.Fields
	got := []any{
		root.Name, f[0].Type.Kind, f[0].Optional, f[0].Default, f[0].Position.Line, f[1].Type == root, f[1].Optional,
		f[2].Type.Kind, f[2].Type.Name, f[3].Type.Kind, f[4].Type.Precision, f[4].Type.Scale, f[4].Doc,
		f[5].Type.Key.Kind, f[5].Type.Element.Symbols, f[5].Optional, f[6].Type.Element.Kind,
	}
	want := []any{
		"p.M", compat.KindInt64, false, "16", 3, true, true,
		compat.KindTimestamp, "google.protobuf.Timestamp", compat.KindUint32, 9, 2, "net",
		compat.KindString, []string{"A", "B"}, false, compat.KindDate,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
