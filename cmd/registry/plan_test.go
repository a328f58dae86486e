package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkPlan runs the whole command, from reading the files to printing, on
// 1,000 subjects with 20 fields each, a third in each format. Every subject but
// three refers to its format's shared type.
func BenchmarkPlan(b *testing.B) {
	for _, state := range []struct{ name, want string }{
		{"new", "1000 new versions"}, {"unchanged", "1000 unchanged"}, {"changed", "1000 new versions"},
	} {
		b.Run(state.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				folder := b.TempDir()
				command := func(verb, want string) {
					var out strings.Builder
					if run(b.Context(), []string{verb, "-f", filepath.Join(folder, "registry.yaml")}, streams{out: &out, err: &out}) != 0 || !strings.Contains(out.String(), want) {
						b.Fatalf("%s: %.2000s", verb, &out)
					}
				}
				url, err := serveInProcess(b.TempDir(), b.Cleanup) // A fresh one, whose caches are cold.
				if err != nil {
					b.Fatal(err)
				}
				b.Setenv("REGISTRY_URL", url)
				if writeThousand(b, folder, 20); state.name != "new" {
					command("apply", "Applied")
				}
				if state.name == "changed" {
					writeThousand(b, folder, 21)
				}
				b.StartTimer()
				command("plan", state.want)
			}
		})
	}
}

func writeThousand(b *testing.B, folder string, fields int) {
	b.Helper()
	formats := []struct{ extension, frame, field, link string }{
		{".avsc", `{"type":"record","name":"T%d","fields":[%s]}`, `,{"name":"f%d","type":"string","default":""}`, `,{"name":"shared","type":"T0"}`},
		{".proto", `syntax = "proto3"; message T%d {%s}`, ` string f%d = %[1]d;`, ` T1 shared = 99;`},
		{".json", `{"title":"T%d","type":"object","additionalProperties":false,"properties":{%s}}`, `,"f%d":{"type":"string"}`, `,"shared":{"$ref":"t2.json"}`},
	}
	manifest := "subjects:\n"
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for i := range 1000 {
		format, members := formats[i%len(formats)], ""
		for n := range fields {
			members += fmt.Sprintf(format.field, n+1)
		}
		if i >= len(formats) {
			members += format.link
		}
		name := fmt.Sprint("t", i, format.extension)
		text := fmt.Sprintf(format.frame, i, members[1:])
		if strings.Contains(text, "T1 shared") {
			text += ` import "t1.proto";`
		}
		write(name, text)
		manifest += fmt.Sprintf("  - {name: subject-%d, file: %s}\n", i, name)
	}
	write("registry.yaml", manifest)
}
