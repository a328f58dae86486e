package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEachSourceOfASettingWinsOverThoseBelowIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "serve.yaml")
	if err := os.WriteFile(file, []byte("\uFEFFlisten: file:3\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(want string, flags ...string) {
		t.Helper()
		var parsed commands
		if _, err := parse(&parsed, append([]string{"serve"}, flags...), streams{}); err != nil || parsed.Serve.Listen != want {
			t.Errorf("--listen is %q (%v), want %q", parsed.Serve.Listen, err, want)
		}
	}
	t.Setenv("REGISTRY_IMAGE_LISTEN", "image:1")
	expect("image:1")
	t.Setenv("SCHEMA_REGISTRY_LISTENERS", "http://confluent:2")
	expect("confluent:2")
	t.Setenv("SCHEMA_REGISTRY_LISTENERS", "malformed, which counts only if it is used")
	expect("file:3", "--config", file)
	t.Setenv("REGISTRY_CONFIG", file)
	expect("file:3")
	t.Setenv("REGISTRY_LISTEN", "variable:4")
	expect("variable:4")
	expect("flag:5", "--listen", "flag:5")
}

func TestABadVariableStopsOnlyTheCommandsThatReadIt(t *testing.T) {
	for _, name := range []string{"REGISTRY_LOG_FORMAT", "REGISTRY_IN_USE_FOR"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "nonsense")
			if _, err := parse(&commands{}, []string{"subjects"}, streams{}); err != nil {
				t.Errorf("subjects: %v", err)
			}
			if _, err := parse(&commands{}, []string{"serve"}, streams{}); err == nil {
				t.Error("serve took the value")
			}
		})
	}
}
