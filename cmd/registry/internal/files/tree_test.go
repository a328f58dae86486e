package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func readTree(t *testing.T, dir string) *Tree {
	t.Helper()
	folder, closeFolder, err := OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = closeFolder() })
	tree, err := ReadTree(folder)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func inPackage(name, message string, imports ...string) string {
	return proto(message, imports...) + "package " + name + ";"
}

// object is a JSON Schema with some more keywords, and a property for each $ref.
func object(keywords string, refs ...string) string {
	var properties []string
	for i, ref := range refs {
		properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":%q}`, i, ref))
	}
	return fmt.Sprintf(`{%s"type":"object","properties":{%s}}`, keywords, strings.Join(properties, ","))
}

const modern = `"$schema":"https://json-schema.org/draft/2020-12/schema",`

func TestTreeResolves(t *testing.T) {
	tests := map[string]struct {
		files map[string]string
		// want is the references of the first schema whose name starts with "main", or a part of its error.
		want string
	}{
		"an exact path beats a like base name": {
			files: map[string]string{"acme/main.proto": proto("A", "c.proto"), "c.proto": proto("C"), "vendor/x/c.proto": proto("D")},
			want:  "c.proto=c.proto",
		},
		"the package's root beats a neighbour": {
			files: map[string]string{
				"p/acme/main.proto": inPackage("acme", "A", "c.proto"), "p/acme/c.proto": proto("D"), "p/c.proto": proto("C"),
			},
			want: "c.proto=p/c.proto",
		},
		"buf v2 names the modules": {
			files: map[string]string{
				"buf.yaml": "version: v2\nmodules: [{path: a}, {path: b}]", "a/main.proto": proto("A", "x/c.proto"),
				"b/x/c.proto": proto("C"), "old/x/c.proto": proto("D"),
			},
			want: "x/c.proto=b/x/c.proto",
		},
		"a buf workspace names the modules": {
			files: map[string]string{
				"buf.work.yaml": "version: v1\ndirectories: [a, b]", "a/main.proto": proto("A", "x/c.proto"),
				"b/x/c.proto": proto("C"), "old/x/c.proto": proto("D"),
			},
			want: "x/c.proto=b/x/c.proto",
		},
		"a vendored file is found wherever it is": {
			files: map[string]string{"main.proto": proto("A", "x/c.proto"), "third/party/x/c.proto": proto("C")},
			want:  "x/c.proto=third/party/x/c.proto",
		},
		"a namesake does not stand in for a missing import": {
			files: map[string]string{
				"main.proto": proto("A", "x/c.proto"), "y/c.proto": inPackage("y", "C"), "buf.yaml": "deps: [buf.build/acme/x]",
			},
			want: `main.proto:1:19: "x/c.proto" is in no file under this folder`,
		},
		"one import path for two files is refused": {
			files: map[string]string{
				"a/main.proto": proto("A", "c.proto", "b/b.proto"), "a/c.proto": proto("C"),
				"b/b.proto": proto("B", "c.proto"), "b/c.proto": proto("D"),
			},
			want: `"c.proto" stands for both a/c.proto and b/c.proto`,
		},
		"each version uses its own type": {
			files: map[string]string{"v1/main.avsc": record("A", "B"), "v1/t/b.avsc": record("B"), "v2/b.avsc": record("B", "int")},
			want:  "B=v1/t/b.avsc",
		},
		"a type without a namespace is found from within one": {
			files: map[string]string{"main.avsc": record("x.A", "B"), "b.avsc": record("B")},
			want:  "B=b.avsc",
		},
		"a keyword in capitals is no import": {
			files: map[string]string{"main.avsc": "{\n\"type\": \"RECORD\"}"},
			want:  `main.avsc:2:9: invalid AVRO schema: "RECORD" is not a type; the word is "record"`,
		},
		"a type may be named like a keyword": {
			files: map[string]string{"main.avsc": record("A", "Record"), "r.avsc": record("Record")},
			want:  "Record=r.avsc",
		},
		"a $ref of a file in a subfolder is listed as it resolves": {
			files: map[string]string{"main.json": object("", "c/a.json"), "c/a.json": object("", "z.json"), "c/z.json": `{}`},
			want:  "c/z.json=c/z.json c/a.json=c/a.json",
		},
		"an $id beats a neighbour with the name": {
			files: map[string]string{
				"main.json": object(`"$id":"https://example.com/s/main",`, "a.json"), "a.json": `{"type":"null"}`,
				"deep/b.json": object(`"$id":"https://example.com/s/a.json",`),
			},
			want: "a.json=deep/b.json",
		},
		"of two files with one $id, that with the name is taken": {
			files: map[string]string{
				"e/main.yaml":    "{$id: /e/1.0.0, type: object, allOf: [{$ref: '/f/1.0.0#'}]}",
				"f/current.yaml": "{$id: /f/1.0.0, type: object, title: draft}", "f/1.0.0.yaml": "{$id: /f/1.0.0, type: object}",
			},
			want: "/f/1.0.0=f/1.0.0.yaml",
		},
		"file:// starts beside the file": {
			files: map[string]string{
				"s/main.json": object("", "file://a.json#/properties/p0"), "s/a.json": object("", "file://a.json"), "a.json": object(""),
			},
			want: "file://a.json=s/a.json",
		},
		"a dangling $ref takes no namesake": {
			files: map[string]string{"a/main.json": object("", "z.json"), "b/z.json": object("")},
			want:  `"z.json" is in no file`,
		},
		"a file needs no reference to itself": {
			files: map[string]string{"d/main.json": object(`"$id":"https://example.com/m",`, "./main.json", "m#/properties/p0", "./#")},
			want:  "",
		},
		"the later drafts cannot tell two files of one name apart": {
			files: map[string]string{
				"main.json": object(modern, "c/a.json", "z.json"), "z.json": `{"type":"null"}`,
				"c/a.json": object("", "z.json"), "c/z.json": `{"type":"string"}`,
			},
			want: `"z.json" stands for both`,
		},
		"a cycle spoils only its users": {
			files: map[string]string{"main.avsc": record("A"), "b.avsc": record("B", "C"), "c.avsc": record("C", "B")},
			want:  "",
		},
		"no path leaves the folder": {
			files: map[string]string{"main.json": object("", "../outside.json"), "../outside.json": object("")},
			want:  `"../outside.json" is in no file`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			inside := map[string]string{}
			for path, text := range test.files {
				inside[filepath.Join("repo", path)] = text
			}
			lay(t, inside)
			t.Chdir("repo")
			schemas, _ := readTree(t, ".").Link()
			main := schemas[slices.IndexFunc(schemas, func(f *File) bool { return f.Stem() == "main" })]
			err := main.Unlinked()
			if err == nil {
				_, err = main.Parse(t.Context(), false)
			}
			if err != nil {
				if test.want == "" || !strings.Contains(filepath.ToSlash(err.Error()), test.want) {
					t.Errorf("got %v, want %s", err, test.want)
				}
				return
			}
			var got []string
			for _, r := range main.References {
				got = append(got, r.Name+"="+filepath.ToSlash(r.File.Path))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

// The parse that a registry would make must have, in each place, the file that is meant there.
func TestOneRelativeNameForTwoFiles(t *testing.T) {
	for _, id := range []string{"", `"$id":"https://example.com/s/main.json",`, `"$id":"s/main.json",`} {
		for _, refs := range [][]string{{"c/a.json", "z.json"}, {"./z.json", "c/a.json"}, {"c/a.json", "./z.json"}} {
			lay(t, map[string]string{
				"main.json": object(id, refs...), "z.json": `{"type":"boolean"}`,
				"c/a.json": object("", "z.json"), "c/z.json": `{"type":"string"}`,
			})
			main := read(t, "main.json")
			if err := Link(main, Search{}); err != nil {
				t.Fatal(id, refs, err)
			}
			schema, err := main.Parse(t.Context(), false)
			if err != nil {
				t.Fatal(id, refs, err)
			}
			fields := compat.Describe(schema).Roots[0].Fields
			nested := slices.Index(refs, "c/a.json")
			inner := fields[nested].Type.Fields[0].Type.Kind
			outer := fields[1-nested].Type.Kind
			if inner != compat.KindString || outer != compat.KindBool {
				t.Errorf("with %s%s, c/z.json is read as %s and z.json as %s", id, refs, inner, outer)
			}
		}
	}
}

func TestTreeListsAllMissingImports(t *testing.T) {
	lay(t, map[string]string{
		"buf.yaml": "version: v1\ndeps: [buf.build/acme/x, 'a; b']",
		"a.proto":  "import \"x/1.proto\";\nimport \"x/2.proto\";", "b.proto": `import "x/1.proto";`,
	})
	_, err := readTree(t, ".").Link()
	const want = `a.proto:1:1: "x/1.proto" is in no file under this folder
a.proto:2:1: "x/2.proto" is in no file under this folder
b.proto:1:1: "x/1.proto" is in no file under this folder
Copy the modules that buf.yaml depends on into the repository:
  buf export buf.build/acme/x --output vendor`
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestTreeSaysWhatItLeavesOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows restricts symbolic links")
	}
	lay(t, map[string]string{
		"outside.avsc": record("Outside"), "r/user.avsc": record("User", "Outside"),
		"r/proto/acme/v1/a.proto": inPackage("acme.v1", "A"), "r/broken.avsc": "{", "r/package.json": `{"name":"x"}`,
		"r/.cache/a.avsc": record("A"), "r/node_modules/a.avsc": record("A"), "r/sub/.git": "", "r/sub/a.avsc": record("A"),
		"r/m/buf.yaml": "build: {excludes: [old]}", "r/m/old/a.proto": proto("A"),
	})
	if err := errors.Join(os.Symlink("../outside.avsc", "r/out.avsc"), os.Symlink("user.avsc", "r/latest.avsc")); err != nil {
		t.Fatal(err)
	}
	tree := readTree(t, "r")
	var got []Omission
	for _, omission := range tree.LeftOut() {
		got = append(got, Omission{Path: tree.Name(omission.Path), Reason: omission.Reason})
	}
	want := []Omission{
		{Path: ".cache", Reason: Hidden}, {Path: "broken.avsc", Reason: Invalid}, {Path: "latest.avsc", Reason: Symlink},
		{Path: "m/buf.yaml", Reason: NoSchema}, {Path: "m/old", Reason: BufExcluded}, {Path: "node_modules", Reason: Packages},
		{Path: "out.avsc", Reason: StraySymlink}, {Path: "package.json", Reason: NoSchema}, {Path: "sub", Reason: Repository},
	}
	if !slices.Equal(got, want) {
		t.Errorf("left out %v", got)
	}
	roots := []Root{{Dir: "r/m", Source: "r/m/buf.yaml"}, {Dir: "r/proto", Source: "r/proto/acme/v1/a.proto"}}
	if !slices.Equal(tree.Roots(), roots) {
		t.Errorf("the roots are %v", tree.Roots())
	}
	if _, err := tree.Link(); err == nil || !strings.Contains(err.Error(), `"Outside" is in no file under r`) {
		t.Errorf("a type behind a link that leaves the folder gives %v", err)
	}
}
