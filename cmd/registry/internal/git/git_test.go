package git

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

// commit makes a repository with one commit of the files, where "-> " starts the target of a link.
func commit(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(text), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, line := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"} {
		if _, err := output(t.Context(), dir, strings.Fields(line)...); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, dir string) *Revision {
	t.Helper()
	revision, err := Open(t.Context(), dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { revision.Close() })
	return revision
}

func TestRevisionIsTheDirectoryAsCommitted(t *testing.T) {
	dir := commit(t, map[string]string{"top": "", "s/a b.json": "one\n", "s/é/x/c": "two", "s/empty": ""})
	if err := os.WriteFile(filepath.Join(dir, "s", "a b.json"), []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_DIR", filepath.Join(dir, ".git")) // As in a hook.
	revision := open(t, filepath.Join(dir, "s"))
	if err := fstest.TestFS(revision, "a b.json", "é/x/c", "empty"); err != nil {
		t.Error(err)
	}
	if data, err := fs.ReadFile(revision, "a b.json"); string(data) != "one\n" || revision.Prefix != "s/" {
		t.Errorf("read %q under %q, %v", data, revision.Prefix, err)
	}
}

func TestLinksStayInside(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows restricts symbolic links")
	}
	dir := commit(t, map[string]string{"top": "", "s/d/a": "text", "s/e": "-> d", "s/up": "-> ../top", "s/loop": "-> loop"})
	revision := open(t, filepath.Join(dir, "s"))
	for name, want := range map[string]error{"e/a": nil, "up": errEscapes, "loop": errLinkLoop, "e/b": fs.ErrNotExist} {
		if _, err := fs.ReadFile(revision, name); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", name, err, want)
		}
	}
}

func TestUnknownRevisions(t *testing.T) {
	dir := commit(t, map[string]string{"a": ""})
	for _, name := range []string{"nope", "HEAD~1", "--all", "HEAD..HEAD", ""} {
		if _, err := Open(t.Context(), dir, name); err == nil || !strings.Contains(err.Error(), "knows no revision") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}
