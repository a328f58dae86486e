package avro

import (
	"slices"
	"strings"
)

// mendChoice mends a spot with a union on either side, or with two kinds of type.
func (m *mender) mendChoice(s *spot) {
	var (
		paired = m.counterparts(s.reader, s.writer)
		unread []use   // Written branches that the reader has nothing like.
		inner  []*spot // Branches that both have, with a fault inside.
	)
	for i, written := range s.writer.branches() {
		at := s
		if s.writer.kind == kindUnion {
			at = s.enter(-1, i)
		}
		switch {
		case m.reads(s.reader.node, written.node):
		case paired[i].node == nil && m.restoreKind(s, written):
		case paired[i].node == nil:
			unread = append(unread, written)
		case s.reader.kind == kindUnion:
			inner = append(inner, at.choose(paired[i]))
		default:
			inner = append(inner, at)
		}
	}
	rewritten := false
	if len(unread) > 0 && m.forward {
		rewritten = m.narrow(s, unread, paired)
	} else if len(unread) > 0 {
		rewritten = m.widen(s, unread)
	}
	// Edits inside a rewritten type would be lost; they wait for the next round.
	for i := 0; i < len(inner) && !rewritten; i++ {
		m.mend(inner[i])
	}
}

// restoreKind puts back a branch that kept its name but changed its kind, since
// one schema cannot hold both. It reports whether there was one.
func (m *mender) restoreKind(s *spot, written use) bool {
	if s.reader.kind != kindUnion {
		return false
	}
	namesake := m.indexOf(s.reader.node).same(written.node)
	if namesake.node == nil || namesake.kind == written.kind {
		return false
	}
	fresh, old := pick(m.roles, namesake, written)
	m.editor.Replace(fresh.at, m.copy(old.node, s))
	m.undid("keep %s in %s, and give the %s another name", old.title(), m.path(s), fresh.kind)
	return true
}

// widen lets the new type read more of the old one's branches. It reports
// whether it rewrote the type as a whole.
func (m *mender) widen(s *spot, unread []use) bool {
	fresh := s.reader
	if m.literal && fresh.kind != kindUnion {
		m.putBack(s)
		return true
	}
	var first, last, labels []string
	for _, written := range unread {
		if narrowed, ok := narrowedFrom(fresh, s.writer, written); ok && len(unread) == 1 {
			m.editor.Replace(narrowed.at, m.copy(written.node, s))
			m.undid("keep %s as wide as %s", m.path(s), written.title())
			return false
		}
		labels = append(labels, written.label())
		if isNull(written) && !m.hasDefault(s) {
			first = append(first, m.copy(written.node, s))
		} else {
			last = append(last, m.copy(written.node, s))
		}
	}
	m.addBranches(fresh, first, last)
	// With nothing of its own left in it, the type is merely the old one again.
	own := m.counterparts(fresh, s.writer)
	m.revert = m.revert || len(own)-len(unread) >= len(fresh.branches())
	m.did("let %s also be %s", m.path(s), listed(labels))
	return fresh.kind != kindUnion
}

// narrowedFrom finds the branch of a new type that took the place of a wider one.
func narrowedFrom(fresh, old, wider use) (use, bool) {
	if !wider.kind.primitive() {
		return use{}, false
	}
	for _, branch := range fresh.branches() {
		if wider.kind.promotes(branch.kind) && !slices.ContainsFunc(old.branches(), func(b use) bool { return b.kind == branch.kind }) {
			return branch, true
		}
	}
	return use{}, false
}

// hasDefault reports whether the reader's type at s is that of a field with a
// default, which must keep its first branch.
func (m *mender) hasDefault(s *spot) bool {
	return s.read >= 0 && s.parent.reader.fields[s.read].def.Exists()
}

// addBranches puts branches before and after those of a type, which becomes a
// union if it is none.
func (m *mender) addBranches(u use, first, last []string) {
	if u.kind != kindUnion {
		comma := ","
		if strings.Contains(u.at.Raw(), ": ") {
			comma = ", "
		}
		m.editor.Replace(u.at, "["+strings.Join(slices.Concat(first, []string{u.at.Raw()}, last), comma)+"]")
		return
	}
	for _, text := range first {
		m.editor.Insert(u.at, u.at.Index(0), text)
	}
	for _, text := range last {
		m.editor.Append(u.at, text)
	}
}

// narrow keeps the new type from writing what the old one cannot read: each such
// branch gives way to an old one that it replaced, or goes. It reports whether
// it rewrote the type as a whole.
func (m *mender) narrow(s *spot, unread, paired []use) bool {
	fresh, old := s.writer, s.reader
	kept, gone := map[*node]bool{}, map[*node]bool{}
	for _, branch := range paired {
		kept[branch.node] = true
	}
	replaced := slices.DeleteFunc(slices.Clone(old.branches()), func(b use) bool { return kept[b.node] || isNull(b) })
	var labels []string
	for _, branch := range unread {
		if len(replaced) > 0 && !isNull(branch) {
			nearestFirst(replaced, branch.kind)
			m.editor.Replace(branch.at, m.copy(replaced[0].node, s))
			m.undid("keep %s as %s in place of %s", m.path(s), replaced[0].title(), branch.title())
			replaced = replaced[1:]
			continue
		}
		gone[branch.node] = true
		labels = append(labels, branch.label())
	}
	left := slices.DeleteFunc(slices.Clone(fresh.branches()), func(b use) bool { return gone[b.node] })
	switch {
	case len(gone) == 0:
		return false
	case len(left) == 0:
		m.putBack(s)
		return true
	}
	m.undid("do not let %s be %s until every consumer reads that", m.path(s), listed(labels))
	if len(left) == 1 && old.kind != kindUnion && len(gone) == len(unread) {
		m.editor.Replace(fresh.at, left[0].at.Raw())
		return true
	}
	for _, branch := range unread {
		if gone[branch.node] {
			m.editor.Remove(fresh.at, branch.at)
		}
	}
	return false
}

// nearestFirst moves the widest type that k promotes, if any, to the front.
func nearestFirst(types []use, k kind) {
	for i := 1; i < len(types) && k.primitive(); i++ {
		if k.promotes(types[i].kind) && (!k.promotes(types[0].kind) || types[i].kind > types[0].kind) {
			types[0], types[i] = types[i], types[0]
		}
	}
}
