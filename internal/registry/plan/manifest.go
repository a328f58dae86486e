package plan

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// Manifest is the state that a plan or an apply aims at, and what an export gives.
type Manifest struct {
	// Subjects come after those that their references follow.
	Subjects []DesiredSubject `json:"subjects"`
	// Owns lists the names, and the prefixes ending in "*", that may be pruned.
	Owns []string `json:"owns,omitempty"`
	// MaxPrune is the most subjects that may be deleted. With 0 none is looked for.
	MaxPrune int32 `json:"maxPrune,omitzero"`
	// FailOnDrift makes an apply refuse to go on if there is drift.
	FailOnDrift bool   `json:"failOnDrift,omitzero"`
	Message     string `json:"message,omitempty"`
}

// UnmarshalJSONFrom refuses an unknown key, as registry.yaml does, and a missing
// list of subjects, which a prune would take for an empty one.
func (m *Manifest) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type members Manifest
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
}

// ExportPage is one page of a registry's live subjects.
type ExportPage struct {
	// Revision is the asOf for the further pages.
	Revision uint64           `json:"revision"`
	Subjects []DesiredSubject `json:"subjects"`
	// Owns covers the subjects of all pages, and no others.
	Owns []string `json:"owns"`
}

// Plan is what an apply would do, or has done.
type Plan struct {
	// Revision is that of an apply's change. It is absent if nothing was written.
	Revision uint64 `json:"revision,omitzero"`
	// Changed is set if an apply has anything to do.
	Changed bool `json:"changed"`
	Refused bool `json:"refused"`
	Drifted bool `json:"drifted"`
	// Subjects has those of the manifest in its order, then those to delete.
	Subjects []PlannedSubject `json:"subjects"`
}

// PlannedSubject is what happens to one subject.
type PlannedSubject struct {
	Name string `json:"name"`
	// File is filled in by the command line.
	File   string `json:"file,omitempty"`
	Action Action `json:"action"`
	// Version is the one that has the schema afterwards. ID is absent from a plan
	// for a new version, since others may take the next id first.
	Version     int32             `json:"version,omitzero"`
	ID          *int32            `json:"id,omitzero"`
	Differences []diff.Difference `json:"differences,omitempty"`
	Settings    []SettingChange   `json:"settings,omitempty"`
	// Affects lists the manifest's subjects that follow this one's new version,
	// and LeftBehind the subjects that go on referring to the previous one.
	Affects    []string `json:"affects,omitempty"`
	LeftBehind []string `json:"leftBehind,omitempty"`
	Drift      []Drift  `json:"drift,omitempty"`
	// Report explains the verdict on a schema, and Reason any other refusal.
	Report *check.Report `json:"report,omitzero"`
	Reason string        `json:"reason,omitempty"`
	// Line is where an invalid schema's fault lies, if that is known.
	Line  int      `json:"line,omitzero"`
	Notes []string `json:"notes,omitempty"`
}

// Action is the most important thing that happens to a subject.
type Action string

// The actions. A subject is blocked if it follows one that is refused, and drifted
// if its file is an older version, which an apply leaves as it is.
const (
	Unchanged      Action = "unchanged"
	Drifted        Action = "drifted"
	NewVersion     Action = "newVersion"
	SettingChanged Action = "settingChanged"
	Delete         Action = "delete"
	Refused        Action = "refused"
	Blocked        Action = "blocked"
)

// SettingChange is a subject's own compatibility or policy. Before is empty if it had none.
type SettingChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Drift is a way in which the registry has left the manifest, and the change that did it.
type Drift struct {
	Message string         `json:"message"`
	Change  history.Change `json:"change"`
}

// String says what drifted, and which change did it.
func (d Drift) String() string {
	c := d.Change
	return fmt.Sprintf("%s (revision %d, %s by %s at %s)", d.Message, c.Revision, c.Action, c.Actor, c.Time.Format(time.RFC3339))
}
