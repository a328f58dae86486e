package fix

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// restorePackage puts the old package back, and rewrites the type names that depended on the
// new one.
func (r *round) restorePackage() {
	statement := "package " + r.old.Package + ";"
	switch {
	case r.old.Package == "":
		r.remove(r.file.PackageAt.Span)
		r.noteRevert("remove the package statement")
	case r.file.Package == "":
		r.addHeader(r.file.SyntaxAt, statement)
	default:
		r.replace(r.file.PackageAt.Span, statement)
	}
	if r.old.Package != "" {
		r.noteRevert("keep the package %s", diff.Shorten(r.old.Package))
	}
	tree.Visitor{Type: func(_ string, t *tree.Type, _ tree.Place) {
		switch name, file := t.Definition(); {
		case file == r.file && len(t.Name) > len(t.Path()):
			r.replace(t.At, keepLeadingDot(t.Name, tree.Join(r.old.Package, t.Path())))
		case file != nil && file != r.file && len(t.Name) < len(name):
			r.replace(t.At, name) // It was found through the package.
		}
	}}.File(r.file)
}

// keepLeadingDot returns name, with a leading dot if the name before had one.
func keepLeadingDot(before, name string) string {
	if strings.HasPrefix(before, ".") {
		return "." + name
	}
	return name
}

// addHeader adds a statement after another, or first in the file if there is no other.
func (r *round) addHeader(after tree.Place, statement string) {
	if after.Line > 0 {
		r.insertAfter(after.Span, statement)
	} else {
		markLength := len(r.source) - len(strings.TrimPrefix(r.source, "\uFEFF"))
		r.replace(emptySpan(int32(markLength)), statement+"\n")
	}
}

// counterpart finds the message in f that has the same path as m, and its scope. For a nil m
// it returns the file's own scope. Both results are nil if f has no such message.
func counterpart(f *tree.File, m *tree.Message) (*tree.Scope, *tree.Message) {
	if m == nil {
		return &f.Scope, nil
	}
	if scope, _ := counterpart(f, m.Parent); scope != nil {
		if found := scope.Message(m.Name); found != nil {
			return &found.Scope, found
		}
	}
	return nil, nil
}

// fixMessages fixes the writer's messages that the reader lacks. Renames are undone first and
// in a round of their own, since that pairs more messages.
func (r *round) fixMessages(unmatched []*tree.Message) {
	// taken holds the reader's messages that have been matched, and names the old name to give
	// each renamed message.
	taken := map[*tree.Message]bool{}
	names := map[*tree.Message]string{}
	used := r.usedMessages()
	r.noteSuccessors()
	for _, m := range unmatched {
		match := r.findRenamed(m, taken)
		old, renamed := diff.OldNew(r.sides, m, match)
		// If no field holds the renamed message, the old one can be declared beside it.
		canKeepBoth := r.sides.NewReads && !r.undo && !used[renamed]
		if match == nil || canKeepBoth {
			continue
		}
		taken[match] = true
		names[renamed] = old.Name
		r.replace(renamed.NameAt, old.Name)
		r.noteRevert("keep the name %s for the message %s", diff.Shorten(old.Name), diff.Shorten(renamed.Path()))
	}
	switch {
	case len(names) > 0:
		r.renameUses(names)
	case r.sides.NewReads:
		for _, m := range unmatched {
			r.restoreMessage(m, r.findRenamed(m, taken))
		}
	default:
		// The old schema reads, and cannot know these new messages.
		r.drop(unmatched)
	}
}

// usedMessages returns the new messages that are the type of a field, and the messages around
// those.
func (r *round) usedMessages() map[*tree.Message]bool {
	used := map[*tree.Message]bool{}
	tree.Visitor{Field: func(_ string, f *tree.Field) {
		for m := f.Type.Message; m != nil && !used[m]; m = m.Parent {
			used[m] = true
		}
	}}.File(r.file)
	return used
}

// noteSuccessors fills in successors from the fields that kept their number, and either their
// name or the names of some fields in the message that they hold.
func (r *round) noteSuccessors() {
	r.successors = map[*tree.Message]*tree.Message{}
	for writer := range r.sides.Writer.AllMessages() {
		_, reader := counterpart(r.sides.Reader, writer)
		if reader == nil {
			continue
		}
		for _, w := range writer.Wire {
			same := reader.Wire.Get(w.Number)
			if same == nil || w.Value().Message == nil || same.Value().Message == nil {
				continue
			}
			before, after := w.Value().Message, same.Value().Message
			if same.Name == w.Name {
				r.successors[before] = after
			} else if r.successors[before] == nil && r.budget.Spend(len(after.Wire)/4) && similarity(before, after) > 0 {
				r.successors[before] = after
			}
		}
	}
}

// findRenamed guesses which of the reader's messages is the writer's message m under another
// name, or returns nil. A candidate is in the same scope, is unknown to the writer and is not
// taken. It must have replaced m as a field's type, or be similar enough.
func (r *round) findRenamed(m *tree.Message, taken map[*tree.Message]bool) (match *tree.Message) {
	own, _ := counterpart(m.File, m.Parent)
	others, _ := counterpart(r.sides.Reader, m.Parent)
	if own == nil || others == nil {
		return nil
	}
	free := func(other *tree.Message) bool {
		return others.Message(other.Name) == other && own.Message(other.Name) == nil && !taken[other] && !other.MapEntry
	}
	if other := r.successors[m]; other != nil && free(other) {
		return other
	}
	best := 0
	for _, other := range others.ByName {
		r.renameWork++
		if r.renameWork > maxGuessing {
			break
		}
		if !free(other) {
			continue
		}
		r.renameWork += len(m.Wire) + len(other.Wire)
		score := similarity(m, other)
		similarEnough := score >= max(len(m.Wire), len(other.Wire))
		if similarEnough && score > best {
			match, best = other, score
		}
	}
	return match
}

// similarity scores two messages: two points for each shared field name, and a bonus if one's
// name contains the other's, as OrderV2 contains Order.
func similarity(a, b *tree.Message) (score int) {
	names := b.Wire.ByName()
	for _, f := range a.Wire {
		if names[f.Name] != nil {
			score += 2
		}
	}
	sameLayout := slices.EqualFunc(a.Wire, b.Wire, func(x, y *tree.Field) bool {
		return x.Number == y.Number && x.Type.Scalar == y.Type.Scalar
	})
	relatedNames := strings.Contains(a.Name, b.Name) || strings.Contains(b.Name, a.Name)
	if relatedNames && (score > 0 || sameLayout) {
		score += max(1, len(a.Wire), len(b.Wire))
	}
	return score
}

// findEnclosing looks for a message that matches, starting at the type itself and moving
// outward. It returns how many levels out that message is, where the type itself is level 0.
func findEnclosing(t *tree.Type, matches func(*tree.Message) bool) (levels int, ok bool) {
	m := t.Message
	if t.Enum != nil {
		m, levels = t.Enum.Parent, 1
	}
	for ; m != nil; m, levels = m.Parent, levels+1 {
		if matches(m) {
			return levels, true
		}
	}
	return 0, false
}

// renameUses rewrites the type names that mention a renamed message, which may be any part of
// a dotted name.
func (r *round) renameUses(names map[*tree.Message]string) {
	tree.Visitor{Type: func(_ string, t *tree.Type, _ tree.Place) {
		name := ""
		levels, ok := findEnclosing(t, func(around *tree.Message) bool {
			name = names[around]
			return name != ""
		})
		if parts := strings.Split(t.Name, "."); ok && levels < len(parts) {
			parts[len(parts)-1-levels] = name
			r.replace(t.At, strings.Join(parts, "."))
		}
	}}.File(r.file)
}

// drop removes new messages, with the extend blocks and rpcs that use them, and retypes the
// fields that held them.
func (r *round) drop(messages []*tree.Message) {
	dropped := map[*tree.Message]bool{}
	for _, m := range messages {
		dropped[m] = true
		r.remove(m.Span)
		r.noteRevert("move the new message %s to a referenced file, or leave it out", diff.Shorten(m.Path()))
	}
	gone := func(t *tree.Type) bool {
		_, ok := findEnclosing(t, func(m *tree.Message) bool { return dropped[m] })
		return ok
	}
	for m := range r.file.AllMessages() {
		if !gone(&tree.Type{Message: m}) {
			r.retypeOrphans(m, gone)
		}
	}
	tree.Visitor{Extend: func(e *tree.Extend) {
		if gone(&e.Target) || slices.ContainsFunc(e.Fields, func(f *tree.Field) bool { return gone(&f.Type) }) {
			r.remove(e.Span)
			r.noteRevert("leave out the extensions of %s", diff.Shorten(e.Target.Name))
		}
	}}.File(r.file)
	for _, service := range r.file.Services {
		for _, method := range service.Methods {
			if gone(&method.Input) || gone(&method.Output) {
				r.remove(method.Span)
				r.noteRevert("leave out the rpc %s", diff.Shorten(method.Name))
			}
		}
	}
}

// retypeOrphans retypes the fields of a message whose types are gone. An old field gets its
// old type back. A new field becomes bytes, or int32 for an enum, which is the same on the
// wire.
func (r *round) retypeOrphans(m *tree.Message, gone func(*tree.Type) bool) {
	_, before := counterpart(r.old, m)
	for _, f := range m.Declared() {
		if f.Group || !gone(&f.Type) {
			continue
		}
		if before != nil {
			if old := before.Wire.Get(f.Number); old != nil && !old.Group {
				r.editorFor(before, m).retype(f, old)
				continue
			}
		}
		plain := tree.Bytes
		if f.Type.Enum != nil {
			plain = tree.Int32
		}
		r.replace(f.Type.At, plain.String())
		r.noteGuess("make %s %s", diff.Shorten(m.Path()+"."+f.Name), plain)
	}
}
