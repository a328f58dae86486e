package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// TestCompletion loads each script in its shell and asks it about the line in
// $LINE. Without a terminal, bash and zsh are given what their editors would set.
func TestCompletion(t *testing.T) {
	t.Parallel()
	bin, registry := t.TempDir(), harness.Start(t)
	if err := os.Symlink(harness.Binary(t), filepath.Join(bin, "registry")); err != nil {
		t.Fatal(err)
	}
	for _, subject := range []string{"orders", ":.eu:orders"} {
		registry.Call(t, "POST", harness.SubjectPath(subject)+"/versions", map[string]string{"schema": `"int"`}, nil)
	}
	for shell, script := range map[string]string{
		"bash": `source <(registry completion bash); COMP_LINE=$LINE COMP_POINT=${#LINE}; _registry registry; echo "${COMPREPLY[@]}"`,
		"zsh": `compdef() { :; }; compadd() { print -r -- ${(P)2}; }; source <(registry completion zsh)
			words=("${(@s: :)LINE}") CURRENT=$#words; _registry`,
		"fish": `registry completion fish | source; echo (complete -C $LINE)`,
	} {
		t.Run(shell, func(t *testing.T) {
			path := harness.Tool(t, shell)
			for line, want := range map[string]string{
				"registry hist":                                 "history",
				"registry completion ":                          "bash fish zsh",
				"registry plan --fa":                            "--fail-on-drift",
				"registry get --url " + registry.URL + " or":    "orders",
				"registry get --url=" + registry.URL + " :.eu:": ":.eu:orders",
			} {
				if shell == "bash" { // It replaces only what follows a colon.
					want = strings.TrimPrefix(want, ":.eu:")
				}
				command := exec.CommandContext(t.Context(), path, "-c", script)
				command.Env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LINE=" + line}
				output, err := command.CombinedOutput()
				if got := slices.Sorted(strings.FieldsSeq(string(output))); err != nil || strings.Join(got, " ") != want {
					t.Errorf("%q completes to %q (%v), want %q", line, output, err, want)
				}
			}
		})
	}
}
