package protobuf_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// bufCase is a change that breaks one of buf's rules, and an answer to it under BACKWARD.
type bufCase struct{ old, changed, answer string }

// bufCases has the cases of each WIRE and WIRE_JSON rule of buf 1.66.
func bufCases() map[string][]bufCase {
	const (
		two     = "int32 a = 1; int32 b = 2;"
		members = "oneof o { int32 a = 1; int32 b = 2; }"
		unary   = "(M) returns (M);"
		types   = "message N {} enum E { A = 0; } enum F { B = 0; }"
		entry   = "message Pair { string key = 1; int32 value = 2; }"
	)
	// holding makes a file whose only field has a type from the file that it imports.
	holding := func(name, path string) string { return m3(name+" a = 1;") + `import "` + path + `.proto";` }
	timestamp := holding("google.protobuf.Timestamp", "google/protobuf/timestamp")
	duration := holding("google.protobuf.Duration", "google/protobuf/duration")
	return map[string][]bufCase{
		"FILE_SAME_PACKAGE": {{m3("") + "package a;", m3("") + "package b;", "PACKAGE_CHANGED"}},
		"FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED": {
			{m3("message In { int32 a = 1; }"), m3("message In {}"), "field-number-not-reserved"},
			{m3("int32 a = 1;"), m3("int32 a = 2;"), "field-renumbered"},
			{m3(members), m3("oneof o { int32 a = 1; }"), "ONEOF_FIELD_REMOVED"},
		},
		"FIELD_SAME_DEFAULT": {
			{m2("optional int32 a = 1 [default = 3];"), m2("optional int32 a = 1 [default = 0];"), "default-changed"},
			{m2(`optional string a = 1;`), m2(`optional string a = 1 [default = "x"];`), "default-changed"},
			{m2("optional E a = 1; enum E { A = 0; B = 1; }"), m2("optional E a = 1; enum E { B = 1; A = 0; }"), "default-changed"},
		},
		"FIELD_SAME_ONEOF": {
			{m3(members), m3(two), "oneof-changed"},
			{m3("oneof o { int32 a = 1; } oneof p { int32 b = 2; }"), m3(members), "oneofs-merged"},
			{m3(two), m3(members), "MULTIPLE_FIELDS_MOVED_TO_ONEOF"},
			{m3("int32 a = 1; oneof o { int32 b = 2; }"), m3(members), "FIELD_MOVED_TO_EXISTING_ONEOF"},
		},
		"MESSAGE_SAME_REQUIRED_FIELDS": {
			{m2(""), m2("required string a = 1;"), "REQUIRED_FIELD_ADDED"},
			{m2("required string a = 1;"), m2(""), "REQUIRED_FIELD_REMOVED"},
			{m2("optional string a = 1;"), m2("required string a = 1;"), "required-field-not-written"},
			{m2("required string a = 1;"), m2("optional string a = 1;"), "field-cardinality-changed"},
		},
		"ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED": {
			{e3("B = 1;"), e3(""), "enum-value-removed"},
			{e3("B = 1;"), e3("B = 2;"), "enum-value-renumbered"},
		},
		"RESERVED_MESSAGE_NO_DELETE": {
			{m3(`reserved "a";`), m3("int32 a = 1;"), "reservation-removed"},
			{m3("reserved 1;"), m3("int32 a = 1;"), "field-number-reused"},
		},
		"RESERVED_ENUM_NO_DELETE": {
			{e3("reserved 1 to max;"), e3("reserved 1 to 9;"), "reservation-removed"},
			{e3("reserved 1;"), e3("B = 1;"), "enum-number-reused"},
		},
		"RPC_SAME_REQUEST_TYPE":      {{withRPC(unary), withRPC("(N) returns (M);"), "rpc-changed"}},
		"RPC_SAME_RESPONSE_TYPE":     {{withRPC(unary), withRPC("(M) returns (N);"), "rpc-changed"}},
		"RPC_SAME_CLIENT_STREAMING":  {{withRPC(unary), withRPC("(stream M) returns (M);"), "rpc-changed"}},
		"RPC_SAME_SERVER_STREAMING":  {{withRPC(unary), withRPC("(M) returns (stream M);"), "rpc-changed"}},
		"RPC_SAME_IDEMPOTENCY_LEVEL": {{withRPC(unary), withRPC("(M) returns (M) { option idempotency_level = IDEMPOTENT; }"), "rpc-changed"}},
		"FIELD_WIRE_COMPATIBLE_CARDINALITY": {
			{m3("repeated int32 a = 1;"), m3("optional int32 a = 1;"), "FIELD_NUMERIC_LABEL_CHANGED"},
			{m3("repeated string a = 1;"), m3("string a = 1;"), "repeated-read-as-single"},
			{m3("M a = 1;"), m3("repeated M a = 1;"), "field-cardinality-changed"},
		},
		"FIELD_WIRE_COMPATIBLE_TYPE": {
			{m3("string a = 1;"), m3("M a = 1;"), "FIELD_KIND_CHANGED"},
			{m3("int32 a = 1;"), m3("sint32 a = 1;"), "FIELD_SCALAR_KIND_CHANGED"},
			{m3("M a = 1;") + types, m3("N a = 1;") + types, "FIELD_NAMED_TYPE_CHANGED"},
			{m3("bytes a = 1;"), m3("string a = 1;"), "bytes-read-as-string"},
			{m3("E a = 1;") + types, m3("F a = 1;") + types, "enum-type-swapped"},
			{holding("confluent.type.Decimal", "confluent/type/decimal"), holding("google.type.Decimal", "google/type/decimal"), "message-type-swapped"},
			{timestamp, duration, "time-type-swapped"},
			{m3("int32 a = 1;"), m3("oneof o { string a = 1; }"), "oneof-field-retyped"},
			{m3("E a = 1;") + types, m3("int32 a = 1;") + types, "field-type-changed"},
			{m3("E a = 1; enum E { A = 0; }"), m3("F a = 1; enum F { A = 0; }"), "field-type-changed"},
			{m3("Timestamp a = 1;") + "message Timestamp {}", timestamp + "message Timestamp {}", "field-type-changed"},
		},
		"FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY": {
			{m3("map<string, int32> a = 1;" + entry), m3("repeated Pair a = 1;" + entry), "FIELD_KIND_CHANGED"},
			{m3("string a = 1;"), m3("repeated string a = 1;"), "field-cardinality-changed"},
		},
		"FIELD_WIRE_JSON_COMPATIBLE_TYPE": {
			{m3("string a = 1;"), m3("bytes a = 1;"), "field-type-changed"},
			{m3("map<int32, bool> a = 1;"), m3("map<int64, bool> a = 1;"), "field-type-changed"},
			{m3("int32 a = 1;"), m3("bool a = 1;"), "integer-narrowed"},
		},
		"FIELD_SAME_NAME": {
			{m3("int32 a_b = 1;"), m3("int32 aB = 1;"), "field-renamed"},
			{m3("int32 a = 1;"), m3("int64 b = 1;"), "field-number-reused"},
		},
		"FIELD_SAME_JSON_NAME": {{m3(`int32 a = 1 [json_name = "b"];`), m3("int32 a = 1;"), "json-name-changed"}},
		"FIELD_NO_DELETE_UNLESS_NAME_RESERVED": {
			{m3("int32 a = 1;"), m3("reserved 1;"), "name-not-reserved"},
			{m3("int32 a = 1;"), m3("reserved 1; string a = 2;"), "name-not-reserved"},
		},
		"ENUM_VALUE_SAME_NAME": {
			{e3("B = 1;"), e3("C = 1;"), "enum-value-renamed"},
			{e3("option allow_alias = true; B = 1; C = 1;"), e3("B = 1;"), "enum-value-renamed"},
		},
		"ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED": {{e3("B = 1;"), e3("reserved 1;"), "name-not-reserved"}},
		"MESSAGE_SAME_JSON_FORMAT":                  {{m3(""), m2(""), "syntax-downgraded"}},
		"ENUM_SAME_JSON_FORMAT":                     {{e3(""), proto2 + "enum E { A = 0; }", "syntax-downgraded"}},
	}
}

func TestEachRuleOfBufIsAnswered(t *testing.T) {
	for rule, cases := range bufCases() {
		for _, c := range cases {
			if got := answers(t, compat.Backward, c.old, c.changed); !slices.Contains(got, c.answer) {
				t.Errorf("%s: got %v, want %s, for\n%s\nafter\n%s", rule, got, c.answer, c.changed, c.old)
			}
			for _, level := range []compat.Level{compat.Forward, compat.Full} {
				if len(answers(t, level, c.old, c.changed)) == 0 {
					t.Errorf("%s: %s says nothing about\n%s\nafter\n%s", rule, level, c.changed, c.old)
				}
			}
		}
	}
}

func TestTheDocsListTheAnswersToBuf(t *testing.T) {
	page := string(must(os.ReadFile("../../docs/buf.md")))
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\| (.*) \\|$").FindAllStringSubmatch(page, -1)
	cases := bufCases()
	if len(rows) != len(cases) {
		t.Errorf("the page lists %d rules, and %d have cases", len(rows), len(cases))
	}
	for _, row := range rows {
		rule, listed := row[1], row[2]
		var tested []string
		for _, c := range cases[rule] {
			tested = append(tested, "`"+c.answer+"`")
		}
		if want := strings.Join(slices.Compact(tested), ", "); listed != want {
			t.Errorf("%s: the page lists %s, and the cases show %s", rule, listed, want)
		}
	}
}
