package protobuf_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestExamples(t *testing.T) {
	for _, c := range []struct{ old, changed, written, seen string }{
		{m3("int32 a = 1;"), m3("sint32 a = 1;"), `{"a":42}`, `{"a":21}`},
		{m3("string a = 1;"), m3("M a = 1;"), `{"a":"text"}`, "in M.a, no valid field starts here"},
		{m2("required bool k = 2;"), m2("required bool k = 2; required int32 a = 1;"), `{"k":true}`, "in M, the required field a is missing"},
		{m2("repeated int32 a = 1;"), m2("optional int32 a = 1;"), `{"a":[42,-1]}`, `{"a":-1}`},
		{m3("bool a = 1; string b = 2;"), m3("oneof o { bool a = 1; string b = 2; }"), `{"a":true,"b":"text"}`, `{"b":"text"}`},
		{m3("google.protobuf.Int64Value a = 1;"), m3("google.protobuf.Int32Value a = 1;"), `{"a":"5000000000"}`, `{"a":705032704}`},
		{m3("google.protobuf.Timestamp a = 1;"), m3("google.protobuf.Duration a = 1;"), `{"a":"1970-01-01T00:00:42.000000042Z"}`, `{"a":"42.000000042s"}`},
		{m3("P a = 1; message P { int32 x = 1; }"), m3("S a = 1; message S { int32 w = 1; } message P { int32 x = 1; }"), `{"a":{"x":42}}`, `{"a":{"w":42}}`},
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
