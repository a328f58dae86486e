package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// authoredFiles has the name under which each translated source has been written, by its
// content. Many subjects often come from one file of Avro IDL.
type authoredFiles map[string]string

// place points an entry at its author's source, and lists the files to write for that. It
// returns the stored text instead if the source could not be read again from there.
func (a authoredFiles) place(e *entry, s plan.DesiredSubject, stem string, stored []outputFile) []outputFile {
	source := *s.Source
	format, err := files.FormatNamed(s.Type)
	if err != nil || !source.StandsAlone(format) {
		return stored
	}
	if source.RefersToItself(format, s.Text) { // It does so by a name that its file no longer has.
		return stored
	}
	if source.Language == "" {
		return []outputFile{{name: e.File, text: source.Text}}
	}
	extension := strings.ToLower(path.Ext(source.Path))
	if named := files.FormatOf("schema" + extension); named == nil || named.Name() != format.Name() || !isSafeToWrite(source) {
		return stored
	}

	var outputs []outputFile
	key := model.Encode(sources.Source{Path: source.Path, Text: source.Text, Imports: source.Imports})
	if a[key] == "" {
		a[key] = stem + extension
		if len(source.Imports) > 0 || source.Entry != "" {
			a[key] = path.Join(stem+".source", source.Path)
		}
		outputs = append(outputs, outputFile{name: a[key], text: source.Text})
		for _, imported := range source.Imports {
			outputs = append(outputs, outputFile{name: path.Join(stem+".source", imported.Path), text: imported.Text})
		}
	}
	e.File = a[key]
	if source.Entry != "" {
		e.File = fmt.Sprint(e.File, "#", source.Entry)
	}
	return outputs
}

// isSafeToWrite reports whether every file system takes a source's paths, which whoever registered it has chosen.
func isSafeToWrite(source sources.Source) bool {
	paths := []string{source.Path}
	for _, imported := range source.Imports {
		paths = append(paths, imported.Path)
	}
	seen := map[string]bool{}
	for _, name := range paths {
		isUnportable := func(step string) bool { return !isPortable(step) }
		if seen[strings.ToLower(name)] || files.FormatOf(name) == nil || slices.ContainsFunc(strings.Split(name, "/"), isUnportable) {
			return false
		}
		seen[strings.ToLower(name)] = true
	}
	return true
}
