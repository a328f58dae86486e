package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
)

// expand makes an item of each schema that an entry's glob matches.
func (l *loader) expand(e entry, pointer string) ([]*item, error) {
	names, err := match(l.folder.FS, e.Files, e.Exclude)
	if err != nil {
		return nil, l.errorAt(pointer+"/files", "%w", err)
	}
	if len(names) == 0 {
		return nil, l.errorAt(pointer+"/files", "%.300q matches no file in %s; correct it, or remove the entry", e.Files, l.folder.Title())
	}
	e.settings = e.over(l.doc.defaults())
	format, err := e.format()
	if err != nil {
		return nil, l.errorAt(pointer+"/type", "%w", err)
	}
	var items []*item
	var faults []error
	for _, name := range names {
		schemas, err := l.readMatch(l.folder.Path(name), format)
		faults = append(faults, err)
		for _, schema := range schemas {
			named := e
			named.Name, err = l.placeOf(schema).subjectName(e.Name)
			if err != nil {
				return nil, l.errorAt(pointer+"/name", "%w", err)
			}
			items = append(items, l.unlistedItem(named, pointer, schema))
		}
	}
	if err := files.Join(faults...); err != nil && !l.skipsInvalid {
		return nil, l.errorAt(pointer+"/files", "%w", err)
	}
	return items, l.readExamples(e, pointer, items)
}

// readMatch reads the schemas of a file that a glob has matched. It never passes over a file
// quietly, since a schema with a typo can look like something else, and would then be pruned.
func (l *loader) readMatch(path string, format compat.Format) ([]*files.File, error) {
	var undetected error
	if format == nil {
		format, undetected = files.Reader{FS: l.folder.FS, Dir: l.folder.Dir}.Detect(path)
	}
	if undetected != nil && l.skipsInvalid {
		return nil, undetected
	}
	schemas, err := l.schemas.Add(path, format)
	hasSyntaxError := err != nil && !errors.Is(err, files.ErrUnknownFormat)
	if undetected != nil && !hasSyntaxError {
		return nil, fmt.Errorf(`%w; add it to "exclude", or give the entry a "type"`, undetected)
	}
	return subjectsOf(schemas), err
}

// subjectsOf picks the schemas of one file that become subjects: the main one, or without one all.
func subjectsOf(schemas []*files.File) []*files.File {
	if i := slices.IndexFunc(schemas, func(f *files.File) bool { return f.Main }); i >= 0 {
		return schemas[i : i+1]
	}
	return schemas
}

// match lists the files that a glob matches and no exclusion does. It fails at a link that leads out of the folder.
func match(folder fs.FS, glob string, exclude []string) ([]string, error) {
	names, err := matchWithLinks(folder, glob, exclude)
	if err != nil {
		return nil, err
	}
	var regular []string
	for _, name := range names {
		info, err := fs.Stat(folder, name)
		if err != nil {
			const advice = `copy the file in, or add it to "exclude"`
			return nil, fmt.Errorf("%.300q is a link that leads out of the manifest's folder, or nowhere; %s", name, advice)
		}
		if info.Mode().IsRegular() {
			regular = append(regular, name)
		}
	}
	return regular, nil
}

// matchWithLinks lists all that a glob matches apart from folders. A wildcard enters no
// linked or hidden folder, and no node_modules.
func matchWithLinks(folder fs.FS, glob string, exclude []string) ([]string, error) {
	patterns := append([]string{glob}, exclude...)
	for i, pattern := range patterns {
		patterns[i] = path.Clean(pattern)
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%.300q is no valid glob; close its brackets, or put a backslash before them", pattern)
		}
		if !fs.ValidPath(patterns[i]) {
			return nil, fmt.Errorf("%.300q leads out of the manifest's folder; keep the manifest above its files", pattern)
		}
	}
	glob, exclude = patterns[0], patterns[1:]
	start, _ := doublestar.SplitPattern(glob)
	var names []string
	err := fs.WalkDir(folder, start, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%.300q cannot be read, or is a link that leads out of the manifest's folder: %w", name, err)
		}
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		isPassedOver := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		switch skipped := name != start && (isPassedOver || slices.ContainsFunc(exclude, matches)); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && !entry.IsDir() && name != FileName && matches(glob):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// escapeGlob makes a glob that matches only the given name.
var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace
