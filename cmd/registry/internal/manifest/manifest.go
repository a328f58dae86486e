// Package manifest reads and writes registry.yaml and the schema files beside it.
//
// [Load] goes from the files to what the plan route takes: texts in place of
// paths, references inferred, and each subject after those that it refers to. It
// never asks a registry, and each of its errors starts with a file and a line.
// [Write] goes the other way.
//
// Every YAML scalar is read as the text that was typed, so 007 and 1.10 stay
// what they are in a name or a property.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// FileName is what a manifest is usually called.
const FileName = "registry.yaml"

// document is the shape of the file.
type document struct {
	Owns     []string `json:"owns,omitempty"`
	Subjects *[]entry `json:"subjects"`
}

// entry is one subject in the file.
type entry struct {
	Name          string        `json:"name"`
	File          string        `json:"file"`
	Type          string        `json:"type,omitempty"`
	Compatibility string        `json:"compatibility,omitempty"`
	Normalize     bool          `json:"normalize,omitzero"`
	Policy        *model.Policy `json:"policy,omitzero"`
	Accept        *plan.Accept  `json:"accept,omitzero"`
	References    []reference   `json:"references,omitempty"`
	// Infer is false if References is complete, whatever names it uses. The default is true.
	Infer    *bool           `json:"inferReferences,omitzero"`
	Metadata *model.Metadata `json:"metadata,omitzero"`
	RuleSet  *model.RuleSet  `json:"ruleSet,omitzero"`
}

// reference is a [model.Reference] whose version may be left out, to follow the latest.
type reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int32  `json:"version,omitzero"`
}

// Loaded is a manifest with its files read.
type Loaded struct {
	plan.Manifest
	// Files has the path of each subject's file, by the subject's name.
	Files map[string]string
}

// item is an entry while it is being turned into a desired subject.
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
}

// Load reads a manifest and the files that it lists.
func Load(path string) (Loaded, error) {
	text, _, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Loaded{}, fmt.Errorf("there is no manifest at %s; name one with -f, or write one with `registry export DIR`", path)
	}
	if err != nil {
		return Loaded{}, err
	}
	y, doc, err := parse(path, text)
	if err != nil {
		return Loaded{}, err
	}
	items, err := y.items(*doc.Subjects)
	if err != nil {
		return Loaded{}, err
	}
	ordered, err := y.link(items)
	if err != nil {
		return Loaded{}, err
	}
	loaded := Loaded{Manifest: plan.Manifest{Owns: doc.Owns}, Files: map[string]string{}}
	for _, it := range ordered {
		loaded.Subjects = append(loaded.Subjects, it.desired)
		loaded.Files[it.Name] = it.path
	}
	return loaded, nil
}

// items validates the entries and reads their files.
func (y *yamlFile) items(entries []entry) ([]*item, error) {
	items := make([]*item, len(entries))
	bySubject := map[registry.Subject]*item{}
	for i, e := range entries {
		it := &item{
			entry:   e,
			pointer: fmt.Sprint("/subjects/", i),
			subject: registry.ParseSubject(e.Name),
			path:    e.pathFrom(filepath.Dir(y.path)),
			desired: e.withoutSchema(),
		}
		if err := y.validate(it); err != nil {
			return nil, err
		}
		if first := bySubject[it.subject]; first != nil {
			const advice = "duplicate subject %.300q, first listed on line %d; keep one of them"
			return nil, y.errorAt(it.pointer+"/name", advice, e.Name, y.line(first.pointer+"/name"))
		}
		if err := it.readSchema(); err != nil {
			return nil, y.errorAt(it.pointer+"/file", "%w", err)
		}
		items[i] = it
		bySubject[it.subject] = it
	}
	return items, nil
}

func (y *yamlFile) validate(it *item) error {
	if it.Name == "" || it.File == "" {
		return y.errorAt(it.pointer, `a subject needs a "name" and a "file"`)
	}
	if it.Compatibility != "" {
		if _, err := compat.ParseLevel(it.Compatibility); err != nil {
			return y.errorAt(it.pointer+"/compatibility", "%v", err)
		}
	}
	if _, err := policy.Canonical(model.Or(it.Policy, model.Policy{})); err != nil {
		return y.errorAt(it.pointer+"/policy", "%v", err)
	}
	if err := it.Accept.Validate(); err != nil {
		return y.errorAt(it.pointer+"/accept", "%v", err)
	}
	for i, r := range it.References {
		if r.Name == "" || r.Subject == "" {
			return y.errorAt(fmt.Sprint(it.pointer, "/references/", i), `a reference needs a "name" and a "subject"`)
		}
	}
	return nil
}

// pathFrom finds the entry's file from the manifest's directory. A manifest may have
// been written on any system, so both kinds of slash separate directories.
func (e entry) pathFrom(dir string) string {
	path := filepath.FromSlash(strings.ReplaceAll(e.File, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// withoutSchema is the desired subject, except for what comes from the schema file.
func (e entry) withoutSchema() plan.DesiredSubject {
	desired := plan.DesiredSubject{
		Name:          e.Name,
		Content:       model.Content{Metadata: e.Metadata, RuleSet: e.RuleSet},
		Normalize:     e.Normalize,
		Compatibility: e.Compatibility,
		Policy:        e.Policy,
		Accept:        e.Accept,
	}
	for _, r := range e.References {
		desired.References = append(desired.References, model.Reference(r))
	}
	return desired
}

// infers reports whether references that the entry does not give are to be inferred.
func (e entry) infers() bool { return model.Or(e.Infer, true) }

// readSchema reads the item's file into the desired subject.
func (it *item) readSchema() (err error) {
	format := files.FormatOf(it.path)
	if it.Type != "" {
		format, err = files.FormatNamed(it.Type)
	}
	if err == nil {
		it.source, err = files.Read(it.path, format)
	}
	switch {
	case err == nil:
		it.desired.Type = it.source.Format.Name()
		it.desired.Text = it.source.Text
		return nil
	case errors.Is(err, files.ErrUnknownFormat):
		names := formats.Names()
		return fmt.Errorf(`%w; add "type: %s", %s`, err, names[0], phrase.List(names[1:], "or"))
	case it.infers():
		return err
	}
	// With nothing to infer, the text need not parse here. It may have been migrated
	// from another registry as it was found, so the registry decides.
	it.desired.Type = it.Type
	if format != nil {
		it.desired.Type = format.Name()
	}
	it.desired.Text, _, err = textfile.Read(it.path)
	return err
}
