package protobuf_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

const envelope = proto2 + `package ev; import "google/protobuf/any.proto"; import "google/protobuf/field_mask.proto"; import "parts.proto";
message Envelope {
  optional google.protobuf.Any body = 1; optional int64 big_id = 2; optional float ratio = 3; oneof o { int32 a = 4; string b = 5; }
  map<int32, Inner> by = 6; optional group G = 7 { optional bool ok = 1; } optional google.protobuf.FieldMask mask = 8; extensions 9;
  message Inner { required bool ok = 1; }
}
extend Envelope { optional int32 x = 9; }`

func envelopeCodec(t testing.TB) compat.Codec {
	parts := compat.Import{Name: "parts.proto", Text: proto3 + "package parts; message Shipped { string depot = 1; }"}
	return parse(t, envelope, parts).(compat.Codec)
}

// unchangedRecords are decoded as they were encoded.
var unchangedRecords = []string{
	`{"body":{"@type":"type.googleapis.com/parts.Shipped","depot":"north"}}`,
	`{"body":{"@type":"x/ev.Envelope","body":{"@type":"x/ev.Envelope.Inner","ok":true}}}`,
	`{"body":{"@type":"x/google.protobuf.Duration","value":"-1.500s"}}`,
	`{"body":{"@type":"x/google.protobuf.Any","value":{"@type":"x/google.protobuf.Empty"}}}`,
	`{"body":{"type_url":"x/not.Known","value":"CAE="}}`,
	`{"body":{"type_url":"x/parts.Shipped","value":"/w=="}}`,
	`{"big_id":"9007199254740993","ratio":0.1,"by":{"-1":{"ok":false}},"g":{"ok":true},"[ev.x]":7}`,
	`{"2":["eA=="],"30":[7,"eA=="]}`,
}

func TestRecordsComeBackUnchanged(t *testing.T) {
	codec := envelopeCodec(t)
	for _, text := range unchangedRecords {
		payload, err := codec.Encode(compat.Record{JSON: text})
		if got, decodeErr := codec.Decode(slices.Concat(payload.Indexes, payload.Data)); got != text {
			t.Errorf("%s comes back as %s, %v, %v", text, got, err, decodeErr)
		}
	}
}

func TestUnknownFieldsKeepTheirWireTypes(t *testing.T) {
	codec := envelopeCodec(t)
	const written = "\x55\x01\x00\x00\x00" + "\x59\x02\x00\x00\x00\x00\x00\x00\x00" + "\x63\x08\x01\x64" + "\x68\x03"
	record := must(codec.DecodeRecord([]byte("\x00" + written)))
	if again, err := codec.Encode(record); err != nil || string(again.Data) != written {
		t.Errorf("%+v is encoded as %q, %v", record, again.Data, err)
	}
}

func TestEncode(t *testing.T) {
	codec := envelopeCodec(t)
	deep := strings.Repeat(`{"@type":"x/ev.Envelope","body":`, 200) + "{}" + strings.Repeat("}", 200)
	// Each case wants the indexes and the data, or a part of the error after a "!".
	for _, c := range []struct{ message, json, want string }{
		{"", `{"bigId":7,"a":null,"b":""}`, "\x00\x10\x07\x2a\x00"},
		{"", `{"mask":"a.bC,d"}`, "\x00\x42\x0a\x0a\x05a.b_c\x0a\x01d"},
		{"Envelope.Inner", `{"ok":true}`, "\x04\x00\x00\x08\x01"},
		{"Other", `{}`, `!no message "Other"`},
		{"", `{"nope":1}`, `!in Envelope: message Envelope has no field "nope"`},
		{"", `{"2":[1]}`, `!the number 2 belongs to the field "big_id"`},
		{"", `{"bigId":1,"big_id":2}`, "!are the same field"},
		{"", `{"a":1,"b":""}`, "!both in the oneof o"},
		{"", `{"a":2147483648}`, "!in Envelope.a: 2147483648 is not between"},
		{"", `{"ratio":"16777217"}`, "!would be rounded"},
		{"", `{"by":{"1":{}}}`, `!in Envelope.by.1: the required field "ok" is missing`},
		{"", `{"by":{"01":{"ok":true}}}`, `!the key "01" is not a plain int32`},
		{"", `{"body":{"@type":"x/not.Known"}}`, "!names no message"},
		{"", `{"body":{"@type":"x/google.protobuf.Timestamp","value":"2026-01-01T00:00:00.0000000001Z"}}`, "!more than 9 digits"},
		{"", `{"body":` + deep + `}`, "!deeper than the limit"},
	} {
		payload, err := codec.Encode(compat.Record{JSON: c.json, Type: c.message})
		got := string(payload.Indexes) + string(payload.Data)
		refusal, refused := errors.AsType[*compat.EncodeError](err)
		reason, wantsRefusal := strings.CutPrefix(c.want, "!")
		if refused != wantsRefusal || refused && !strings.Contains(refusal.Error(), reason) || !refused && got != c.want {
			t.Errorf("%.80s: got %q, %v; want %q", c.json, got, err, c.want)
		}
	}
}

// checkBothWays holds a record against the Protobuf library: its JSON must be encoded to an
// equal message, and so must the JSON that this is decoded to.
func checkBothWays(t *testing.T, codec compat.Codec, want *dynamicpb.Message) {
	t.Helper()
	record := compat.Record{JSON: string(must(protojson.Marshal(want))), Type: string(want.Descriptor().FullName())}
	for range 2 {
		payload, err := codec.Encode(record)
		got := dynamicpb.NewMessage(want.Descriptor())
		if err := errors.Join(err, proto.Unmarshal(payload.Data, got)); err != nil || !proto.Equal(got, want) {
			t.Fatalf("%s is encoded as %v, %v", record.JSON, got, err)
		}
		record = must(codec.DecodeRecord(slices.Concat(payload.Indexes, payload.Data)))
	}
}

func TestDecodingAnEncodedRecordGivesItBack(t *testing.T) {
	every := dynamicpb.NewMessage(must(compile(everyType)).Messages().Get(0))
	if err := protojson.Unmarshal([]byte(everyValue), every); err != nil {
		t.Fatal(err)
	}
	checkBothWays(t, parse(t, everyType).(compat.Codec), every)

	for seed := range uint64(60) {
		m := newModel(seed)
		codec, messages := parse(t, m.String()).(compat.Codec), must(compile(m.String())).Messages()
		for i := range 9 {
			record := dynamicpb.NewMessage(messages.Get(i % messages.Len()))
			fillAtRandom(m.Rand, record, 0)
			checkBothWays(t, codec, record)
		}
	}
}

func fillAtRandom(r *rand.Rand, m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	if m.Descriptor().Name() == "Timestamp" {
		m.Set(fields.Get(0), protoreflect.ValueOfInt64(r.Int64N(1<<36)-1<<35))
		m.Set(fields.Get(1), protoreflect.ValueOfInt32(r.Int32N(1e9)))
		return
	}
	for i := range fields.Len() {
		switch f := fields.Get(i); {
		case f.Cardinality() != protoreflect.Required && r.IntN(4) <= depth:
		case f.IsMap():
			entries := m.Mutable(f).Map()
			entries.Set(randomValue(r, f.MapKey(), protoreflect.Value{}, depth).MapKey(), randomValue(r, f.MapValue(), entries.NewValue(), depth))
		case f.IsList():
			list := m.Mutable(f).List()
			for range 2 {
				list.Append(randomValue(r, f, list.NewElement(), depth))
			}
		default:
			m.Set(f, randomValue(r, f, m.NewField(f), depth))
		}
	}
}

func randomValue(r *rand.Rand, f protoreflect.FieldDescriptor, blank protoreflect.Value, depth int) protoreflect.Value {
	bits := []uint64{0, math.MaxUint64, 1 << 63, r.Uint64(), r.Uint64()}[r.IntN(5)]
	text := []string{"", "a", "é\n\"😀"}[r.IntN(3)]
	if f.Message() != nil {
		fillAtRandom(r, blank.Message(), depth+1)
		return blank
	}
	return protoreflect.ValueOf(map[protoreflect.Kind]any{
		protoreflect.Int32Kind:    int32(bits),
		protoreflect.Int64Kind:    int64(bits),
		protoreflect.Uint32Kind:   uint32(bits),
		protoreflect.Sint64Kind:   int64(bits),
		protoreflect.Fixed32Kind:  uint32(bits),
		protoreflect.Sfixed64Kind: int64(bits),
		protoreflect.BoolKind:     bits%2 == 1,
		protoreflect.FloatKind:    math.Float32frombits(uint32(bits)),
		protoreflect.DoubleKind:   math.Float64frombits(bits),
		protoreflect.StringKind:   text,
		protoreflect.BytesKind:    []byte(text),
		protoreflect.EnumKind:     protoreflect.EnumNumber(bits % 2),
	}[f.Kind()])
}

// FuzzEncode holds that whatever is encoded can be decoded.
func FuzzEncode(f *testing.F) {
	f.Add(everyType, everyValue)
	for _, text := range unchangedRecords {
		f.Add(envelope, text)
	}
	f.Fuzz(func(t *testing.T, text, json string) {
		schema, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: text, Lenient: true})
		if err != nil {
			return
		}
		codec := schema.(compat.Codec)
		payload, err := codec.Encode(compat.Record{JSON: json})
		if err != nil {
			if !errors.As(err, new(*compat.EncodeError)) {
				t.Fatalf("the refusal is a %T", err)
			}
			return
		}
		if _, err := codec.Decode(slices.Concat(payload.Indexes, payload.Data)); err != nil {
			t.Fatalf("%x cannot be decoded: %v", payload.Data, err)
		}
	})
}
