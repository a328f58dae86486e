package yamljson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

var translations = map[string]string{
	"z: 1\na: 2\n200: 3\n---\n":                         `{"z":1,"a":2,"200":3}`,
	"[1.10, 123456789012345678901234567890, 1e400]":     `[1.10,123456789012345678901234567890,1e400]`,
	"[+1, -.5, 5., 007, 0x1F, 0o17]":                    `[1,-0.5,5.0,7,31,15]`,
	"[no, on, 2020-01-01, 1.0.0, 1_000, ., '1', e3]":    `["no","on","2020-01-01","1.0.0","1_000",".","1","e3"]`,
	`["a\/b", "a\\/b", 'a\/b', a\/b]`:                   `["a/b","a\\/b","a\\/b","a\\/b"]`,
	"[True, ~, !!str 1, !!int '2']":                     `[true,null,"1",2]`,
	"a: >\r\n  one\r\n  two\r\nb:\r\n":                  `{"a":"one two\n","b":null}`,
	"[&a {x: 1, y: 1}, {<<: [*a, {x: 2, z: 2}], y: 3}]": `[{"x":1,"y":1},{"x":1,"z":2,"y":3}]`,
}

func TestTranslate(t *testing.T) {
	for text, want := range translations {
		translation, err := Translate(compat.Document{Text: text})
		var got bytes.Buffer
		if err == nil {
			err = json.Compact(&got, []byte(translation.Text))
		}
		if got.String() != want {
			t.Errorf("%q gives %s, %v; want %s", text, &got, err, want)
		}
	}
}

// bomb doubles a value forty times. The pattern has the previous anchor's number twice.
func bomb(first, pattern string) string {
	text := "- &a0 " + first + "\n"
	for i := range 40 {
		text += fmt.Sprintf("- &a%d %s\n", i+1, fmt.Sprintf(pattern, i, i))
	}
	return text
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"a: 1\nb: c: d", "line 2"},
		{"a: 1\na: 2", `line 2, column 1: the key "a" is given twice`},
		{"a: 1\n---\nb: 2", "a second document"},
		{"# Nothing", "no value"},
		{"a: .inf", "no number for .inf"},
		{"a: !include b", `the tag "!include"`},
		{"[a]: 1", "a key must be a string"},
		{"<<: 1", "<< takes a mapping"},
		{"&a [*a]", "inside the value"},
		{"&a {<<: *a}", "inside the value"},
		{bomb("x", "[*a%d, *a%d]"), "limit"},
		{bomb("{}", "{<<: [*a%d, *a%d]}"), "limit"},
		{"- &a\n  ? " + strings.Repeat("k", 1<<18) + "\n- <<: [" + strings.Repeat("*a, ", 1000) + "]", "limit"},
		{strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "limit of 1000"},
	} {
		if _, err := Translate(compat.Document{Text: c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q gives %v, want %s", c.text, err, c.want)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for text := range translations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		translation, err := Translate(compat.Document{Text: text})
		if err == nil && !json.Valid([]byte(translation.Text)) {
			t.Errorf("not JSON: %s", translation.Text)
		}
	})
}
