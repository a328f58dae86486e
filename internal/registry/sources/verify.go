package sources

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on one source.
const (
	maxBytes     = 4 << 20
	maxImports   = 1000
	maxNameBytes = 1024
)

// verify makes sure that a source gives the text that was sent with it. The registration has
// already tied that text to its version.
func verify(v *registry.View, source Source, schemaType, sent string) error {
	if err := source.validate(); err != nil {
		return err
	}
	if source.Language == "" && source.Text == sent {
		return nil
	}
	key := append(storage.Blob{"source gives", schemaType, sent}, source.blob()...).Digest()
	_, err := registry.Remember(v, key, func() (struct{}, error) {
		if err := source.gives(schemaType, sent); err != nil {
			return struct{}{}, errcode.Unprocessable.Errorf("It cannot be verified, because %.500v.", err)
		}
		return struct{}{}, nil
	})
	return err
}

func (s Source) validate() error {
	size := 0
	for _, text := range s.texts() {
		size += len(text)
	}
	if size > maxBytes || len(s.Imports) > maxImports || len(s.Entry) > maxNameBytes {
		return errcode.Unprocessable.Errorf("A source may have %d MiB, %d imports, and names of %d bytes.",
			maxBytes>>20, maxImports, maxNameBytes)
	}
	if s.Language == "" && (len(s.Imports) > 0 || s.Entry != "") {
		return errcode.Unprocessable.Errorf(`Only a source with a "language" has "imports" or an "entry".`)
	}
	seen := map[string]bool{}
	for _, doc := range s.documents() {
		unnamed := doc.Path == "" && len(s.Imports) == 0
		if !unnamed && (!fs.ValidPath(doc.Path) || len(doc.Path) > maxNameBytes || seen[doc.Path]) {
			return errcode.Unprocessable.Errorf("Each of its files needs a short, relative path of its own, unlike %.200q.", doc.Path)
		}
		seen[doc.Path] = true
	}
	return nil
}

// gives says why the source does not give a text, or returns nil if it does.
func (s Source) gives(schemaType, want string) error {
	text, err := s.sentAs(schemaType, want)
	if err != nil {
		return err
	}
	if !formats.SameButForLayout(text, want) {
		return errors.New("it gives another schema than the one that was sent")
	}
	return nil
}

// sentAs is the text that a client sends for the source. It refers to its own file as the schema does.
func (s Source) sentAs(schemaType, schema string) (string, error) {
	format := formatNamed(schemaType)
	if format == nil {
		return "", fmt.Errorf("the schema type %.80q is unknown", schemaType)
	}
	text, err := s.translate(format, true)
	if err != nil {
		return "", err
	}
	return localized(format, text, schema), nil
}

// StandsAlone reports whether the source can be translated with its files at their paths, and no include roots.
func (s Source) StandsAlone(format compat.Format) bool {
	if len(s.Imports) == 0 {
		return true
	}
	_, err := s.translate(format, false)
	return err == nil
}

// RefersToItself reports whether the source names its own file, which its stored text does not.
func (s Source) RefersToItself(format compat.Format, stored string) bool {
	if _, ok := format.(compat.Binder); !ok {
		return false
	}
	text, err := s.translate(format, true)
	return err == nil && localized(format, text, stored) != text
}

// translate returns the text that a registry takes for the source. With anyRoot, an import that
// is not beside its importer may start in any folder, since the author's include roots are not known.
func (s Source) translate(format compat.Format, anyRoot bool) (string, error) {
	if s.Language == "" {
		return s.Text, nil
	}
	var languages []compat.Language
	if translator, ok := format.(compat.Translator); ok {
		languages = translator.Languages()
	}
	at := slices.IndexFunc(languages, func(l compat.Language) bool { return l.Title == s.Language })
	if at < 0 {
		return "", fmt.Errorf("this registry does not read %.80q", s.Language)
	}
	documents := s.documents()
	open := func(importer, name string) (compat.Document, error) {
		beside := path.Join(path.Dir(importer), name)
		found := slices.IndexFunc(documents, func(d compat.Document) bool { return d.Path == beside })
		if found < 0 && anyRoot {
			found = slices.IndexFunc(documents, func(d compat.Document) bool { return strings.HasSuffix("/"+d.Path, "/"+path.Clean(name)) })
		}
		if found < 0 {
			return compat.Document{}, errors.New("it is not among the source's imports")
		}
		return documents[found], nil
	}
	entries, err := languages[at].Read(documents[0], open)
	if err != nil {
		return "", fmt.Errorf("it is invalid: %w", err)
	}
	at = slices.IndexFunc(entries, func(e compat.Entry) bool { return e.Name == s.Entry })
	if at < 0 {
		return "", fmt.Errorf("it does not declare %.200q", s.Entry)
	}
	translation, err := entries[at].Translate()
	return translation.Text, err
}

// documents lists the source's own file, and then its imports.
func (s Source) documents() []compat.Document {
	documents := []compat.Document{{Path: s.Path, Text: s.Text}}
	for _, imported := range s.Imports {
		documents = append(documents, compat.Document(imported))
	}
	return documents
}

// localized repeats what a command does to a file that refers to itself by name. The names
// in question are those that the text needs and the sent one no longer does.
func localized(format compat.Format, text, sent string) string {
	binder, ok := format.(compat.Binder)
	if !ok {
		return text
	}
	// A text without an outline needs nothing, and so stays as it is.
	before, _ := format.Outline(text)
	after, _ := format.Outline(sent)
	stillNeeded := map[string]bool{}
	for _, name := range after.Needs {
		stillNeeded[name] = true
	}
	ownNames := slices.DeleteFunc(before.Needs, func(name string) bool { return stillNeeded[name] })
	if len(ownNames) == 0 {
		return text
	}
	var edited strings.Builder
	copied := 0
	for _, edit := range binder.Localize(text, ownNames) {
		edited.WriteString(text[copied:edit.Offset] + edit.New)
		copied = edit.Offset + len(edit.Old)
	}
	return edited.String() + text[copied:]
}

// formatNamed returns nil for a type that a migration brought in and that we do not know.
func formatNamed(schemaType string) compat.Format {
	for _, format := range formats.All() {
		if format.Name() == schemaType || schemaType == "" && format.Name() == model.DefaultType {
			return format
		}
	}
	return nil
}
