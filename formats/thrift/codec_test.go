package thrift_test

import (
	"encoding/hex"
	"maps"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

const allTypes = `namespace * shop
enum E { X = 1 }
union U { 1: i8 small, 2: uuid id }
struct A {
  1: bool flag, 2: i16 short, 3: i32 int, 4: i64 long, 5: double real, 6: string text, 7: binary data,
  8: list<E> enums, 9: set<U> unions, 10: map<string, bool> flags, 11: map<i32, A> others, 300: A inner, string unnumbered
}
struct Strict { 1: required i32 n }`

const allValues = `{"flag":true,"short":-2,"int":2147483647,"long":9007199254740993,"real":"NaN","text":"é\n","data":"/wA=",` +
	`"enums":["X",9],"unions":[{"small":-128},{"id":"00112233-4455-6677-8899-aabbccddeeff"}],"flags":{"a":false,"b":true},` +
	`"others":[[1,{"flags":{},"others":[]}]],"inner":{"flag":false},"unnumbered":""}`

func TestARecordComesBackInEitherProtocol(t *testing.T) {
	codec := parse(t, allTypes).(compat.Codec)
	for _, branches := range []map[string]string{nil, {"": "compact"}} {
		payload, err := codec.Encode(compat.Record{JSON: allValues, Branches: branches})
		if err != nil {
			t.Fatal(err)
		}
		record, err := codec.DecodeRecord(payload.Data)
		if err != nil || record.JSON != allValues || record.Type != "shop.A" || !maps.Equal(record.Branches, branches) {
			t.Errorf("with %v it is decoded as %+v, %v", branches, record, err)
		}
		for length := range len(payload.Data) {
			if json, err := codec.Decode(payload.Data[:length]); err == nil {
				t.Errorf("with %v, its first %d bytes are decoded as %s", branches, length, json)
			}
		}
	}
}

func TestDecoding(t *testing.T) {
	codec := parse(t, allTypes).(compat.Codec)
	for payload, want := range map[string]string{
		"08 0003 00000007 00":                   `{"int":7}`,
		"35 0e 00":                              `{"int":7}`,
		"":                                      "at byte 0, in A: the record ends too early (in the binary protocol)",
		"08 0003 0000":                          "at byte 3, in A.int: the record ends too early",
		"35 0e":                                 "the record ends too early (in the compact protocol)",
		"08 0003 00000007 00 00":                "at byte 8, in A: the record has ended, but 1 more bytes follow",
		"08 0063 00000007 00":                   "A has no field with the id 99",
		"08 0004 00000007 00":                   "in A.long: the field is i64, but its value is marked as I32",
		"02 0001 01 02 0001 01 00":              "the field is written twice",
		"0b 0006 00000001 ff 00":                "at byte 3, in A.text: this string is not UTF-8",
		"0b 0006 05000000":                      "the record ends too early",
		"0f 0008 08 7fffffff 00":                "in A.enums",
		"0f 0008 03 00000001 01 00":             "the elements are marked as BYTE",
		"0e 0009 0c 00000001 00 00":             "a union has exactly one member, but this one has 0",
		strings.Repeat("0c 012c ", 1000) + "00": "nest more than 64 deep",
	} {
		data, _ := hex.DecodeString(strings.ReplaceAll(payload, " ", ""))
		got, err := codec.Decode(data)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40s gives %s, want %s", payload, got, want)
		}
	}
}

func TestEncoding(t *testing.T) {
	codec := parse(t, allTypes).(compat.Codec)
	for _, c := range []struct {
		record compat.Record
		want   string
	}{
		{compat.Record{JSON: `{"int": 7, "text": null}`}, "0800030000000700"},
		{compat.Record{JSON: `{"n": 7}`, Type: "Strict", Branches: map[string]string{"": "compact"}}, "150e00"},
		{compat.Record{JSON: `{}`, Type: "shop.Strict"}, "in Strict: the required field n is not set"},
		{compat.Record{JSON: `{}`, Type: "B"}, `no struct named "B"; its record is A`},
		{compat.Record{JSON: `{}`, Branches: map[string]string{"": "json"}}, "use binary or compact"},
		{compat.Record{JSON: `{}`, Branches: map[string]string{"/a": "x"}}, "has none to choose"},
		{compat.Record{JSON: `[]`}, "expected an object"},
		{compat.Record{JSON: `{"other": null}`}, "in A.other: A has no such field"},
		{compat.Record{JSON: `{"int": 1, "int": 2}`}, "cannot be read"},
		{compat.Record{JSON: `{"short": 32768}`}, "not between -32768 and 32767"},
		{compat.Record{JSON: `{"flag": 1}`}, "expected true or false"},
		{compat.Record{JSON: `{"real": "1"}`}, "expected a number"},
		{compat.Record{JSON: `{"data": "!"}`}, "expected base64"},
		{compat.Record{JSON: `{"enums": ["Y"]}`}, `in A.enums[0]: E has no value named "Y"`},
		{compat.Record{JSON: `{"unions": [{}]}`}, "exactly one member"},
		{compat.Record{JSON: `{"unions": [{"id": "1"}]}`}, "expected a UUID"},
		{compat.Record{JSON: `{"unions": [{"small": 1}, {"small": 1}]}`}, "the set has this element already"},
		{compat.Record{JSON: `{"others": {"1": {}}}`}, "an array of [key, value] pairs"},
		{compat.Record{JSON: `{"others": [[1, {}], [1, {}]]}`}, "the map has this key already"},
	} {
		payload, err := codec.Encode(c.record)
		got := hex.EncodeToString(payload.Data)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s, want %s", c.record, got, c.want)
		}
	}
}

func TestTheRecordOfASchema(t *testing.T) {
	for text, want := range map[string]string{
		"struct Part {} struct Whole { 1: list<Part> parts } struct Other {}": "Whole",
		"exception Failure {} union Event { 1: Event inner }":                 "Event",
		"struct Part {} (registry.record) struct Whole { 1: Part part }":      "Part",
		"struct Even { 1: Odd odd } struct Odd { 1: Even even }":              "Even",
	} {
		if got := compat.Describe(parse(t, text)).Roots[0].Name; got != want {
			t.Errorf("the record of %s is %s", text, got)
		}
	}
	if _, err := parse(t, "enum E {}").(compat.Decoder).Decode([]byte{0}); err == nil || !strings.Contains(err.Error(), "no struct") {
		t.Errorf("a schema without a struct decodes with %v", err)
	}
}
