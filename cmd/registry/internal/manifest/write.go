package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// ErrExists is wrapped by the error for a file that [Write] will not replace.
var ErrExists = errors.New("already exists")

// outputFile is a file to write. Its name is relative, with slashes.
type outputFile struct{ name, text string }

// Write puts a manifest and its schemas into a directory, and nothing outside it.
// Unless it may overwrite, it writes nothing if one of the files exists.
func Write(dir string, m plan.Manifest, overwrite bool) error {
	outputs, err := layOut(m)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if !overwrite {
		for _, f := range slices.Backward(outputs) { // So that the error names the manifest, if that exists.
			if _, err := root.Lstat(f.name); err == nil {
				return fmt.Errorf("%s %w", filepath.Join(dir, f.name), ErrExists)
			}
		}
	}
	for _, f := range outputs {
		if err := root.MkdirAll(path.Dir(f.name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(f.name, []byte(f.text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// layOut lists the files to write. The manifest comes last, so that it never names a
// file that is not there yet.
func layOut(m plan.Manifest) ([]outputFile, error) {
	var outputs []outputFile
	entries := []entry{}
	authored := authoredFiles{}
	contextNames := namer{}
	schemaNames := map[string]namer{} // by directory
	for _, s := range m.Subjects {
		dir := "schemas"
		context, name := registry.Subject(s.Name).Split()
		if context != storage.DefaultContext {
			dir = "contexts/" + contextNames.of(context[1:]) // Without its leading dot.
		}
		if schemaNames[dir] == nil {
			schemaNames[dir] = namer{}
		}
		stem := dir + "/" + schemaNames[dir].ofSchema(name, s.Type)
		e := entryFor(s, stem)
		written := []outputFile{{name: e.File, text: formats.LaidOut(s.Text)}}
		if s.Source != nil && e.Type == "" {
			written = authored.place(&e, s, stem, written)
		}
		entries = append(entries, e)
		outputs = append(outputs, written...)
	}
	text, err := render(document{Owns: m.Owns, Subjects: &entries})
	return append(outputs, outputFile{name: FileName, text: text}), err
}

// render returns the text of a manifest.
func render(doc document) (string, error) {
	root := toYAML(jsontext.NewDecoder(strings.NewReader(model.Encode(doc))))
	if len(doc.Owns) > 0 {
		root.Content[0].HeadComment = "With --prune, an apply deletes the subjects that match these and are not listed below.\n" +
			"Narrow them to what is yours."
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return text.String(), err
}

// entryFor describes a subject whose file is the stem with its format's extension.
func entryFor(s plan.DesiredSubject, stem string) entry {
	e := entry{
		Name: s.Name,
		settings: settings{
			Compatibility: s.Compatibility,
			Config:        s.Config,
			Policy:        s.Policy,
			Metadata:      s.Metadata,
			RuleSet:       s.RuleSet,
		},
	}
	if s.Normalize {
		e.Normalize = new(true)
	}
	for _, r := range s.References {
		e.References = append(e.References, reference(r))
	}
	format, err := files.FormatNamed(s.Type)
	if err != nil { // A migration may have brought in a type that we do not know.
		e.File = stem + ".txt"
		e.Type = s.Type
		e.Infer = new(false)
		return e
	}
	e.File = stem + format.Extensions()[0]
	if !e.namesAllNeeds(format, s.Text) {
		e.Infer = new(false)
	}
	return e
}

// namesAllNeeds reports whether the entry has a reference for each name that a text needs,
// so that loading it would infer no more. A valid schema may lack some: an Avro type
// can come from a reference of any name, or from an indirect one.
func (e entry) namesAllNeeds(format compat.Format, text string) bool {
	outline, err := format.Outline(text)
	if err != nil || strings.TrimSpace(text) == "" {
		return false
	}
	for _, name := range outline.Needs {
		if !e.hasReference(name) {
			return false
		}
	}
	return true
}
