package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// Plan is what an apply would do, or has done.
type Plan struct {
	// Revision is that of an apply's change. It is absent if nothing was written.
	Revision uint64 `json:"revision,omitzero"`
	// Changed is set if an apply has anything to do. Refused and Drifted are set if
	// any subject is refused or has drift.
	Changed bool `json:"changed"`
	Refused bool `json:"refused"`
	Drifted bool `json:"drifted"`
	// Subjects has those of the manifest in its order, then those to delete.
	Subjects []PlannedSubject `json:"subjects"`
}

// Warned reports whether any subject has a warning.
func (p Plan) Warned() bool {
	return slices.ContainsFunc(p.Subjects, func(s PlannedSubject) bool { return s.Report != nil && len(s.Report.Warnings) > 0 })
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
	// SourceChanged is set if an existing version gets another source, as for new comments.
	SourceChanged bool `json:"sourceChanged,omitzero"`
	// OnlyFollows is set for a new version that differs from the last only in the versions that it refers to.
	OnlyFollows bool `json:"onlyFollows,omitzero"`
	// Affects lists the manifest's subjects whose references move to this one's new
	// version, and LeftBehind the subjects that go on referring to the previous one.
	Affects    []string `json:"affects,omitempty"`
	LeftBehind []string `json:"leftBehind,omitempty"`
	Drift      []Drift  `json:"drift,omitempty"`
	// Report explains the verdict on a schema, and Reason any other refusal.
	Report *check.Report `json:"report,omitzero"`
	Reason string        `json:"reason,omitempty"`
	// Digest is what an [Accept] needs to let a refused schema pass. Accepted is the reason
	// of the one that has done so.
	Digest   string `json:"digest,omitempty"`
	Accepted string `json:"accepted,omitempty"`
	// Line is where an invalid schema has its error, if that is known.
	Line  int      `json:"line,omitzero"`
	Notes []string `json:"notes,omitempty"`
}

// Action is the most important thing that happens to a subject.
type Action string

// The actions. A subject is Blocked if a reference of it follows a refused subject. It is
// Drifted if its file matches an older version than the latest, which no apply made; an
// apply leaves that alone.
const (
	Unchanged      Action = "unchanged"
	Drifted        Action = "drifted"
	NewVersion     Action = "newVersion"
	SettingChanged Action = "settingChanged"
	SourceChanged  Action = "sourceChanged"
	Delete         Action = "delete"
	Refused        Action = "refused"
	Blocked        Action = "blocked"
)

// SettingChange is a change of a subject's own config or policy. Before is
// empty if it had none.
type SettingChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Drift is a difference from the manifest that was made in the registry, not by an apply,
// with the change that made it.
type Drift struct {
	Message string         `json:"message"`
	Change  history.Change `json:"change"`
}

// String says what drifted, and which change did it.
func (d Drift) String() string {
	c := d.Change
	return fmt.Sprintf("%s (revision %d, %s by %s at %s)", d.Message, c.Revision, c.Action, c.Actor, c.Time.Format(time.RFC3339))
}
