// Package hazard finds the harm that Confluent's rules let through.
//
// It pairs fields as the wire does, by number alone, and so also sees what the
// rules pass over: groups, extensions, public imports, and fields that change
// their oneof. What the rules already refuse, it leaves out.
package hazard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/proof"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// maxWarnings bounds the warnings of one ID, so that no kind crowds out another.
const maxWarnings = 100

// visit is a pair of messages to look at.
type visit struct {
	diff.Pair
	// blind is the warning for whatever breaks here, if the rules never get here.
	blind *compat.Rule
}

type walker struct {
	sides    diff.Sides
	budget   *compat.Budget
	prover   *proof.Prover
	queue    []*visit
	messages map[[2]*tree.Message]bool
	enums    map[[2]*tree.Enum]bool
	counts   map[*compat.Rule]int
	warnings []compat.Warning
}

// Compare lists the warnings about a change. The only error is the budget's.
func Compare(sides diff.Sides, budget *compat.Budget) ([]compat.Warning, error) {
	w := walker{
		sides: sides, budget: budget, prover: proof.New(budget),
		messages: map[[2]*tree.Message]bool{}, enums: map[[2]*tree.Enum]bool{}, counts: map[*compat.Rule]int{},
	}
	w.scopes(&sides.Writer.Scope, &sides.Reader.Scope, nil)
	w.drain()
	exported := publicImports(sides.Reader, map[string]*tree.File{})
	writers := publicImports(sides.Writer, map[string]*tree.File{})
	for _, path := range slices.Sorted(maps.Keys(writers)) {
		if reader := exported[path]; reader != nil {
			w.scopes(&writers[path].Scope, &reader.Scope, publicImportChanged)
		}
	}
	w.drain()
	if err := budget.Err(); err != nil {
		return nil, err
	}
	return w.warnings, nil
}

func publicImports(f *tree.File, found map[string]*tree.File) map[string]*tree.File {
	for _, i := range f.Imports {
		if i.Public && i.File != nil && found[i.Path] == nil {
			found[i.Path] = i.File
			publicImports(i.File, found)
		}
	}
	return found
}

func (w *walker) scopes(writer, reader *tree.Scope, blind *compat.Rule) {
	for _, wm := range writer.ByName {
		if rm := reader.Message(wm.Name); rm != nil && !wm.MapEntry {
			w.add(diff.Pair{Writer: wm, Reader: rm}, blind)
			w.scopes(&wm.Scope, &rm.Scope, blind)
		}
	}
}

func (w *walker) add(pair diff.Pair, blind *compat.Rule) {
	if key := [2]*tree.Message{pair.Writer, pair.Reader}; pair.Writer != pair.Reader && !w.messages[key] {
		w.messages[key] = true
		w.queue = append(w.queue, &visit{pair, blind})
	}
}

func (w *walker) drain() {
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		v := w.queue[0]
		if !w.budget.Spend(2 + (len(v.Writer.Wire)+len(v.Reader.Wire))/2) {
			return
		}
		w.identities(v)
		for _, rf := range v.Reader.Wire {
			step := diff.Step{Pair: &v.Pair, W: v.Writer.Wire.Get(rf.Number), R: rf}
			if step.W == nil || w.field(v, step) {
				w.required(v, step)
			}
		}
		w.oneofs(v)
	}
}

// warn takes the example as a function, since it is costly and may not be wanted.
func (w *walker) warn(rule *compat.Rule, step diff.Step, example func(diff.Step) *compat.Example, message string) {
	if w.counts[rule]++; w.counts[rule] > maxWarnings {
		return
	}
	warning := compat.Warning{ID: rule.ID, Path: w.sides.Name(step), Position: w.sides.Position(step), Message: message}
	if example != nil {
		warning.Example = example(step)
	}
	w.warnings = append(w.warnings, warning)
}

func (w *walker) retyped(rule *compat.Rule, step diff.Step, effect string) {
	_, reader := w.sides.Names()
	w.warn(rule, step, w.prover.Field, fmt.Sprintf("%s, and %s %s.", w.sides.Retyped(step), reader, effect))
}

// unseen returns the warning for a break in two fields that the rules do not compare.
func (v *visit) unseen(w, r *tree.Field) *compat.Rule {
	switch {
	case v.blind != nil:
		return v.blind
	case w.Group || r.Group:
		return groupChanged
	case w.Extend != nil || r.Extend != nil:
		return extensionRetyped
	case (w.Oneof == nil) != (r.Oneof == nil) || w.Oneof != nil && w.Oneof.Name != r.Oneof.Name:
		return retypedInOneof
	}
	return nil
}

// broken returns the rule that two fields would break if they were compared.
func broken(w, r *tree.Field) *compat.Rule {
	if w.Group != r.Group {
		return diff.KindChanged
	}
	if w.Group {
		return nil // The name of a group's body is not on the wire.
	}
	key, value := diff.Judge(w, r)
	return cmp.Or(key, value)
}

// field looks at two fields of one number, and reports whether their types agree.
func (w *walker) field(v *visit, step diff.Step) bool {
	unseen := v.unseen(step.W, step.R)
	switch rule := broken(step.W, step.R); {
	case rule != nil && unseen == nil:
		return false
	case rule != nil && rule != diff.NumericLabelChanged:
		w.retyped(unseen, step, "may lose or misread its values")
		return false
	case step.W.Many() && !step.R.Many():
		w.retyped(listAsOne, step, "cannot read a list as one value")
	}
	wKey, _, _ := step.W.Map()
	rKey, _, _ := step.R.Map()
	w.scalars(step, wKey.Scalar, rKey.Scalar)
	switch wt, rt := step.W.Value(), step.R.Value(); {
	case wt.Enum != nil && rt.Enum != nil:
		w.enum(step, wt.Enum, rt.Enum)
	case wt.Message != nil && rt.Message != nil:
		w.inside(step, wt.Message, rt.Message, unseen)
	default:
		w.scalars(step, wt.Encoding(), rt.Encoding())
	}
	return true
}

func (w *walker) scalars(step diff.Step, writer, reader tree.Scalar) {
	switch {
	case writer == tree.Bytes && reader == tree.String:
		w.retyped(bytesAsString, step, "cannot read bytes that are not UTF-8")
	case writer.Bits() > reader.Bits():
		w.retyped(narrowed, step, "cuts values that do not fit")
	case writer.Signed() && !reader.Signed():
		w.retyped(signChanged, step, "reads negative values as large ones")
	case !writer.Signed() && reader.Signed() && writer.Bits() == reader.Bits():
		w.retyped(signChanged, step, "reads large values as negative ones")
	}
}

func (w *walker) inside(step diff.Step, writer, reader *tree.Message, blind *compat.Rule) {
	if writer.File.Package != reader.File.Package && writer.File.Referenced && reader.File.Referenced {
		w.budget.Spend(len(writer.Wire) / 4)
		for _, wf := range writer.Wire {
			if rf := reader.Wire.Get(wf.Number); rf == nil || rf.Name != wf.Name || rf.Type.Scalar != wf.Type.Scalar {
				w.retyped(messageSwapped, step, "takes one message for the other although their fields differ")
				return
			}
		}
	}
	w.add(diff.Pair{Writer: writer, Reader: reader, Via: &step}, blind)
}

func (w *walker) required(v *visit, step diff.Step) {
	if step.R.Label != tree.Required || step.W != nil && step.W.Label == tree.Required {
		return
	}
	if refused := v.blind == nil && v.Reader.Plain.Get(step.R.Number) != nil && v.Writer.Plain.Get(step.R.Number) == nil; !refused {
		writer, reader := w.sides.Names()
		w.warn(requiredUnwritten, step, w.prover.Missing,
			fmt.Sprintf("%s is required in %s, which rejects the records of %s that lack it.", w.sides.Name(step), reader, writer))
	}
}

// oneofs looks for members of the reader's oneofs that the writer can set together.
func (w *walker) oneofs(v *visit) {
	for _, oneof := range v.Reader.OneofsByName {
		var first *tree.Field
		for _, member := range slices.Concat(oneof.Fields, oneof.Groups) {
			wf := v.Writer.Wire.Get(member.Number)
			if wf == nil || v.blind == nil && !member.Group && v.Writer.Plain.Get(wf.Number) != nil {
				continue
			}
			if first = cmp.Or(first, wf); wf == first || wf.Oneof != nil && wf.Oneof == first.Oneof {
				continue
			}
			step := diff.Step{Pair: &v.Pair, W: wf, R: member}
			writer, reader := w.sides.Names()
			w.warn(oneofsMerged, step, func(diff.Step) *compat.Example { return w.prover.Together(&v.Pair, first, wf) },
				fmt.Sprintf("%s and %s can both be set in %s, but share the oneof %s in %s, which keeps only one.",
					w.sides.Name(step), diff.Shorten(first.Name), writer, diff.Shorten(oneof.Name), reader))
			break
		}
	}
}
