package jsonschema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestEncode(t *testing.T) {
	codec := parse(t, `{"properties": {"lines": {"items": {"maximum": 9007199254740992}}, "next": {"$ref": "#"}}}`).(compat.Codec)
	for record, want := range map[string]string{
		`{"lines": [1.50], "other": 1e400}`: `{"lines":[1.50],"other":1e400}`,
		`{"lines": [1, 9007199254740993]}`:  "in lines[1]: the value is 9007199254740993, but maximum is",
		`{"a": 1, "a": 2}`:                  `the key "a" is repeated`,
		`{"a": NaN}`:                        "its JSON cannot be read",

		strings.Repeat(`{"next":`, 500) + "1" + strings.Repeat("}", 500): "it cannot be validated",
	} {
		got, err := codec.Encode(compat.Record{JSON: record})
		refusal, refused := errors.AsType[*compat.EncodeError](err)
		if refused && !strings.Contains(refusal.Error(), want) || !refused && string(got.Data) != want {
			t.Errorf("%.60s: got %.60s, %v; want %s", record, got.Data, err, want)
		}
	}
}

func randomJSON(r *rand.Rand, depth int) string {
	switch choice := r.IntN(8); {
	case depth > 0 && choice < 2:
		return fmt.Sprintf(`{"a":%s,"p%d":%s}`, randomJSON(r, depth-1), r.IntN(4), randomJSON(r, depth-1))
	case depth > 0 && choice < 4:
		return fmt.Sprintf(`[%s,%s]`, randomJSON(r, depth-1), randomJSON(r, depth-1))
	default:
		return []string{`null`, `"a"`, `"abé"`, `0`, `2.0`, `3.50`, `12345678901234567890123`}[r.IntN(7)]
	}
}

// The library judges each record by the schema's own text, which Encode never shows it.
func TestDecodingAnEncodedRecordGivesItBack(t *testing.T) {
	valid := 0
	for seed := range uint64(100) {
		text := randomSchema(2*seed, nil)
		compiler := validator.NewCompiler()
		compiler.Draft = validator.Draft7
		if err := compiler.AddResource("schema://test", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		judge, codec := compiler.MustCompile("schema://test"), parse(t, text).(compat.Codec)
		r := rand.New(rand.NewPCG(seed, 0))
		for range 8 {
			record := fmt.Sprintf(`{"%c":%s}`, "xy"[r.IntN(2)], randomJSON(r, 2))
			decoder := json.NewDecoder(strings.NewReader(record))
			decoder.UseNumber()
			var value any
			verdict := errors.Join(decoder.Decode(&value), judge.Validate(value))
			payload, err := codec.Encode(compat.Record{JSON: record})
			if (err == nil) != (verdict == nil) {
				t.Fatalf("%s under %s gives %v, but the library says %v", record, text, err, verdict)
			}
			if err != nil {
				continue
			}
			valid++
			if got, err := codec.Decode(payload.Data); got != record {
				t.Fatalf("%s comes back as %s, %v", record, got, err)
			}
		}
	}
	if valid < 100 || valid > 700 {
		t.Errorf("%d of 800 records were valid, so one outcome was hardly tried", valid)
	}
}
