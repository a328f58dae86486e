package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// commitAll makes the working directory a repository, with its files in one commit on main.
func commitAll(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, line := range []string{"init -qb main", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"} {
		if out, err := exec.CommandContext(t.Context(), "git", strings.Fields(line)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
}

func readYAML[T any](t *testing.T, name string) (value T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err == nil {
		err = yaml.Unmarshal(data, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPreCommitHook(t *testing.T) {
	hooks := readYAML[[]struct{ Entry string }](t, ".pre-commit-hooks.yaml")
	t.Chdir(t.TempDir())
	writeFile(t, "count.avsc", `"long"`)
	commitAll(t)
	for text, want := range map[string]int{`"double"`: 0, `"int"`: exitRefused} {
		writeFile(t, "count.avsc", text)
		var out bytes.Buffer
		if got := run(t.Context(), strings.Fields(hooks[0].Entry)[1:], streams{out: &out, err: &out}); got != want {
			t.Errorf("%s exits with %d:\n%s", text, got, &out)
		}
	}
}

// The action's last step runs in a clone that lacks the base branch, with folder names that a shell would interpret.
func TestGitHubAction(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the folder names are not allowed on Windows")
	}
	type step struct{ Run string }
	steps := readYAML[struct{ Runs struct{ Steps []step } }](t, "action.yml").Runs.Steps
	script := steps[len(steps)-1].Run
	if strings.Contains(script, "${{") {
		t.Fatal("an expression in the script would be read as code")
	}
	const folder, library = `-a "b" $(touch ran)`, "c; touch ran"
	t.Chdir(t.TempDir())
	writeFile(t, filepath.Join(folder, "a.proto"), `syntax = "proto3"; import "b.proto"; message A { B b = 1; }`)
	writeFile(t, filepath.Join(library, "b.proto"), `syntax = "proto3"; message B { int64 n = 1; }`)
	commitAll(t)
	clone, temp := t.TempDir(), t.TempDir()
	const prepare = `git branch base && git clone -q --single-branch . "$1" && mkdir "$2" && ln -s "$(command -v registry)" "$2"`
	setup := exec.CommandContext(t.Context(), "bash", "-c", prepare, "-", clone, filepath.Join(temp, "schema-registry"))
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir(clone)
	writeFile(t, filepath.Join(library, "b.proto"), `syntax = "proto3"; message B { string n = 1; }`)

	action := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	action.Env = append(action.Environ(),
		"RUNNER_TEMP="+temp, "DIRECTORY="+folder, "INCLUDE="+library+"\n", "AGAINST=base", "LEVEL=", "STRICT=true")
	out, _ := action.CombinedOutput()
	if action.ProcessState.ExitCode() != exitRefused || !strings.Contains(string(out), "::error file="+folder+"/a.proto,line=1") {
		t.Errorf("%v:\n%s", action.ProcessState, out)
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("an input was run as a command")
	}
}

// BenchmarkCheckAgainstGit checks 1,000 files, each of which imports one shared type and has 20 fields of its own.
func BenchmarkCheckAgainstGit(b *testing.B) {
	formats := map[string]func(name, sharedType string) string{
		"avsc": func(name, sharedType string) string {
			fields := fmt.Sprintf(`{"name":"shared","type":%q}`, sharedType)
			for i := range 20 {
				fields += fmt.Sprintf(`,{"name":"f%d","type":"string"}`, i)
			}
			return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, fields)
		},
		"proto": func(name, sharedType string) string {
			text := `syntax = "proto3";`
			if sharedType == "Shared" {
				text += `import "Shared.proto";`
			}
			text += fmt.Sprintf("message %s { %s shared = 1;", name, strings.ReplaceAll(sharedType, "long", "int64"))
			for i := range 20 {
				text += fmt.Sprintf("string f%d = %d;\n", i, i+2)
			}
			return text + "}"
		},
		"json": func(_, sharedType string) string {
			shared := map[string]string{"Shared": `{"$ref":"../Shared.json"}`, "long": `{"type":"integer"}`, "string": `{"type":"string"}`}
			fields := `"shared":` + shared[sharedType]
			for i := range 20 {
				fields += fmt.Sprintf(`,"f%d":{"type":"string"}`, i)
			}
			return fmt.Sprintf(`{"type":"object","additionalProperties":false,"properties":{%s}}`, fields)
		},
	}
	for extension, schema := range formats {
		b.Run(extension, func(b *testing.B) {
			b.Chdir(b.TempDir())
			shared := "Shared." + extension
			writeFile(b, shared, schema("Shared", "long"))
			for i := range 999 {
				writeFile(b, fmt.Sprintf("team%d/M%d.%s", i%20, i, extension), schema(fmt.Sprint("M", i), "Shared"))
			}
			commitAll(b)
			measure := func(name, sharedText, want string) {
				b.Run(name, func(b *testing.B) {
					writeFile(b, shared, sharedText)
					for b.Loop() {
						var out bytes.Buffer
						run(b.Context(), []string{"check", "--against", "git:main"}, streams{out: &out, err: &out})
						if !strings.Contains(out.String(), want) {
							b.Fatal(&out)
						}
					}
				})
			}
			measure("unchanged", schema("Shared", "long"), "compatible: 1000 unchanged")
			measure("all_follow", schema("Shared", "long")+"\n", "\ncompatible: 1 changed, 999 dependants")
			measure("all_break", schema("Shared", "string"), "incompatible (1000 schemas)")
		})
	}
}
