package conformance_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestThriftIsOffUnlessAskedForAndStaysReadable(t *testing.T) {
	registry := harness.Start(t, "--enable-thrift")
	expect := func(method, path string, body any, want string) {
		t.Helper()
		answer, err := registry.Send(method, path, body)
		if err != nil || !strings.Contains(answer.String(), want) {
			t.Errorf("%s %s gives %v, %v; want %s", method, path, answer, err, want)
		}
	}
	stored := harness.Schema{Type: "THRIFT", Text: "struct A { 1: i32 a }"}
	expect("GET", "/schemas/types", nil, `["AVRO","JSON","PROTOBUF","THRIFT"]`)
	expect("GET", "/ext/v1/formats", nil, `"title":"Thrift"`)
	expect("POST", "/subjects/s/versions", stored, `"id":1`)
	expect("POST", "/subjects/s/versions", harness.Schema{Type: "THRIFT", Text: "struct A { 1: i64 a }"}, "FIELD_TYPE_CHANGED")

	registry.Flags = nil
	registry.Restart()
	expect("GET", "/schemas/types", nil, `["AVRO","JSON","PROTOBUF"]`)
	expect("GET", "/schemas/ids/1", nil, `"schemaType":"THRIFT"`)
	expect("POST", "/ext/v1/decode", map[string]string{"message": "0000000001 0800010000000700"}, `"record":{"a":7}`)
	// A producer that is already running finds its schema in either way.
	expect("POST", "/subjects/s", stored, `"id":1`)
	expect("POST", "/subjects/s/versions", stored, `"id":1`)

	const refusal = `422 {"error_code":42201,"message":"This registry takes no new schemas of the type THRIFT. Start it with --enable-thrift."`
	for _, text := range []string{"struct A { 1: i32 a, 2: i32 b }", `"no Thrift"`} {
		for _, path := range []string{"/subjects/s/versions", "/subjects/s", "/compatibility/subjects/s/versions/latest"} {
			expect("POST", path, harness.Schema{Type: "THRIFT", Text: text}, refusal)
		}
	}
	expect("POST", "/subjects/other/versions", stored, refusal)
	expect("PUT", "/mode/imported", map[string]string{"mode": "IMPORT"}, "IMPORT")
	expect("POST", "/subjects/imported/versions", map[string]any{"schemaType": "THRIFT", "schema": "struct B {}", "id": 9}, refusal)
}
