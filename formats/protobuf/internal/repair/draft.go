package repair

import (
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// draft edits one message of the new text. Each field is edited once a round.
type draft struct {
	*round
	before, changed    *tree.Message
	oldNames, newNames map[string]*tree.Field
	touched            map[*tree.Field]bool
	// next is where the search for an unused number goes on, past those that are barred.
	next   int32
	barred tree.NumberSet
	// These must not be reserved any more.
	freedNumbers []int32
	freedNames   map[string]bool
	// heirs holds what has become of each old oneof, or nil.
	heirs map[*tree.Oneof]*tree.Oneof
	// size is how many members each oneof gains or loses.
	size map[*tree.Oneof]int
	// reborn holds the members of old oneofs that have to be declared again.
	reborn  map[*tree.Oneof][]string
	renamed map[*tree.Oneof]bool
}

func (r *round) draft(before, changed *tree.Message) *draft {
	if r.drafts[changed] == nil {
		r.drafts[changed] = &draft{
			round: r, before: before, changed: changed, oldNames: before.Wire.ByName(), newNames: changed.Wire.ByName(),
			touched: map[*tree.Field]bool{}, size: map[*tree.Oneof]int{}, reborn: map[*tree.Oneof][]string{}, renamed: map[*tree.Oneof]bool{},
			freedNames: map[string]bool{}, heirs: map[*tree.Oneof]*tree.Oneof{},
		}
		r.order = append(r.order, r.drafts[changed])
	}
	return r.drafts[changed]
}

// claim reports whether a field is still free to be edited.
func (d *draft) claim(f *tree.Field) bool {
	free := !d.touched[f] && f.Extend == nil
	d.touched[f] = true
	return free
}

func (d *draft) name(f *tree.Field) string { return diff.Shorten(d.changed.Path() + "." + f.Name) }

// label is the nearest to a field's label that the new text's syntax allows.
func (r *round) label(f *tree.Field) tree.Label {
	switch {
	case f.IsMap() && f.Key != 0 || f.Oneof != nil:
		return tree.NoLabel
	case r.file.Proto3() && f.Label == tree.Required:
		return tree.NoLabel
	case !r.file.Proto3() && f.Label == tree.NoLabel:
		return tree.Optional
	}
	return f.Label
}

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

// head is all that stands before the name, for an old field in the new text.
func (d *draft) head(old *tree.Field, label tree.Label) string {
	if key, value, ok := old.Map(); ok {
		return "map<" + key.Name + ", " + d.borrow(value) + "> "
	}
	return labelText(label) + d.borrow(old.Type) + " "
}

func headSpan(f *tree.Field) tree.Span { return tree.Span{Start: f.Start, End: f.NameAt.Start} }

func (d *draft) relabel(f *tree.Field, label tree.Label) {
	if !d.claim(f) {
		return
	}
	d.replace(labelSpan(f), labelText(label))
	if d.before.Plain.Get(f.Number) == nil {
		d.did("make %s %s", d.name(f), label)
	} else {
		d.undid("keep the label of %s", d.name(f))
	}
}

// retype gives a field its old type. A label that is not at fault stays.
func (d *draft) retype(f, old *tree.Field) {
	if !d.claim(f) {
		return
	}
	label := f.Label
	if f.Oneof == nil && (f.IsMap() || f.Many() != old.Many()) {
		label = d.label(&tree.Field{Label: old.Label})
	}
	d.replace(headSpan(f), d.head(old, label))
	d.undid("keep the type %s for %s", diff.Shorten(old.TypeLabel()), d.name(f))
}

// restore declares an old field again.
func (d *draft) restore(old *tree.Field) {
	if !d.claim(old) {
		return
	}
	source := page{source: d.before.File.Source}
	source.replace(headSpan(old), d.head(old, d.label(old)))
	if statement := source.lift(old.Span); old.Oneof != nil {
		d.join(old.Oneof, statement)
	} else {
		d.last(d.changed.Span, statement)
	}
	d.freedNumbers, d.freedNames[old.Name] = append(d.freedNumbers, old.Number), true
	d.undid("keep the field %s", d.name(old))
}

// succeed gives a retyped member of a oneof a new number, and keeps the old one
// for the records that hold it.
func (d *draft) succeed(old, changed *tree.Field) {
	number := d.giveWay(changed)
	name := old.Name
	for d.newNames[name] != nil {
		name += "_old"
	}
	d.newNames[name] = old
	d.after(changed.Span, d.head(old, tree.NoLabel)+name+" = "+strconv.Itoa(int(old.Number))+" [deprecated = true];")
	if number != 0 {
		d.did("keep the old member as %s", diff.Shorten(name))
	}
}

// cut takes a field out with its comments, and returns it with another head.
func (d *draft) cut(f *tree.Field, head edit) string {
	span := d.withComments(f.Span)
	d.remove(span)
	d.size[f.Oneof]--
	return (&page{source: d.source, edits: []edit{head}}).lift(span)
}

// moveOut makes a member of a oneof a plain field, like the old one if there is one.
func (d *draft) moveOut(f, old *tree.Field) {
	if f.Oneof == nil || !d.claim(f) {
		return
	}
	label := tree.Optional
	if old != nil {
		label = d.label(old)
	}
	if f.Key != 0 || old != nil && old.IsMap() {
		label = d.label(&tree.Field{Key: f.Key})
	}
	d.after(f.Oneof.Span, d.cut(f, edit{at(f.Start), labelText(label)}))
	if old == nil {
		d.did("declare %s outside the oneof %s", d.name(f), diff.Shorten(f.Oneof.Name))
	} else {
		d.undid("keep %s outside the oneof %s", d.name(f), diff.Shorten(f.Oneof.Name))
	}
}

// moveInto puts a field back into an old oneof.
func (d *draft) moveInto(f *tree.Field, oneof *tree.Oneof) {
	if !d.claim(f) {
		return
	}
	head := edit{Span: labelSpan(f)}
	if old := oneof.Members.Get(f.Number); old != nil && f.Many() {
		head = edit{headSpan(f), d.head(old, tree.NoLabel)}
	}
	d.join(oneof, d.cut(f, head))
	d.undid("keep %s in the oneof %s", d.name(f), diff.Shorten(oneof.Name))
}

// join adds a member to what has become of an old oneof.
func (d *draft) join(old *tree.Oneof, statement string) {
	if _, known := d.heirs[old]; !known {
		d.heirs[old] = d.heir(old)
	}
	oneof := d.heirs[old]
	if oneof == nil {
		d.reborn[old] = append(d.reborn[old], statement)
		return
	}
	d.size[oneof]++
	d.last(oneof.Span, statement)
}

// heir is the new oneof of the same name, or a renamed one that shares a member.
func (d *draft) heir(old *tree.Oneof) *tree.Oneof {
	if oneof := d.changed.Oneof(old.Name); oneof != nil {
		return oneof
	}
	for _, before := range old.Members {
		if member := d.changed.Members.Get(before.Number); member != nil && d.before.Oneof(member.Oneof.Name) == nil {
			return member.Oneof
		}
	}
	return nil
}

// renameOneof lets a oneof lose a member, which the rules allow only to one of a new name.
func (d *draft) renameOneof(oneof *tree.Oneof) {
	if d.renamed[oneof] {
		return
	}
	d.renamed[oneof] = true
	name := oneof.Name + "_v2"
	for d.before.Oneof(name) != nil || d.changed.Oneof(name) != nil || d.newNames[name] != nil {
		name += "_v2"
	}
	d.replace(oneof.NameAt, name)
	d.did("rename the oneof %s to %s", diff.Shorten(oneof.Name), diff.Shorten(name))
}

// finish makes the edits that depend on all others in the message.
func (d *draft) finish() {
	for _, oneof := range d.changed.Oneofs {
		if d.size[oneof] < 0 && len(oneof.Fields)+len(oneof.Groups)+d.size[oneof] == 0 {
			d.remove(oneof.Span)
		}
	}
	for _, oneof := range d.before.Oneofs {
		if members := d.reborn[oneof]; len(members) > 0 {
			d.last(d.changed.Span, "oneof "+oneof.Name+" {\n"+indented(d.step(), strings.Join(members, "\n"))+"\n}")
		}
	}
	d.unreserve()
}
