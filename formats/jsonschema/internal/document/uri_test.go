package document

import "testing"

func TestResolve(t *testing.T) {
	for _, c := range [][3]string{
		{"", "./a.json", "./a.json"},
		{"a/mid.json", "leaf.json#/x", "a/leaf.json#/x"},
		{"http://h/a/b.json#old", "../c.json?v=1/..", "http://h/c.json?v=1/.."},
		{"http://h", "a/", "http://h/a/"},
		{"http://h/a", "//g/b", "http://g/b"},
		{"http://h/a/b", "/c", "http://h/c"},
		{"http://h/a", "urn:b", "urn:b"},
		{"urn:a", "b.json", "b.json"},
		{"urn:a", "#b", "urn:a#b"},
	} {
		if got := resolve(c[0], c[1]); got != c[2] {
			t.Errorf("%s against %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestURIFault(t *testing.T) {
	for text, valid := range map[string]bool{
		"é.json": true, "#/a[0]": true, "urn:a:b": true, "http://[::1]/a?b[]=%2F": true, "a/b:c": true,
		"a b": false, "a<b>": false, "%2": false, "#a#b": false, "a[0]": false, ":a": false, "1a:b": false, "urn:": false, "a\u00a0": false,
	} {
		if problem := URIProblem(text); valid != (problem == "") {
			t.Errorf("%q has the problem %q", text, problem)
		}
	}
}
