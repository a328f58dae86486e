// Package warning finds what can lose or corrupt data although Confluent's rules allow it.
//
// It pairs fields by number alone, as the wire format does, and so also sees what the rules
// skip: groups, extensions, public imports, and fields that change their oneof. It does not
// warn about a change that the rules already refuse.
package warning

import (
	"cmp"
	"fmt"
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

// walker compares all the pairs of messages that a record can reach, breadth first.
type walker struct {
	sides    diff.Sides
	budget   *compat.Budget
	examples *example.Finder
	queue    []*visit
	// messages and enums hold the pairs, writer first, that have been seen already.
	messages map[[2]*tree.Message]bool
	enums    map[[2]*tree.Enum]bool
	// counts holds how often each warning was found, against maxWarnings.
	counts   map[*compat.Rule]int
	warnings []compat.Warning
}

// Compare lists the warnings about a change of schema. It fails only if the budget runs out.
func Compare(sides diff.Sides, budget *compat.Budget) ([]compat.Warning, error) {
	w := walker{
		sides:    sides,
		budget:   budget,
		examples: example.NewFinder(budget),
		messages: map[[2]*tree.Message]bool{},
		enums:    map[[2]*tree.Enum]bool{},
		counts:   map[*compat.Rule]int{},
	}
	w.enqueueScopes(&sides.Writer.Scope, &sides.Reader.Scope, nil)
	w.drain()
	// The messages of a public import can be records of this schema too.
	readerImports := publicImports(sides.Reader, map[string]*tree.File{})
	writerImports := publicImports(sides.Writer, map[string]*tree.File{})
	for _, path := range slices.Sorted(maps.Keys(writerImports)) {
		if reader := readerImports[path]; reader != nil {
			w.enqueueScopes(&writerImports[path].Scope, &reader.Scope, publicImportChanged)
		}
	}
	w.drain()
	if err := budget.Err(); err != nil {
		return nil, err
	}
	return w.warnings, nil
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

// enqueueScopes queues the messages that have the same name in two scopes, at any depth.
func (w *walker) enqueueScopes(writer, reader *tree.Scope, uncheckedRule *compat.Rule) {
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
		w.checkNamesAndNumbers(v)
		for _, rf := range v.Reader.Wire {
			step := diff.Step{Pair: &v.Pair, WriterField: v.Writer.Wire.Get(rf.Number), ReaderField: rf}
			if step.WriterField == nil || w.checkField(v, step) {
				w.checkRequired(v, step)
			}
		}
		w.checkOneofs(v)
	}
}

// warn adds a warning at a step. findExample may be nil; it is a function because the search
// is costly, and is skipped for a warning past maxWarnings.
func (w *walker) warn(rule *compat.Rule, step diff.Step, findExample func(diff.Step) *compat.Example, message string) {
	w.counts[rule]++
	if w.counts[rule] > maxWarnings {
		return
	}
	warning := compat.Warning{ID: rule.ID, Path: w.sides.Name(step), Position: w.sides.Position(step), Message: message}
	if findExample != nil {
		warning.Example = findExample(step)
	}
	w.warnings = append(w.warnings, warning)
}

// warnRetyped warns that a field's type changed. effect says what the reader then does.
func (w *walker) warnRetyped(rule *compat.Rule, step diff.Step, effect string) {
	_, reader := w.sides.Names()
	w.warn(rule, step, w.examples.Field, fmt.Sprintf("%s, and %s %s.", w.sides.Retyped(step), reader, effect))
}

// ruleIfUnchecked returns the warning to give if two fields that the compatibility rules do
// not compare turn out to be incompatible. It returns nil if the rules do compare them.
func (v *visit) ruleIfUnchecked(w, r *tree.Field) *compat.Rule {
	switch {
	case v.uncheckedRule != nil:
		return v.uncheckedRule
	case w.Group || r.Group:
		return groupChanged
	case w.Extend != nil || r.Extend != nil:
		return extensionRetyped
	case !inSameOneof(w, r):
		return retypedInOneof
	}
	return nil
}

// inSameOneof reports whether two fields are in oneofs of the same name, or both in none.
func inSameOneof(w, r *tree.Field) bool {
	if w.Oneof == nil || r.Oneof == nil {
		return w.Oneof == r.Oneof
	}
	return w.Oneof.Name == r.Oneof.Name
}

// brokenRule returns the compatibility rule that two fields would break if they were compared,
// or nil.
func brokenRule(w, r *tree.Field) *compat.Rule {
	if w.Group != r.Group {
		return diff.KindChanged
	}
	if w.Group {
		return nil // The name of a group's body is not on the wire.
	}
	key, value := diff.BrokenRules(w, r)
	return cmp.Or(key, value)
}

// checkField compares two fields of the same number, and reports whether their types are
// compatible.
func (w *walker) checkField(v *visit, step diff.Step) bool {
	unchecked := v.ruleIfUnchecked(step.WriterField, step.ReaderField)
	switch rule := brokenRule(step.WriterField, step.ReaderField); {
	case rule != nil && unchecked == nil:
		// The compatibility rules refuse this change, so it needs no warning.
		return false
	case rule != nil && rule != diff.NumericLabelChanged:
		w.warnRetyped(unchecked, step, "may lose or misread its values")
		return false
	case step.WriterField.IsRepeated() && !step.ReaderField.IsRepeated():
		w.warnRetyped(listAsOne, step, "cannot read a list as one value")
	}
	// The keys are zero for fields that are not maps, and then cause no warning.
	wKey, _, _ := step.WriterField.Map()
	rKey, _, _ := step.ReaderField.Map()
	w.checkScalars(step, wKey.Scalar, rKey.Scalar)
	switch wt, rt := step.WriterField.Value(), step.ReaderField.Value(); {
	case wt.Enum != nil && rt.Enum != nil:
		w.checkEnums(step, wt.Enum, rt.Enum)
	case wt.Message != nil && rt.Message != nil:
		w.checkMessages(step, wt.Message, rt.Message, unchecked)
	default:
		w.checkScalars(step, wt.Encoding(), rt.Encoding())
	}
	return true
}

// checkScalars warns about two scalars that share an encoding but not their range of values.
func (w *walker) checkScalars(step diff.Step, writer, reader tree.Scalar) {
	switch {
	case writer == tree.Bytes && reader == tree.String:
		w.warnRetyped(bytesAsString, step, "cannot read bytes that are not UTF-8")
	case writer.Bits() > reader.Bits():
		w.warnRetyped(narrowed, step, "cuts values that do not fit")
	case writer.Signed() && !reader.Signed():
		w.warnRetyped(signChanged, step, "reads negative values as large ones")
	case !writer.Signed() && reader.Signed() && writer.Bits() == reader.Bits():
		w.warnRetyped(signChanged, step, "reads large values as negative ones")
	}
}

// checkMessages queues the messages that two fields hold. If they are referenced messages from
// different packages whose fields differ, it warns about the swap instead.
func (w *walker) checkMessages(step diff.Step, writer, reader *tree.Message, uncheckedRule *compat.Rule) {
	if writer.File.Package != reader.File.Package && writer.File.Referenced && reader.File.Referenced {
		w.budget.Spend(len(writer.Wire) / 4)
		for _, wf := range writer.Wire {
			rf := reader.Wire.Get(wf.Number)
			sameField := rf != nil && rf.Name == wf.Name && rf.Type.Scalar == wf.Type.Scalar
			if !sameField {
				w.warnRetyped(messageSwapped, step, "takes one message for the other although their fields differ")
				return
			}
		}
	}
	w.enqueue(diff.Pair{Writer: writer, Reader: reader, Via: &step}, uncheckedRule)
}

// checkRequired warns if the reader requires a field that the writer may leave out.
func (w *walker) checkRequired(v *visit, step diff.Step) {
	alwaysWritten := step.WriterField != nil && step.WriterField.Label == tree.Required
	if step.ReaderField.Label != tree.Required || alwaysWritten {
		return
	}
	number := step.ReaderField.Number
	refusedByRules := v.uncheckedRule == nil && v.Reader.Plain.Get(number) != nil && v.Writer.Plain.Get(number) == nil
	if refusedByRules {
		return
	}
	writer, reader := w.sides.Names()
	w.warn(requiredUnwritten, step, w.examples.Missing,
		fmt.Sprintf("%s is required in %s, which rejects the records of %s that lack it.", w.sides.Name(step), reader, writer))
}

// checkOneofs warns, once for each of the reader's oneofs, about two members that the writer
// can set together.
func (w *walker) checkOneofs(v *visit) {
	for _, oneof := range v.Reader.OneofsByName {
		var first *tree.Field
		for _, member := range slices.Concat(oneof.Fields, oneof.Groups) {
			wf := v.Writer.Wire.Get(member.Number)
			if wf == nil {
				continue
			}
			checkedByRules := v.uncheckedRule == nil && !member.Group && v.Writer.Plain.Get(wf.Number) != nil
			if checkedByRules {
				continue
			}
			first = cmp.Or(first, wf)
			exclusiveInWriter := wf.Oneof != nil && wf.Oneof == first.Oneof
			if wf == first || exclusiveInWriter {
				continue
			}
			step := diff.Step{Pair: &v.Pair, WriterField: wf, ReaderField: member}
			writer, reader := w.sides.Names()
			w.warn(oneofsMerged, step, func(diff.Step) *compat.Example { return w.examples.Together(&v.Pair, first, wf) },
				fmt.Sprintf("%s and %s can both be set in %s, but share the oneof %s in %s, which keeps only one.",
					w.sides.Name(step), diff.Shorten(first.Name), writer, diff.Shorten(oneof.Name), reader))
			break
		}
	}
}
