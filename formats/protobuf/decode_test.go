package protobuf_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/schemaregistry/schema-registry/compat"
)

const everyType = proto3 + `import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";
message M {
  int32 a = 1; sint32 b = 2; sfixed32 c = 3; uint32 d = 4; sint64 e = 5; fixed64 f = 6; float g = 7; repeated double h = 8;
  string i = 9; bytes j = 10; repeated E k = 11; map<int32, M> l = 12; map<bool, string> m = 13; oneof o { bool n = 14; M p = 15; }
  repeated google.protobuf.Timestamp q = 16; repeated google.protobuf.Duration r = 17; google.protobuf.Struct s = 18; google.protobuf.Int64Value t = 19;
  enum E { A = 0; B = 1; }
}`

const everyValue = `{"a":-1,"b":-2,"c":-3,"d":4000000000,"e":"-5000000000","f":"18446744073709551615","g":0.1,"h":[1e300,"NaN","-Infinity"],
"i":"é\"\n\u001b\u202e😀","j":"/w==","k":["B","A",7],"l":{"-1":{"n":false},"0":{}},"m":{"true":""},"p":{},
"q":["1970-01-01T00:00:00Z","2024-02-29T10:00:00.120Z"],"r":["-0.000000001s","90s"],"s":{"x":[null,1.5,{"y":true}]},"t":"0"}`

func everyValuePayload() []byte {
	record := dynamicpb.NewMessage(must(compile(everyType)).Messages().Get(0))
	if err := protojson.Unmarshal([]byte(everyValue), record); err != nil {
		panic(err)
	}
	return must(proto.MarshalOptions{}.MarshalAppend([]byte{0}, record))
}

func TestDecodeGivesProtobufsOwnJSON(t *testing.T) {
	text := must(parse(t, everyType).(compat.Decoder).Decode(everyValuePayload()))
	var got, want any
	if err := errors.Join(json.Unmarshal([]byte(text), &got), json.Unmarshal([]byte(everyValue), &want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s (%v)", text, err)
	}
	if strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("%q holds control characters", text)
	}
}

func TestDecode(t *testing.T) {
	decoder := parse(t, proto2+`message M {
		optional M m = 1; optional int32 n = 2; oneof o { int32 a = 3; string b = 4; } repeated fixed32 l = 5;
		optional group G = 6 { optional bool ok = 1; } extensions 9;
	}
	message N { message A {} message B { required bool ok = 1; } }
	extend M { optional int32 x = 9; }`).(compat.Decoder)
	var deep []byte
	for range 200 {
		deep = protowire.AppendBytes([]byte{0x0a}, deep)
	}
	for payload, want := range map[string]string{
		"\x00":                                 `{}`,
		"\x04\x02\x02\x08\x01":                 `{"ok":true}`,
		"\x00\x0a\x02\x10\x01\x0a\x02\x18\x02": `{"m":{"n":1,"a":2}}`,
		"\x00\x22\x01x\x18\x05":                `{"a":5}`,
		"\x00\x33\x08\x01\x34\x48\x07":         `{"g":{"ok":true},"[x]":7}`,
		"\x00\x12\x01x\x40\x07":                `{"2":["eA=="],"8":[7]}`,

		"":                                     "at byte 0: the message indexes are cut short",
		"\xfe\xff\xff\xff\x0f":                 "at byte 0: 2147483647 cannot be the count",
		"\x02\x04":                             "at byte 1: the message index is 2, but the schema declares 2 messages",
		"\x04\x02\x02":                         "at byte 3, in N.B: the required field ok is missing",
		"\x00\x0a\x06\x22\xff\xff\xff\xff\x0f": "at byte 4, in M.m.b: the value claims 4294967295 bytes, but only 0 follow",
		"\x00\x2a\x05\x01\x00\x00\x00\x02":     "at byte 7, in M.l: the packed list ends inside a value",
		"\x00\x10\x01\x07":                     "at byte 3, in M: no valid field starts here",
		"\x00" + string(deep):                  "deeper than the limit",
	} {
		got, err := decoder.Decode([]byte(payload))
		if refusal, ok := errors.AsType[*compat.DecodeError](err); got != want && (!ok || !strings.Contains(refusal.Error(), want)) {
			t.Errorf("%.40q: got %s and %v, want %s", payload, got, err, want)
		}
	}
}
