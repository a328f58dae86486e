package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
)

func load(t *testing.T, manifest string) (Loaded, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		FileName:   manifest,
		"int.avsc": `"int"`, "int.txt": `"int"`, "cut.avsc": "{\n\"type\":",
		"a.proto": `syntax = "proto3"; import "b.proto";`, "b.proto": `syntax = "proto3"; import "a.proto";`,
		"f.avsc": `{"type":"fixed","name":"F","size":1}`, "f2.avsc": `{"type":"fixed","name":"F","size":2}`,
		"g.avsc": `{"type":"fixed","name":"G","size":1}`, "user.avsc": `["F","G"]`, "lost.avsc": `["H"]`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(FileName)
}

func TestFaultsHaveFileLineAndCause(t *testing.T) {
	const first = "subjects:\n  - name: a\n    file: int.avsc\n"
	for manifest, want := range map[string]string{
		"":                                       `:1: the manifest has no "subjects"`,
		"- name: a":                              ":1: keys with values are expected",
		"subject: []":                            `:1: unknown key "subject"; the keys here are owns, include, defaults, subjects`,
		"subjects:\n  name: a":                   `:1: "subjects" must be a list`,
		"subjects:\n\t- name: a":                 ":2: the YAML is malformed",
		"subjects:\n  - name: a":                 `:2: a subject needs a "name" and a "file"`,
		"subjects: &s [*s]":                      ":1: the YAML is nested too deeply",
		first + "---\n" + first:                  ":4: a second YAML document",
		first + "    name: b":                    `:4: the key "name" is given twice`,
		first + "    level: FULL":                `:4: unknown key "level"; the keys here are name, file,`,
		first + "    compatibility: SIDEWAYS":    `:4: "SIDEWAYS" is not a compatibility level`,
		first + "    compatibility: [FULL]":      `:4: "compatibility" must be a single value`,
		first + "    normalize: maybe":           `:4: "maybe" is neither true nor false`,
		first + "    policy: {refuse: [typo]}":   `:4: "typo" is not the id of a warning`,
		first + "    policy:\n      deny: []":    `unknown key "deny"`,
		first + "    metadata:\n      owner: me": `:5: unknown key "owner"; the keys here are tags, properties, sensitive`,
		first + "    ruleSet:\n      domainRules:\n        - {name: r, kind: CHECK}":                                          `:6: "CHECK" is not one of`,
		first + "    references:\n      - {name: x, subject: y, version: 0}":                                                  `:5: "0" is not a version`,
		first + "    references:\n      - {name: x}":                                                                          `:5: a reference needs`,
		first + "  - {name: ':.:a', file: int.avsc}":                                                                          `:4: duplicate subject ":.:a", first listed on line 2`,
		first + "  - name: b\n    file: gone.avsc":                                                                            ":5: gone.avsc: no such file",
		first + "  - {name: b, file: int.txt}":                                                                                `:4: int.txt: the extension tells no schema type; add "type`,
		first + "  - {name: b, file: cut.avsc}":                                                                               ":4: cut.avsc:2:",
		first + "  - {name: b, file: lost.avsc}":                                                                              `:4: lost.avsc:1:2: "H" is in none of the listed files`,
		first + "  - {name: b, file: a.proto}\n  - {name: c, file: b.proto}":                                                  ":4: a.proto: the references form a cycle",
		first + "    references: [{name: x, subject: b}]\n  - {name: b, file: int.avsc, references: [{name: y, subject: a}]}": ":2: the references form a cycle: a -> b -> a",
	} {
		if _, err := load(t, manifest); err == nil || !strings.HasPrefix(err.Error(), FileName+":") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v\nwant  %s", manifest, err, want)
		}
	}
}

func TestReferencesAreInferredAndOrdered(t *testing.T) {
	for subjects, want := range map[string]string{
		"{name: u, file: user.avsc}, {name: g, file: g.avsc}, {name: f, file: f.avsc}":                                       "f[] g[] u[{F f 0} {G g 0}]",
		"{name: u, file: user.avsc, references: [{name: F, subject: theirs, version: 3}]}, {name: g, file: g.avsc}":          "g[] u[{F theirs 3} {G g 0}]",
		"{name: f, file: f.avsc}, {name: f-too, file: ./f.avsc}, {name: g, file: g.avsc}, {name: u, file: user.avsc}":        "f[] f-too[] g[] u[{F f 0} {G g 0}]",
		"{name: ':.eu:u', file: user.avsc}, {name: f, file: f.avsc}, {name: ':.eu:g', file: g.avsc}":                         "f[] :.eu:g[] :.eu:u[{F :.:f 0} {G g 0}]",
		"{name: ':.eu:f', file: f2.avsc}, {name: f, file: f.avsc}, {name: g, file: g.avsc}, {name: u, file: user.avsc}":      ":.eu:f[] f[] g[] u[{F f 0} {G g 0}]",
		"{name: u, file: user.avsc, inferReferences: false, references: [{name: all, subject: x}]}, {name: f, file: f.avsc}": "u[{all x 0}] f[]",
		"&base {name: 1.10, file: int.txt, type: avro}, {<<: *base, name: 007}":                                              "1.10[] 007[]",
	} {
		loaded, err := load(t, "subjects: ["+subjects+"]")
		var got []string
		for _, s := range loaded.Subjects {
			got = append(got, fmt.Sprintf("%s%v", s.Name, s.References))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s\ngives %s, %v\nwant  %s", subjects, got, err, want)
		}
	}
}

func TestStemsArePortableAndDistinct(t *testing.T) {
	names, seen := namer{}, map[string]bool{}
	for _, name := range []string{"orders", "Orders", "ORDERS", "..", ".", "", "../x", "a/b", `a\b`, "a_b", "con", "NUL.x", "-rf", "x.", "\u00e9", "e\u0301", strings.Repeat("x", 300)} {
		stem := names.of(name)
		if seen[strings.ToLower(stem)] || !filepath.IsLocal(stem) || unportable.MatchString(stem) || deviceName.MatchString(stem) || len(stem) > 200 {
			t.Errorf("%q gets the stem %q", name, stem)
		}
		seen[strings.ToLower(stem)] = true
	}
	if stem := names.of("orders"); stem != "orders" {
		t.Errorf("a plain name gets the stem %q", stem)
	}
}

func TestASubjectNamedAfterItsFileKeepsTheName(t *testing.T) {
	names := namer{}
	for _, step := range [][2]string{{"a.proto", "a"}, {"a", "a_ca978112"}, {"b", "b"}, {"B.proto", "B.proto"}, {"c.avsc", "c.avsc"}} {
		if stem := names.ofSchema(step[0], "PROTOBUF"); stem != step[1] {
			t.Errorf("%q gets the stem %q, want %q", step[0], stem, step[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("owns: [a*]\nsubjects:\n  - &a {name: a, file: b, normalize: yes, references: [{version: 2}]}\n  - <<: *a\n    metadata: {tags: {x: [y]}}")
	f.Fuzz(func(t *testing.T, text string) {
		_, doc, err := parse(FileName, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), FileName+":") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		written, err := render(doc)
		if err != nil {
			t.Fatal(err)
		}
		if _, again, err := parse(FileName, written); err != nil || model.Encode(again) != model.Encode(doc) {
			t.Fatalf("%s\nreads back as %s, %v", written, model.Encode(again), err)
		}
	})
}

func TestAManifestAsWindowsSavesIt(t *testing.T) {
	const text = "subjects:\r\n  - name: a\r\n    file: .\\int.txt\r\n    type: Avro\r\n    compatibility: full\r\n"
	for _, saved := range []string{text, "\uFEFF" + text, "\xFF\xFE" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		if loaded, err := load(t, saved); err != nil || loaded.Subjects[0].Name != "a" || loaded.Subjects[0].Text != `"int"` {
			t.Errorf("%q gives %v, %v", saved, loaded, err)
		}
	}
}
