// Package repair edits a new schema's text until it agrees with an old one.
//
// It works in rounds: compare, edit the spot behind each innermost fault, parse
// again. A spot first gets the edit that keeps what its author meant, such as a
// wider type in place of a changed one. Each time its fault comes back, it gets a
// blunter one: the keyword as it was, then the shape of the schema there, then
// all its constraints, then those of the schemas around it. Annotations and the
// layout of the rest are never touched.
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
)

const (
	maxRounds = 12
	// maxNotes bounds the edits that a description spells out.
	maxNotes = 5
)

// Effort says how blunt an edit is.
type Effort int

// The efforts, in the order that they are tried. Beyond the last, each takes in
// one more schema around the spot.
const (
	KeepMeaning Effort = iota
	RevertKeyword
	revertShape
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

// Run starts every spot at the given effort. It gives nil if it finds no text
// that passes. The error is the budget's.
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
		faults, err := diff.Compare(writer, reader, diff.Options{Lenient: t.Lenient, Causes: true, Budget: t.Budget})
		if err != nil {
			return nil, err
		}
		if len(faults) == 0 {
			return p.result(), nil
		}
		p.edit(current, faults)
	}
	return nil, t.Budget.Err()
}

// progress is what lasts from round to round.
type progress struct {
	Task
	least Effort
	// attempts holds the effort that each fault gets next.
	attempts map[attempt]Effort
	notes    []note
}

type attempt struct {
	rule *diff.Rule
	path string
}

type note struct {
	field, text string
	revert      bool
}

func (p *progress) result() *compat.Repair {
	if len(p.notes) == 0 {
		return nil
	}
	repair := compat.Repair{Text: p.New.Text}
	var texts []string
	seen := map[string]bool{}
	for _, note := range p.notes {
		if repair.Revert = repair.Revert || note.revert; !seen[note.text] {
			seen[note.text], texts = true, append(texts, note.text)
		}
	}
	if len(texts) > maxNotes {
		texts = append(texts[:maxNotes-1], fmt.Sprintf("make %d more such edits", len(texts)-maxNotes+1))
	}
	repair.Description = strings.Join(texts, "; ")
	return &repair
}

// edit makes one round of edits.
func (p *progress) edit(current *graph.Traced, faults []diff.Fault) {
	e := &editor{
		progress: p, current: current, Editor: jsontree.NewEditor(current.Set.Root.Value),
		done: map[change]bool{}, room: 4*p.Old.Set.Size + 64<<10,
	}
	next := map[attempt]Effort{}
	// A shared schema has its fault at each use, and is edited for the first.
	type place struct {
		rule   *diff.Rule
		at     jsontree.Value
		member string
	}
	made := map[place]Effort{}
	for i := range faults {
		for _, f := range faults[i].Roots() {
			key, s := attempt{f.Rule, f.Path()}, e.spotOf(f)
			at := place{s.Rule, s.new.Value, s.Name}
			if _, done := made[at]; !done || !s.new.Document.Main {
				made[at] = e.mend(s, max(p.attempts[key], p.least))
			}
			next[key] = max(next[key], made[at]+1)
		}
	}
	for key, effort := range next {
		p.attempts[key] = effort
	}
	e.flush()
	hadBOM := strings.HasPrefix(p.New.Text, document.BOM)
	if p.New.Text = e.Text(); hadBOM {
		p.New.Text = document.BOM + p.New.Text
	}
}

// editor holds the edits of one round.
type editor struct {
	*progress
	*jsontree.Editor
	current *graph.Traced
	// done keeps two faults from making one change twice.
	done      map[change]bool
	additions []addition
	// room is how many more bytes may be copied from the old schema.
	room int
}

type change struct {
	at   jsontree.Value
	what string
}

// once reports whether a change is still to be made.
func (e *editor) once(at jsontree.Value, what string) bool {
	first := !e.done[change{at, what}]
	e.done[change{at, what}] = true
	return first
}

// addition holds the items of an object or a list that is not there yet.
type addition struct {
	object            jsontree.Value
	keyword, brackets string
	items             []string
}

// add is insert for an item that several faults may ask for.
func (e *editor) add(object jsontree.Value, keyword string, name *string, text string) {
	what := text
	if name != nil {
		what = *name
	}
	if e.once(object, keyword+"/"+what) {
		e.insert(object, keyword, name, text)
	}
}

// insert puts a member into the object under a keyword or, if it has no name, an
// element into the list.
func (e *editor) insert(object jsontree.Value, keyword string, name *string, text string) {
	container, brackets, item := object.Get(keyword), "[]", text
	if name != nil {
		brackets, item = "{}", jsontree.Quote(*name)+":"+text
	}
	switch {
	case container.Exists() && name == nil:
		e.Append(container, text)
	case container.Exists():
		e.Set(container, *name, text)
	default:
		i := slices.IndexFunc(e.additions, func(a addition) bool { return a.object == object && a.keyword == keyword })
		if i < 0 {
			i, e.additions = len(e.additions), append(e.additions, addition{object: object, keyword: keyword, brackets: brackets})
		}
		e.additions[i].items = append(e.additions[i].items, item)
	}
}

func (e *editor) flush() {
	for _, a := range e.additions {
		e.Set(a.object, a.keyword, a.brackets[:1]+strings.Join(a.items, ",")+a.brackets[1:])
	}
}

// mend makes the mildest edit, from the given effort on, that applies to a spot.
func (e *editor) mend(s spot, effort Effort) Effort {
	if effort > e.least {
		e.notes = slices.DeleteFunc(e.notes, func(n note) bool { return n.field == s.field() && !n.revert })
	}
	if step := e.divergence(s); step >= 0 && effort < revertAll {
		e.revertAround(s, step, false)
		return revertAll - 1
	}
	switch {
	case effort <= KeepMeaning && e.keepMeaning(s):
		return KeepMeaning
	case effort <= RevertKeyword && e.revertKeyword(s):
		return RevertKeyword
	case effort <= revertAll && e.retypedInOverlap(s):
		union := s.Trail[len(s.Trail)-2]
		e.revert(s.field(), e.Old.Sites[union.Writer.Target()], e.current.Sites[union.Reader.Target()], grafting{shapeOnly: true})
		return revertAll
	case effort <= revertAll && s.new.Document.Main:
		last := s.Trail[len(s.Trail)-1]
		if older, newer := e.sides(last.Writer, last.Reader); older.Kind == graph.Ref && newer.Kind != graph.Ref && s.Rule == diff.TypeChanged {
			s.old = e.Old.Sites[older]
		}
		e.revert(s.field(), s.old, s.new, grafting{shapeOnly: effort <= revertShape})
		return max(effort, revertShape)
	}
	e.revertAround(s, len(s.Trail)-max(int(effort-revertAll), 1), true)
	return max(effort, revertAll)
}

// divergence finds the step, if any, from which on an edit must not be made:
// because the text belongs to a reference, or because a $ref now leads to a
// definition that the old schema has for another purpose.
func (e *editor) divergence(s spot) int {
	for i, step := range s.Trail {
		older, newer := e.sides(step.Writer, step.Reader)
		if newer.Kind != graph.Ref {
			continue
		}
		ref := e.current.Sites[newer].Get("$ref").Str()
		known, _ := e.Old.Set.Find(e.Old.Set.Root.Enter(), ref)
		if newer.Inner.Offset < 0 || known.Exists() && known.Value != e.Old.Sites[older.Target()].Value && step.Way != diff.Branch {
			return i
		}
	}
	return -1
}

// revertAround reverts the schema at a step of the trail, or the nearest one
// above it that is in the schema's own text.
func (e *editor) revertAround(s spot, step int, inline bool) {
	for step = max(step, 0); ; step-- {
		older, newer := e.sides(s.Trail[step].Writer, s.Trail[step].Reader)
		if newer.Offset < 0 {
			continue
		}
		field := diff.FieldOf("", s.Trail[:step+1])
		if newer.Target().Offset >= 0 {
			e.revert(field, e.Old.Sites[older], e.current.Sites[newer], grafting{inline: inline})
		} else if site := e.current.Sites[newer]; e.once(site.Value, "revert") {
			e.graft(e.Old.Sites[older.Target()], site, grafting{inline: true})
			e.note(field, true, "spell out the old constraints of %s in place of its $ref, or refer to the earlier version of the reference")
		}
		return
	}
}

func (e *editor) revert(field string, older, newer document.Site, how grafting) {
	if newer.Document.Main && e.once(newer.Value, "revert") {
		e.graft(older, newer, how)
		e.note(field, true, "restore the old constraints of %s")
	}
}

// note describes an edit. The format's first verb takes the field.
func (e *editor) note(field string, revert bool, format string, args ...any) bool {
	name := field
	if field == diff.RootField {
		name = "the root"
	}
	e.notes = append(e.notes, note{field, fmt.Sprintf(format, append([]any{name}, args...)...), revert})
	return true
}

// sides sorts a writer's and a reader's node into the old and the new one.
func (e *editor) sides(writer, reader *graph.Node) (older, newer *graph.Node) {
	if e.NewReads {
		return writer, reader
	}
	return reader, writer
}

// spot is a fault in terms of the old and the new schema.
type spot struct {
	*diff.Fault
	oldNode, newNode *graph.Node
	old, new         document.Site
}

func (s spot) field() string { return s.Field("") }

// spotOf moves a fault inside a member that only one side declares up to that
// member, since the schema for all undeclared ones is the wrong thing to edit.
func (e *editor) spotOf(f *diff.Fault) spot {
	for i, step := range f.Trail {
		if step.Way != diff.Property && step.Way != diff.Item {
			continue
		}
		w, r := f.Trail[i-1].Writer.Target(), f.Trail[i-1].Reader.Target()
		if w.Member(step.Name) == nil || r.Member(step.Name) == nil {
			f = &diff.Fault{Rule: diff.Properties.AddedNotCovered, Trail: f.Trail[:i], Writer: w, Reader: r, Name: step.Name, Member: true}
			break
		}
	}
	s := spot{Fault: f}
	s.oldNode, s.newNode = e.sides(f.Writer, f.Reader)
	s.old, s.new = e.Old.Sites[s.oldNode], e.current.Sites[s.newNode]
	return s
}
