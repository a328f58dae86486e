package text

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// agree requires the same tree or the same error, whether or not plain fields are left out
// of the skeleton. It reports whether the text is valid and had any left out.
func agree(t *testing.T, source string) (tested bool) {
	size, err := Measure(source)
	if err != nil {
		return false
	}
	short, whole := newSkeleton(source, size), newSkeleton(source, size)
	whole.abridged.off = true
	got, gotErr := short.read()
	want, wantErr := whole.read()
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s\ngives %+v, %v\nand unabridged %+v, %v", source, got, gotErr, want, wantErr)
	}
	return gotErr == nil && len(short.abridged.after) > 0
}

func TestLeavingPlainFieldsOutChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var body func(depth int) string
	body = func(depth int) string {
		var text strings.Builder
		for range random.IntN(7) {
			switch choice := random.IntN(20); {
			case choice < 15:
				text.WriteString(pick("optional ", "repeated ", "") + pick("int32", ".a.B") + pick(" a = 1;", " b = 010;\n"))
			case choice < 17 && depth < 3:
				opening := pick("message M", "message M", "oneof o", "extend M", "enum E", "optional group G = 1")
				text.WriteString(opening + " {" + body(depth+1) + "}")
			case choice < 19:
				text.WriteString(pick(";", "map<string, M> m = 2;", "optional int32 c = 3 [packed = true];", "reserved 4;"))
			default:
				text.WriteString(pick("required int32 r = 1;", "int32 9x = 1;", "int32 big = 9999999999;", "int32 map<a,b> = 1;",
					"optional optional = 1;", "int32 message = 1;", "optional", "int32 d = 1", "}", "{", "[", "= x {"))
			}
		}
		return text.String()
	}
	tested := 0
	for range 3000 {
		if agree(t, pick(`syntax = "proto3";`, `syntax = "proto3";`, "")+"message A {"+body(0)+"}") {
			tested++
		}
	}
	if tested < 300 {
		t.Errorf("only %d valid texts had fields left out", tested)
	}
}

func FuzzPlainFields(f *testing.F) {
	f.Add(`syntax = "proto3"; message A { int32 a = 1; repeated B b = 2; oneof o { A c = 3; A d = 4; } map<string, A> e = 5; }`)
	f.Fuzz(func(t *testing.T, source string) { agree(t, source) })
}
