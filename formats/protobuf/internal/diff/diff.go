// Package diff finds what keeps a reader's file from reading a writer's, by
// Confluent's rules.
//
// A file's own messages are those that it declares, and they are paired by name. Messages
// from referenced files are paired only through the fields that hold them. Each such pair
// is compared once, from a queue, and if it breaks, so does every field that leads to it.
package diff

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Pair is a message of the writer and the reader's message that reads it.
type Pair struct {
	Writer, Reader *tree.Message
	// Via is the field through which a record first reaches this pair. It is nil for the files'
	// own messages, each of which can be a whole record.
	Via *Step
}

// Step is one field of a pair of messages, as the writer and the reader declare it. Following
// Via from step to step gives the route back to the record's own message.
type Step struct {
	*Pair
	// Either field is nil if that side lacks it.
	WriterField, ReaderField *tree.Field
}

// Change is a breaking change: a rule, and the place that breaks it. Its Pair has no messages
// if the change is to the file's package or removes a top-level message.
type Change struct {
	Rule *compat.Rule
	Step
	// Removed is the writer's message that the reader lacks.
	Removed *tree.Message
	// Oneof is the reader's oneof, for the rules about oneofs.
	Oneof *tree.Oneof
	// Merged lists the writer's fields that the reader has moved into Oneof. If the writer
	// also has one of the oneof's other members in a oneof, that member comes last.
	Merged []*tree.Field
	// Inner is the change in a referenced message that breaks this field.
	Inner *Change
}

// Files lists the breaking changes between a writer's and a reader's file. It fails only if
// the budget runs out.
func Files(writer, reader *tree.File, budget *compat.Budget) ([]Change, error) {
	d := differ{budget: budget}
	if writer.Package != reader.Package {
		d.report(Change{Rule: PackageChanged})
	}
	d.scopes(&writer.Scope, &reader.Scope)
	for i := 0; i < len(d.queue) && budget.Spend(4); i++ {
		d.node = d.queue[i]
		d.pair = &d.node.Pair
		d.messages(d.pair.Writer, d.pair.Reader)
	}
	if err := budget.Err(); err != nil {
		return nil, err
	}
	d.propagate()
	return d.changes, nil
}

// node is a pair of which at least one message is from a referenced file. Nodes and their uses
// form a graph, which may have cycles.
type node struct {
	Pair
	users []use
	// firstChange is the first change that breaks the pair, or nil.
	firstChange *Change
}

// use is an edge that leads to a node: a field that holds the node's messages or, if Step is
// empty, their nesting inside another pair.
type use struct {
	Step
	// from is nil for the files' own messages.
	from *node
}

// differ holds the state of one comparison.
type differ struct {
	budget  *compat.Budget
	changes []Change

	// writer and reader are the messages being compared.
	writer, reader *tree.Message
	// pair is made of them on demand, because most comparisons never need it.
	pair *Pair
	// node is their node, or nil while the files' own messages are compared.
	node *node

	// nodes finds a node by its writer's and reader's message.
	nodes map[[2]*tree.Message]*node
	// queue lists the nodes in the order of discovery, and broken those that have a change.
	queue  []*node
	broken []*node
}

// step returns the step for two fields of the messages being compared.
func (d *differ) step(w, r *tree.Field) Step {
	if d.pair == nil {
		d.pair = &Pair{Writer: d.writer, Reader: d.reader}
	}
	return Step{Pair: d.pair, WriterField: w, ReaderField: r}
}

// report records a change in the messages being compared.
func (d *differ) report(c Change) {
	c.Step = d.step(c.WriterField, c.ReaderField)
	d.budget.Spend(10)
	d.changes = append(d.changes, c)
	d.markBroken(d.node, c)
}

// markBroken records the first change that breaks a node. n may be nil.
func (d *differ) markBroken(n *node, change Change) {
	if n != nil && n.firstChange == nil {
		n.firstChange = new(change)
		d.broken = append(d.broken, n)
	}
}

// propagate reports each field that leads to a broken node. That breaks the node around the
// field in turn, so the list grows while it is walked.
func (d *differ) propagate() {
	for i := 0; i < len(d.broken); i++ {
		n := d.broken[i]
		for _, user := range n.users {
			if user.WriterField != nil {
				d.changes = append(d.changes, Change{Rule: NamedTypeChanged, Step: user.Step, Inner: n.firstChange})
			}
			d.markBroken(user.from, *n.firstChange)
		}
	}
}

// enqueue queues a pair of messages unless it is known already, and records that the step by
// leads to it.
func (d *differ) enqueue(w, r *tree.Message, by Step) {
	key := [2]*tree.Message{w, r}
	n := d.nodes[key]
	if n == nil {
		if d.nodes == nil {
			d.nodes = map[[2]*tree.Message]*node{}
		}
		n = &node{Pair: Pair{Writer: w, Reader: r}}
		d.nodes[key] = n
		d.queue = append(d.queue, n)
	}
	// Only the first use sets Via, so that a route never runs in a circle.
	if n.Via == nil && by.WriterField != nil && len(n.users) == 0 {
		n.Via = &by
	}
	n.users = append(n.users, use{Step: by, from: d.node})
}

// scopes pairs the messages of two scopes by name. Of messages with the same name, only the
// last counts.
func (d *differ) scopes(writer, reader *tree.Scope) {
	// Comparing nested messages changes the differ's current pair, which is restored afterwards.
	outerWriter, outerReader := d.writer, d.reader
	for _, w := range writer.Messages {
		if !d.budget.Spend(1) || writer.Message(w.Name) != w {
			continue
		}
		switch r := reader.Message(w.Name); {
		case r == nil && !w.MapEntry:
			d.report(Change{Rule: MessageRemoved, Removed: w})
		case r == nil:
			// A map entry may go, since the map is compared as a field.
		case d.node != nil:
			d.enqueue(w, r, Step{})
		default:
			outerPair := d.pair
			d.pair = nil
			d.messages(w, r)
			d.writer, d.reader = outerWriter, outerReader
			d.pair = outerPair
		}
	}
}

// messages compares the fields, oneofs and nested messages of two messages.
func (d *differ) messages(w, r *tree.Message) {
	d.writer, d.reader = w, r
	if !d.budget.Spend(1 + (len(w.Wire)+len(r.Wire))/4 + len(w.Oneofs) + len(r.Oneofs)) {
		return
	}
	for i, wf := range w.Plain {
		if rf := r.Plain.GetAt(i, wf.Number); rf != nil {
			d.fields(wf, rf)
		} else if wf.Label == tree.Required && r.Members.Get(wf.Number) == nil {
			d.report(Change{Rule: RequiredRemoved, Step: Step{WriterField: wf}})
		}
	}
	for _, rf := range r.Plain {
		if rf.Label == tree.Required && w.Plain.Get(rf.Number) == nil {
			d.report(Change{Rule: RequiredAdded, Step: Step{ReaderField: rf}})
		}
	}
	// Of oneofs that share a name, each can join fields, but only the last is paired.
	for _, oneof := range r.Oneofs {
		d.checkMovedFields(oneof)
	}
	for _, oneof := range r.OneofsByName {
		if before := w.Oneof(oneof.Name); before != nil {
			d.members(before, oneof)
		}
	}
	d.scopes(&w.Scope, &r.Scope)
}

// checkMovedFields reports a oneof of the reader that joins fields which the writer can set
// together.
func (d *differ) checkMovedFields(oneof *tree.Oneof) {
	var moved []*tree.Field
	// existingMember is a member of this oneof that the writer has in a oneof too.
	var existingMember *tree.Field
	for _, member := range oneof.Members {
		if plain := d.writer.Plain.Get(member.Number); plain != nil {
			moved = append(moved, plain)
		} else if existingMember == nil {
			existingMember = d.writer.Members.Get(member.Number)
		}
	}
	rule := SeveralMovedToOneof
	if len(moved) == 1 {
		rule = MovedToExistingOneof
	}
	if len(moved) > 0 && existingMember != nil {
		moved = append(moved, existingMember)
	}
	if len(moved) > 1 {
		step := Step{WriterField: moved[0], ReaderField: oneof.Members.Get(moved[0].Number)}
		d.report(Change{Rule: rule, Step: step, Oneof: oneof, Merged: moved})
	}
}

// members compares the members of two oneofs that have the same name.
func (d *differ) members(writer, reader *tree.Oneof) {
	for _, wf := range writer.Members {
		if rf := reader.Members.Get(wf.Number); rf != nil {
			d.fields(wf, rf)
		} else {
			d.report(Change{Rule: OneofFieldRemoved, Step: Step{WriterField: wf}, Oneof: reader})
		}
	}
}

// fields compares two fields of the same number, and queues the messages that they hold if
// either is from a referenced file.
func (d *differ) fields(w, r *tree.Field) {
	sameScalar := w.Type.Scalar != 0 && w.Type.Scalar == r.Type.Scalar
	if sameScalar && w.Key == r.Key && w.Label == r.Label {
		return
	}
	keyRule, rule := BrokenRules(w, r)
	if keyRule != nil && keyRule != rule {
		d.report(Change{Rule: keyRule, Step: Step{WriterField: w, ReaderField: r}})
	}
	if rule != nil {
		d.report(Change{Rule: rule, Step: Step{WriterField: w, ReaderField: r}})
		return
	}
	wm, rm := w.Value().Message, r.Value().Message
	if wm == nil || rm == nil || wm == rm {
		return
	}
	eitherReferenced := wm.File.Referenced || rm.File.Referenced
	if eitherReferenced && !d.isComparing(wm) {
		d.enqueue(wm, rm, d.step(w, r))
	}
}

// isComparing reports whether w is the writer's own message that is being compared, or one
// around it.
func (d *differ) isComparing(w *tree.Message) bool {
	for m := d.writer; m != nil && d.node == nil; m = m.Parent {
		if m == w {
			return true
		}
	}
	return false
}

// BrokenRules returns the rules that two fields break: one for the keys if they are maps,
// and one for the values. Either may be nil. It does not look inside messages.
func BrokenRules(w, r *tree.Field) (key, value *compat.Rule) {
	if w.IsMap() != r.IsMap() {
		return nil, KindChanged
	}
	if w.IsMap() {
		wKey, wValue, _ := w.Map()
		rKey, rValue, _ := r.Map()
		return brokenTypeRule(&wKey, &rKey), brokenTypeRule(&wValue, &rValue)
	}
	if rule := brokenTypeRule(&w.Type, &r.Type); rule != nil {
		return nil, rule
	}
	labelChanged := w.Label != r.Label && w.Label != tree.NoLabel && r.Label != tree.NoLabel
	if labelChanged && w.Type.Encoding().Packable() {
		return nil, NumericLabelChanged
	}
	return nil, nil
}

// brokenTypeRule returns the rule that two types break, or nil if the reader's can read the
// writer's.
func brokenTypeRule(w, r *tree.Type) *compat.Rule {
	writerIsMessage := w.Encoding() == 0
	readerIsMessage := r.Encoding() == 0
	switch {
	case writerIsMessage != readerIsMessage:
		return KindChanged
	case w.Encoding().Class() != r.Encoding().Class():
		return ScalarKindChanged
	case writerIsMessage && w.Path() != r.Path():
		return NamedTypeChanged
	}
	return nil
}
