package thrift_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift"
)

// everything has each construct that today's compiler takes.
const everything = `#!/usr/bin/env thrift
/** A licence, which documents nothing. */
namespace * shop
namespace py.twisted shop.tw (flavour = 'a')
cpp_include "<deque>"
include "lib/money.v1.thrift"

/***/ typedef list cpp_type "std::deque<int>" <i32> Numbers (cpp.name = "N", bare);
typedef Numbers More
const i64 LIMIT = -0x10;
const money.v1.Money FREE = {'amount': money.v1.ZERO}
const uuid NOBODY = "{00000000-0000-4000-8000-00000000000A}"

/**
 * Where an order is.
 *
 *   * indented
 **/
enum Status { OPEN; PAID = 010 (label = "p\t\"q\"") /** Gone. */ LOST, NONE = -1 }
const map<Status, list<double>> RATES = { Status.PAID: [1, -.5; 2e3], 0: {} }

exception Missing {} (retry = "no")
union Payment { 1: required string card; 2: binary token = "ab" }

struct Order xsd_all {
  /** The key. */ 1: required i64 id = LIMIT // Not kept.
  2: optional Order & parent xsd_optional xsd_nillable xsd_attrs { 1: byte b }
  3: map<string (a = "b"), set<Payment>> (c = "d") struct,
  4: list<i16> cpp_type "V" required = [Status.PAID, true],
  5: money.v1.Money total = {'amount': 0}
  -7: Later later
  bool flag = 2
}
struct Later {}

service Base { async void ping() }
service Shop extends Base {
  /** Finds one. */
  Order get(1: i64 id, /** Ignored. */ optional string note = "é") throws (1: Missing missing) (idempotent);
}
-- lib/money.v1.thrift --
const i32 ZERO = 0
struct Money { 1: i64 amount }
`

// The stored text decides a schema's id and its fingerprint, so this must stay as it is.
const everythingStored = `namespace * shop
namespace py.twisted shop.tw (flavour = 'a')
cpp_include "<deque>"
include "lib/money.v1.thrift"

typedef list cpp_type "std::deque<int>" <i32> Numbers (cpp.name = "N", bare)

typedef Numbers More

const i64 LIMIT = -0x10

const money.v1.Money FREE = {'amount': money.v1.ZERO}

const uuid NOBODY = "{00000000-0000-4000-8000-00000000000A}"

/**
 * Where an order is.
 *
 *   * indented
 */
enum Status {
  OPEN,
  PAID = 010 (label = "p\t\"q\""),
  /** Gone. */
  LOST,
  NONE = -1,
}

const map<Status, list<double>> RATES = {Status.PAID: [1, -.5, 2e3], 0: {}}

exception Missing {
} (retry = "no")

union Payment {
  1: required string card,
  2: binary token = "ab",
}

struct Order xsd_all {
  /** The key. */
  1: required i64 id = LIMIT,
  2: optional Order & parent xsd_optional xsd_nillable xsd_attrs {1: byte b},
  3: map<string (a = "b"), set<Payment>> (c = "d") struct,
  4: list cpp_type "V" <i16> required = [Status.PAID, true],
  5: money.v1.Money total = {'amount': 0},
  -7: Later later,
  bool flag = 2,
}

struct Later {
}

service Base {
  oneway void ping(),
}

service Shop extends Base {
  /** Finds one. */
  Order get(1: i64 id, optional string note = "é") throws (1: Missing missing) (idempotent),
}
`

func TestTheStoredText(t *testing.T) {
	src := source(everything)
	for name, text := range map[string]string{
		"as written": src.Text,
		"as saved":   "\uFEFF" + strings.ReplaceAll(src.Text, "\n", "\r\n"),
		"as stored":  everythingStored,
	} {
		src.Text = text
		schema, err := thrift.Format.Parse(t.Context(), src)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if schema.Text() != everythingStored {
			t.Errorf("%s, it is stored as:\n%s", name, schema.Text())
		}
	}
}

func TestTheShape(t *testing.T) {
	description := compat.Describe(parse(t, everything))
	order := description.Roots[0]
	var got strings.Builder
	fmt.Fprintln(&got, order.Name, len(description.Roots))
	for _, f := range order.Fields {
		fmt.Fprintln(&got, strings.TrimSpace(fmt.Sprintln(f.Number, f.Name, f.Type.Kind, f.Type.Label, f.Optional, f.Default+f.Doc)))
	}
	fmt.Fprintln(&got, description.Declarations[0].Type.Values)
	for _, a := range description.Attributes[4:] {
		fmt.Fprintln(&got, strings.TrimSpace(a.Name+": "+a.Value))
	}
	const want = `shop.Order 4
1 id int64 i64 false -16The key.
2 parent record Order true
3 struct map map<string, set<Payment>> true
4 required list list<i16> true [10,1]
5 total record money.v1.Money true {"amount":0}
-1 later record Later true
-2 flag bool bool true true
[{OPEN 0  [] []} {PAID 10  [] [{label p	"q"}]} {LOST 11 Gone. [] []} {NONE -1  [] []}]
typedef Numbers: list<i32>
typedef More: list<i32>
const LIMIT: i64 = -16
const FREE: money.v1.Money = {"amount":0}
const NOBODY: uuid = "00000000-0000-4000-8000-00000000000a"
const RATES: map<Status, list<double>> = [["PAID",[1.0,-0.5,2000.0]],["OPEN",[]]]
service Base:
method Base.ping: () returns void, oneway
service Shop: extends Base
method Shop.get: (1: i64 id, -1: string note = "é") returns Order throws (1: Missing missing)
`
	if got.String() != want {
		t.Errorf("the shape is:\n%s", &got)
	}
	if order.Fields[1].Type != order {
		t.Error("a recursive struct is not one type")
	}
}

func TestNormalizing(t *testing.T) {
	const want = "namespace go a\nnamespace java b\n\nenum E {\n  X = 1,\n  Y = 2,\n}\n\nstruct A {\n  i32 z,\n  i32 y,\n  1: i32 a,\n  2: i32 b,\n}\n"
	for _, text := range []string{
		want,
		"namespace java b namespace go a enum E { X = 1, Y } struct A { 0x2: i32 b, i32 z, 01: i32 a, i32 y }",
		"namespace go a namespace java b enum E { Y = 2, X = +1 } struct A { 1: i32 a, 2: i32 b, i32 z, i32 y }",
	} {
		if got, err := parse(t, text).Normalized(); got != want || err != nil {
			t.Errorf("%s is normalized as %q, %v", text, got, err)
		}
	}
}

func TestOutdatedSyntax(t *testing.T) {
	schema := parse(t, "smalltalk_category Shop-Test\nxsd_namespace 'urn:shop'\njava_package shop\nnamespace shop\n"+
		"senum Size { 'S', 'M' }\ntypedef binary uuid\nenum E { X }\nstruct A { 1: Size a, 2: slist b, 3: E e = X, 4: uuid id }")
	var lines []int
	for _, w := range schema.(compat.Explainer).Lint(compat.LintOptions{}) {
		if w.ID == "syntax-outdated" {
			lines = append(lines, w.Position.Line)
		}
	}
	if want := []int{1, 2, 3, 4, 5, 8, 8}; !slices.Equal(lines, want) {
		t.Errorf("the warnings are on the lines %v, want %v", lines, want)
	}
	current := parse(t, "enum E { X } struct A { 1: string a, 2: string b, 3: E e = E.X, 4: binary id }")
	if findings := explain(t, compat.Full, parse(t, schema.Text()), current); len(findings) > 0 {
		t.Errorf("today's spelling breaks: %+v", findings)
	}
}

// doubling defines 40 names, each of which uses the one before twice.
func doubling(first, next string) string {
	text := first
	for i := range 40 {
		text += "\n" + fmt.Sprintf(next, i, i+1)
	}
	return text
}

var invalid = map[string]string{
	"// Nothing.":                          "the schema declares nothing",
	"message A {}":                         `line 1, column 1: expected const, typedef, enum, struct, union, exception or service but found "message"`,
	"struct A {\n  1 i32 a }":              `line 2, column 5: expected ":" but found "i32"`,
	"struct A { 1: i32 }":                  `expected a name but found "}"`,
	"struct A { 1: }":                      `expected a type but found "}"`,
	"struct A { 1: i32 a":                  `expected "}" but found the end of the text`,
	"struct A {} include 'a.thrift'":       "includes and namespaces come first",
	"@cpp.Type struct A {}":                "the character '@' has no meaning in Apache Thrift",
	"/* é */ struct A {} /*":               "line 1, column 21: this comment has no end",
	"const string S = 'a\n'":               "does not end on its line",
	`const string S = '\u00e9'`:            "unknown escape",
	"const string S = '\xff'":              "not UTF-8",
	"struct A { 1: float a }":              "the type float is not defined",
	"struct A { 1: money.Money a }":        "include money.thrift",
	"struct A { 1: map<i32> a }":           "write a container like",
	"struct A { 1: i32<i32> a }":           "takes no types in angle brackets",
	"struct A { 1: i32 a, 1: i32 b }":      "the id 1 is already that of a",
	"struct A { 1: i32 a, 2: i32 a }":      "already has a field named a",
	"struct A { 32768: i32 a }":            "does not fit the 16 bits",
	"struct A {}\nenum A {}":               "A is already defined on line 1",
	"struct a.B {}":                        "has a dot",
	"struct list {}":                       "is a built-in type",
	"enum E { X = 2147483647, Y }":         "the number of Y does not fit 32 bits",
	"enum E { X, X }":                      "already has a value named X",
	"struct A { 1: string a = 1 }":         "1 is no value of the type string",
	"enum E { X } const E C = 5":           "5 is no value of the type E",
	"const i32 C = MISSING":                "MISSING is no value of the type i32",
	"struct A {} const A C = {'a': 1}":     "A has no field named 'a'",
	"const i32 A = B const i32 B = A":      "refers to itself",
	"typedef list<A> A":                    "the typedef A refers to itself",
	"service S extends S {}":               "no service named S",
	"service S { void f() void f() }":      "already has a method named f",
	"service S { void f() throws (i8 a) }": "i8 is no exception",

	"struct A {} (registry.record) struct B {} (registry.record)": "a schema has one record",
	"include 'a.thrift'": `there is no reference named "a.thrift"`,
	"include 'a.thrift' struct B { 1: A a }\n-- a.thrift --\nstruct A {}":            "write a.A",
	"include 'a.thrift'\n-- a.thrift --\n\nstruct":                                   `in reference "a.thrift": line 2, column 7`,
	"include 'a.thrift'\n-- a.thrift --\ninclude 'a.thrift'":                         "includes itself",
	"include 'a' typedef b.B T\n-- a --\ninclude 'b'\n-- b --\nstruct B {}":          "the type b.B is not defined",
	"typedef " + strings.Repeat("list<", 65) + "i8" + strings.Repeat(">", 65) + " T": "nest more than 64 deep",
	"const i8 C = " + strings.Repeat("[", 1000):                                      "nest more than 64 deep",
	"struct " + strings.Repeat("a", 256) + " {}":                                     "longer than 255 characters",
	doubling("typedef i8 T0", "typedef map<T%d, T%[1]d> T%d"):                        "longer than 1000 characters",
}

func TestInvalidTexts(t *testing.T) {
	big := "'" + strings.Repeat("a", 1000) + "'"
	large := map[string]string{
		strings.Repeat("a ", 100_001): "more than 100000 words and symbols",
		strings.Repeat(",", 200_000):  "more than 100000 words and symbols",
		doubling("struct A { 1: A l, 2: A r, 3: string s } const A C0 = {'s': "+big+"}", "const A C%[2]d = {'l': C%[1]d, 'r': C%[1]d}"): "more than 4 MiB",
	}
	for _, cases := range []map[string]string{invalid, large} {
		for text, want := range cases {
			_, err := thrift.Format.Parse(t.Context(), source(text))
			if _, ok := errors.AsType[*compat.ParseError](err); !ok || !strings.Contains(err.Error(), want) {
				t.Errorf("%.80q gives %v, want %q", text, err, want)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	links, err := thrift.Format.(compat.Linker).Links("namespace py p namespace java j\ninclude '../a.thrift' include '../a.thrift'\nstruct A { 1: a.B b } typedef i8 T")
	if got := fmt.Sprint(links.Needs, links.Types, links.Uses[0].Position, err); got != "[../a.thrift] [j.A] {2 1} <nil>" {
		t.Errorf("links = %s", got)
	}
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]bool{
		thrift.Format.(compat.Presenter).Starter(): true,
		`{"type": "struct"}`:                       false,
		"enum E { A = 1; } // struct":              false,
		"struct point { int x; } p;":               false,
	} {
		if got := thrift.Format.(compat.Recognizer).Recognize(text); got != want {
			t.Errorf("Recognize(%q) = %v", text, got)
		}
	}
}
