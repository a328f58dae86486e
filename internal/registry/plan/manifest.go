package plan

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// Manifest is the state that a plan or an apply aims at.
type Manifest struct {
	// Subjects must list a subject before any whose references follow it.
	Subjects []DesiredSubject `json:"subjects"`
	// Consumers are declared after the subjects. One that is no longer listed stays.
	Consumers []DesiredConsumer `json:"consumers,omitempty"`
	// Owns lists the names, and the prefixes ending in "*", that may be pruned.
	Owns []string `json:"owns,omitempty"`
	// MaxPrune is the most subjects that may be deleted. With 0 nothing is pruned.
	MaxPrune int32 `json:"maxPrune,omitzero"`
	// FailOnDrift makes an apply refuse to go on if there is drift.
	FailOnDrift bool `json:"failOnDrift,omitzero"`
	// Message goes into the history with an apply's change.
	Message string `json:"message,omitempty"`
}

// UnmarshalJSONFrom refuses an unknown key, as registry.yaml does, and a missing
// list of subjects, which a prune would mistake for an empty one.
func (m *Manifest) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type members Manifest // without this method
	err := json.UnmarshalDecode(decoder, (*members)(m), json.RejectUnknownMembers(true))
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("a manifest has no key %.80q", decoder.StackPointer().LastToken())
	case err == nil && m.Subjects == nil:
		return errors.New(`a manifest needs "subjects", if only an empty list`)
	}
	return err
}

// DesiredSubject is what a subject's latest version and settings should be. What
// is absent is left as it is. A reference without a version follows its subject:
// to the version that the manifest gives it, or else to its latest.
type DesiredSubject struct {
	Name string `json:"name"`
	model.Content
	Normalize     bool          `json:"normalize,omitzero"`
	Compatibility string        `json:"compatibility,omitempty"`
	Policy        *model.Policy `json:"policy,omitzero"`
	Accept        *Accept       `json:"accept,omitzero"`
	// Deprecated is carried out after the schema. A deprecation that is no longer listed stays.
	Deprecated []DesiredDeprecation `json:"deprecated,omitempty"`
	// Config has the subject's other settings.
	Config   *model.Options  `json:"config,omitzero"`
	Examples []Sample        `json:"examples,omitempty"`
	Source   *sources.Source `json:"source,omitzero"`
}
