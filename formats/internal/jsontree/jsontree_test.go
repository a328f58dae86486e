package jsontree

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
)

var lax = Options{Comments: true, NonFinite: true}

func mustParse(t testing.TB, text string) Value {
	t.Helper()
	v, err := Parse(text, lax)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return v
}

func TestParsePrints(t *testing.T) {
	for text, want := range map[string]string{
		` { "b" : 1.50e1 , "a" : [ true , null , -0 ] } `: `{"b":1.50e1,"a":[true,null,-0]}`,
		`{"a":1,"b":2,"\u0061":3}`:                        `{"a":3,"b":2}`,
		`"\/\u001f\n\ud83d\ude00\ud83d<é"`:                "\"/\\u001F\\n😀\uFFFD<é\"",
		"// one\n[/* two */1e999999999999]":               `[1e999999999999]`,
		`[NaN,+INF,-Infinity]`:                            `["NaN","Infinity","-Infinity"]`,
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%s prints as %s, want %s", text, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"", lax, "line 1, column 1: expected a JSON value but found the end"},
		{"\uFEFF{}", lax, "byte-order mark"},
		{"[\r\n\"é\",]", lax, "line 2, column 4: remove the comma"},
		{"{'a':1}", lax, "single quote"},
		{"string", lax, "string without quotes"},
		{"\"a\tb\"", lax, "raw"},
		{`"\x"`, lax, "no escape"},
		{"\"\xe9\"", lax, "UTF-8"},
		{"01", lax, "leading zeros"},
		{"{} // end", lax, "a comment"},
		{"[/* 1]", lax, "never closed"},
		{"/**/1", Options{}, "a comment"},
		{"NaN", Options{}, "NaN without quotes"},
		{"truex", Options{IgnoreTrailing: true}, "truex"},
		{"1e2147483648", Options{BoundNumbers: true}, "32 bits"},
		{strings.Repeat("1", 1001), Options{BoundNumbers: true}, "1000 characters"},
		{strings.Repeat("[", 1001), lax, "deeper"},
	} {
		_, err := Parse(c.text, c.options)
		if refusal, ok := errors.AsType[*compat.ParseError](err); !ok || !strings.Contains(refusal.Error(), c.want) {
			t.Errorf("Parse(%.20q) = %v, want %q", c.text, err, c.want)
		}
	}
}

func TestIgnoreTrailing(t *testing.T) {
	if v, err := Parse(`{"a":1}}x`, Options{IgnoreTrailing: true}); err != nil || v.Raw() != `{"a":1}` {
		t.Errorf("got %s, %v", v, err)
	}
}

func wideObject(keys int) string {
	var text strings.Builder
	for i := range keys {
		fmt.Fprintf(&text, `"k%d":%d,`, i, i)
	}
	return "{" + text.String() + `"k1":"last"}`
}

func TestWideObject(t *testing.T) {
	v := mustParse(t, wideObject(100))
	if v.Len() != 100 || v.Get("k1").Str() != "last" || v.Get("k99").Raw() != "99" || v.Get("k100").Get("x").Exists() {
		t.Errorf("wrong members in %s", v)
	}
}

func TestSortsByUTF16(t *testing.T) {
	got := string(Style{SortKeys: true}.Append(nil, mustParse(t, `{"～":1,"😀":{"b":1,"a":2},"z":3}`)))
	if want := `{"z":3,"😀":{"a":2,"b":1},"～":1}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAppendFloat(t *testing.T) {
	for want, f := range map[string]float64{
		"0.0": 0, "2.0": 2, "0.001": 1e-3, "1.0E-4": 1e-4, "9999999.0": 9999999, "1.0E7": 1e7,
		"-1.2345678E7": -12345678, "1.0E100": 1e100, "4.9E-324": 5e-324, `"-Infinity"`: math.Inf(-1),
	} {
		if got := string(AppendFloat(nil, f, 64)); got != want {
			t.Errorf("%g prints as %s, want %s", f, got, want)
		}
	}
}

func TestLocator(t *testing.T) {
	text := strings.Repeat("é", 300) + "\r\n\r" + strings.Repeat("x", 600)
	locator := NewLocator(text)
	for offset, want := range map[int][2]int{0: {1, 1}, 600: {1, 301}, 602: {2, 1}, len(text): {3, 601}} {
		if got := locator.Position(offset); got != (compat.Position{Line: want[0], Column: want[1]}) {
			t.Errorf("offset %d is at %v, want %v", offset, got, want)
		}
	}
}

func TestEditor(t *testing.T) {
	set := func(e *Editor, v Value) { e.Set(v, "n", `{"x":[1,",:"]}`) }
	remove := func(indexes ...int) func(*Editor, Value) {
		return func(e *Editor, v Value) {
			for _, i := range indexes {
				e.Remove(v, v.Index(i))
			}
		}
	}
	for _, c := range []struct {
		text string
		edit func(*Editor, Value)
		want string
	}{
		{`{"a":1}`, set, `{"a":1,"n":{"x":[1,",:"]}}`},
		{`{}`, func(e *Editor, v Value) { e.Set(v, "a", "0"); e.Set(v, "a", "1"); e.Set(v, "b", "2") }, `{"a":1,"b":2}`},
		{"{\r\n\t\"a\": 1 // one\r\n}", set, "{\r\n\t\"a\": 1, // one\r\n\t\"n\": {\"x\": [1, \",:\"]}\r\n}"},
		{`{"a":1,"b":2,"a":3}`, func(e *Editor, v Value) { e.Delete(v, "a") }, `{"b":2}`},
		{`{"a":1}`, func(e *Editor, v Value) { e.Delete(v, "a"); e.Set(v, "b", "2") }, `{"b":2}`},
		{`[1, 2, 3]`, remove(0), `[2, 3]`},
		{`[1, 2, 3]`, remove(1, 2), `[1]`},
		{`[1, 2, 3]`, remove(0, 1, 2), `[]`},
		{"[\n 1, // one\n 2]", remove(1), "[\n 1 // one\n ]"},
		{"[\n  1,\n  2\n]", func(e *Editor, v Value) { e.Insert(v, v.Index(0), "0") }, "[\n  0,\n  1,\n  2\n]"},
		{`[[1],2]`, func(e *Editor, v Value) { e.Append(v.Index(0), "3"); e.Replace(v.Index(0), "4") }, `[4,2]`},
	} {
		v := mustParse(t, c.text)
		editor := NewEditor(v)
		c.edit(editor, v)
		if got := editor.Text(); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func decode(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// FuzzParse holds the reader to encoding/json, and the editor to valid output.
func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1.5e3,"\u00e9\n",null],"a":{}}`, uint8(1))
	f.Add("[1, // one\n {\"b\": 2} /* two */ ,3 // three\n]", uint8(6))
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		v, err := Parse(text, Options{})
		if utf8.ValidString(text) && len(text) < MaxDepth && (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("Parse gives %v, unlike encoding/json", err)
		}
		if err == nil {
			want, _ := decode(text)
			if got, err := decode(v.String()); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("prints as %s: %v", v, err)
			}
		}
		if v, err = Parse(text, lax); err == nil && v.Kind() >= Array {
			checkEdits(t, v, choice)
		}
	})
}

func checkEdits(t *testing.T, v Value, choice uint8) {
	t.Helper()
	editor, want := NewEditor(v), v.Len()
	chosen := func(change int) bool {
		choice = choice>>1 | choice<<7
		want += change * int(choice&1)
		return choice&1 == 1
	}
	for _, element := range v.Elements() {
		if chosen(-1) {
			editor.Remove(v, element)
		}
		if chosen(1) {
			editor.Insert(v, element, "0")
		}
	}
	for key := range v.Members() {
		if chosen(-1) {
			editor.Delete(v, key)
		}
	}
	if !v.Get("new").Exists() && chosen(1) {
		editor.Append(v, "0")
		editor.Set(v, "new", "0")
	}
	if got := mustParse(t, editor.Text()); got.Len() != want {
		t.Fatalf("edited to %s, want %d items", got, want)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, keys := range []int{10_000, 100_000} {
		text := wideObject(keys)
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				mustParse(b, text)
			}
		})
	}
}
