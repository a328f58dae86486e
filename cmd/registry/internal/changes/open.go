package changes

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/git"
)

// Sides opens the two trees of a check. The caller must close it, even after an error.
type Sides struct {
	// Include lists further folders to look for imports in. Each side takes its own copy where it has one.
	Include []string
	// Old and New are set by OpenFolders and OpenRevision.
	Old, New *files.Tree

	closers []func() error
}

// Close lets go of the folders and ends git. Nothing was written through them, so no error matters.
func (s *Sides) Close() {
	for _, closeOne := range s.closers {
		_ = closeOne()
	}
}

// OpenFolders reads two folders on the disk.
func (s *Sides) OpenFolders(oldDir, newDir string) error {
	folders, err := s.open(oldDir, newDir)
	if err != nil {
		return err
	}
	old, newer := folders[0], folders[1]
	if sameDir(oldDir, newDir) {
		return fmt.Errorf("%s and %s are the same folder; name the old one and the new one", oldDir, newDir)
	}
	old.Ignored = nested(old, newer)
	newer.Ignored = nested(newer, old)

	oldLibraries, err := s.open(slices.Concat(files.Side{Own: oldDir, Other: newDir}.Includes(s.Include))...)
	if err != nil {
		return err
	}
	newLibraries, err := s.open(slices.Concat(files.Side{Own: newDir, Other: oldDir}.Includes(s.Include))...)
	if err != nil {
		return err
	}
	return s.read(old, newer, oldLibraries, newLibraries)
}

// OpenRevision reads a folder on the disk, and the same folder in a git revision.
func (s *Sides) OpenRevision(ctx context.Context, dir, revision string) error {
	folders, err := s.open(append([]string{dir}, s.Include...)...)
	if err != nil {
		return err
	}
	newer, newLibraries := folders[0], folders[1:]
	old, err := s.openInRevision(ctx, dir, revision)
	if err != nil {
		return err
	}
	newer.Ignored, err = git.Ignored(ctx, dir)
	if err != nil {
		return err
	}
	var oldLibraries []files.Folder
	for _, library := range s.Include {
		if !git.SameRepository(ctx, dir, library) {
			continue
		}
		earlier, err := s.openInRevision(ctx, library, revision)
		if err != nil {
			return err
		}
		oldLibraries = append(oldLibraries, earlier)
	}
	return s.read(old, newer, append(oldLibraries, newLibraries...), newLibraries)
}

// read finds the schemas of both sides. As a last resort the old side takes an import from the
// new one, where it may have been vendored only now.
func (s *Sides) read(old, newer files.Folder, oldLibraries, newLibraries []files.Folder) (err error) {
	s.New, err = files.ReadTree(newer, newLibraries...)
	if err != nil {
		return err
	}
	// Faulty buf settings in the old tree cannot be mended, and its imports are found without them.
	s.Old, _ = files.ReadTree(old, append(oldLibraries, newer)...)
	return nil
}

func (s *Sides) open(dirs ...string) ([]files.Folder, error) {
	var folders []files.Folder
	for _, dir := range dirs {
		folder, closeFolder, err := files.OpenFolder(dir)
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, closeFolder)
		folders = append(folders, folder)
	}
	return folders, nil
}

func (s *Sides) openInRevision(ctx context.Context, dir, name string) (files.Folder, error) {
	revision, err := git.Open(ctx, dir, name)
	if err != nil {
		return files.Folder{}, err
	}
	s.closers = append(s.closers, revision.Close)
	return files.Folder{FS: revision, Dir: filepath.Join("git:"+name, revision.Prefix)}, nil
}

func sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// nested lists the name of the inner folder in the outer one, if it lies there, since its files are not the outer's.
func nested(outer, inner files.Folder) []string {
	if name, ok := outer.Holds(inner); ok {
		return []string{name}
	}
	return nil
}
