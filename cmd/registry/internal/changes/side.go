package changes

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
)

// side is the old or the new tree.
type side struct {
	*files.Tree
	// schemas has each after those that it imports.
	schemas []*files.File
	// byKey finds a schema by [side.key], and byType by the name of any type that it defines.
	byKey  map[string]*files.File
	byType map[string][]*files.File

	// subjects holds what the manifest lists, by schema, and bySubject the other way round.
	subjects  map[*files.File][]manifest.Listing
	bySubject map[string]*files.File
	// unlisted has the manifest's defaults for all other schemas.
	unlisted manifest.Listing
}

func (s *side) readManifest() error {
	listings, unlisted, err := manifest.ListingsIn(s.Tree)
	s.unlisted = unlisted
	s.subjects = map[*files.File][]manifest.Listing{}
	s.bySubject = map[string]*files.File{}
	for _, listing := range listings {
		s.subjects[listing.File] = append(s.subjects[listing.File], listing)
		s.bySubject[listing.Name] = listing.File
	}
	return err
}

func (s *side) link() {
	s.schemas, _ = s.Link() // Only the faults of changed schemas count, and each schema tells its own.
	s.byKey = map[string]*files.File{}
	s.byType = map[string][]*files.File{}
	for _, f := range s.schemas {
		s.byKey[s.key(f)] = f
		for _, name := range typesOf(f) {
			s.byType[name] = append(s.byType[name], f)
		}
	}
}

// key is the same for a schema in both trees, unless it has moved.
func (s *side) key(f *files.File) string { return s.Name(f.Path) + "#" + f.Name }

// typesOf lists the names of all types that a schema defines.
func typesOf(f *files.File) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Types(), f.Outline.Defines))))
}

// counterpart is the path in this tree that a path in the other one has.
func (s *side) counterpart(other *side, path string) string { return s.Path(other.Name(path)) }

// adopt reads the files that are schemas only in the other tree. It reports whether there were any.
func (s *side) adopt(other *side) bool {
	known := map[string]bool{}
	for _, f := range s.schemas {
		known[f.Path] = true
	}
	adopted := false
	for _, f := range other.schemas {
		path := s.counterpart(other, f.Path)
		if known[path] {
			continue
		}
		known[path] = true
		info, err := fs.Stat(s.FS, s.Name(path))
		omission, _ := s.Omitted(path)
		if err == nil && info.Mode().IsRegular() || omission.Reason == files.StraySymlink {
			_, _ = s.Add(path, f.Format) // The tree keeps a failure among its omissions.
			adopted = true
		}
	}
	return adopted
}

// invalid lists the files that are meant as schemas and cannot be read.
func (s *side) invalid() []files.Omission {
	return slices.DeleteFunc(s.LeftOut(), func(o files.Omission) bool { return o.Reason != files.Invalid })
}

// invalidAt returns the error of the file at a path, or nil if it is sound or absent.
func (s *side) invalidAt(path string) error {
	omission, _ := s.Omitted(path)
	return omission.Err
}

// sameBytes reports whether the file at a path of the new tree is the same in the old one.
func (c *comparison) sameBytes(path string) bool {
	after, err := c.newer.Bytes(path)
	if err != nil {
		return false
	}
	before, err := c.old.Bytes(c.old.counterpart(c.newer, path))
	return err == nil && (bytes.Equal(before, after) || sameText(string(before), string(after)))
}

// newlyInvalid lists the errors of the unreadable files that are not as they were.
func (c *comparison) newlyInvalid() []error {
	var faults []error
	for _, omission := range c.newer.invalid() {
		if c.sameBytes(omission.Path) {
			c.unsound = append(c.unsound, omission.Path)
		} else {
			faults = append(faults, omission.Err)
		}
	}
	return faults
}
