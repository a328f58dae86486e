package flagfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var keys = []string{"data", "allowed-hosts"}

var examples = []struct{ text, want string }{
	{"# nothing\n", "[]"},
	{"---\n", "[]"},
	{"data: &d 007\r\nallowed-hosts: [*d, no]\r\n", "[{data [007] f:1} {allowed-hosts [007 no] f:2}]"},
	{"data: a\ndate: b", `f:2: unknown key "date"`},
	{"allowedHosts: a", "write it as allowed-hosts"},
	{"data: a\ndata: b", "f:2: data is set twice"},
	{"data:", "f:1: data needs a value"},
	{"allowed-hosts:\n- a: b", "f:1: allowed-hosts needs a value"},
	{"- data", "f:1: write one flag to a line"},
	{"data: a\n---\ndata: b", "more after the first YAML document"},
	{"data: [", "f: yaml: line 1"},
}

func TestParse(t *testing.T) {
	for _, example := range examples {
		entries, err := parse("f", example.text, keys)
		got := fmt.Sprint(entries)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, example.want) {
			t.Errorf("%q gives %s, want %s", example.text, got, example.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, example := range examples {
		f.Add(example.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := parse("f", text, keys)
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error %q does not name the file", err)
		}
		for _, entry := range entries {
			if !slices.Contains(keys, entry.Key) {
				t.Errorf("the key %q was let through", entry.Key)
			}
		}
	})
}
