package diff

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// richTexts use as much of each format as fits.
var richTexts = map[compat.Format]string{
	avro.Format: `{"type":"record","name":"R","namespace":"n","doc":"d","aliases":["Q"],"owner":{"team":"t"},"fields":[
		{"name":"a","type":["null",{"type":"record","name":"V","fields":[{"name":"id","type":"long","order":"ignore"}]}],"default":null},
		{"name":"b","type":{"type":"map","values":{"type":"array","items":"V","size":1}},"aliases":["c"],"confluent:tags":["PII"]},
		{"name":"e","type":{"type":"enum","name":"E","symbols":["X","Y"],"default":"X"},"note":2},
		{"name":"f","type":{"type":"fixed","name":"F","size":8,"logicalType":"decimal","precision":4,"scale":2}},
		{"name":"g","type":{"type":"int","logicalType":"date","connect.version":1},"default":3}]}`,
	protobuf.Format: `syntax = "proto2"; package p; import "google/protobuf/any.proto"; option java_package = "j";
		message M { reserved 7, 9 to 11; reserved "r"; extensions 100 to 200; option deprecated = true;
			optional int32 a = 1 [default = 4, json_name = "x"]; repeated N b = 2; map<string, E> c = 3;
			oneof o { string d = 4 [(confluent.field_meta) = {doc: "d", tags: ["PII"], params: [{key: "k", value: "v"}]}]; M e = 5; }
			optional group G = 6 { required bool g = 1; }
			message N { optional bytes n = 1; } message U { optional sint64 u = 2; } }
		enum E { option allow_alias = true; X = 0; Y = 1 [deprecated = false]; reserved 5; }
		extend M { optional string z = 101; } service S { rpc Get(M) returns (stream M) { option deprecated = true; } }`,
	jsonschema.Format: `{"title":"T","type":"object","required":["a","z"],"additionalProperties":false,"properties":{
		"a":{"type":["string","null"],"maxLength":5,"description":"d","default":"x"},"b":{"$ref":"#/definitions/D","minProperties":1},
		"c":{"type":"array","items":[{"enum":[1,2]},{"const":"k"}],"uniqueItems":true},"d":{"additionalProperties":{"format":"date"}}},
		"oneOf":[{"properties":{"e":{"minimum":3}}},{"required":["b"]}],"allOf":[{"properties":{"a":{"pattern":"p"}}}],
		"if":{"properties":{"a":{"const":"x"}}},"then":{"properties":{"f":{"type":"integer"}}},"else":{"not":{"required":["f"]}},
		"patternProperties":{"^x":{"type":"number"}},"dependencies":{"a":["b"],"c":{"properties":{"g":true}}},
		"definitions":{"D":{"properties":{"h":{"confluent:tags":["PII"]}}},"U":{"anyOf":[{"type":"boolean"},{"$ref":"#"}]}}}`,
}

var token = regexp.MustCompile(`"[^"]*"|\w+|\s+|.`)

// mutate replaces a token with another of the text, or deletes a few. Most results do not parse.
func mutate(random *rand.Rand, text string) string {
	tokens := token.FindAllString(text, -1)
	at := random.IntN(len(tokens))
	if random.IntN(2) == 0 {
		tokens[at] = tokens[random.IntN(len(tokens))]
	} else {
		tokens = slices.Delete(tokens, at, min(len(tokens), at+1+random.IntN(12)))
	}
	return strings.Join(tokens, "")
}

func TestTextsThatDifferHaveADifference(t *testing.T) {
	for format, text := range richTexts {
		t.Run(format.Name(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			original, err := format.Parse(t.Context(), compat.Source{Text: text})
			if err != nil {
				t.Fatal(err)
			}
			changed, inTextOnly := 0, 0
			for range 2000 {
				mutant, err := format.Parse(t.Context(), compat.Source{Text: mutate(random, text)})
				if err != nil || normalized(mutant) == normalized(original) {
					continue
				}
				changed++
				forward, backward := Schemas(original, mutant), Schemas(mutant, original)
				if len(forward) == 0 || len(backward) == 0 {
					t.Fatalf("no difference to\n%s", mutant.Text())
				}
				if found := Schemas(mutant, mutant); len(found) > 0 {
					t.Fatalf("%s\ndiffers from itself:\n%s", mutant.Text(), lines(found))
				}
				if forward[0].Aspect == "text" {
					inTextOnly++
					t.Log(Line(forward[0]))
				}
			}
			// Comparing texts is the last resort, and must not be what passes this test.
			if changed < 100 || inTextOnly*10 > changed {
				t.Errorf("of %d changed schemas, %d were only told by their text", changed, inTextOnly)
			}
		})
	}
}
