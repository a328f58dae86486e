// Package warning finds what can lose or corrupt data although Confluent's rules allow it.
//
// It pairs fields by number alone, as the wire format does, and so also sees what the rules
// skip: groups, extensions, public imports, and fields that change their oneof. It answers
// each of the WIRE and WIRE_JSON rules of buf that the compatibility rules do not.
//
// A cause gets one warning. A change that the rules refuse gets none, and a minor warning, about
// a field whose binary values still read, gives way to any other about that field.
package warning

import (
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/example"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// maxWarnings bounds the warnings of one ID, so that no kind crowds out another.
const maxWarnings = 100

// visit is a pair of messages that is waiting to be compared.
type visit struct {
	diff.Pair
	// uncheckedRule is set if the compatibility rules never reach this pair, as inside a
	// group. It is the warning to give for any breaking change here.
	uncheckedRule *compat.Rule
}

// minorWarning is a warning that is given only if nothing else is said about its field.
type minorWarning struct {
	rule    *compat.Rule
	step    diff.Step
	message string
}

// walker compares all the pairs of messages that a record can reach, breadth first.
type walker struct {
	sides    diff.Sides
	budget   *compat.Budget
	examples *example.Finder
	// unenforced is set if findings refuse nothing, as at level NONE.
	unenforced bool
	queue      []*visit
	// messages and enums hold the pairs, writer first, that have been seen already.
	messages map[[2]*tree.Message]bool
	enums    map[[2]*tree.Enum]bool
	// refused holds the fields of both schemas that have a finding, and warned those that have
	// a warning.
	refused, warned map[*tree.Field]bool
	// counts holds how often each warning was found, against maxWarnings.
	counts   map[*compat.Rule]int
	warnings []compat.Warning
	minor    []minorWarning
}

// Compare lists the warnings about a change of schema. It fails only if the budget runs out.
func Compare(sides diff.Sides, c compat.Comparison) ([]compat.Warning, error) {
	directions := []diff.Sides{sides}
	if c.Mutual {
		directions = append(directions, sides.Reversed())
	}
	refused, err := refusedFields(directions, c.Budget)
	if err != nil {
		return nil, err
	}
	w := walk(sides, refused, c)
	if c.Mutual && len(w.minor) > 0 {
		maps.Copy(w.warned, walk(sides.Reversed(), refused, c).warned)
	}
	for _, minor := range w.minor {
		refused := w.refused[minor.step.WriterField] || w.refused[minor.step.ReaderField]
		if !refused && !w.warned[minor.step.WriterField] {
			w.warn(minor.rule, minor.step, nil, minor.message)
		}
	}
	if err := c.Budget.Err(); err != nil {
		return nil, err
	}
	return w.warnings, nil
}

// refusedFields returns the fields, of either schema, that the compatibility rules object to.
func refusedFields(directions []diff.Sides, budget *compat.Budget) (map[*tree.Field]bool, error) {
	refused := map[*tree.Field]bool{}
	for _, sides := range directions {
		changes, err := diff.Files(sides.Writer, sides.Reader, budget)
		if err != nil {
			return nil, err
		}
		removed := map[*tree.Message]bool{}
		for _, c := range changes {
			for _, f := range append([]*tree.Field{c.WriterField, c.ReaderField}, c.Merged...) {
				if f != nil {
					refused[c.Writer.Wire.Get(f.Number)] = true
					refused[c.Reader.Wire.Get(f.Number)] = true
				}
			}
			if c.Removed != nil {
				removed[c.Removed] = true
			}
		}
		// A field that held a removed message has had to change, which is the same cause.
		tree.Visitor{Field: func(_ string, f *tree.Field) {
			if removed[f.Type.Message] {
				refused[f] = true
			}
		}}.File(sides.Writer)
	}
	return refused, nil
}

// walk compares the two files in one direction, and returns the walker with what it found.
func walk(sides diff.Sides, refused map[*tree.Field]bool, c compat.Comparison) *walker {
	w := &walker{
		sides:      sides,
		budget:     c.Budget,
		unenforced: c.Unenforced,
		examples:   example.NewFinder(c.Budget),
		messages:   map[[2]*tree.Message]bool{},
		enums:      map[[2]*tree.Enum]bool{},
		refused:    refused,
		warned:     map[*tree.Field]bool{},
		counts:     map[*compat.Rule]int{},
	}
	w.checkSyntax()
	w.enqueueScopes(&sides.Writer.Scope, &sides.Reader.Scope, nil)
	w.drain()
	w.checkServices()
	// The messages of a public import can be records of this schema too.
	readerImports := publicImports(sides.Reader, map[string]*tree.File{})
	writerImports := publicImports(sides.Writer, map[string]*tree.File{})
	for _, path := range slices.Sorted(maps.Keys(writerImports)) {
		if reader := readerImports[path]; reader != nil {
			w.enqueueScopes(&writerImports[path].Scope, &reader.Scope, publicImportChanged)
		}
	}
	w.drain()
	return w
}

// publicImports adds the files that f imports publicly, directly or not, to found and returns
// it.
func publicImports(f *tree.File, found map[string]*tree.File) map[string]*tree.File {
	for _, i := range f.Imports {
		if i.Public && i.File != nil && found[i.Path] == nil {
			found[i.Path] = i.File
			publicImports(i.File, found)
		}
	}
	return found
}

// enqueueScopes compares the enums, and queues the messages, that have the same name in two
// scopes, at any depth. So a type is checked whether or not a field holds it.
func (w *walker) enqueueScopes(writer, reader *tree.Scope, uncheckedRule *compat.Rule) {
	w.checkDeclaredEnums(writer, reader)
	for _, wm := range writer.ByName {
		if rm := reader.Message(wm.Name); rm != nil && !wm.MapEntry {
			w.enqueue(diff.Pair{Writer: wm, Reader: rm}, uncheckedRule)
			w.enqueueScopes(&wm.Scope, &rm.Scope, uncheckedRule)
		}
	}
}

// enqueue queues a pair of different messages, unless it has been queued before.
func (w *walker) enqueue(pair diff.Pair, uncheckedRule *compat.Rule) {
	key := [2]*tree.Message{pair.Writer, pair.Reader}
	if pair.Writer != pair.Reader && !w.messages[key] {
		w.messages[key] = true
		w.queue = append(w.queue, &visit{Pair: pair, uncheckedRule: uncheckedRule})
	}
}

// drain compares the queued pairs, which may queue more, until none is left or the budget runs
// out.
func (w *walker) drain() {
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		v := w.queue[0]
		if !w.budget.Spend(2 + (len(v.Writer.Wire)+len(v.Reader.Wire))/2) {
			return
		}
		reassigned := w.checkNamesAndNumbers(v)
		w.checkRemovedFields(v)
		for _, rf := range v.Reader.Wire {
			step := diff.Step{Pair: &v.Pair, WriterField: v.Writer.Wire.Get(rf.Number), ReaderField: rf}
			if step.WriterField == nil || reassigned[rf.Number] {
				w.checkRequired(v, step)
			} else if w.checkField(v, step) {
				w.checkRequired(v, step)
				w.checkOptions(step)
			}
		}
		w.checkMergedOneofs(v)
		w.checkMovedMembers(v)
	}
}

// spot is what a warning points at: a path by name, and a place in the new schema's text.
type spot struct {
	path     string
	position compat.Position
}

// add records a warning, unless its rule has maxWarnings already, and reports whether it did.
func (w *walker) add(rule *compat.Rule, at spot, message string) bool {
	w.counts[rule]++
	if w.counts[rule] > maxWarnings {
		return false
	}
	warning := compat.Warning{ID: rule.ID, Path: diff.Shorten(at.path), Position: at.position, Message: message}
	w.warnings = append(w.warnings, warning)
	return true
}

// spotOf is the spot of a step's field.
func (w *walker) spotOf(step diff.Step) spot {
	return spot{path: w.sides.Name(step), position: w.sides.Position(step)}
}

// warn adds a warning at a step. findExample may be nil; it is a function because the search
// is costly, and is skipped for a warning past maxWarnings.
func (w *walker) warn(rule *compat.Rule, step diff.Step, findExample func(diff.Step) *compat.Example, message string) {
	w.warned[step.WriterField] = true
	w.warned[step.ReaderField] = true
	if w.add(rule, w.spotOf(step), message) && findExample != nil {
		w.warnings[len(w.warnings)-1].Example = findExample(step)
	}
}

// warnMinor holds a warning back until the walk has shown that nothing else is said about the
// step's field, which both schemas must have.
func (w *walker) warnMinor(rule *compat.Rule, step diff.Step, message string) {
	w.minor = append(w.minor, minorWarning{rule: rule, step: step, message: message})
}
