package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// item is one subject while it is being turned into a desired one.
type item struct {
	entry
	// pointer is the entry's JSON pointer, which leads to its line.
	pointer string
	subject registry.Subject
	// path is that of the schema file, relative to the working directory or absolute.
	path    string
	desired plan.DesiredSubject
	// source is nil for a text that does not parse, and is sent as it is.
	source *files.File
	// unlisted is set for a subject that comes from a glob or an import.
	unlisted bool
}

// unlistedItem is the subject of a file that has no entry of its own. The entry gives its name and settings.
func (l *loader) unlistedItem(e entry, pointer string, source *files.File) *item {
	e.File = l.folder.Name(source.Path)
	if !source.Main {
		e.File += "#" + source.Name
	}
	it := &item{entry: e, pointer: pointer, subject: registry.ParseSubject(e.Name), path: source.Path, source: source, unlisted: true}
	it.desired = e.withoutSchema()
	it.desired.Type = source.Format.Name()
	return it
}

// items validates the entries and reads their files. It keeps the manifest's order.
func (l *loader) items() ([]*item, error) {
	if err := l.validateSettings(l.doc.defaults(), "/defaults"); err != nil {
		return nil, err
	}
	// Globs come first, because an entry for one of their subjects builds on the glob's.
	entries := *l.doc.Subjects
	byEntry := make([][]*item, len(entries))
	globbed := map[registry.Subject]*item{}
	for i, e := range entries {
		err := l.validate(e, entryPointer(i))
		if err == nil && e.Files != "" {
			byEntry[i], err = l.expand(e, entryPointer(i))
		}
		if err != nil {
			return nil, err
		}
		for _, it := range byEntry[i] {
			globbed[it.subject] = it
		}
	}
	replaced := map[*item]bool{}
	for i, e := range entries {
		if e.Files != "" {
			continue
		}
		it, base, err := l.single(e, entryPointer(i), globbed)
		if err != nil {
			return nil, err
		}
		byEntry[i] = []*item{it}
		replaced[base] = true
	}
	items := slices.DeleteFunc(slices.Concat(byEntry...), func(it *item) bool { return replaced[it] })
	return items, l.checkDistinct(items)
}

func entryPointer(index int) string { return fmt.Sprint("/subjects/", index) }

// single reads the entry of one subject. If a glob gives that subject the same file, base is the item that this one replaces.
func (l *loader) single(e entry, pointer string, globbed map[registry.Subject]*item) (it, base *item, err error) {
	it = &item{entry: e, pointer: pointer, subject: registry.ParseSubject(e.Name)}
	address := pathFrom(l.folder.Dir, e.File)
	it.path, _ = files.Reader{FS: l.folder.FS, Dir: l.folder.Dir}.Split(address)
	it.settings = e.over(l.doc.defaults())
	if other := globbed[it.subject]; other != nil && other.path == it.path {
		base = other
		it.settings = e.over(base.settings).over(settings{Type: base.desired.Type})
	}
	it.desired = it.withoutSchema()
	if err := l.readSchema(it, address); err != nil {
		return nil, nil, l.errorAt(pointer+"/file", "%w", err)
	}
	if base != nil && e.Examples == nil {
		it.desired.Examples = base.desired.Examples
	}
	return it, base, l.readExamples(e, pointer, []*item{it})
}

func (l *loader) checkDistinct(items []*item) error {
	bySubject := map[registry.Subject]*item{}
	for _, it := range items {
		first := bySubject[it.subject]
		switch {
		case first == nil:
			bySubject[it.subject] = it
		case first.unlisted || it.unlisted:
			const advice = `duplicate subject %.300q, for %.300q and for %.300q; ` +
				`exclude or list one of them, or put {type} or {file} in the "name"`
			return l.errorAt(it.pointer+"/name", advice, it.Name, first.File, it.File)
		default:
			const advice = "duplicate subject %.300q, first listed on line %d; keep one of them"
			return l.errorAt(it.pointer+"/name", advice, it.Name, l.line(first.pointer+"/name"))
		}
	}
	return nil
}

// format is the one that the settings name, or nil if they name none.
func (s settings) format() (compat.Format, error) {
	if s.Type == "" {
		return nil, nil
	}
	return files.FormatNamed(s.Type)
}

// readSchema reads the item's file into the desired subject.
func (l *loader) readSchema(it *item, address string) error {
	if l.skipsInvalid && !fs.ValidPath(l.folder.Name(it.path)) {
		return fmt.Errorf("%.300q is outside the folder that is checked; keep the manifest above its files", it.File)
	}
	format, err := it.format()
	if err == nil {
		it.source, err = l.schemas.Pick(address, format)
	}
	switch {
	case err == nil:
		it.desired.Type = it.source.Format.Name()
		return nil
	case errors.Is(err, files.ErrUnknownFormat):
		return adviseType(err)
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(it.File, "*"):
		return fmt.Errorf(`%.300q is no file; for a glob, write "files" in place of "file"`, it.File)
	case it.infers() || l.skipsInvalid:
		return err
	}
	// With nothing to infer, the text need not parse here. It may have been migrated
	// from another registry as it was found, so the registry decides.
	it.desired.Type = it.Type
	if it.Type == "" {
		format = files.FormatOf(it.path)
	}
	if format != nil {
		it.desired.Type = format.Name()
	}
	it.desired.Text, _, err = textfile.Read(it.path)
	return err
}

func adviseType(err error) error {
	names := formats.Names()
	return fmt.Errorf(`%w; add "type: %s", %s`, err, names[0], phrase.List(names[1:], "or"))
}
