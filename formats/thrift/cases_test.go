package thrift_test

// change is a pair of schemas, with what the rules say about it. The lists are joined by commas.
type change struct {
	name         string
	old, changed string
	// backward and forward list findings, and warnings those of the level FULL, each with its path.
	backward, forward, warnings string
	// differs is the row of docs/thrift.md that says why thrift --audit has another verdict.
	differs string
}

const (
	rowFieldRemoved     = "An optional field is removed"
	rowFieldInGap       = "An optional field gets an id below the highest"
	rowRequiredAdded    = "A field is added as required, or becomes required"
	rowRequiredRemoved  = "A required field is removed, or stops being required"
	rowSameWireType     = "A field's type has another name, but the same contents"
	rowUUID             = "A `string` or `binary` becomes a `uuid`, or the reverse"
	rowTypedef          = "A typedef gets another wire type"
	rowRenamedType      = "A struct is renamed or moved to an include"
	rowIncluded         = "A type changes in an included file"
	rowPartRemoved      = "A struct is removed with the field that held it"
	rowStructRemoved    = "A struct that no other holds, a method or a service is removed"
	rowAdded            = "An enum value, a union member or an exception is added"
	rowRemoved          = "An enum value, a union member or an exception is removed"
	rowTraded           = "Fields of one type, or enum values, trade numbers"
	rowToUnion          = "A struct becomes a union"
	rowFromUnion        = "A union becomes a struct"
	rowToEnum           = "An `i32` becomes an enum"
	rowFromEnum         = "An enum becomes an `i32`"
	rowException        = "An exception becomes a struct, or the reverse"
	rowBaseService      = "A method moves to a service that its own extends"
	rowRenumberedAndNew = "A field gets both a new id and a new type"
)

var changes = []change{
	{name: "layout and comments", old: "struct A { 1: i32 a, 2: byte b }", changed: "# A.\nstruct A {\n2: i8 b;\n0x1: i32 a // One.\n}"},
	{name: "optional field added", old: "struct A { 1: i32 a }", changed: "struct A { 1: i32 a, 2: optional i32 b, 3: i32 c }"},
	{name: "default requiredness made optional", old: "struct A { 1: i32 a }", changed: "struct A { 1: optional i32 a }"},
	{name: "struct added", old: "struct A { 1: i32 a }", changed: "struct A { 1: i32 a } struct B { 1: required i32 b }"},
	{
		name: "field added in a gap", old: "struct A { 1: i32 a, 3: i32 c }", changed: "struct A { 1: i32 a, 2: i32 b, 3: i32 c }",
		differs: rowFieldInGap,
	},
	{
		name: "optional field removed", old: "struct A { 1: i32 a, 2: optional i32 b }", changed: "struct A { 1: i32 a }",
		warnings: "field-removed A.b", differs: rowFieldRemoved,
	},
	{
		name: "required field added", old: "struct A { 1: i32 a }", changed: "struct A { 1: i32 a, 2: required i32 b = 5 }",
		backward: "REQUIRED_FIELD_MISSING A.b", differs: rowRequiredAdded,
	},
	{
		name: "field made required", old: "struct A { 1: string a }", changed: "struct A { 1: required string a }",
		backward: "REQUIRED_FIELD_OPTIONAL A.a", differs: rowRequiredAdded,
	},
	{
		name: "required field removed", old: "struct A { 1: required i32 a, 2: i32 b }", changed: "struct A { 2: i32 b }",
		forward: "REQUIRED_FIELD_MISSING A.a", warnings: "field-removed A.a", differs: rowRequiredRemoved,
	},
	{
		name: "required field made optional", old: "struct A { 1: required i32 a }", changed: "struct A { 1: optional i32 a }",
		forward: "REQUIRED_FIELD_OPTIONAL A.a", differs: rowRequiredRemoved,
	},
	{
		name: "integer widened", old: "struct A { 1: i32 a }", changed: "struct A { 1: i64 a }",
		backward: "FIELD_TYPE_CHANGED A.a", forward: "FIELD_TYPE_CHANGED A.a",
	},
	{
		name: "required string made a uuid", old: "struct A { 1: required string a }", changed: "struct A { 1: required uuid a }",
		backward: "FIELD_TYPE_CHANGED A.a", forward: "FIELD_TYPE_CHANGED A.a", differs: rowUUID,
	},
	{
		name: "list made a set", old: "struct A { 1: list<double> a }", changed: "struct A { 1: set<double> a }",
		backward: "FIELD_TYPE_CHANGED A.a", forward: "FIELD_TYPE_CHANGED A.a",
	},
	{
		name: "elements widened", old: "struct A { 1: list<i16> a, 2: required i64 b }", changed: "struct A { 1: list<i32> a, 2: required i64 b }",
		backward: "ELEMENT_TYPE_CHANGED A.a[]", forward: "ELEMENT_TYPE_CHANGED A.a[]",
	},
	{
		name: "keys retyped", old: "struct A { 1: map<i32, bool> a }", changed: "struct A { 1: map<string, bool> a }",
		backward: "ELEMENT_TYPE_CHANGED A.a{key}", forward: "ELEMENT_TYPE_CHANGED A.a{key}",
	},
	{
		name:     "retyped deep inside",
		old:      "struct Line { 1: i32 n } struct Order { 1: required i64 id, 2: map<string, list<Line>> lines }",
		changed:  "struct Line { 1: string n } struct Order { 1: required i64 id, 2: map<string, list<Line>> lines }",
		backward: "FIELD_TYPE_CHANGED Order.lines[][].n", forward: "FIELD_TYPE_CHANGED Order.lines[][].n",
	},
	{
		name: "retyped in a recursive struct", old: "struct A { 1: list<A> kids, 2: i32 n }", changed: "struct A { 1: list<A> kids, 2: bool n }",
		backward: "FIELD_TYPE_CHANGED A.n", forward: "FIELD_TYPE_CHANGED A.n",
	},
	{
		name: "binary made a string", old: "struct A { 1: binary a }", changed: "struct A { 1: string a }",
		warnings: "field-type-changed A.a, bytes-read-as-string A.a",
	},
	{
		name: "typedef introduced", old: "struct A { 1: i64 a }", changed: "typedef i64 Id struct A { 1: Id a }",
		differs: rowSameWireType,
	},
	{
		name: "typedef retyped", old: "typedef i32 Id struct A { 1: Id a }", changed: "typedef i64 Id struct A { 1: Id a }",
		backward: "FIELD_TYPE_CHANGED A.a", forward: "FIELD_TYPE_CHANGED A.a", warnings: "typedef-changed Id", differs: rowTypedef,
	},
	{name: "unused types removed", old: "typedef i32 Id enum E { X } struct A {}", changed: "struct A {}", warnings: "type-removed Id, type-removed E"},
	{name: "field renamed", old: "struct A { 1: i32 a }", changed: "struct A { 1: i32 b }", warnings: "field-renamed A.b"},
	{
		name: "id reused", old: "struct A { 1: string name }", changed: "struct A { 1: binary photo }",
		warnings: "field-number-reused A.photo, bytes-read-as-string A.photo, field-type-changed A.photo",
	},
	{name: "default changed", old: "struct A { 1: i32 a = 1 }", changed: "struct A { 1: i32 a = 2 }", warnings: "default-changed A.a"},
	{
		name: "default changed through a constant", old: "const i32 N = 1 struct A { 1: i32 a = N }", changed: "const i32 N = 2 struct A { 1: i32 a = N }",
		warnings: "default-changed A.a",
	},
	{name: "default spelt anew", old: "struct A { 1: bool a = 1, 2: double b = 2 }", changed: "struct A { 1: bool a = true, 2: double b = 2.0 }"},
	{
		name: "field renumbered", old: "struct A { 1: i32 a }", changed: "struct A { 2: i32 a }",
		backward: "FIELD_ID_CHANGED A.a", forward: "FIELD_ID_CHANGED A.a",
	},
	{
		name: "field replaced", old: "struct A { 1: i32 a }", changed: "struct A { 2: i64 a }",
		warnings: "field-renumbered A.a", differs: rowRenumberedAndNew,
	},
	{
		name: "fields trade ids", old: "struct A { 1: i32 a, 2: i32 b }", changed: "struct A { 2: i32 a, 1: i32 b }",
		backward: "FIELD_ID_CHANGED A.a, FIELD_ID_CHANGED A.b", forward: "FIELD_ID_CHANGED A.a, FIELD_ID_CHANGED A.b", differs: rowTraded,
	},
	{
		name: "field put before one without an id", old: "struct A { i32 a }", changed: "struct A { i32 b, i32 a }",
		backward: "FIELD_ID_CHANGED A.a", forward: "FIELD_ID_CHANGED A.a", warnings: "field-id-implicit A.b, field-id-implicit A.a",
	},
	{
		name: "enum value added", old: "enum E { X } struct A { 1: E e }", changed: "enum E { X, Y } struct A { 1: E e }",
		forward: "ENUM_VALUE_MISSING A.e", differs: rowAdded,
	},
	{
		name: "enum value removed", old: "enum E { X, Y } struct A { 1: list<E> e }", changed: "enum E { X } struct A { 1: list<E> e }",
		backward: "ENUM_VALUE_MISSING A.e[]", differs: rowRemoved,
	},
	{name: "value of an unused enum removed", old: "enum E { X, Y }", changed: "enum E { X }", backward: "ENUM_VALUE_MISSING E", differs: rowRemoved},
	{
		name: "enum values trade numbers", old: "enum E { X, Y } struct A { 1: E e }", changed: "enum E { Y, X } struct A { 1: E e }",
		backward: "ENUM_VALUE_RENUMBERED A.e, ENUM_VALUE_RENUMBERED A.e", forward: "ENUM_VALUE_RENUMBERED A.e, ENUM_VALUE_RENUMBERED A.e", differs: rowTraded,
	},
	{name: "enum value renamed", old: "enum E { X, Y }", changed: "enum E { X, Z }", warnings: "enum-value-renamed E.Z"},
	{name: "enum value gets an alias", old: "enum E { X }", changed: "enum E { X, Y = 0 }"},
	{
		name: "i32 made an enum", old: "struct A { 1: i32 e }", changed: "enum E { X } struct A { 1: E e }",
		backward: "ENUM_VALUE_MISSING A.e", warnings: "field-type-changed A.e", differs: rowToEnum,
	},
	{
		name: "enum made an i32", old: "enum E { X } struct A { 1: E e }", changed: "enum E { X } struct A { 1: i32 e }",
		forward: "ENUM_VALUE_MISSING A.e", warnings: "field-type-changed A.e", differs: rowFromEnum,
	},
	{
		name: "union member added", old: "union U { 1: i32 a }", changed: "union U { 1: i32 a, 2: required string b }",
		forward: "UNION_MEMBER_MISSING U.b", differs: rowAdded,
	},
	{
		name: "union member removed", old: "union U { 1: i32 a, 2: string b } struct A { 1: U u }", changed: "union U { 1: i32 a } struct A { 1: U u }",
		backward: "UNION_MEMBER_MISSING A.u.b", warnings: "field-removed A.u.b", differs: rowRemoved,
	},
	{
		name: "struct made a union", old: "struct U { 1: i32 a, 2: i32 b }", changed: "union U { 1: i32 a, 2: i32 b }",
		backward: "STRUCT_READ_AS_UNION U", differs: rowToUnion,
	},
	{
		name: "union made a struct", old: "union U { 1: i32 a, 2: i32 b }", changed: "struct U { 1: i32 a, 2: i32 b }",
		forward: "STRUCT_READ_AS_UNION U", differs: rowFromUnion,
	},
	{name: "exception made a struct", old: "exception A { 1: i32 a }", changed: "struct A { 1: i32 a }", differs: rowException},
	{
		name: "part renamed", old: "struct P { 1: i32 n } struct A { 1: P p }", changed: "struct Q { 1: i32 n } struct A { 1: Q p }",
		warnings: "type-renamed Q", differs: rowRenamedType,
	},
	{
		name: "record renamed and retyped", old: "struct A { 1: i32 a }", changed: "struct B { 1: i64 a }",
		backward: "FIELD_TYPE_CHANGED B.a", forward: "FIELD_TYPE_CHANGED B.a", warnings: "type-renamed B",
	},
	{
		name: "second record renamed", old: "struct A {} struct B { 1: i32 b }", changed: "struct A {} struct C { 1: i32 b }",
		warnings: "type-renamed C", differs: rowRenamedType,
	},
	{
		name: "second record removed", old: "struct A {} struct B { 1: i32 b }", changed: "struct A {}",
		backward: "STRUCT_REMOVED B", warnings: "type-removed B", differs: rowStructRemoved,
	},
	{
		name: "part removed with its field", old: "struct P { 1: i32 n } struct A { 1: P p, 2: i32 b }", changed: "struct A { 2: i32 b }",
		warnings: "field-removed A.p, type-removed P", differs: rowPartRemoved,
	},
	{
		name: "another struct of the file", old: "struct A { 1: P p } struct P { 1: i32 n } struct Q { 1: i32 n }", changed: "struct A { 1: Q p } struct P { 1: i32 n } struct Q { 1: i32 n }",
		warnings: "field-type-changed A.p", differs: rowSameWireType,
	},
	{name: "record wrapped", old: "struct A {}", changed: "struct A {} struct Batch { 1: list<A> all }", warnings: "record-type-changed Batch"},
	{name: "marked record wrapped", old: "struct A {}", changed: "struct A {} (registry.record) struct Batch { 1: list<A> all }"},
	{
		name:    "struct moved to an include",
		old:     "struct Money { 1: i64 n } struct A { 1: Money m }",
		changed: "include 'money.thrift' struct A { 1: money.Money m }\n-- money.thrift --\nstruct Money { 1: i64 n }",
		differs: rowRenamedType,
	},
	{
		name:     "included struct retyped",
		old:      "include 'money.thrift' struct A { 1: money.Money m }\n-- money.thrift --\nstruct Money { 1: i32 n }",
		changed:  "include 'money.thrift' struct A { 1: money.Money m }\n-- money.thrift --\nstruct Money { 1: i64 n }",
		backward: "FIELD_TYPE_CHANGED A.m.n", forward: "FIELD_TYPE_CHANGED A.m.n", differs: rowIncluded,
	},
	{name: "method added", old: "service S { void f() }", changed: "service S { void f(), i32 g(1: required i32 a) }"},
	{
		name: "method removed", old: "service S { void f(), void g() }", changed: "service S { void f() }",
		backward: "METHOD_REMOVED S.g", warnings: "type-removed S.g", differs: rowStructRemoved,
	},
	{
		name: "service removed", old: "struct A {} service S { void f() }", changed: "struct A {}",
		backward: "METHOD_REMOVED S", warnings: "type-removed S", differs: rowStructRemoved,
	},
	{
		name: "inherited method lost", old: "service B { void f() } service S extends B {}", changed: "service B { void f() } service S {}",
		backward: "METHOD_REMOVED S.f", warnings: "type-removed S.f", differs: rowStructRemoved,
	},
	{
		name: "method moved to a base service", old: "service S { void f() }", changed: "service B { void f() } service S extends B {}",
		differs: rowBaseService,
	},
	{
		name: "made oneway", old: "service S { void f() }", changed: "service S { oneway void f() }",
		backward: "REPLY_CHANGED S.f", forward: "REPLY_CHANGED S.f",
	},
	{
		name: "made void", old: "service S { i32 f() }", changed: "service S { void f() }",
		backward: "REPLY_CHANGED S.f", forward: "REPLY_CHANGED S.f",
	},
	{
		name: "result retyped", old: "service S { i32 f() }", changed: "service S { string f() }",
		backward: "FIELD_TYPE_CHANGED S.f_result.success", forward: "FIELD_TYPE_CHANGED S.f_result.success",
	},
	{
		name: "argument retyped", old: "service S { void f(1: i32 a) }", changed: "service S { void f(1: i64 a) }",
		backward: "FIELD_TYPE_CHANGED S.f_args.a", forward: "FIELD_TYPE_CHANGED S.f_args.a",
	},
	{
		name: "exception added", old: "exception X {} service S { void f() }", changed: "exception X {} service S { void f() throws (1: X x) }",
		forward: "EXCEPTION_MISSING S.f_result.x", differs: rowAdded,
	},
	{
		name: "exception removed", old: "exception X {} service S { i32 f() throws (1: X x) }", changed: "exception X {} service S { i32 f() }",
		backward: "EXCEPTION_MISSING S.f_result.x", warnings: "field-removed S.f_result.x", differs: rowRemoved,
	},
}
