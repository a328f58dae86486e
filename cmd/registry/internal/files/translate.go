package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// declarations lists the schemas in a loaded file, and sets its Language and Inlined.
func (r Reader) declarations(f *File) ([]compat.Entry, error) {
	language, translated := languageOf(f.Format, f.Path, f.Written)
	if !translated {
		asWritten := func() (compat.Translation, error) { return compat.Translation{Text: f.Written}, nil }
		return []compat.Entry{{Main: true, Translate: asWritten}}, nil
	}
	f.Language = language.Title
	doc := compat.Document{Path: f.Path, Text: f.Written}
	imports := &inliner{reader: r, file: f, opened: map[string]compat.Document{absolute(f.Path): doc}}
	declarations, err := language.Read(doc, imports.open)
	return declarations, f.translationError(err)
}

// schema returns a copy of a loaded file that stands for one of its declarations.
func (f *File) schema(d compat.Entry) (*File, error) {
	translation, err := d.Translate()
	if err != nil {
		return nil, f.translationError(err)
	}
	schema := new(*f)
	schema.Name = d.Name
	schema.Main = d.Main
	schema.Nested = d.Nested
	schema.Text = translation.Text
	schema.origin = translation.Origin
	schema.links, err = linksOf(f.Format, schema.Text)
	schema.Outline = schema.links.Outline
	if err != nil {
		return nil, schema.Locate(err)
	}
	return schema, nil
}

// linksOf takes the names of a format that tells no more than an outline for the names of types.
func linksOf(format compat.Format, text string) (compat.Links, error) {
	if linker, ok := format.(compat.Linker); ok {
		return linker.Links(text)
	}
	outline, err := format.Outline(text)
	links := compat.Links{Outline: outline, Naming: compat.TypeNames}
	for _, name := range outline.Needs {
		links.Uses = append(links.Uses, compat.Use{Name: name, Address: name})
	}
	return links, err
}

// translationError turns the parse error of a [compat.Language] into an [*Error].
func (f *File) translationError(err error) error {
	invalid, ok := errors.AsType[*compat.ParseError](err)
	if !ok {
		return err
	}
	message := fmt.Sprintf("invalid %s: %s", f.Language, invalid.Message)
	return &Error{Path: invalid.Import, Position: invalid.Position, Message: message}
}

// inliner opens the imports of a file that is being translated.
type inliner struct {
	reader Reader
	file   *File
	// opened holds the documents so far, by absolute path.
	opened map[string]compat.Document
}

// open implements [compat.Opener].
func (in *inliner) open(importerPath, name string) (compat.Document, error) {
	path, err := in.find(importerPath, name)
	if err != nil {
		return compat.Document{}, err
	}
	if doc, ok := in.opened[absolute(path)]; ok {
		return doc, nil
	}
	data, err := in.reader.readBounded(path)
	if err != nil {
		return compat.Document{}, err
	}
	imported, err := decode(path, data)
	if err != nil {
		return compat.Document{}, err
	}
	doc := compat.Document{Path: path, Text: imported.Written}
	in.opened[absolute(path)] = doc
	in.file.Inlined = append(in.file.Inlined, path)
	in.file.inlinedTexts = append(in.file.inlinedTexts, doc.Text)
	return doc, nil
}

// find looks for an import beside its importer, and then in the included directories.
func (in *inliner) find(importerPath, name string) (string, error) {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") || strings.Contains(name, ":") {
		return "", errors.New("write a path that is relative to this file")
	}
	if formatByExtension(name) == nil {
		return "", errors.New("only a file with a schema's extension is imported")
	}
	missing := errors.New("there is no such file; correct the path, or add the folder where it starts with -I")
	for _, dir := range slices.Concat([]string{filepath.Dir(importerPath)}, in.reader.Include) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if in.reader.FS != nil && !fs.ValidPath(in.reader.nameOf(path)) {
			missing = errors.New("it is outside the repository; copy the file in")
			continue
		}
		info, err := in.reader.stat(path)
		if err == nil && info.Mode().IsRegular() {
			return path, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", unreadable(path, err)
		}
	}
	return "", missing
}

// choice says which of a file's schemas is wanted.
type choice struct {
	// name is a type's full name or its last part. If it is empty, the main schema is wanted.
	name string
	// required is unset if the name was given for another version of the file. It is then
	// ignored in a file that names no schemas.
	required bool
}

func (c choice) pick(path string, declarations []compat.Entry) (compat.Entry, error) {
	named := matching(declarations, func(d compat.Entry) bool { return d.Name != "" })
	found := matching(declarations, func(d compat.Entry) bool { return d.Main })
	if c.name != "" && (c.required || len(named) > 0) {
		found = matching(named, func(d compat.Entry) bool { return d.Name == c.name })
		if len(found) == 0 {
			found = matching(named, func(d compat.Entry) bool { return strings.HasSuffix(d.Name, "."+c.name) })
		}
	}
	// The file's own types are the ones to suggest, unless it only imports others.
	offered := matching(named, func(d compat.Entry) bool { return !d.Imported })
	if len(offered) == 0 {
		offered = named
	}
	var message string
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		message = fmt.Sprintf("%.200q could be %s; give the full name", c.name, listNames(found, "or"))
	case len(declarations) == 0:
		message = "the file declares no type, so there is no schema in it"
	case len(named) == 0:
		message = fmt.Sprintf("the file is one schema; leave out #%.200s", c.name)
	case c.name != "":
		message = fmt.Sprintf("the file declares no type %.200q; it has %s", c.name, listNames(offered, "and"))
	default:
		message = fmt.Sprintf("the file declares %s; pick one, as in %s#%.200s", listNames(offered, "and"), path, offered[0].Name)
	}
	return compat.Entry{}, &Error{Path: path, Message: message}
}

func matching(declarations []compat.Entry, keep func(compat.Entry) bool) []compat.Entry {
	return slices.DeleteFunc(slices.Clone(declarations), func(d compat.Entry) bool { return !keep(d) })
}

// listNames names the first few declarations for a message.
func listNames(declarations []compat.Entry, conjunction string) string {
	const most = 12
	var names []string
	for _, d := range declarations[:min(len(declarations), most)] {
		names = append(names, phrase.Clip(d.Name, 200))
	}
	if len(declarations) > most {
		names = append(names, fmt.Sprintf("%d more", len(declarations)-most))
	}
	return phrase.List(names, conjunction)
}

// Origin finds where the author wrote what is at a position of Text. In a translated file
// that may be in one of the Inlined files.
func (f *File) Origin(p compat.Position) compat.Origin {
	if f.origin == nil {
		return compat.Origin{Path: f.Path, Position: p}
	}
	return f.origin(p)
}

// editedSource is an edited Text as it would stand in the file. It is empty for a translated file.
func (f *File) editedSource(text string) string {
	if f.Language != "" {
		return ""
	}
	return f.asWritten(text)
}

// LocateReport points the findings and warnings of a report about Text to the author's source.
// Of a fix or a route for a translated file it keeps only the description, since the text is JSON.
func (f *File) LocateReport(report *check.Report) {
	report.Locate(f.Path)
	fixes := report.Fixes()
	for i := range fixes {
		fixes[i].Schema = f.editedSource(fixes[i].Schema)
	}
	report.SetFixes(fixes)
	if report.Route != nil {
		for i, step := range report.Route.Steps {
			report.Route.Steps[i].Schema = f.editedSource(step.Schema)
		}
	}
	if f.Language == "" {
		return
	}
	locate := func(remark *check.Remark) {
		origin := f.Origin(compat.Position{Line: remark.Line, Column: remark.Column})
		remark.File = origin.Path
		remark.Line = origin.Position.Line
		remark.Column = origin.Position.Column
		if origin.Path != f.Path { // A remark with a column is printed with that line of this file.
			remark.Column = 0
		}
	}
	for i := range report.Findings {
		locate(&report.Findings[i].Remark)
	}
	for i := range report.Warnings {
		locate(&report.Warnings[i].Remark)
	}
}
