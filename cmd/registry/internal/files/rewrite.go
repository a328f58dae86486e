package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// Rewrite replaces the file's text atomically. The file keeps its encoding, line
// endings and permissions, and a symbolic link to it stays a link. A translated file is
// never rewritten.
func (f *File) Rewrite(text string) error {
	if err := f.Rewritable(); err != nil {
		return err
	}
	saved := text
	if f.lineEnding != "" {
		saved = strings.NewReplacer("\r\n", f.lineEnding, "\n", f.lineEnding).Replace(text)
	}
	if err := replace(f.Path, f.Encoding.Encode(saved)); err != nil {
		return fmt.Errorf("%s cannot be rewritten, and is as it was: %w", f.Path, err)
	}
	f.Text = text
	f.Written = text
	return nil
}

// Rewritable returns nil if a fix can be written to the file, and otherwise the reason why not.
func (f *File) Rewritable() error {
	if f.Language == "" {
		return nil
	}
	return fmt.Errorf("%s is left as it is, because a fix is JSON and would replace your %s source; make the change by hand",
		f.Path, f.Language)
}

func replace(path string, data []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	// A rename needs only a writable directory, so it would replace a read-only file too.
	writable := info.Mode().Perm()&0o200 != 0
	if !info.Mode().IsRegular() || !writable {
		return errors.New("it is not a writable file")
	}
	return atomicwriter.WriteFile(target, data, info.Mode().Perm())
}
