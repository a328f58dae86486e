package warning

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// checkMovedMembers warns about fields that enter or leave a oneof, or whose oneof is renamed.
// Fields that move together get one warning.
func (w *walker) checkMovedMembers(v *visit) {
	var seen map[[2]*tree.Oneof]bool
	for _, wf := range v.Writer.Wire {
		rf := v.Reader.Wire.Get(wf.Number)
		if rf == nil || diff.InSameOneof(wf, rf) {
			continue
		}
		move := [2]*tree.Oneof{wf.Oneof, rf.Oneof}
		if seen[move] {
			continue
		}
		if seen == nil {
			seen = map[[2]*tree.Oneof]bool{}
		}
		seen[move] = true
		step := diff.Step{Pair: &v.Pair, WriterField: wf, ReaderField: rf}
		old, changed := diff.OldNew(w.sides, wf, rf)
		message := fmt.Sprintf("%s was in %s and is now in %s.", w.sides.Name(step), oneofName(old), oneofName(changed))
		w.warnMinor(oneofChanged, step, message)
	}
}

// oneofName describes the oneof of a field as part of a sentence.
func oneofName(f *tree.Field) string {
	if f.Oneof == nil {
		return "no oneof"
	}
	return "the oneof " + diff.Shorten(f.Oneof.Name)
}

// checkMergedOneofs warns, once for each of the reader's oneofs, about two members that the writer
// can set together.
func (w *walker) checkMergedOneofs(v *visit) {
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
