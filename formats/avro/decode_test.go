package avro

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

var decodeCases = []struct{ schema, payload, want string }{
	{record("R", member("a", "boolean"), member("b", union("null", "long")), member("c", enum("E", "A B"))), "\x01\x02\x03\x02", `{"a":true,"b":-2,"c":"B"}`},
	{array("float"), "\x01\x08\x00\x00\xc0\x3f\x02\x00\x00\xc0\x7f\x00", `[1.5,"NaN"]`},
	{`{"type":"map","values":"bytes"}`, "\x02\x04é\x06\"\x1b\xff\x00", `{"é":"\"\u001B\u00FF"}`},
	{`"double"`, "\x00\x00\x00\x00\x00\x00\x04\xc0", `-2.5`},
	{holder(decimal(5, 3)), "\x02\xfb", `{"v":-0.005}`},
	{`"bytes"`, "\x02ab", `"\u0002ab"`},
	{decimal(5, 3), "\xfb", `-0.005`},
	{annotated("long", "timestamp-micros"), "\x01", `"1969-12-31T23:59:59.999999Z"`},
	{annotated("int", "time-millis"), "\xd2\x0f", `"00:00:01.001"`},
	{fixed("U", 16, `"logicalType":"uuid"`), "0123456789abcdef", `"30313233-3435-3637-3839-616263646566"`},

	{holder("string"), "\xfe\xff\xff\xff\x0fab", "at byte 0, in R.v: this string has a length of 2147483647"},
	{holder("string"), "\x01", "a length of -1"},
	{holder("string"), "\x02\xff", "not valid UTF-8"},
	{record("R", member("a", "int"), member("b", union("null", "int"))), "\x00\x04", "at byte 1, in R.b: [null, int] has no branch with the index 2"},
	{holder("int"), "\x80", "ends before"},
	{holder("int"), "\x80\x80\x80\x80\x10", "does not fit in an int"},
	{holder("long"), strings.Repeat("\xff", 11), "64 bits"},
	{holder("boolean"), "\x02", "0 or 1"},
	{holder("int"), "\x00\x00", "at byte 1: the record ends with 1 of 2 bytes left over"},
	{fixed("F", 2_000_000_000), "a", "1 bytes left"},
	{array("null"), "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f\x00", "longer than its limit"},
	{sharedChain(30, "null"), "", "longer than its limit"},
	{holder("R"), "", "nested deeper"},
}

func TestDecode(t *testing.T) {
	for _, c := range decodeCases {
		got, err := mustParse(t, c.schema).Decode([]byte(c.payload))
		refusal, refused := errors.AsType[*compat.DecodeError](err)
		if refused && !strings.Contains(refusal.Error(), c.want) || !refused && got != c.want {
			t.Errorf("%q as %.100s: got %s, %v; want %s", c.payload, c.schema, got, err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range decodeCases[:len(decodeCases)-3] {
		f.Add(c.schema, []byte(c.payload))
	}
	f.Fuzz(func(t *testing.T, text string, payload []byte) {
		s, err := parse(t.Context(), source(text))
		if err != nil {
			return
		}
		got, err := decode(s.root.node, payload, maxExampleJSON)
		refusal, refused := errors.AsType[*compat.DecodeError](err)
		if refused && refusal.Offset > len(payload) || !refused && !json.Valid([]byte(got)) {
			t.Fatalf("got %s, %v", got, err)
		}
	})
}

func TestAnExampleOfBareBytesIsARealPayload(t *testing.T) {
	for _, text := range []string{`"bytes"`, decimal(5, 3)} {
		writer := mustParse(t, text)
		findings, err := compat.Explain(mustParse(t, `"int"`), history(compat.Backward, writer))
		if err != nil || len(findings) != 1 || findings[0].Example == nil {
			t.Fatalf("%s: got %+v, %v", text, findings, err)
		}
		example := findings[0].Example
		if got, err := writer.Decode(example.Bytes); err != nil || got != example.JSON {
			t.Errorf("%s: the example %s is decoded as %s, %v", text, example.JSON, got, err)
		}
	}
}
