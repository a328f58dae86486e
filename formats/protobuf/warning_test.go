package protobuf_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// e3 makes a file of one enum, E, which no field uses.
func e3(body string) string { return proto3 + "enum E { A = 0; " + body + " }\n" }

// withRPC makes a file with the messages M and N and a service of one rpc.
func withRPC(rpc string) string { return m3("") + "message N {} service S { rpc Get" + rpc + " }\n" }

// withConnectName makes a file whose field has one of Kafka Connect's logical types.
func withConnectName(name string) string {
	return m3(`int64 at = 1 [(confluent.field_meta) = { params: [{ key: "connect.name", value: "`+name+`" }] }];`) +
		`import "confluent/meta.proto";`
}

// answers lists the error types of a change's findings and the IDs of its warnings, sorted.
func answers(t *testing.T, level compat.Level, old, changed string, imports ...compat.Import) []string {
	t.Helper()
	schema, h := parse(t, changed, imports...), history(level, parse(t, old, imports...))
	found := strings.Fields(errorTypes(must(compat.Check(schema, h))))
	for _, warning := range must(compat.Warnings(schema, h, false)) {
		found = append(found, warning.ID)
	}
	slices.Sort(found)
	return found
}

func TestEachWarningTripsAndHasANearMiss(t *testing.T) {
	const exporter, extensible = proto3 + `import public "geo.proto";`, proto2 + "message M { extensions 1 to 9; }"
	const custom = proto3 + `import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { M m = 5000; }
		message M { M sub = 1; int32 a = 2; int32 b = 3; }`
	const nested = proto2 + `import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { optional M m = 5000; }
		message M { optional M sub = 1; extensions 9; } extend M { optional bool flag = 9; }`
	const times = `import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";`
	const enums = "enum E { A = 0; B = 1; } enum F { C = 0; D = 1; }"
	cases := map[string]struct {
		old, changed, nearMiss string
		example                bool
	}{
		"field-number-reused":        {m3("int32 a = 1;"), m3("int64 b = 1;"), m3("int32 a = 1; int32 b = 3;"), true},
		"field-renamed":              {m3("int32 a_b = 1;"), m3("int32 c = 1;"), m3("int32 a_b = 1; int32 c = 2;"), false},
		"field-renumbered":           {m3("int32 a = 1;"), m3("int32 a = 2;"), m3(`int32 b = 2; reserved 1; reserved "a";`), true},
		"oneof-field-retyped":        {m3("int32 a = 1;"), m3("oneof o { string a = 1; }"), m3("int32 a = 1; oneof o { string b = 2; }"), true},
		"oneofs-merged":              {m3("oneof o { bool a = 1; } oneof p { bool b = 2; }"), m3("oneof o { bool a = 1; bool b = 2; }"), m3("oneof p { bool b = 2; } oneof o { bool a = 1; }"), true},
		"repeated-read-as-single":    {m3("repeated int32 a = 1;"), m3("int32 a = 1;"), m3("repeated int32 a = 1 [packed = false];"), true},
		"required-field-not-written": {m2("optional string a = 1;"), m2("required string a = 1;"), m3("string a = 1;"), true},
		"integer-narrowed":           {m3("map<sint64, bool> a = 1;"), m3("map<sint32, bool> a = 1;"), m3("map<sint64, bool> a = 1; sint32 b = 2;"), true},
		"integer-sign-changed":       {m3("uint32 a = 1;"), m3("int32 a = 1;"), m3("optional uint32 a = 1;"), true},
		"bytes-read-as-string":       {m3("bytes a = 1;"), m3("string a = 1;"), m3("optional bytes a = 1;"), true},
		"enum-value-removed":         {m3("E e = 1; enum E { A = 0; B = 1; }"), m3("E e = 1; enum E { A = 0; }"), m3(`E e = 1; enum E { A = 0; reserved 1; reserved "B"; }`), false},
		"enum-value-renumbered":      {m3("E e = 1; enum E { A = 0; B = 1; }"), m3("E e = 1; enum E { A = 0; B = 2; }"), m3("E e = 1; enum E { A = 0; C = 2; B = 1; }"), false},
		"group-changed":              {m2("optional group G = 1 { optional int32 a = 2; }"), m2("optional group G = 1 { optional string a = 2; }"), m2("optional group G = 1 { optional int32 a = 2; optional string b = 3; }"), true},
		"extension-retyped":          {extensible + "extend M { optional int32 a = 1; }", extensible + "extend M { optional string a = 1; }", extensible, true},
		"public-import-changed":      {exporter, exporter, proto3 + `import "geo.proto";`, true},
		"message-type-swapped": {
			m3("confluent.type.Decimal d = 1;"), m3("google.type.Decimal d = 1;") + `import "google/type/decimal.proto";`,
			m3(".confluent.type.Decimal d = 1;") + `import "confluent/type/decimal.proto";`, true,
		},
		"time-type-swapped": {
			m3("google.protobuf.Timestamp a = 1;") + times, m3("oneof o { google.protobuf.Duration a = 1; }") + times,
			m3("google.protobuf.Timestamp a = 1; google.protobuf.Duration b = 2;") + times, true,
		},
		"time-unit-changed": {
			withConnectName("io.debezium.time.Timestamp"), withConnectName("io.debezium.time.MicroTimestamp"),
			withConnectName("org.apache.kafka.connect.data.Timestamp"), false,
		},
		"enum-value-renamed":         {e3("PAID = 1;"), e3("REFUNDED = 1;"), e3("option allow_alias = true; SETTLED = 1; PAID = 1;"), false},
		"enum-number-reused":         {e3("reserved 1;"), e3("B = 1;"), e3("reserved 1; B = 2;"), false},
		"enum-type-swapped":          {m3("E a = 1;") + enums, m3("F a = 1;") + enums, m3("E a = 1; enum E { A = 0; B = 1; C = 2; }") + enums, false},
		"default-changed":            {m2("optional double a = 1 [default = 16];"), m2("optional double a = 1;"), m2("optional double a = 1 [default = 1.6e1];"), false},
		"json-name-changed":          {m3("int32 a_b = 1;"), m3(`int32 a_b = 1 [json_name = "a_b"];`), m3(`int32 a_b = 1 [json_name = "aB"];`), false},
		"field-number-not-reserved":  {m3("int32 a = 1;"), m3(`reserved "a";`), m3(`reserved 1; reserved "a";`), false},
		"name-not-reserved":          {m3("int32 a = 1;"), m3("reserved 1;"), m3(`reserved 1 to 5; reserved "a";`), false},
		"reservation-removed":        {m3("reserved 1 to 3;"), m3("reserved 1, 3;"), m3("reserved 1, 2; reserved 3 to 9;"), false},
		"field-type-changed":         {m3("int32 a = 1;"), m3("int64 a = 1;"), m3("optional int32 a = 1;"), false},
		"field-cardinality-changed":  {m3("string a = 1;"), m3("repeated string a = 1;"), m3("optional string a = 1;"), false},
		"oneof-changed":              {m3("int32 a = 1;"), m3("oneof o { int32 a = 1; }"), m3("optional int32 a = 1;"), false},
		"syntax-downgraded":          {m3(""), m2(""), m3("int32 a = 1;"), false},
		"rpc-changed":                {withRPC("(M) returns (M);"), withRPC("(M) returns (N);"), withRPC("(.M) returns (M) { option deprecated = true; }"), false},
		"library-rejects":            {m3(""), m3("reserved 2; string a = 2;"), m3("reserved 2; string a = 3;"), false},
		"too-large-to-compile":       {m3(""), m3("") + strings.Repeat(" ", 2<<20), m3("") + strings.Repeat(" ", 1<<10), false},
		"option-path-unreadable":     {nested, nested + "option (m).sub.(flag) = true;", nested + "option (m).(flag) = true;", false},
		"octal-number":               {m3(""), m3("int32 a = 010;"), m3("int32 a = 07;"), false},
		"string-escape-changed":      {m3(""), m3("") + `option go_package = "\u00e9";`, m3("") + `option go_package = "é\x41\\u";`, false},
		"bytes-default-unquoted":     {m2(""), m2(`optional bytes a = 1 [default = "x"];`), m2(`optional string a = 1 [default = "x"];`), false},
		"descriptor-cannot-be-built": {m3(""), m3("int32 a = 1; int32 b = 1;"), m3("int32 a = 1; int32 b = 2;"), false},
		"normalize-rounds-number":    {m2(""), m2("optional float a = 1 [default = 0.0001];"), m2("optional float a = 1 [default = 0.0010];"), false},
		"normalize-drops-group":      {m2(""), m2("oneof o { group G = 1 {} }"), m2("oneof o { group G = 1 {} int32 a = 2; }"), false},
		"normalize-splits-option":    {custom, custom + "option (m).sub.a = 1; option (m).sub.b = 2;", custom + "option (m).a = 1; option (m).b = 2;", false},
	}
	for _, rule := range protobuf.Format.Rules() {
		if !rule.Warning {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			c := cases[rule.ID]
			h := history(compat.Backward, parse(t, c.old, address("double lat = 1;")))
			changed := parse(t, c.changed, address("string lat = 1;"))
			if got := errorTypes(must(compat.Check(changed, h))); got != "" {
				t.Errorf("the change is refused with %s", got)
			}
			warnings := must(compat.Warnings(changed, h, true))
			if len(warnings) != 1 || warnings[0].ID != rule.ID || (warnings[0].Example != nil) != c.example || warnings[0].Path == "" {
				t.Errorf("got %+v", warnings)
			}
			if warnings := must(compat.Warnings(parse(t, c.nearMiss, address("string lat = 1;")), h, true)); len(warnings) > 0 {
				t.Errorf("the near miss gives %+v", warnings)
			}
		})
	}
}

func TestReservedNumberReused(t *testing.T) {
	warnings := must(compat.Warnings(parse(t, m3("int32 b = 2;")), history(compat.Backward, parse(t, m3("reserved 1 to 3;"))), false))
	if !slices.ContainsFunc(warnings, func(w compat.Warning) bool { return w.ID == "field-number-reused" && w.Path == "M.b" }) {
		t.Errorf("got %+v", warnings)
	}
}

func TestACauseGetsOneAnswer(t *testing.T) {
	const sharedEnum = "E a = 1; E b = 2; enum E { A = 0; "
	for name, c := range map[string]struct{ old, changed, want string }{
		"narrowed one way and widened the other": {m3("int64 a = 1;"), m3("int32 a = 1;"), "integer-narrowed"},
		"a list one way and a value the other":   {m3("string a = 1;"), m3("repeated string a = 1;"), "repeated-read-as-single"},
		"several fields removed":                 {m3("int32 a = 1; int32 b = 2;"), m3(""), "field-number-not-reserved"},
		"a field inserted in the middle":         {m3("int32 a = 1; int64 b = 2; bool c = 3;"), m3("bool n = 1; int32 a = 2; int64 b = 3; bool c = 4;"), "field-renumbered"},
		"a oneof renamed":                        {m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof p { int32 a = 1; int32 b = 2; }"), "oneof-changed"},
		"values renamed in an enum used twice":   {m3(sharedEnum + "B = 1; C = 2; }"), m3(sharedEnum + "X = 1; Y = 2; }"), "enum-value-renamed"},
		"two enum values swapped":                {e3("B = 1; C = 2;"), e3("B = 2; C = 1;"), "enum-value-renumbered"},
		"a refused member removed":               {m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a = 1; }"), "ONEOF_FIELD_REMOVED"},
		"a refused field replaced":               {m3("int32 a = 1;"), m3("string b = 1;"), "FIELD_SCALAR_KIND_CHANGED"},
		"a package renamed":                      {withRPC("(M) returns (M);") + "package a;", withRPC("(M) returns (M);") + "package b;", "PACKAGE_CHANGED"},
	} {
		if got := strings.Join(answers(t, compat.Full, c.old, c.changed), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatTheCompilerRefuses(t *testing.T) {
	const annotated = `import "google/api/annotations.proto"; `
	for name, c := range map[string]struct{ text, reason string }{
		"a reserved name":                 {m3(`reserved "a"; int32 a = 1;`), "reserved name"},
		"an enum that starts at 1":        {proto3 + "enum E { A = 1; }", "zero"},
		"values that clash across enums":  {e3("") + "enum F { A = 0; }", "already defined"},
		"names that clash in JSON":        {m3("int32 a_b = 1; int32 aB = 2;"), "JSON name"},
		"a number that Protobuf keeps":    {m3("int32 a = 19000;"), "19000"},
		"a default in proto3":             {m3("int32 a = 1 [default = 1];"), "default"},
		"a misspelt option":               {m3("int32 a = 1 [depreciated = true];"), "depreciated"},
		"an option that nothing declares": {m3("option (a) = 1;"), "unknown extension"},
		"a fault beside a missing import": {m3("option (google.api.a) = 1; int32 a_b = 1; int32 aB = 2;") + annotated, "JSON name"},
		"a fault after a byte-order mark": {"\uFEFF" + m3("int32 a = 19000;"), "19000"},
		"an option from a missing import": {m3("int32 a = 1 [(google.api.a) = 1];") + annotated, ""},
		"a map as serializers write it":   {m3("repeated AEntry a = 1; message AEntry { option map_entry = true; string key = 1; int32 value = 2; }"), ""},
		"built-in imports":                {withConnectName("a") + `import "google/type/datetime.proto";`, ""},
	} {
		warnings := must(compat.Warnings(parse(t, c.text), history(compat.Backward), false))
		switch {
		case c.reason == "" && len(warnings) == 0:
		case c.reason == "" || len(warnings) != 1:
			t.Errorf("%s: got %+v", name, warnings)
		case warnings[0].ID != "library-rejects" || !strings.Contains(warnings[0].Message, c.reason) || warnings[0].Position.Line < 2:
			t.Errorf("%s: got %+v", name, warnings[0])
		}
	}
}

func TestAnImportThatDoesNotCompileIsNamed(t *testing.T) {
	schema := parse(t, m3("")+`import "geo.proto";`, address("int32 a = 19000;"))
	warnings := must(compat.Warnings(schema, history(compat.Backward), false))
	if len(warnings) != 1 || warnings[0].ID != "library-rejects" || warnings[0].Path != "geo.proto" {
		t.Errorf("got %+v", warnings)
	}
}

func TestAReusedNumberIsAWarningWhereNothingRefusesIt(t *testing.T) {
	if got := answers(t, compat.None, m3("int32 a = 1;"), m3("string b = 1;")); !slices.Contains(got, "field-number-reused") {
		t.Errorf("got %v", got)
	}
}
