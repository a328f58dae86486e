// Package repair finds a fix: it edits a new schema's text until it is compatible with
// an old one.
//
// It works in rounds: compare, edit the text behind each innermost finding, parse
// again. A finding first gets the edit that keeps what the author meant, such as a
// wider type in place of a changed one. Each time that it comes back, it gets an edit
// that reverts more: the keyword, then the shape of the schema there, then all its
// constraints, then those of the schemas around it. Annotations and the layout of the
// rest are never touched.
//
// Two edits are safe, because they only add what the old schema had: a value that is
// kept in an enum, and a property that is kept in a closed object. Two results are never
// offered: a property without its constraints, and a value that may no longer be null.
package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

const (
	// maxRounds bounds how often the text is edited and compared again.
	maxRounds = 12
	// maxNotes bounds the edits that a description lists.
	maxNotes = 5
)

// Effort says how much of the author's change an edit reverts.
type Effort int

// The efforts, in the order that they are tried. Each value beyond revertAll reverts
// one more enclosing schema.
const (
	// KeepMeaning keeps the change and makes room for the old records, as by widening a
	// type.
	KeepMeaning Effort = iota
	// RevertKeyword undoes the change to one keyword or property.
	RevertKeyword
	// revertShape restores which types the schema allows, but keeps the new constraints on
	// the types that both versions allow.
	revertShape
	// revertAll restores all the constraints of the schema.
	revertAll
)

// Task is a new schema to bring in line with an old one.
type Task struct {
	Old *graph.Traced
	New compat.Source
	// NewReads is set if the new schema is the reader.
	NewReads bool
	Lenient  bool
	Budget   *compat.Budget
}

// Run looks for a fix, starting each finding at the given effort. It returns nil if it
// finds no compatible text. An error means that the budget ran out.
func (t Task) Run(least Effort) (*compat.Repair, error) {
	p := progress{Task: t, least: least, attempts: map[attempt]Effort{}}
	for round := 0; round < maxRounds && t.Budget.Spend(len(p.New.Text)/2); round++ {
		current, err := graph.Trace(p.New)
		if err != nil {
			break // The old schema has something that the new one's draft cannot say.
		}
		writer, reader := current.Graph, t.Old.Graph
		if t.NewReads {
			writer, reader = reader, writer
		}
		findings, err := diff.Compare(writer, reader, diff.Options{Lenient: t.Lenient, Causes: true, Budget: t.Budget})
		if err != nil {
			return nil, err
		}
		if p.original == nil {
			p.original = current.Set
		}
		if len(findings) == 0 {
			return p.result(current.Set), t.Budget.Err()
		}
		if t.needsLenient(findings) {
			break
		}
		p.edit(current, findings)
	}
	return nil, t.Budget.Err()
}

// needsLenient reports whether the new schema constrains a property that an open object
// let hold anything. The only edits that pass would strip the property or remove it, so
// the remedy is a setting, which the finding's cause names.
func (t Task) needsLenient(findings []diff.Finding) bool {
	if !t.NewReads || t.Lenient {
		return false
	}
	for i := range findings {
		if slices.ContainsFunc(findings[i].Roots(), (*diff.Finding).AddsToOpenObject) {
			return true
		}
	}
	return false
}

// progress is the state that lasts from round to round. Its New.Text has the edits so
// far.
type progress struct {
	Task
	// original is the new schema as its author wrote it.
	original *document.Set
	least    Effort
	// attempts holds the effort that each finding gets next.
	attempts map[attempt]Effort
	notes    []note
}

// attempt identifies a finding from one round to the next.
type attempt struct {
	rule *diff.Rule
	path string
}

// note describes one edit to the user.
type note struct {
	field, text string
	safety      compat.Safety
}

// result returns the edited text with a description of the edits. It returns nil if
// there were none, or if they lose work of the author's that no fix may touch.
func (p *progress) result(edited *document.Set) *compat.Repair {
	if len(p.notes) == 0 {
		return nil
	}
	written, fixed := meaning.Read(p.original), meaning.Read(edited)
	if newReview(p.Budget).losesWork(written, fixed) {
		return nil
	}
	repair := compat.Repair{Text: p.New.Text, Description: p.description(), Safe: true}
	for _, note := range p.notes {
		repair.Revert = repair.Revert || note.safety == compat.RevertFix
		repair.Safe = repair.Safe && note.safety == compat.SafeFix
	}
	repair.Safe = repair.Safe && newReview(p.Budget).keepsRecords(written, fixed)
	return &repair
}

// description lists the first few edits, each once.
func (p *progress) description() string {
	var texts []string
	seen := map[string]bool{}
	for _, note := range p.notes {
		if !seen[note.text] {
			seen[note.text] = true
			texts = append(texts, note.text)
		}
	}
	if len(texts) > maxNotes {
		texts = append(texts[:maxNotes-1], fmt.Sprintf("make %d more such edits", len(texts)-maxNotes+1))
	}
	return strings.Join(texts, "; ")
}

// edit makes one round of edits.
func (p *progress) edit(current *graph.Traced, findings []diff.Finding) {
	e := &editor{
		progress:  p,
		Editor:    jsontree.NewEditor(current.Set.Root.Value),
		current:   current,
		done:      map[change]bool{},
		bytesLeft: 4*p.Old.Set.Size + 64<<10,
	}
	next := map[attempt]Effort{}
	// A shared schema has the same finding at each of its uses, but is edited only once.
	type place struct {
		rule   *diff.Rule
		at     jsontree.Value
		member string
	}
	made := map[place]Effort{}
	for i := range findings {
		for _, cause := range findings[i].Roots() {
			key := attempt{rule: cause.Rule, path: cause.Path()}
			f := e.locate(cause)
			at := place{rule: f.Rule, at: f.new.Value, member: f.Name}
			if _, done := made[at]; !done || !f.new.Document.Main {
				made[at] = e.fix(f, max(p.attempts[key], p.least))
			}
			// If the finding comes back in the next round, it gets the next effort.
			next[key] = max(next[key], made[at]+1)
		}
	}
	for key, effort := range next {
		p.attempts[key] = effort
	}
	e.flush()
	hadBOM := strings.HasPrefix(p.New.Text, document.BOM)
	p.New.Text = e.Text()
	if hadBOM {
		p.New.Text = document.BOM + p.New.Text
	}
}

// fix makes the mildest edit that applies to a finding, from the given effort on, and
// returns the effort that it took.
func (e *editor) fix(f finding, effort Effort) Effort {
	// An earlier, milder edit did not help, so the description must not promise it.
	if effort > e.least {
		e.notes = slices.DeleteFunc(e.notes, func(n note) bool { return n.field == f.field() && n.safety != compat.RevertFix })
	}
	if step := e.uneditableRef(f); step >= 0 && effort < revertAll {
		e.revertAround(f, step, false)
		return revertAll - 1
	}
	switch {
	case effort <= KeepMeaning && e.keepMeaning(f):
		return KeepMeaning
	case effort <= RevertKeyword && e.revertKeyword(f):
		return RevertKeyword
	case effort <= revertAll && e.retypedInOverlap(f):
		union := f.Trail[len(f.Trail)-2]
		older := e.Old.Sites[union.Writer.Target()]
		newer := e.current.Sites[union.Reader.Target()]
		e.revert(f.field(), older, newer, copyOptions{shapeOnly: true})
		return revertAll
	case effort <= revertAll && f.new.Document.Main:
		last := f.Trail[len(f.Trail)-1]
		older, newer := e.sides(last.Writer, last.Reader)
		refWasReplaced := older.Kind == graph.Ref && newer.Kind != graph.Ref
		if refWasReplaced && f.Rule == diff.TypeChanged {
			f.old = e.Old.Sites[older]
		}
		e.revert(f.field(), f.old, f.new, copyOptions{shapeOnly: effort <= revertShape})
		return max(effort, revertShape)
	}
	e.revertAround(f, len(f.Trail)-max(int(effort-revertAll), 1), true)
	return max(effort, revertAll)
}

// uneditableRef returns the index of the first $ref on a finding's trail whose target
// must not be edited, or -1. Such a target belongs to a referenced schema, or is a
// definition that the old schema used for something else.
func (e *editor) uneditableRef(f finding) int {
	for i, step := range f.Trail {
		older, newer := e.sides(step.Writer, step.Reader)
		if newer.Kind != graph.Ref {
			continue
		}
		ref := e.current.Sites[newer].Get("$ref").Str()
		known, _ := e.Old.Set.Find(e.Old.Set.Root.Enter(), ref)
		inReference := newer.Inner.Offset < 0
		retargeted := known.Exists() && known.Value != e.Old.Sites[older.Target()].Value
		if inReference || retargeted && step.Way != diff.Branch {
			return i
		}
	}
	return -1
}

// revertAround reverts the schema at a step of the trail, or the nearest one
// above it that is in the schema's own text.
func (e *editor) revertAround(f finding, step int, inline bool) {
	for step = max(step, 0); ; step-- {
		older, newer := e.sides(f.Trail[step].Writer, f.Trail[step].Reader)
		if newer.Offset < 0 {
			continue
		}
		field := diff.FieldOf("", f.Trail[:step+1])
		if newer.Target().Offset >= 0 {
			e.revert(field, e.Old.Sites[older], e.current.Sites[newer], copyOptions{inline: inline})
		} else if site := e.current.Sites[newer]; e.once(site.Value, "revert") {
			e.restoreSchema(e.Old.Sites[older.Target()], site, copyOptions{inline: true})
			e.note(field, compat.RevertFix,
				"spell out the old constraints of %s in place of its $ref, or refer to the earlier version of the reference")
		}
		return
	}
}

// revert gives a schema in the new text its old constraints, and describes the edit.
func (e *editor) revert(field string, older, newer document.Site, options copyOptions) {
	if newer.Document.Main && e.once(newer.Value, "revert") {
		e.restoreSchema(older, newer, options)
		e.note(field, compat.RevertFix, "restore the old constraints of %s")
	}
}
