package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

func (r *round) keepPackage() {
	statement := "package " + r.old.Package + ";"
	switch {
	case r.old.Package == "":
		r.remove(r.file.PackageAt.Span)
		r.undid("remove the package statement")
	case r.file.Package == "":
		r.header(r.file.SyntaxAt, statement)
	default:
		r.replace(r.file.PackageAt.Span, statement)
	}
	if r.old.Package != "" {
		r.undid("keep the package %s", diff.Shorten(r.old.Package))
	}
	tree.Visitor{Type: func(_ string, t *tree.Type, _ tree.Place) {
		switch name, file := t.Definition(); {
		case file == r.file && len(t.Name) > len(t.Path()):
			r.replace(t.At, absolute(t.Name, tree.Join(r.old.Package, t.Path())))
		case file != nil && file != r.file && len(t.Name) < len(name):
			r.replace(t.At, name) // It was found through the package.
		}
	}}.File(r.file)
}

// absolute gives a name a leading dot if the one that it replaces has one.
func absolute(before, name string) string {
	if strings.HasPrefix(before, ".") {
		return "." + name
	}
	return name
}

// header adds a statement after another, or first in the file if there is no other.
func (r *round) header(after tree.Place, statement string) {
	if after.Line > 0 {
		r.after(after.Span, statement)
	} else {
		r.replace(at(int32(len(r.source)-len(strings.TrimPrefix(r.source, "\uFEFF")))), statement+"\n")
	}
}

// counterpart finds the scope of a file that has the path of a message, or for
// nil the file's own.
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

// messages deals with the writer's messages that the reader lacks. Renames go
// first and alone, since they bring more messages to match.
func (r *round) messages(unmatched []*tree.Message) {
	taken, names, used := map[*tree.Message]bool{}, map[*tree.Message]string{}, r.usedMessages()
	r.noteSuccessors()
	for _, m := range unmatched {
		twin := r.twin(m, taken)
		old, renamed := diff.OldNew(r.sides, m, twin)
		if twin == nil || r.sides.NewReads && !r.undo && !used[renamed] {
			continue // No field holds it, so both names can live on.
		}
		taken[twin] = true
		names[renamed] = old.Name
		r.replace(renamed.NameAt, old.Name)
		r.undid("keep the name %s for the message %s", diff.Shorten(old.Name), diff.Shorten(renamed.Path()))
	}
	switch {
	case len(names) > 0:
		r.renameUses(names)
	case r.sides.NewReads:
		for _, m := range unmatched {
			r.restoreMessage(m, r.twin(m, taken))
		}
	default:
		r.drop(unmatched)
	}
}

// usedMessages holds the new messages that fields have as their type, and those around them.
func (r *round) usedMessages() map[*tree.Message]bool {
	used := map[*tree.Message]bool{}
	tree.Visitor{Field: func(_ string, f *tree.Field) {
		for m := f.Type.Message; m != nil && !used[m]; m = m.Parent {
			used[m] = true
		}
	}}.File(r.file)
	return used
}

// noteSuccessors records which message a field holds for the reader in place of the writer's.
func (r *round) noteSuccessors() {
	r.successors = map[*tree.Message]*tree.Message{}
	for writer := range r.sides.Writer.AllMessages() {
		_, reader := counterpart(r.sides.Reader, writer)
		for i := 0; reader != nil && i < len(writer.Wire); i++ {
			w := writer.Wire[i]
			if same := reader.Wire.Get(w.Number); same != nil && same.Name == w.Name && w.Value().Message != nil {
				r.successors[w.Value().Message] = same.Value().Message
			}
		}
	}
}

// twin looks for a writer's message under another name: the reader's sibling
// that the writer lacks, and that has taken its place or shares most of its fields.
func (r *round) twin(m *tree.Message, taken map[*tree.Message]bool) (twin *tree.Message) {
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
		if r.guessed++; r.guessed > maxGuessing {
			break
		}
		if !free(other) {
			continue
		}
		r.guessed += len(m.Wire) + len(other.Wire)
		if score := likeness(m, other); score > best && score >= max(len(m.Wire), len(other.Wire)) {
			twin, best = other, score
		}
	}
	return twin
}

// likeness counts two for each shared field name, and more if one message's
// name extends the other's, as OrderV2 does.
func likeness(a, b *tree.Message) (score int) {
	names := b.Wire.ByName()
	for _, f := range a.Wire {
		if names[f.Name] != nil {
			score += 2
		}
	}
	sameLayout := slices.EqualFunc(a.Wire, b.Wire, func(x, y *tree.Field) bool { return x.Number == y.Number && x.Type.Scalar == y.Type.Scalar })
	if (score > 0 || sameLayout) && (strings.Contains(a.Name, b.Name) || strings.Contains(b.Name, a.Name)) {
		score += max(1, len(a.Wire), len(b.Wire))
	}
	return score
}

// within returns how many levels a type lies inside the first message around it
// that matches, counting the type itself as level 0.
func within(t *tree.Type, matches func(*tree.Message) bool) (levels int, ok bool) {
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

func (r *round) renameUses(names map[*tree.Message]string) {
	tree.Visitor{Type: func(_ string, t *tree.Type, _ tree.Place) {
		name := ""
		levels, ok := within(t, func(around *tree.Message) bool {
			name = names[around]
			return name != ""
		})
		if parts := strings.Split(t.Name, "."); ok && levels < len(parts) {
			parts[len(parts)-1-levels] = name
			r.replace(t.At, strings.Join(parts, "."))
		}
	}}.File(r.file)
}

// drop takes new messages out. A field that held one goes back to its old type,
// or if it is new too holds the same bytes without a name.
func (r *round) drop(messages []*tree.Message) {
	dropped := map[*tree.Message]bool{}
	for _, m := range messages {
		dropped[m] = true
		r.remove(m.Span)
		r.undid("move the new message %s to a referenced file, or leave it out", diff.Shorten(m.Path()))
	}
	gone := func(t *tree.Type) bool {
		_, ok := within(t, func(m *tree.Message) bool { return dropped[m] })
		return ok
	}
	for m := range r.file.AllMessages() {
		if !gone(&tree.Type{Message: m}) {
			r.release(m, gone)
		}
	}
	tree.Visitor{Extend: func(e *tree.Extend) {
		if gone(&e.Target) || slices.ContainsFunc(e.Fields, func(f *tree.Field) bool { return gone(&f.Type) }) {
			r.remove(e.Span)
			r.undid("leave out the extensions of %s", diff.Shorten(e.Target.Name))
		}
	}}.File(r.file)
	for _, service := range r.file.Services {
		for _, method := range service.Methods {
			if gone(&method.Input) || gone(&method.Output) {
				r.remove(method.Span)
				r.undid("leave out the rpc %s", diff.Shorten(method.Name))
			}
		}
	}
}

// release retypes the fields of a message whose types are gone.
func (r *round) release(m *tree.Message, gone func(*tree.Type) bool) {
	_, before := counterpart(r.old, m)
	for _, f := range m.Declared() {
		if f.Group || !gone(&f.Type) {
			continue
		}
		if before != nil {
			if old := before.Wire.Get(f.Number); old != nil && !old.Group {
				r.draft(before, m).retype(f, old)
				continue
			}
		}
		plain := tree.Bytes
		if f.Type.Enum != nil {
			plain = tree.Int32
		}
		r.replace(f.Type.At, plain.String())
		r.did("make %s %s", diff.Shorten(m.Path()+"."+f.Name), plain)
	}
}
