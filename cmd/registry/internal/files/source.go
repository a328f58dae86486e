package files

import (
	"path/filepath"

	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// AuthorSource is what a registry keeps beside the text of this schema. Its paths say no more
// about the author's disk than it takes to find the imports.
func (f *File) AuthorSource() *sources.Source {
	top := filepath.Dir(absolute(f.Path))
	for _, path := range f.Inlined {
		for !within(top, absolute(path)) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	fromTop := func(path string) string {
		relative, _ := filepath.Rel(top, absolute(path)) // A file on another volume gets no path, and the registry says so.
		return filepath.ToSlash(relative)
	}
	source := &sources.Source{Path: fromTop(f.Path), Language: f.Language, Entry: f.Name}
	if f.Written != f.Text {
		source.Text = f.Written
	}
	for i, path := range f.Inlined {
		source.Imports = append(source.Imports, sources.Import{Path: fromTop(path), Text: f.inlinedTexts[i]})
	}
	return source
}
