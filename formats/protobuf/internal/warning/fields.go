package warning

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// warnRetyped warns that a field's type changed. effect says what the reader then does.
func (w *walker) warnRetyped(rule *compat.Rule, step diff.Step, effect string) {
	_, reader := w.sides.Names()
	w.warn(rule, step, w.examples.Field, fmt.Sprintf("%s, and %s %s.", w.sides.Retyped(step), reader, effect))
}

// warnReadable gives the minor warning about a field whose type changed, but whose values the
// reader still reads from binary records.
func (w *walker) warnReadable(step diff.Step) {
	w.warnMinor(typeChanged, step, w.sides.Retyped(step)+". Binary records still read, but JSON and generated code may not.")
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
	case !diff.InSameOneof(w, r):
		return retypedInOneof
	}
	return nil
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
	writer, reader := step.WriterField.Value(), step.ReaderField.Value()
	unchecked := v.ruleIfUnchecked(step.WriterField, step.ReaderField)
	switch rule := brokenRule(step.WriterField, step.ReaderField); {
	case diff.SwapsTimeTypes(writer.Message, reader.Message):
		// This is said even if the rules refuse it, because their finding looks like a mere rename.
		message := w.sides.Retyped(step) + ". The bytes still read, but a point in time and a length of time are confused."
		w.warn(timeTypeSwapped, step, w.examples.Misplaced, message)
		return false
	case rule != nil && unchecked == nil:
		// The compatibility rules refuse this change, so it needs no warning.
		return false
	case rule != nil && rule != diff.NumericLabelChanged:
		w.warnRetyped(unchecked, step, "may lose or misread its values")
		return false
	}
	w.checkCardinality(step)
	// The keys are zero for fields that are not maps, and then cause no warning.
	writerKey, _, _ := step.WriterField.Map()
	readerKey, _, _ := step.ReaderField.Map()
	w.checkScalars(step, writerKey, readerKey)
	switch {
	case writer.Enum != nil && reader.Enum != nil:
		w.checkEnumField(step, writer.Enum, reader.Enum)
	case writer.Message != nil && reader.Message != nil:
		w.checkMessages(step, writer.Message, reader.Message, unchecked)
	default:
		w.checkScalars(step, writer, reader)
	}
	return true
}

// checkCardinality warns about a field that is a list, or required, in only one schema. A
// reader's required field is left to checkRequired.
func (w *walker) checkCardinality(step diff.Step) {
	writer, reader := step.WriterField, step.ReaderField
	switch {
	case writer.IsRepeated() && !reader.IsRepeated():
		w.warnRetyped(listAsOne, step, "cannot read a list as one value")
	case !writer.IsRepeated() && reader.IsRepeated():
		w.warnMinor(cardinalityChanged, step, w.sides.Retyped(step)+". JSON has a list on one side and a value on the other.")
	case writer.Label == tree.Required && reader.Label != tree.Required:
		w.warnMinor(cardinalityChanged, step, w.sides.Retyped(step)+". Whoever requires it rejects the records that lack it.")
	}
}

// checkScalars warns about two different scalars, or a scalar and an enum, that share an
// encoding.
func (w *walker) checkScalars(step diff.Step, writerType, readerType tree.Type) {
	writer, reader := writerType.Encoding(), readerType.Encoding()
	switch {
	case writer == tree.Bytes && reader == tree.String:
		w.warnRetyped(bytesAsString, step, "cannot read bytes that are not UTF-8")
	case writer.Bits() > reader.Bits():
		w.warnRetyped(narrowed, step, "cuts values that do not fit")
	case writer.Signed() && !reader.Signed():
		w.warnRetyped(signChanged, step, "reads negative values as large ones")
	case !writer.Signed() && reader.Signed() && writer.Bits() == reader.Bits():
		w.warnRetyped(signChanged, step, "reads large values as negative ones")
	case writerType.Scalar != readerType.Scalar:
		w.warnReadable(step)
	}
}

// sameType reports whether two messages or enums are versions of one type. The schemas' own
// types are compared without their package, since a change of package has its own finding.
func sameType(a, b tree.Type) bool {
	aName, aFile := a.Definition()
	bName, bFile := b.Definition()
	if aFile != nil && bFile != nil && !aFile.Referenced && !bFile.Referenced {
		return a.Path() == b.Path()
	}
	return aName == bName
}

// inSameMessage reports whether the fields of a step belong to versions of one message. If they
// do not, the field that leads to them has been warned about.
func inSameMessage(step diff.Step) bool {
	return sameType(tree.Type{Message: step.Writer}, tree.Type{Message: step.Reader})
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
	if !sameType(step.WriterField.Value(), step.ReaderField.Value()) && inSameMessage(step) {
		w.warnReadable(step)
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
