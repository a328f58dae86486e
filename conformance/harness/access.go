package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Credentials runs "registry credentials", and returns the user's entry for an access file
// and the API key that the command generated.
func Credentials(t testing.TB, user string) (entry, key string) {
	t.Helper()
	result := Run(t, "credentials", user)
	words := strings.Fields(result.Stderr)
	if result.Code != 0 || len(words) == 0 {
		t.Fatalf("registry credentials: %+v", result)
	}
	return result.Stdout, words[len(words)-1]
}

// WriteFile replaces a file in one step and returns its path. A relative path
// lies in a new temporary folder.
func WriteFile(t testing.TB, path, text string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	err := os.WriteFile(path+".new", []byte(text), 0o600)
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// AwaitLog waits until the registry has logged a text.
func (r *Registry) AwaitLog(text string) {
	r.t.Helper()
	deadline := time.Now().Add(patience)
	for !strings.Contains(r.Log(), text) {
		if time.Now().After(deadline) {
			r.t.Fatalf("the registry did not log %q", text)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
