package thrift_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// No field leads to these structs, so each case depends on finding what a struct has become.
func TestStructsArePairedAtTheTop(t *testing.T) {
	const (
		narrow = "\n-- a.thrift --\nstruct Order { 1: i32 id }"
		wide   = "\n-- a.thrift --\nstruct Order { 1: i64 id }"
		twins  = "include 'a.thrift' include 'b.thrift'" + narrow + "\n-- b.thrift --\nstruct Order { 1: string id }"
	)
	for _, c := range []change{
		{
			name:     "record renamed and retyped below a new struct",
			old:      "struct Order { 1: i32 id, 2: string note }",
			changed:  "struct Ping {} struct Purchase { 1: i64 id, 2: string note }",
			backward: "FIELD_TYPE_CHANGED Purchase.id", forward: "FIELD_TYPE_CHANGED Purchase.id",
			warnings: "record-type-changed Ping, type-renamed Purchase",
		},
		{
			name:     "record renamed above a new struct",
			old:      "struct Order { 1: i32 id }",
			changed:  "struct Purchase { 1: i32 id } struct Ping {}",
			warnings: "type-renamed Purchase",
		},
		{
			name:     "first of several replaced by an unrelated one",
			old:      "struct A { 1: string a } struct B {}",
			changed:  "struct C { 5: i32 c } struct B {}",
			backward: "STRUCT_REMOVED A", warnings: "record-type-changed C, type-removed A",
		},
		{
			name:     "second renamed, extended and retyped",
			old:      "struct A {} struct B { 1: i32 x, 2: i32 y }",
			changed:  "struct A {} struct C { 1: i64 x, 2: i32 y, 3: i32 z }",
			backward: "FIELD_TYPE_CHANGED C.x", forward: "FIELD_TYPE_CHANGED C.x", warnings: "type-renamed C",
		},
		{
			name:     "second replaced by one that shares only its key",
			old:      "struct A {} struct B { 1: i32 id, 2: i32 y }",
			changed:  "struct A {} struct C { 1: i32 id, 3: i32 z }",
			backward: "STRUCT_REMOVED B", warnings: "type-removed B",
		},
		{
			name:     "two similar structs renamed",
			old:      "struct A {} struct B { 1: i32 x, 2: i32 y } struct C { 1: i32 x, 2: i32 y, 3: required i32 z }",
			changed:  "struct A {} struct C2 { 1: i32 x, 2: i32 y, 3: required i32 z } struct B2 { 1: i32 x, 2: i32 y }",
			warnings: "type-renamed B2, type-renamed C2",
		},
		{
			name:     "part replaced together with its field",
			old:      "struct P { 1: i32 n } struct A { 1: P p }",
			changed:  "struct Q { 1: i64 n } struct A { 2: Q q }",
			warnings: "field-removed A.p, type-removed P",
		},
		{
			name: "only struct moved to an include", old: "struct Order { 1: i32 id }", changed: "include 'a.thrift'" + narrow,
			warnings: "record-type-changed Order",
		},
		{
			name: "retyped after that move", old: "include 'a.thrift'" + narrow, changed: "include 'a.thrift'" + wide,
			backward: "FIELD_TYPE_CHANGED a.Order.id", forward: "FIELD_TYPE_CHANGED a.Order.id",
		},
		{name: "two includes with structs of one name", old: twins, changed: "namespace * shop " + twins},
		{
			name:    "unused struct of an include retyped",
			old:     "include 'a.thrift' struct A {}" + narrow,
			changed: "include 'a.thrift' struct A {}" + wide,
		},
		{
			name:     "retyped behind a typedef",
			old:      "include 'a.thrift' typedef list<a.Order> Batch" + narrow,
			changed:  "include 'a.thrift' typedef list<a.Order> Batch" + wide,
			backward: "FIELD_TYPE_CHANGED a.Order.id", forward: "FIELD_TYPE_CHANGED a.Order.id",
		},
		{
			name:     "typedef given another struct",
			old:      "struct V1 { 1: i32 id } struct V2 { 1: i64 id } typedef V1 Event",
			changed:  "struct V1 { 1: i32 id } struct V2 { 1: i64 id } typedef V2 Event",
			backward: "FIELD_TYPE_CHANGED V2.id", forward: "FIELD_TYPE_CHANGED V2.id",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkVerdicts(t, c)
			if _, err := compat.Mend(t.Context(), parse(t, c.changed), history(compat.Full, parse(t, c.old))); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAFieldThatIsGivenAnotherStructIsFixedInPlace(t *testing.T) {
	const structs = "struct P { 1: i32 n } struct Q { 1: string s }\n"
	for text, want := range map[string]string{
		structs + "struct A { 1: list<X> x } (registry.record)":                "keep A.x as it was, and add x_v2 with a new id",
		structs + "service S { void f(1: X x) }":                               "keep S.f as it was",
		"include 'a.thrift' struct A { 1: a.X x }\n-- a.thrift --\n" + structs: "keep A.x as it was, and add x_v2 with a new id",
	} {
		old, changed := parse(t, strings.Replace(text, "X", "P", 1)), parse(t, strings.Replace(text, "X", "Q", 1))
		fix, err := compat.Mend(t.Context(), changed, history(compat.Full, old))
		if err != nil || fix == nil || fix.Description != want {
			t.Errorf("the fix is %+v, %v, for:\n%s", fix, err, text)
		}
	}
}

func TestDecodingSaysThatItGuessedTheRecord(t *testing.T) {
	const second = "\x0b\x00\x01\x00\x00\x00\x01a\x00"
	for text, guessed := range map[string]bool{
		"struct A { 1: i32 n } struct B { 1: string s }":                   true,
		"struct A { 1: i32 n } (registry.record) struct B { 1: string s }": false,
		"struct A { 1: i32 n }":                                            false,
	} {
		_, err := parse(t, text).(compat.Codec).Decode([]byte(second))
		if err == nil || strings.Contains(err.Error(), "A is a guess: it is only the first") != guessed {
			t.Errorf("%s: %v", text, err)
		}
	}
}
