package check

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/route"
)

// Report is an explained verdict: the answer of the check route, and what
// `registry check --format json` prints.
type Report struct {
	Compatible bool         `json:"compatible"`
	Level      compat.Level `json:"level,omitempty"`
	// Accepted is set if the schema is registered although it is not compatible.
	Accepted bool `json:"accepted,omitzero"`
	// MayForce is set if the caller has asked whether they may register it as a deliberate break, and may.
	MayForce bool `json:"mayForce,omitzero"`
	// Existing is the version that already has this schema, if any. The schema is then not judged.
	Existing int32     `json:"existingVersion,omitzero"`
	Findings []Finding `json:"findings"`
	Warnings []Warning `json:"warnings"`
	// Fix is the safest fix, and Alternatives has the best of each kind that is less safe.
	Fix          *Fix  `json:"fix,omitzero"`
	Alternatives []Fix `json:"alternatives,omitempty"`
	// Remedy names a setting that passes the schema as it is, where that may be the right way out.
	Remedy string `json:"remedy,omitempty"`
	// Route leads to the schema as it is through compatible versions, if one was found.
	Route *route.Route `json:"route,omitzero"`
	// Notes say what the report leaves out, and why.
	Notes []string `json:"notes,omitempty"`
}

// Fixes lists the fix and its alternatives, the safest first.
func (r Report) Fixes() []Fix {
	if r.Fix == nil {
		return nil
	}
	return append([]Fix{*r.Fix}, r.Alternatives...)
}

// SetFixes replaces the fix and its alternatives.
func (r *Report) SetFixes(safestFirst []Fix) {
	r.Fix = nil
	r.Alternatives = nil
	if len(safestFirst) > 0 {
		r.Fix = &safestFirst[0]
		r.Alternatives = safestFirst[1:]
	}
}

// Accept marks the report of a deliberate break, which keeps its findings and needs no way out.
func (r *Report) Accept() {
	r.Accepted = true
	r.SetFixes(nil)
	r.Remedy = ""
	r.Route = nil
}

// Finding is one reason to refuse a schema.
type Finding struct {
	// ErrorType is Confluent's, or the id of a warning that a policy refuses.
	ErrorType string `json:"errorType"`
	// Path locates the finding as Confluent does, and Field locates it by name.
	Path  string `json:"path"`
	Field string `json:"field,omitempty"`
	Remark
	// Breaks says which consumers are affected. Only the format's findings have it.
	Breaks string `json:"breaks,omitempty"`
	// Precaution is set when the rule refuses the change although no record would fail to be read.
	Precaution bool `json:"precaution,omitzero"`
}

// Warning is a risk that does not make the schema incompatible.
type Warning struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Remark
}

// Remark holds the fields that findings and warnings share.
type Remark struct {
	// Direction and Version name the comparison. They are absent if no old version is involved.
	Direction compat.Direction `json:"direction,omitempty"`
	Version   int              `json:"version,omitzero"`
	// File is empty if the text did not come from a file. Line and Column count from 1
	// in the new schema, and are 0 where unknown.
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column,omitzero"`
	Message string   `json:"message"`
	Example *Example `json:"example,omitzero"`
	// Advice is what the rule recommends in general.
	Advice string `json:"advice,omitempty"`
}

// Example is a record that a real codec was seen to reject or misread.
type Example struct {
	JSON jsontext.Value `json:"json"`
	// Bytes is the record in the writer's encoding, without Confluent's framing.
	Bytes []byte `json:"base64"`
	// Type names the record's message, where a schema defines several.
	Type string `json:"type,omitempty"`
	// Seen is what the reader makes of the record, unless it has a Rejection.
	Seen      jsontext.Value `json:"seen,omitzero"`
	Rejection string         `json:"rejection,omitempty"`
}

// Fix is an edited schema that has been checked to pass where the refused one failed.
type Fix struct {
	Description string `json:"description"`
	// Safety is empty in the report of a registry that is too old to tell.
	Safety compat.Safety `json:"safety"`
	// Schema is the whole text of the fixed schema.
	Schema string `json:"schema"`
	// Revert is set when the fix, or a part of it, only undoes an edit by the author.
	Revert bool `json:"revert,omitzero"`
}
