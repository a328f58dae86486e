package fix

import (
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// messageEditor edits one message of the new text. It edits each field at most once in a
// round.
type messageEditor struct {
	*round
	// before is the message in the old schema, and changed the one being edited.
	before, changed *tree.Message
	// oldNames and newNames index their fields by name.
	oldNames, newNames map[string]*tree.Field
	// touched holds the fields that this round has edited already.
	touched map[*tree.Field]bool
	// next is where the search for an unused number continues.
	next int32
	// barred holds the numbers that either message reserves or keeps for extensions.
	barred tree.NumberSet
	// freedNumbers and freedNames are in use again, and so must no longer be reserved.
	freedNumbers []int32
	freedNames   map[string]bool
	// newOneofs maps an old oneof to the new one that stands for it, or to nil if it is gone.
	newOneofs map[*tree.Oneof]*tree.Oneof
	// memberDelta is how many members each new oneof gains or loses.
	memberDelta map[*tree.Oneof]int
	// redeclared holds the member statements of the old oneofs that must be declared again.
	redeclared map[*tree.Oneof][]string
	// renamed holds the oneofs that this round has renamed.
	renamed map[*tree.Oneof]bool
}

// editorFor returns the round's editor of the message changed, and makes it on first use.
func (r *round) editorFor(before, changed *tree.Message) *messageEditor {
	if r.messageEditors[changed] == nil {
		r.messageEditors[changed] = &messageEditor{
			round:       r,
			before:      before,
			changed:     changed,
			oldNames:    before.Wire.ByName(),
			newNames:    changed.Wire.ByName(),
			touched:     map[*tree.Field]bool{},
			freedNames:  map[string]bool{},
			newOneofs:   map[*tree.Oneof]*tree.Oneof{},
			memberDelta: map[*tree.Oneof]int{},
			redeclared:  map[*tree.Oneof][]string{},
			renamed:     map[*tree.Oneof]bool{},
		}
		r.order = append(r.order, r.messageEditors[changed])
	}
	return r.messageEditors[changed]
}

// claim marks a field as edited, and reports whether the caller may edit it. An extension is
// never edited, since it is declared outside the message.
func (m *messageEditor) claim(f *tree.Field) bool {
	free := !m.touched[f] && f.Extend == nil
	m.touched[f] = true
	return free
}

// name is a field's name in the description of a fix.
func (m *messageEditor) name(f *tree.Field) string {
	return diff.Shorten(m.changed.Path() + "." + f.Name)
}

// allowedLabel is the label closest to a field's own that the new text's syntax allows.
func (r *round) allowedLabel(f *tree.Field) tree.Label {
	switch {
	case f.Key != 0 || f.Oneof != nil:
		return tree.NoLabel
	case r.file.Proto3() && f.Label == tree.Required:
		return tree.NoLabel
	case !r.file.Proto3() && f.Label == tree.NoLabel:
		return tree.Optional
	}
	return f.Label
}

// labelText is a label as it stands before a type, with its space.
func labelText(l tree.Label) string {
	if l == tree.NoLabel {
		return ""
	}
	return l.String() + " "
}

// labelSpan covers a field's label and the blanks after it.
func labelSpan(f *tree.Field) tree.Span {
	if f.Key != 0 || f.Group {
		return tree.Span{Start: f.Start, End: f.Start + int32(len(labelText(f.Label)))}
	}
	return tree.Span{Start: f.Start, End: f.Type.At.Start}
}

// head returns the label and type of an old field, written for the new text. A field's head is
// all that stands before its name.
func (m *messageEditor) head(old *tree.Field, label tree.Label) string {
	if key, value, ok := old.Map(); ok {
		return "map<" + key.Name + ", " + m.restoreType(value) + "> "
	}
	return labelText(label) + m.restoreType(old.Type) + " "
}

// headSpan covers a field's label and type.
func headSpan(f *tree.Field) tree.Span { return tree.Span{Start: f.Start, End: f.NameAt.Start} }

// relabel gives a field another label.
func (m *messageEditor) relabel(f *tree.Field, label tree.Label) {
	if !m.claim(f) {
		return
	}
	m.replace(labelSpan(f), labelText(label))
	if m.before.Plain.Get(f.Number) == nil {
		m.noteSafe("make %s %s", m.name(f), label)
	} else {
		m.noteRevert("keep the label of %s", m.name(f))
	}
}

// retype gives a field its old type. The field keeps its new label, unless it is a map or has
// changed between a list and a single value.
func (m *messageEditor) retype(f, old *tree.Field) {
	if !m.claim(f) {
		return
	}
	label := f.Label
	if f.Oneof == nil && (f.IsMap() || f.IsRepeated() != old.IsRepeated()) {
		label = m.allowedLabel(&tree.Field{Label: old.Label})
	}
	m.replace(headSpan(f), m.head(old, label))
	m.noteRevert("keep the type %s for %s", diff.Shorten(old.TypeLabel()), m.name(f))
}

// restore declares an old field again.
func (m *messageEditor) restore(old *tree.Field) {
	if !m.claim(old) {
		return
	}
	source := textEditor{source: m.before.File.Source}
	source.replace(headSpan(old), m.head(old, m.allowedLabel(old)))
	statement := source.extract(source.withComments(old.Span))
	if old.Oneof != nil {
		m.addMember(old.Oneof, statement)
	} else {
		m.appendToBlock(m.changed.Span, statement)
	}
	m.freedNumbers = append(m.freedNumbers, old.Number)
	m.freedNames[old.Name] = true
	m.noteRevert("keep the field %s", m.name(old))
}

// keepBothMembers gives a retyped member of a oneof a new number, and declares the old member
// again as deprecated, for the records that hold it.
func (m *messageEditor) keepBothMembers(old, changed *tree.Field) {
	number := m.assignUnusedNumber(changed)
	name := old.Name
	for m.newNames[name] != nil {
		name += "_old"
	}
	m.newNames[name] = old
	m.insertAfter(changed.Span, m.head(old, tree.NoLabel)+name+" = "+strconv.Itoa(int(old.Number))+" [deprecated = true];")
	if number == 0 {
		return
	}
	// It is a guess if the old member needs an invented name, or if the new one could read its values.
	note := m.noteGuess
	if name == old.Name && replacesField(old, changed) {
		note = m.noteSafe
	}
	note("give %s the new number %d; keep the old member as %s", m.name(changed), number, diff.Shorten(name))
}

// cut removes a member or a field with its comments, and returns its text with the edit head
// applied.
func (m *messageEditor) cut(f *tree.Field, head edit) string {
	span := m.withComments(f.Span)
	m.remove(span)
	m.memberDelta[f.Oneof]--
	moved := textEditor{source: m.source, edits: []edit{head}}
	return moved.extract(span)
}

// moveOut makes a member of a oneof a plain field, like the old one if there is one.
func (m *messageEditor) moveOut(f, old *tree.Field) {
	if f.Oneof == nil || !m.claim(f) {
		return
	}
	label := tree.Optional
	if old != nil {
		label = m.allowedLabel(old)
	}
	wasMap := old != nil && old.IsMap()
	if f.Key != 0 || wasMap {
		label = m.allowedLabel(&tree.Field{Key: f.Key})
	}
	statement := m.cut(f, edit{Span: emptySpan(f.Start), text: labelText(label)})
	m.insertAfter(f.Oneof.Span, statement)
	if old == nil {
		m.noteGuess("declare %s outside the oneof %s", m.name(f), diff.Shorten(f.Oneof.Name))
	} else {
		m.noteRevert("keep %s outside the oneof %s", m.name(f), diff.Shorten(f.Oneof.Name))
	}
}

// moveInto puts a field back into an old oneof.
func (m *messageEditor) moveInto(f *tree.Field, oneof *tree.Oneof) {
	if !m.claim(f) {
		return
	}
	head := edit{Span: labelSpan(f)}
	if old := oneof.Members.Get(f.Number); old != nil && f.IsRepeated() {
		head = edit{Span: headSpan(f), text: m.head(old, tree.NoLabel)}
	}
	m.addMember(oneof, m.cut(f, head))
	m.noteRevert("keep %s in the oneof %s", m.name(f), diff.Shorten(oneof.Name))
}

// addMember adds a member to the new oneof that stands for an old one. If there is none,
// finish declares the old oneof again.
func (m *messageEditor) addMember(old *tree.Oneof, statement string) {
	if _, known := m.newOneofs[old]; !known {
		m.newOneofs[old] = m.findNewOneof(old)
	}
	oneof := m.newOneofs[old]
	if oneof == nil {
		m.redeclared[old] = append(m.redeclared[old], statement)
		return
	}
	m.memberDelta[oneof]++
	m.appendToBlock(oneof.Span, statement)
}

// findNewOneof returns the new oneof that stands for an old one: the one of the same name, or
// a renamed one that shares a member. It returns nil if there is none.
func (m *messageEditor) findNewOneof(old *tree.Oneof) *tree.Oneof {
	if oneof := m.changed.Oneof(old.Name); oneof != nil {
		return oneof
	}
	for _, before := range old.Members {
		if member := m.changed.Members.Get(before.Number); member != nil && m.before.Oneof(member.Oneof.Name) == nil {
			return member.Oneof
		}
	}
	return nil
}

// renameOneof gives a oneof a new name. The rules let a oneof lose a member only if its name
// changes too.
func (m *messageEditor) renameOneof(oneof *tree.Oneof) {
	if m.renamed[oneof] {
		return
	}
	m.renamed[oneof] = true
	name := oneof.Name + "_v2"
	for m.before.Oneof(name) != nil || m.changed.Oneof(name) != nil || m.newNames[name] != nil {
		name += "_v2"
	}
	m.replace(oneof.NameAt, name)
	m.noteGuess("rename the oneof %s to %s", diff.Shorten(oneof.Name), diff.Shorten(name))
}

// finish makes the edits that depend on all the others: it removes the oneofs that were
// emptied, declares missing ones again, and updates the reserved statements.
func (m *messageEditor) finish() {
	for _, oneof := range m.changed.Oneofs {
		remaining := len(oneof.Fields) + len(oneof.Groups) + m.memberDelta[oneof]
		if m.memberDelta[oneof] < 0 && remaining == 0 {
			m.remove(oneof.Span)
		}
	}
	for _, oneof := range m.before.Oneofs {
		if members := m.redeclared[oneof]; len(members) > 0 {
			body := indented(m.indentUnit(), strings.Join(members, "\n"))
			m.appendToBlock(m.changed.Span, "oneof "+oneof.Name+" {\n"+body+"\n}")
		}
	}
	m.unreserve()
}
