package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// lay writes files into a new working folder.
func lay(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func read(t *testing.T, path string) *File {
	t.Helper()
	f, err := Read(filepath.FromSlash(path), nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func record(name string, types ...string) string {
	fields := make([]string, len(types))
	for i, kind := range types {
		if !strings.HasPrefix(kind, "{") {
			kind = `"` + kind + `"`
		}
		fields[i] = fmt.Sprintf(`{"name":"f%d","type":%s}`, i, kind)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

func proto(message string, imports ...string) string {
	text := `syntax = "proto3";`
	for _, name := range imports {
		text += fmt.Sprintf("import %q;", name)
	}
	return text + "message " + message + " {}"
}

func TestLink(t *testing.T) {
	for name, test := range map[string]struct {
		files      map[string]string
		main, want string
	}{
		"a type's own file beats one that holds it inline": {
			map[string]string{"a.avsc": record("A", "x.B"), "old.avsc": record("A", record("x.B")), "ADDRESS.AVSC": record("x.B")},
			"a.avsc", "x.B=ADDRESS.AVSC",
		},
		"a file is imported once for all its types": {
			map[string]string{"a.avsc": record("A", "C", "B"), "lib/deep/b.avsc": record("B", record("C"))},
			"a.avsc", "B=lib/deep/b.avsc",
		},
		"imports start above the file, and come before their users": {
			map[string]string{"p/x/a.proto": proto("A", "y/b.proto"), "p/y/b.proto": proto("B", "c.proto", "google/protobuf/any.proto"), "lib/c.proto": proto("C")},
			"p/x/a.proto", "c.proto=lib/c.proto y/b.proto=p/y/b.proto",
		},
		"a $ref is a path, an $id, or ends in a file's name": {
			map[string]string{
				"a.json":       `{"allOf":[{"$ref":"sub/b%20c.json"},{"$ref":"urn:c"},{"$ref":"https://example.com/v1/d.json"}]}`,
				"sub/b c.json": `{}`, "any.json": `{"$id":"urn:c"}`, "D.JSON": `{}`,
			},
			"a.json", "sub/b%20c.json=sub/b c.json urn:c=any.json https://example.com/v1/d.json=D.JSON",
		},
		"two candidates are not guessed between": {
			map[string]string{"a.avsc": record("A", "B"), "one.avsc": record("B"), "two.avsc": record("B", "int")},
			"a.avsc", `"B" could be any of one.avsc, two.avsc`,
		},
		"a broken neighbour is named": {
			map[string]string{"a.avsc": record("A", "B"), "b.avsc": "{"}, "a.avsc", "passed over: b.avsc:1:",
		},
		"an error names the file that has it": {
			map[string]string{"a.proto": proto("A", "b.proto"), "b.proto": "\nmessage {"}, "a.proto", "b.proto:2:",
		},
		"only schema files are read": {
			map[string]string{"a.json": `{"$ref":"notes.txt"}`, "notes.txt": `{}`}, "a.json", "is in no neighbouring file",
		},
		"a cycle is named": {
			map[string]string{"a.avsc": record("A", "B"), "b.avsc": record("B", "C"), "c.avsc": record("C", "B")},
			"a.avsc", "b.avsc -> c.avsc -> b.avsc",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["lib/README"] = ""
			lay(t, test.files)
			f := read(t, test.main)
			err := Link(f, Search{Under: []string{"lib"}})
			if err == nil {
				_, err = f.Parse(t.Context(), false)
			}
			var found []string
			for _, r := range f.Closure() {
				found = append(found, r.Name+"="+filepath.ToSlash(r.File.Path))
			}
			if got := strings.Join(found, " "); err == nil && got != test.want || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestRewriteKeepsEncodingAndLineEndings(t *testing.T) {
	wide := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for before, after := range map[string]string{
		"{\n}": "{\n\n}", "{\r}": "{\r\r}", "\uFEFF{\r\n}": "\uFEFF{\r\n\r\n}", wide("{\r\n}"): wide("{\r\n\r\n}"),
	} {
		lay(t, map[string]string{"a.json": before})
		if err := read(t, "a.json").Rewrite("{\n\n}"); err != nil {
			t.Fatal(err)
		}
		left, _ := os.ReadDir(".")
		if got, _ := os.ReadFile("a.json"); string(got) != after || len(left) != 1 {
			t.Errorf("%q became %q, among %v", before, got, left)
		}
	}
}

func TestRewriteKeepsPermissionsAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits, and restricts symbolic links")
	}
	lay(t, map[string]string{"real/a.json": "{}"})
	if err := errors.Join(os.Chmod("real/a.json", 0o664), os.Symlink("real/a.json", "link.json")); err != nil {
		t.Fatal(err)
	}
	if err := read(t, "link.json").Rewrite("{ }"); err != nil {
		t.Fatal(err)
	}
	if target, err := os.Readlink("link.json"); target != "real/a.json" {
		t.Errorf("the link leads to %q, %v", target, err)
	}
	if info, err := os.Stat("real/a.json"); err != nil || info.Mode().Perm() != 0o664 {
		t.Errorf("the file is now %v, %v", info, err)
	}

	if err := os.Chmod("real/a.json", 0o444); err != nil {
		t.Fatal(err)
	}
	if err := read(t, "link.json").Rewrite("{  }"); err == nil {
		t.Error("a read-only file was rewritten")
	}
	if got := read(t, "real/a.json").Text; got != "{ }" {
		t.Errorf("the file holds %q", got)
	}
}
