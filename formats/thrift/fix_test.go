package thrift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestFixesKeepTheAuthorsText(t *testing.T) {
	for _, c := range []struct {
		name         string
		level        compat.Level
		old, changed string
		// want has each fix: its safety and description on one line, and then its text.
		want string
	}{
		{
			name: "a new required field", level: compat.Backward,
			old:     "struct A {}",
			changed: "struct A {\n\t1: required /* Why. */ i32 a; // Note.\n}",
			want:    "guess: make A.a optional\nstruct A {\n\t1: optional /* Why. */ i32 a; // Note.\n}",
		},
		{
			name: "a new type", level: compat.Full,
			old:     "struct A {\n  /** Cents. */\n  1: i32 total = 5\n  7: bool gone\n}",
			changed: "struct A {\r\n    1: i64 total; # Wider.\r\n}",
			want: "guess: keep A.total as it was, and add total_v2 with a new id\n" +
				"struct A {\r\n    8: i64 total_v2; # Wider.\r\n    /** Cents. */\r\n    1: i32 total = 5;\r\n}\n" +
				"revert: keep the type of A.total, i32\nstruct A {\r\n    1: i32 total; # Wider.\r\n}",
		},
		{
			name: "a value put between others", level: compat.Backward,
			old:     "enum E { X, Y, Z }",
			changed: "enum E { X, NEW, Y, Z }",
			want:    "safe: keep the values of E, with their numbers\nenum E { X, NEW = 4, Y = 1, Z }",
		},
		{
			name: "a value taken from between others", level: compat.Backward,
			old:     "enum E { X, Y, Z }",
			changed: "enum E { X, Z }",
			want:    "safe: keep the values of E, with their numbers\nenum E { X, Z = 2, Y = 1 }",
		},
		{
			name: "a field put between others", level: compat.Backward,
			old:     "struct A { 1: i32 a, 2: i32 b }",
			changed: "struct A { 1: i32 a, 2: i32 new, 3: i32 b }",
			want:    "revert: keep the ids of the fields of A, and give new a new one\nstruct A { 1: i32 a, 4: i32 new, 2: i32 b }",
		},
		{
			name: "a field put before one without an id", level: compat.Backward,
			old:     "struct A { i32 a }",
			changed: "struct A { i32 new, i32 a }",
			want:    "safe: keep the ids of the fields of A, and give new a new one\nstruct A { 1: i32 new, i32 a }",
		},
		{
			name: "a member removed with what it needs", level: compat.Backward,
			old:     "const i32 N = 1\nstruct Card { 1: i32 n = N }\nunion U { 1: bool cash, 2: Card card }",
			changed: "// Payments.\nunion U { 1: bool cash }",
			want:    "safe: keep U.card\n// Payments.\nconst i32 N = 1\n\nstruct Card { 1: i32 n = N }\n\nunion U { 1: bool cash, 2: Card card }",
		},
		{
			name: "a member added", level: compat.Forward,
			old:     "union U { 1: bool a }",
			changed: "union U {\n  1: bool a,\n  /** New. */\n  2: bool b,\n}",
			want:    "revert: leave out U.b\nunion U {\n  1: bool a,\n}",
		},
		{
			name: "a method removed", level: compat.Backward,
			old:     "service S { void f(), i32 g(1: i32 a) }",
			changed: "service S {\n  void f();\n}",
			want:    "safe: keep S.g\nservice S {\n  void f();\n  i32 g(1: i32 a);\n}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for fix, err := range compat.Fixes(t.Context(), parse(t, c.changed), history(c.level, parse(t, c.old))) {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, fmt.Sprintf("%s: %s\n%s", fix.Safety(), fix.Description, fix.Text))
			}
			if strings.Join(got, "\n") != c.want {
				t.Errorf("got:\n%q\nwant:\n%q", strings.Join(got, "\n"), c.want)
			}
		})
	}
}

func TestRevise(t *testing.T) {
	old := parse(t, "typedef i16 N\nstruct A {\n  9: N gone\n}")
	changed := parse(t, "struct A {\n  1: required i32 a\n}")
	field := compat.Position{Line: 2, Column: 3}
	oldField := compat.Position{Line: 3, Column: 3}
	for want, edit := range map[string]compat.FieldEdit{
		"struct A {\n  1: required i32 b\n}":                               {At: field, Name: "b"},
		"struct A {\n  5: required i32 a\n}":                               {At: field, Number: 5},
		"struct A {\n  1: optional i32 a\n}":                               {At: field, Optional: true},
		"struct A {\n  // The id 1 is reserved.\n  10: required i32 a\n}":  {At: field, Vacate: true},
		"typedef i16 N\n\nstruct A {\n  1: required N a\n}":                {At: field, TypeFrom: oldField},
		"typedef i16 N\n\nstruct A {\n  1: required i32 a\n  9: N gone\n}": {At: field, Restore: oldField},
		"struct A {\n  1: required i32 a\n}":                               {At: oldField, Name: "b"},
	} {
		if got := changed.(compat.Reviser).Revise(old, []compat.FieldEdit{edit}); got != want {
			t.Errorf("%+v gives %q, want %q", edit, got, want)
		}
	}
}
