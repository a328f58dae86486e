package avro

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

var events = union(record("acct.Opened", member("id", "string")), record("acct.Closed", member("id", "string")))

// encodeCases want a payload, or a part of the error after a "!".
var encodeCases = []struct{ schema, json, want string }{
	{record("R", member("a", "int"), member("b", union("null", "long"), `"default":null`)), `{"a": 1e1}`, "\x14\x00"},
	{`"bytes"`, `"a\u00ff"`, "a\xff"},
	{holder(decimal(5, 2)), `{"v":-1.280}`, "\x02\x80"},
	{holder(decimal(5, 2)), `{"v":1.28}`, "\x04\x00\x80"},
	{annotated("long", "timestamp-millis"), `"1970-01-01T01:00:00.001+01:00"`, "\x02"},
	{annotated("int", "date"), `2`, "\x04"},
	{`"float"`, `0.10000000149011612`, "\xcd\xcc\xcc\x3d"},
	{union("double", "long"), `1`, "\x02\x02"},
	{union("bytes", "string"), `"é"`, "\x02\x04é"},
	{union("null", "string"), `{"string":"x"}`, "\x02\x02x"},
	{events, `{"Closed":{"id":"x"}}`, "\x02\x02x"},

	{events, `{"id":"x"}`, "!fits several branches (acct.Opened, acct.Closed)"},
	{holder(array(union("null", record("L", member("n", "int"))))), `{"v":[null,{"n":"1"}]}`, `!in R.v[1].n: expected int but found "1"`},
	{holder("int"), `{"v":1,"w":2}`, `!record R has no field "w"`},
	{holder("int"), `{"v":1,"v":2}`, `!the key "v" is repeated`},
	{holder(union("null", "int")), `{}`, `!the field "v" is missing and has no default`},
	{holder(union("null", "int")), `{"v":true}`, `!expected one of [null, int] but found true`},
	{`"string"`, `"\ud800"`, "!half of a surrogate pair"},
	{`"int"`, `2147483648`, "!not between -2147483648 and 2147483647"},
	{`"long"`, `1.5`, "!not a whole number"},
	{`"long"`, `1e999999999`, "!too large"},
	{`"float"`, `16777217`, "!would be rounded"},
	{`"double"`, `9007199254740993`, "!would be rounded"},
	{`"double"`, `1e-400`, "!would be rounded to 0"},
	{decimal(5, 2), `1.005`, "!more than 2 digits after the point"},
	{decimal(5, 2), `1000`, "!too many digits"},
	{annotated("long", "timestamp-millis"), `"2026-01-01T00:00:00.0001Z"`, "!more than 3 digits after the second"},
	{annotated("long", "timestamp-nanos"), `"2300-01-01T00:00:00Z"`, "!outside the range"},
	{annotated("int", "date"), `"2100-02-29"`, "!not a valid date"},
	{enum("E", "A B"), `"C"`, `!no symbol "C"; it has A, B`},
	{fixed("F", 2), `"abc"`, "!has 2 bytes, not 3"},
	{`"bytes"`, `"€"`, "!one character for each byte"},
	{`"int"`, strings.Repeat("[", 2000), "!limit of 1000"},
}

func TestEncode(t *testing.T) {
	for _, c := range encodeCases {
		got, err := mustParse(t, c.schema).Encode(compat.Record{JSON: c.json})
		refusal, refused := errors.AsType[*compat.EncodeError](err)
		reason, wantsRefusal := strings.CutPrefix(c.want, "!")
		if refused != wantsRefusal || refused && !strings.Contains(refusal.Error(), reason) || !refused && string(got.Data) != c.want {
			t.Errorf("%.60s as %s: got %q, %v; want %q", c.json, c.schema, got.Data, err, c.want)
		}
	}
}

func TestBranchesNameWhatTheJSONDoesNotShow(t *testing.T) {
	s := mustParse(t, union("null", record("Log", member("note", union("null", "string")), member("by", `{"type":"map","values":`+array(events)+`}`))))
	got, err := s.DecodeRecord([]byte("\x02\x02\x00\x02\x06a/b\x04\x02\x02x\x00\x02y\x00\x00"))
	want := compat.Record{
		JSON:     `{"note":"","by":{"a/b":[{"id":"x"},{"id":"y"}]}}`,
		Type:     "Log",
		Branches: map[string]string{"/by/a~1b/0": "acct.Closed", "/by/a~1b/1": "acct.Opened"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	got.Branches["/by/c/0"] = "acct.Closed"
	if _, err := s.Encode(got); err == nil || !strings.Contains(err.Error(), `a branch is given for "/by/c/0"`) {
		t.Errorf("a branch for no value gives %v", err)
	}
}

func TestEncodingIsBounded(t *testing.T) {
	// Either record is ruled out only by its last field, after all that it holds has been tried.
	next := `["null","A","B"]`
	twins := record("A", member("next", union("null", "A", record("B", member("next", next), member("tag", "string")))), member("tag", "int"))
	deep := strings.Repeat(`{"next":`, 200) + "null" + strings.Repeat(`,"tag":1}`, 200)
	if _, err := mustParse(t, twins).Encode(compat.Record{JSON: deep}); err != nil {
		t.Error(err)
	}
	wide := array(holder(array("int"), `"default":[0`+strings.Repeat(",0", 5000)+`]`))
	_, err := mustParse(t, wide).Encode(compat.Record{JSON: "[{}" + strings.Repeat(",{}", 5000) + "]"})
	if err == nil || !strings.Contains(err.Error(), "limit of 1000000 values") {
		t.Errorf("25 million values from defaults give %v", err)
	}
}

// randomDatum makes a value of a type, with the ends of each range among the likely ones.
// It fails if the type has no value that is shallow enough.
func randomDatum(r *rand.Rand, n *node, depth int) (d datum, ok bool) {
	d.typ = n
	ok = depth < 12
	add := func(inner use) {
		if ok {
			var item datum
			item, ok = randomDatum(r, inner.node, depth+1)
			d.items = append(d.items, item)
		}
	}
	number := []int64{math.MaxInt64, math.MinInt64, int64(r.Uint64()) >> r.IntN(64), int64(r.Uint64()) >> r.IntN(64)}[r.IntN(4)]
	switch n.kind {
	case kindNull:
	case kindBoolean:
		d.number = number & 1
	case kindInt:
		d.number = number >> 32
	case kindLong:
		d.number = number
	case kindFloat:
		d.real = float64(math.Float32frombits(r.Uint32() &^ (1 << 23))) // An even exponent rules out NaN.
	case kindDouble:
		d.real = math.Float64frombits(r.Uint64() &^ (1 << 52))
	case kindString:
		d.text = []string{"", "A", "é\n\"\\😀", "~/"}[r.IntN(4)]
	case kindBytes, kindFixed:
		d.text = randomBytes(r, n)
	case kindEnum:
		d.number = r.Int64N(int64(len(n.symbols)))
	case kindUnion:
		d.number = r.Int64N(int64(len(n.inner)))
		add(n.inner[d.number])
	case kindArray, kindMap:
		for i := range r.IntN(max(1, 4-depth)) {
			d.keys = append(d.keys, fmt.Sprint("k/", i))
			add(n.element())
		}
	case kindRecord:
		for _, f := range n.fields {
			add(f.typ)
		}
	}
	return d, ok
}

func randomBytes(r *rand.Rand, n *node) string {
	isDecimal := n.logical().name == "decimal"
	size := r.IntN(4)
	if n.kind == kindFixed {
		size = n.size
	} else if isDecimal {
		return string(append([]byte{byte(1 + r.IntN(254))}, big.NewInt(r.Int64N(1<<16)).Bytes()...))
	}
	raw := make([]byte, size)
	for i := range raw {
		raw[i] = byte(r.Uint32())
	}
	if isDecimal {
		raw[0] = byte(-r.IntN(2))
	}
	return string(raw)
}

var everyLogicalType = record("R",
	member("a", annotated("int", "time-millis")), member("b", annotated("long", "time-micros")),
	member("c", annotated("long", "timestamp-nanos")), member("d", annotated("long", "local-timestamp-micros")),
	member("e", fixed("U", 16, `"logicalType":"uuid"`)), member("f", fixed("D", 12, `"logicalType":"duration"`)),
	member("g", fixed("M", 9, `"logicalType":"decimal","precision":21,"scale":4`)),
	member("h", array(union("int", "long", "float", "double", "string", "bytes", "U", "D", "M"))), member("i", events))

func TestDecodingAnEncodedRecordGivesItBack(t *testing.T) {
	checked := 0
	for seed := range uint64(1500) {
		text := everyLogicalType
		if seed%3 > 0 {
			text = generate(seed, 0)
		}
		s, err := parse(t.Context(), source(text))
		if err != nil {
			continue
		}
		value, ok := randomDatum(rand.New(rand.NewPCG(seed, 1)), s.root.node, 0)
		if !ok {
			continue
		}
		written := encode(value)
		record, err := s.DecodeRecord(written)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if again, err := s.Encode(record); err != nil || !bytes.Equal(again.Data, written) {
			t.Fatalf("seed %d: %+v of %s was %x, and is encoded as %x, %v", seed, record, text, written, again.Data, err)
		}
		checked++
		// Without its branches, a record is the same again or is refused as ambiguous.
		plain, err := s.Encode(compat.Record{JSON: record.JSON})
		if err != nil && strings.Contains(err.Error(), "fits several branches") {
			continue
		}
		if got, decodeErr := s.Decode(plain.Data); err != nil || got != record.JSON {
			t.Fatalf("seed %d: %s of %s comes back as %s, %v, %v", seed, record.JSON, text, got, err, decodeErr)
		}
	}
	if checked < 1200 {
		t.Errorf("only %d records were checked", checked)
	}
}

// FuzzEncode holds that whatever is encoded can be decoded, and then encodes to the same bytes.
func FuzzEncode(f *testing.F) {
	for _, c := range encodeCases {
		f.Add(c.schema, c.json)
	}
	f.Fuzz(func(t *testing.T, text, json string) {
		s, err := parse(t.Context(), source(text))
		if err != nil {
			return
		}
		payload, err := s.Encode(compat.Record{JSON: json})
		if err != nil {
			if !errors.As(err, new(*compat.EncodeError)) {
				t.Fatalf("the refusal is a %T", err)
			}
			return
		}
		record, err := s.DecodeRecord(payload.Data)
		if err != nil && !strings.Contains(err.Error(), "limit") {
			t.Fatalf("%x cannot be decoded: %v", payload.Data, err)
		}
		if again, err := s.Encode(record); err == nil && !bytes.Equal(again.Data, payload.Data) {
			t.Fatalf("%x is decoded as %+v, which is encoded as %x", payload.Data, record, again.Data)
		}
	})
}
