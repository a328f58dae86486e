// Package manifest reads and writes registry.yaml and the schema files beside it.
//
// [Load] goes from the files to what the plan route takes: globs expanded, texts in place
// of paths, references inferred, and each subject after those that it refers to. It
// never asks a registry, and each of its errors starts with a file and a line.
// [Write] goes the other way, and [Draft] makes a manifest for a folder that has none.
//
// Every YAML scalar is read as the text that was typed, so 007 and 1.10 stay
// what they are in a name or a property. Only an example's record has typed values.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// FileName is what a manifest is usually called.
const FileName = "registry.yaml"

// Loaded is a manifest with its files read.
type Loaded struct {
	plan.Manifest
	// Origins says where each subject comes from, by the subject's name.
	Origins map[string]Origin
}

// Origin is the file of a subject.
type Origin struct {
	Path string
	// File is nil for a text that does not parse, and is sent as it is.
	File *files.File
	// Unlisted is the "file" of the entry that the subject would have, if it comes from a
	// glob or an import. It is empty if the subject has an entry.
	Unlisted string
}

// Load reads a manifest and the files that it lists.
func Load(path string) (Loaded, error) {
	text, _, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		const advice = "name one with -f, or write one with `registry init` or `registry export DIR`"
		return Loaded{}, fmt.Errorf("there is no manifest at %s; %s", path, advice)
	}
	if err != nil {
		return Loaded{}, err
	}
	return loadText(path, text)
}

// loadText is [Load] for a manifest that need not be saved yet.
func loadText(path, text string) (Loaded, error) {
	y, doc, err := parse(path, text)
	if err != nil {
		return Loaded{}, err
	}
	folder, closeFolder, err := files.OpenFolder(filepath.Dir(path))
	if err != nil {
		return Loaded{}, err
	}
	defer closeFolder() //nolint:errcheck // Nothing was written through it.
	l := &loader{yamlFile: y, doc: doc, folder: folder}
	outside, err := l.findRoots()
	if err != nil {
		return Loaded{}, err
	}
	for _, dir := range outside {
		library, closeLibrary, err := files.OpenFolder(dir)
		if err != nil {
			return Loaded{}, y.errorAt("/include", "%w", err)
		}
		defer closeLibrary() //nolint:errcheck // As above.
		l.libraries = append(l.libraries, library)
	}
	l.schemas = disk{files.Reader{FS: folder.FS, Dir: folder.Dir, Include: append(l.roots, folder.Dir)}}

	items, err := l.items()
	if err != nil {
		return Loaded{}, err
	}
	ordered, err := l.link(items)
	if err != nil {
		return Loaded{}, err
	}
	consumers, err := l.consumers()
	if err != nil {
		return Loaded{}, err
	}
	loaded := Loaded{Manifest: plan.Manifest{Owns: doc.Owns, Consumers: consumers}, Origins: map[string]Origin{}}
	for _, it := range ordered {
		origin := Origin{Path: it.path, File: it.source}
		if it.source != nil {
			it.desired.Text = it.source.Text
			it.desired.Source = it.source.AuthorSource()
		}
		if it.unlisted {
			origin.Unlisted = it.File
		}
		loaded.Subjects = append(loaded.Subjects, it.desired)
		loaded.Origins[it.Name] = origin
	}
	return loaded, nil
}

// loader turns a parsed manifest into items.
type loader struct {
	*yamlFile
	doc document
	// folder holds the manifest. Globs and imports stay inside it, and inside the libraries.
	folder files.Folder
	// roots and libraries are the include roots inside and outside the folder.
	roots     []string
	libraries []files.Folder
	schemas   schemaReader
	// skipsInvalid is set for a check, which tells by itself whether an invalid file matters.
	skipsInvalid bool
}

// findRoots sets the include roots inside the folder, and returns the others.
func (l *loader) findRoots() (outside []string, err error) {
	for i, root := range l.doc.Include {
		dir := pathFrom(l.folder.Dir, root)
		name := l.folder.Name(dir)
		if !fs.ValidPath(name) {
			outside = append(outside, dir)
			continue
		}
		if info, err := fs.Stat(l.folder.FS, name); err != nil || !info.IsDir() {
			const advice = "%.300q is no folder, or is a link that leads out of the manifest's; correct it, or vendor the imports"
			return nil, l.errorAt(fmt.Sprint("/include/", i), advice, root)
		}
		l.roots = append(l.roots, dir)
	}
	return outside, nil
}

// schemaReader reads schema files, from the disk or into a [files.Tree].
type schemaReader interface {
	// Add reads all the schemas of a file, and Pick one of them.
	Add(path string, format compat.Format) ([]*files.File, error)
	Pick(address string, format compat.Format) (*files.File, error)
}

// disk is the [schemaReader] of a plan.
type disk struct{ inFolder files.Reader }

func (d disk) Add(path string, format compat.Format) ([]*files.File, error) {
	return d.inFolder.ReadAll(path, format)
}

// Pick reads a file wherever it is, since the manifest names it. What that file imports is still confined.
func (d disk) Pick(address string, format compat.Format) (*files.File, error) {
	path, _ := files.Reader{}.Split(address)
	folder := files.Folder{FS: d.inFolder.FS, Dir: d.inFolder.Dir}
	if _, err := fs.Stat(folder.FS, folder.Name(path)); err == nil {
		return d.inFolder.Read(address, format)
	}
	file, err := files.Read(address, format)
	if err == nil && len(file.Inlined) > 0 {
		return nil, fmt.Errorf("%s has imports, and is outside the manifest's folder; keep the manifest above its files", path)
	}
	return file, err
}
