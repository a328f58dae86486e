// Package manifest reads and writes registry.yaml and the schema files beside it.
//
// [Load] goes from the files to what the plan route takes: texts in place of
// paths, references inferred, and each subject after those that it follows. It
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
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// FileName is what a manifest is usually called.
const FileName = "registry.yaml"

// document is the shape of the file.
type document struct {
	Owns     []string `json:"owns,omitempty"`
	Subjects *[]entry `json:"subjects"`
}

type entry struct {
	Name          string        `json:"name"`
	File          string        `json:"file"`
	Type          string        `json:"type,omitempty"`
	Compatibility string        `json:"compatibility,omitempty"`
	Normalize     bool          `json:"normalize,omitzero"`
	Policy        *model.Policy `json:"policy,omitzero"`
	References    []reference   `json:"references,omitempty"`
	// Infer is unset for a text whose references are all given, under any names.
	Infer    *bool           `json:"inferReferences,omitzero"`
	Metadata *model.Metadata `json:"metadata,omitzero"`
	RuleSet  *model.RuleSet  `json:"ruleSet,omitzero"`
}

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

// item is an entry on its way to being a desired subject.
type item struct {
	entry
	// at is the entry's JSON pointer.
	at      string
	subject registry.Subject
	path    string
	desired plan.DesiredSubject
	// source is nil for a text that is only passed on, since it does not parse.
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
	if err == nil {
		items, err = y.link(items)
	}
	if err != nil {
		return Loaded{}, err
	}
	loaded := Loaded{Manifest: plan.Manifest{Owns: doc.Owns}, Files: map[string]string{}}
	for _, it := range items {
		loaded.Subjects, loaded.Files[it.Name] = append(loaded.Subjects, it.desired), it.path
	}
	return loaded, nil
}

func (y *yamlFile) items(entries []entry) ([]*item, error) {
	items, named := make([]*item, len(entries)), map[registry.Subject]*item{}
	for i, e := range entries {
		it := &item{entry: e, at: fmt.Sprint("/subjects/", i), subject: registry.ParseSubject(e.Name)}
		if err := y.validate(it); err != nil {
			return nil, err
		}
		if first := named[it.subject]; first != nil {
			return nil, y.fault(it.at+"/name", "duplicate subject %.300q, first listed on line %d; keep one of them", e.Name, y.line(first.at+"/name"))
		}
		if err := it.read(filepath.Dir(y.path)); err != nil {
			return nil, y.fault(it.at+"/file", "%w", err)
		}
		items[i], named[it.subject] = it, it
	}
	return items, nil
}

func (y *yamlFile) validate(it *item) error {
	if it.Name == "" || it.File == "" {
		return y.fault(it.at, `a subject needs a "name" and a "file"`)
	}
	if _, err := compat.ParseLevel(it.Compatibility); err != nil && it.Compatibility != "" {
		return y.fault(it.at+"/compatibility", "%v", err)
	}
	if _, err := policy.Canonical(model.Or(it.Policy, model.Policy{})); err != nil {
		return y.fault(it.at+"/policy", "%v", err)
	}
	it.desired = plan.DesiredSubject{
		Name: it.Name, Content: model.Content{Metadata: it.Metadata, RuleSet: it.RuleSet},
		Normalize: it.Normalize, Compatibility: it.Compatibility, Policy: it.Policy,
	}
	for i, r := range it.References {
		if r.Name == "" || r.Subject == "" {
			return y.fault(fmt.Sprint(it.at, "/references/", i), `a reference needs a "name" and a "subject"`)
		}
		it.desired.References = append(it.desired.References, model.Reference(r))
	}
	return nil
}

func (it *item) infers() bool { return model.Or(it.Infer, true) }

func (it *item) read(folder string) (err error) {
	if it.path = filepath.FromSlash(strings.ReplaceAll(it.File, `\`, "/")); !filepath.IsAbs(it.path) {
		it.path = filepath.Join(folder, it.path)
	}
	format := files.FormatOf(it.path)
	if it.Type != "" {
		format, err = files.Named(it.Type)
	}
	if err == nil {
		it.source, err = files.Read(it.path, format)
	}
	switch {
	case err == nil:
		it.desired.Type, it.desired.Text = it.source.Format.Name(), it.source.Text
	case errors.Is(err, files.ErrUnknownFormat):
		return fmt.Errorf(`%w; add "type: avro", protobuf or json`, err)
	case !it.infers(): // It may have been migrated as it was found. The registry decides.
		if it.source, it.desired.Type = nil, it.Type; format != nil {
			it.desired.Type = format.Name()
		}
		it.desired.Text, _, err = textfile.Read(it.path)
	}
	return err
}
