package manifest

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// Schema is the JSON Schema of a manifest, for editors. A test keeps it in step with the types below.
//
//go:embed registry.schema.json
var Schema string

// document is the shape of the file.
type document struct {
	Owns      []string        `json:"owns,omitempty"`
	Include   []string        `json:"include,omitempty"`
	Defaults  *settings       `json:"defaults,omitzero"`
	Subjects  *[]entry        `json:"subjects"`
	Consumers []consumerEntry `json:"consumers,omitempty"`
}

// entry is one subject in the file, or with Files one for each schema that a glob matches.
type entry struct {
	Name    string   `json:"name,omitempty"`
	File    string   `json:"file,omitempty"`
	Files   string   `json:"files,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	settings
	Accept     *plan.Accept `json:"accept,omitzero"`
	References []reference  `json:"references,omitempty"`
	// Infer is false if References is complete, whatever names it uses. The default is true.
	Infer      *bool                     `json:"inferReferences,omitzero"`
	Examples   []example                 `json:"examples,omitempty"`
	Deprecated []plan.DesiredDeprecation `json:"deprecated,omitempty"`
}

// settings has the keys that an entry takes from the defaults.
type settings struct {
	Type          string          `json:"type,omitempty"`
	Compatibility string          `json:"compatibility,omitempty"`
	Normalize     *bool           `json:"normalize,omitzero"`
	Config        *model.Options  `json:"config,omitzero"`
	Policy        *model.Policy   `json:"policy,omitzero"`
	Metadata      *model.Metadata `json:"metadata,omitzero"`
	RuleSet       *model.RuleSet  `json:"ruleSet,omitzero"`
}

// reference is a [model.Reference] whose version may be left out, to follow the latest.
type reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int32  `json:"version,omitzero"`
}

// over fills in what the settings leave out. Only the config is merged key by key.
func (s settings) over(base settings) settings {
	merged := settings{
		Type:          cmp.Or(s.Type, base.Type),
		Compatibility: cmp.Or(s.Compatibility, base.Compatibility),
		Normalize:     cmp.Or(s.Normalize, base.Normalize),
		Config:        cmp.Or(s.Config, base.Config),
		Policy:        cmp.Or(s.Policy, base.Policy),
		Metadata:      cmp.Or(s.Metadata, base.Metadata),
		RuleSet:       cmp.Or(s.RuleSet, base.RuleSet),
	}
	if s.Config != nil && base.Config != nil {
		members := model.Decode[map[string]jsontext.Value](model.Encode(base.Config))
		maps.Copy(members, model.Decode[map[string]jsontext.Value](model.Encode(s.Config)))
		merged.Config = new(model.Decode[model.Options](model.Encode(members)))
	}
	return merged
}

func (d document) defaults() settings { return model.Or(d.Defaults, settings{}) }

// forImports is the defaults of a file that is only imported. A contract is about a topic's
// records, and would not fit a shared type or another project's file.
func (d document) forImports() settings {
	s := d.defaults()
	return settings{Compatibility: s.Compatibility, Normalize: s.Normalize, Config: s.Config, Policy: s.Policy}
}

// config checks the config as a registry would, and gives it as that would store it.
func (s settings) config() (model.Config, error) {
	patch := model.Decode[model.ConfigPatch](model.Encode(model.Or(s.Config, model.Options{})))
	return patch.Apply(model.Config{})
}

func (y *yamlFile) validateSettings(s settings, pointer string) error {
	if s.Compatibility != "" {
		if _, err := compat.ParseLevel(s.Compatibility); err != nil {
			return y.errorAt(pointer+"/compatibility", "%v", err)
		}
	}
	if _, err := s.config(); err != nil {
		return y.errorAt(pointer+"/config", "%v", err)
	}
	if _, err := policy.Canonical(model.Or(s.Policy, model.Policy{})); err != nil {
		return y.errorAt(pointer+"/policy", "%v", err)
	}
	return nil
}

func (y *yamlFile) validate(e entry, pointer string) error {
	switch {
	case e.Files != "" && e.File != "":
		return y.errorAt(pointer+"/files", `an entry has a "file" or a glob in "files", and not both`)
	case e.Files == "" && (e.Name == "" || e.File == ""):
		return y.errorAt(pointer, `a subject needs a "name" and a "file", or a glob in "files"`)
	case e.Files == "" && len(e.Exclude) > 0:
		return y.errorAt(pointer+"/exclude", `"exclude" narrows a glob; write "files" in place of "file"`)
	}
	if err := e.Accept.Validate(); err != nil {
		return y.errorAt(pointer+"/accept", "%v", err)
	}
	if err := y.validateDeprecations(e.Deprecated, pointer+"/deprecated"); err != nil {
		return err
	}
	for i, r := range e.References {
		if r.Name == "" || r.Subject == "" {
			return y.errorAt(fmt.Sprint(pointer, "/references/", i), `a reference needs a "name" and a "subject"`)
		}
	}
	return y.validateSettings(e.settings, pointer)
}

// pathFrom finds a file from the manifest's directory. A manifest may have been written
// on any system, so both kinds of slash separate directories.
func pathFrom(dir, file string) string {
	path := filepath.FromSlash(strings.ReplaceAll(file, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// withoutSchema is the desired subject, except for what comes from files.
func (e entry) withoutSchema() plan.DesiredSubject {
	desired := plan.DesiredSubject{
		Name:          e.Name,
		Content:       model.Content{Metadata: e.Metadata, RuleSet: e.RuleSet},
		Normalize:     model.Or(e.Normalize, false),
		Compatibility: e.Compatibility,
		Config:        e.Config,
		Policy:        e.Policy,
		Accept:        e.Accept,
		Deprecated:    e.Deprecated,
	}
	for _, r := range e.References {
		desired.References = append(desired.References, model.Reference(r))
	}
	return desired
}

// infers reports whether references that the entry does not give are to be inferred.
func (e entry) infers() bool { return model.Or(e.Infer, true) }
