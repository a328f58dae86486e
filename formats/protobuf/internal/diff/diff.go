// Package diff finds what keeps a reader's file from reading a writer's, by
// Confluent's rules.
//
// The files' own messages are paired by name. Referenced messages are paired
// only through fields: each such pair is visited once, from a queue, and its
// faults are then passed back to the fields that lead to it.
package diff

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Pair is a writer's message and the reader's that stands for it.
type Pair struct {
	Writer, Reader *tree.Message
	// Via is how a record first gets here. It is nil for the files' own
	// messages, each of which can be a record.
	Via *Step
}

// Step is a field in both messages of a pair. One side may lack it.
type Step struct {
	*Pair
	W, R *tree.Field
}

// Change is a broken rule. Its Pair has no messages for a file's package and
// top-level messages.
type Change struct {
	Rule *compat.Rule
	Step
	// Removed is the writer's message that the reader lacks.
	Removed *tree.Message
	// Oneof is the reader's, for the rules about oneofs. Crowd lists the
	// writer's fields that it has taken in, and then a member that it had.
	Oneof *tree.Oneof
	Crowd []*tree.Field
	// Inner is the change in a referenced message that breaks this field.
	Inner *Change
}

// Files lists the changes that break. The only error is the budget's.
func Files(writer, reader *tree.File, budget *compat.Budget) ([]Change, error) {
	d := differ{budget: budget}
	if writer.Package != reader.Package {
		d.report(Change{Rule: PackageChanged})
	}
	d.scopes(&writer.Scope, &reader.Scope)
	for i := 0; i < len(d.queue) && budget.Spend(4); i++ {
		d.node, d.pair = d.queue[i], &d.queue[i].Pair
		d.messages(d.pair.Writer, d.pair.Reader)
	}
	if err := budget.Err(); err != nil {
		return nil, err
	}
	d.passBack()
	return d.changes, nil
}

// node is a pair of which at least one message is referenced.
type node struct {
	Pair
	users []use
	// fault is the first change that breaks the pair.
	fault *Change
}

// use is a way into a node: a field, or else its place inside another message.
type use struct {
	Step
	// from is nil for the files' own messages.
	from *node
}

type differ struct {
	budget  *compat.Budget
	changes []Change

	// writer and reader are being compared. Most pairs are never referred to,
	// so pair is made on demand.
	writer, reader *tree.Message
	pair           *Pair
	node           *node

	nodes  map[[2]*tree.Message]*node
	queue  []*node
	broken []*node
}

func (d *differ) step(w, r *tree.Field) Step {
	if d.pair == nil {
		d.pair = &Pair{Writer: d.writer, Reader: d.reader}
	}
	return Step{d.pair, w, r}
}

func (d *differ) report(c Change) {
	c.Step = d.step(c.W, c.R)
	d.budget.Spend(10)
	d.changes = append(d.changes, c)
	d.breaks(d.node, c)
}

func (d *differ) breaks(n *node, fault Change) {
	if n != nil && n.fault == nil {
		n.fault = new(fault)
		d.broken = append(d.broken, n)
	}
}

func (d *differ) passBack() {
	for i := 0; i < len(d.broken); i++ {
		n := d.broken[i]
		for _, user := range n.users {
			if user.W != nil {
				d.changes = append(d.changes, Change{Rule: NamedTypeChanged, Step: user.Step, Inner: n.fault})
			}
			d.breaks(user.from, *n.fault)
		}
	}
}

func (d *differ) enqueue(w, r *tree.Message, by Step) {
	key := [2]*tree.Message{w, r}
	n := d.nodes[key]
	if n == nil {
		if d.nodes == nil {
			d.nodes = map[[2]*tree.Message]*node{}
		}
		n = &node{Pair: Pair{Writer: w, Reader: r}}
		d.nodes[key], d.queue = n, append(d.queue, n)
	}
	if n.Via == nil && by.W != nil && len(n.users) == 0 {
		n.Via = &by
	}
	n.users = append(n.users, use{by, d.node})
}

func (d *differ) scopes(writer, reader *tree.Scope) {
	outerWriter, outerReader := d.writer, d.reader
	for _, w := range writer.Messages {
		if !d.budget.Spend(1) || writer.Message(w.Name) != w {
			continue
		}
		switch r := reader.Message(w.Name); {
		case r == nil && !w.MapEntry:
			d.report(Change{Rule: MessageRemoved, Removed: w})
		case r == nil:
		case d.node != nil:
			d.enqueue(w, r, Step{})
		default:
			outer := d.pair
			d.pair = nil
			d.messages(w, r)
			d.writer, d.reader, d.pair = outerWriter, outerReader, outer
		}
	}
}

func (d *differ) messages(w, r *tree.Message) {
	d.writer, d.reader = w, r
	if !d.budget.Spend(1 + (len(w.Wire)+len(r.Wire))/4 + len(w.Oneofs) + len(r.Oneofs)) {
		return
	}
	for i, wf := range w.Plain {
		if rf := r.Plain.GetAt(i, wf.Number); rf != nil {
			d.fields(wf, rf)
		} else if wf.Label == tree.Required && r.Members.Get(wf.Number) == nil {
			d.report(Change{Rule: RequiredRemoved, Step: Step{W: wf}})
		}
	}
	for _, rf := range r.Plain {
		if rf.Label == tree.Required && w.Plain.Get(rf.Number) == nil {
			d.report(Change{Rule: RequiredAdded, Step: Step{R: rf}})
		}
	}
	for _, oneof := range r.OneofsByName {
		d.movedInto(oneof)
		if before := w.Oneof(oneof.Name); before != nil {
			d.members(before, oneof)
		}
	}
	d.scopes(&w.Scope, &r.Scope)
}

func (d *differ) movedInto(oneof *tree.Oneof) {
	var moved []*tree.Field
	var resident *tree.Field
	for _, member := range oneof.Members {
		if plain := d.writer.Plain.Get(member.Number); plain != nil {
			moved = append(moved, plain)
		} else if resident == nil {
			resident = d.writer.Members.Get(member.Number)
		}
	}
	rule := SeveralMovedToOneof
	if len(moved) == 1 {
		rule = MovedToExistingOneof
	}
	if len(moved) > 0 && resident != nil {
		moved = append(moved, resident)
	}
	if len(moved) > 1 {
		d.report(Change{Rule: rule, Step: Step{W: moved[0], R: oneof.Members.Get(moved[0].Number)}, Oneof: oneof, Crowd: moved})
	}
}

func (d *differ) members(writer, reader *tree.Oneof) {
	for _, wf := range writer.Members {
		if rf := reader.Members.Get(wf.Number); rf != nil {
			d.fields(wf, rf)
		} else {
			d.report(Change{Rule: OneofFieldRemoved, Step: Step{W: wf}, Oneof: reader})
		}
	}
}

func (d *differ) fields(w, r *tree.Field) {
	if w.Type.Scalar != 0 && w.Type.Scalar == r.Type.Scalar && w.Key == r.Key && w.Label == r.Label {
		return
	}
	keyRule, rule := Judge(w, r)
	if keyRule != nil && keyRule != rule {
		d.report(Change{Rule: keyRule, Step: Step{W: w, R: r}})
	}
	if rule != nil {
		d.report(Change{Rule: rule, Step: Step{W: w, R: r}})
		return
	}
	wm, rm := w.Value().Message, r.Value().Message
	if wm != nil && rm != nil && wm != rm && (wm.File.Referenced || rm.File.Referenced) && !d.inside(wm) {
		d.enqueue(wm, rm, d.step(w, r))
	}
}

// inside reports whether the writer's own message is being compared right now.
func (d *differ) inside(w *tree.Message) bool {
	for m := d.writer; m != nil && d.node == nil; m = m.Parent {
		if m == w {
			return true
		}
	}
	return false
}

// Judge returns the rules that two fields break with the keys of a map and with
// their values, without looking into messages.
func Judge(w, r *tree.Field) (key, value *compat.Rule) {
	if w.IsMap() != r.IsMap() {
		return nil, KindChanged
	}
	if w.IsMap() {
		wKey, wValue, _ := w.Map()
		rKey, rValue, _ := r.Map()
		return judgeTypes(&wKey, &rKey), judgeTypes(&wValue, &rValue)
	}
	if rule := judgeTypes(&w.Type, &r.Type); rule != nil {
		return nil, rule
	}
	if w.Label != r.Label && w.Label != tree.NoLabel && r.Label != tree.NoLabel && w.Type.Encoding().Packable() {
		return nil, NumericLabelChanged
	}
	return nil, nil
}

func judgeTypes(w, r *tree.Type) *compat.Rule {
	switch we, re := w.Encoding(), r.Encoding(); {
	case (we == 0) != (re == 0):
		return KindChanged
	case we.Class() != re.Class():
		return ScalarKindChanged
	case we == 0 && w.Path() != r.Path():
		return NamedTypeChanged
	}
	return nil
}
