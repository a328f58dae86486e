package protobuf_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

func TestExamples(t *testing.T) {
	for _, c := range []struct{ old, changed, written, seen string }{
		{m3("int32 a = 1;"), m3("sint32 a = 1;"), `{"a":42}`, `{"a":21}`},
		{m3("string a = 1;"), m3("M a = 1;"), `{"a":"text"}`, "in M.a, no valid field starts here"},
		{m2("required bool k = 2;"), m2("required bool k = 2; required int32 a = 1;"), `{"k":true}`, "in M, the required field a is missing"},
		{m2("repeated int32 a = 1;"), m2("optional int32 a = 1;"), `{"a":[42,-1]}`, `{"a":-1}`},
		{m3("bool a = 1; string b = 2;"), m3("oneof o { bool a = 1; string b = 2; }"), `{"a":true,"b":"text"}`, `{"b":"text"}`},
		{m3("google.protobuf.Int64Value a = 1;"), m3("google.protobuf.Int32Value a = 1;"), `{"a":"5000000000"}`, `{"a":705032704}`},
		// These read back with equal values.
		{m3("optional int32 a = 1;"), m3("repeated int32 a = 1;"), "", ""},
		{m2("required int32 a = 1;"), m2("optional int32 a = 1;"), "", ""},
		{m3("google.protobuf.Int32Value a = 1;"), m3("google.protobuf.Int64Value a = 1;"), "", ""},
	} {
		f := must(compat.Explain(parse(t, c.changed), history(compat.Backward, parse(t, c.old))))[0]
		var e compat.Example
		if f.Example != nil {
			e = *f.Example
		}
		if e.JSON != c.written || e.Seen+e.Rejection != c.seen || f.Precaution != (c.written == "") {
			t.Errorf("%s to %s: got %+v, precaution %t", c.old, c.changed, e, f.Precaution)
		}
	}
}

func TestSearchThatIsCutShortClaimsNothing(t *testing.T) {
	const endless = "required M a = 2; required M b = 3; "
	h := history(compat.Backward, parse(t, m2(endless+"optional int32 n = 1;")))
	if f := must(compat.Explain(parse(t, m2(endless+"optional float n = 1;")), h))[0]; f.Example != nil || f.Precaution {
		t.Errorf("got %+v for a message that has no finite record", f)
	}
}

func TestFixKeepsCommentsAndLayout(t *testing.T) {
	const old = proto3 + "message M { int32 id = 1; string note = 2; oneof pay { string card = 3; } reserved 5; }"
	const changed = proto3 + `
// An order.
message M {
	string id = 1;  // Now a UUID.
	string memo = 2;
	oneof pay {
		string card = 3;
		// New this year.
		string iban = 4; // No spaces.
	}
}
`
	const want = proto3 + `
// An order.
message M {
	string id = 6;  // Now a UUID.
	reserved 1;
	string memo = 2;
	oneof pay {
		string card = 3;
	}
	// New this year.
	optional string iban = 4; // No spaces.
}
`
	for _, save := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		fix := must(compat.Mend(t.Context(), parse(t, save(changed)), history(compat.Full, parse(t, old))))
		if fix == nil || fix.Text != save(want) || fix.Revert {
			t.Errorf("got %+v", fix)
		}
	}
}

func TestFixes(t *testing.T) {
	for _, c := range []struct {
		level              compat.Level
		old, changed, want string
		revert             bool
	}{
		{compat.Full, m2(""), m2("required int32 a = 1;"), m2("optional int32 a = 1;"), false},
		{
			compat.Backward, m3("oneof o { int32 a = 1; }"), m3("oneof o { string a = 1; }"),
			m3("oneof o { string a = 2; int32 a_old = 1 [deprecated = true]; }"), false,
		},
		{compat.Full, m3("oneof o { int32 a = 1; }"), m3("oneof o { string a = 1; }"), m3("oneof o { int32 a = 1; }"), true},
		{
			compat.Full, m3("int32 a = 1; int32 b = 2;"), m3("oneof o { int32 a = 1; int32 b = 2; }"),
			m3("oneof o { int32 a = 1; int32 b = 3; } reserved 2;"), false,
		},
		{compat.Full, m3("int32 a = 1; string b = 2;"), m3("int32 a = 2; string b = 1; bool c = 3;"), m3("int32 a = 1; string b = 2; bool c = 3;"), true},
		{compat.Backward, m2("required int32 a = 2;"), m2("reserved 1 to 3;"), m2("reserved 1, 3; required int32 a = 2;"), true},
		{compat.Backward, m3("In a = 1; message In {}"), m3("M.Out a = 1; message Out { int32 n = 1; }"), m3("M.In a = 1; message In { int32 n = 1; }"), true},
		{compat.Forward, m3(""), m3("In a = 1; message In {}"), m3("bytes a = 1;"), true},
		{compat.Full, m3("M m = 1;") + "package a;", m3(".b.M m = 1;") + "package b;", m3(".a.M m = 1;") + "package a;", true},
		{compat.Backward, m3("int32 a = 18999;"), m3("string a = 18999;"), m3("string a = 20000; reserved 18999;"), false},
		{
			compat.Backward, m3("") + "message N { E e = 1; google.protobuf.Any a = 2; }\nenum E { A = 0; }", m2(""),
			proto2 + "import \"google/protobuf/any.proto\";\nmessage M {  }\nenum E { A = 0; }\nmessage N { optional E e = 1; optional google.protobuf.Any a = 2; }\n", true,
		},
	} {
		fix := must(compat.Mend(t.Context(), parse(t, c.changed), history(c.level, parse(t, c.old))))
		if fix == nil || fix.Text != c.want || fix.Revert != c.revert {
			t.Errorf("%s, %s to %s: got %+v\nwant %s", c.level, c.old, c.changed, fix, c.want)
		}
	}
}

func TestFixPassesTheWholeHistory(t *testing.T) {
	h := history(compat.FullTransitive, parse(t, m3("int32 a = 1;")), parse(t, m3("int32 a = 1; double gone = 2;")))
	fix := must(compat.Mend(t.Context(), parse(t, m3("string a = 1;")), h))
	if fix == nil || !strings.Contains(fix.Text, "string a = 3;") {
		t.Errorf("got %+v", fix)
	}
}

func TestEachWarningTripsAndHasANearMiss(t *testing.T) {
	const exporter, extensible = proto3 + `import public "geo.proto";`, proto2 + "message M { extensions 1 to 9; }"
	const custom = proto3 + `import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { M m = 5000; }
		message M { M sub = 1; int32 a = 2; int32 b = 3; }`
	cases := map[string]struct {
		old, changed, nearMiss string
		example                bool
	}{
		"field-number-reused":        {m3("int32 a = 1; reserved 2;"), m3("int64 b = 1;"), m3("int32 a = 1; int32 b = 3;"), true},
		"field-renamed":              {m3("int32 a_b = 1;"), m3("int32 c = 1;"), m3("int32 aB = 1;"), false},
		"field-renumbered":           {m3("int32 a = 1;"), m3("int32 a = 2;"), m3("int32 a = 2; reserved 1;"), true},
		"oneof-field-retyped":        {m3("int32 a = 1;"), m3("oneof o { string a = 1; }"), m3("oneof o { int64 a = 1; }"), true},
		"oneofs-merged":              {m3("oneof o { bool a = 1; } oneof p { bool b = 2; }"), m3("oneof o { bool a = 1; bool b = 2; }"), m3("bool a = 1; bool b = 2;"), true},
		"repeated-read-as-single":    {m3("repeated int32 a = 1;"), m3("int32 a = 1;"), m3("repeated int32 a = 1 [packed = false];"), true},
		"required-field-not-written": {m2("optional string a = 1;"), m2("required string a = 1;"), m2("repeated string a = 1;"), true},
		"integer-narrowed":           {m3("map<sint64, bool> a = 1;"), m3("map<sint32, bool> a = 1;"), m3("map<sint64, int32> a = 1;"), true},
		"integer-sign-changed":       {m3("uint32 a = 1;"), m3("int32 a = 1;"), m3("int64 a = 1;"), true},
		"bytes-read-as-string":       {m3("bytes a = 1;"), m3("string a = 1;"), m3("repeated bytes a = 1;"), true},
		"enum-value-removed":         {m3("E e = 1; enum E { A = 0; B = 1; }"), m3("E e = 1; enum E { A = 0; }"), m3("E e = 1; enum E { A = 0; reserved 1; }"), false},
		"enum-value-renumbered":      {m3("E e = 1; enum E { A = 0; B = 1; }"), m3("E e = 1; enum E { A = 0; B = 2; }"), m3("E e = 1; enum E { A = 0; C = 2; B = 1; }"), false},
		"group-changed":              {m2("optional group G = 1 { optional int32 a = 2; }"), m2("optional group G = 1 { optional string a = 2; }"), m2("optional group G = 1 {}"), true},
		"extension-retyped":          {extensible + "extend M { optional int32 a = 1; }", extensible + "extend M { optional string a = 1; }", extensible, true},
		"public-import-changed":      {exporter, exporter, proto3 + `import "geo.proto";`, true},
		"message-type-swapped": {
			m3("confluent.type.Decimal d = 1;"), m3("google.type.Decimal d = 1;") + `import "google/type/decimal.proto";`,
			m3(".confluent.type.Decimal d = 1;") + `import "confluent/type/decimal.proto";`, true,
		},
		"octal-number":               {m3(""), m3("int32 a = 010;"), m3("int32 a = 07;"), false},
		"string-escape-changed":      {m3(""), m3(`option (a) = "\u00e9";`), m3(`option (a) = "é\x41\\u";`), false},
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
