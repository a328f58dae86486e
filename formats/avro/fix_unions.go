package avro

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// fixBranches fixes a location that has a union on either side, or two different kinds of
// type. It treats a type that is not a union as a union of one branch.
func (fx *fixer) fixBranches(loc *location) {
	var (
		paired = fx.counterparts(loc.reader, loc.writer)
		unread []use       // The writer's branches that have no counterpart in the reader.
		inner  []*location // The branches that both have, with a mismatch inside.
	)
	for i, written := range loc.writer.branches() {
		at := loc
		if loc.writer.kind == kindUnion {
			at = loc.enter(noIndex, i)
		}
		switch {
		case fx.reads(loc.reader.node, written.node):
		// This branch needs no fix.
		case paired[i].node == nil && fx.approach == safeOnly:
		// No change to a type's branches is safe.
		case paired[i].node == nil && fx.restoreKind(loc, written):
		// restoreKind has fixed it.
		case paired[i].node == nil:
			unread = append(unread, written)
		case loc.reader.kind == kindUnion:
			inner = append(inner, at.enterReaderBranch(paired[i]))
		default:
			inner = append(inner, at)
		}
	}
	rewritten := false
	if len(unread) > 0 && fx.forward {
		rewritten = fx.narrow(loc, unread, paired)
	} else if len(unread) > 0 {
		rewritten = fx.widen(loc, unread)
	}
	// Edits inside a rewritten type would be lost; they wait for the next round.
	if rewritten {
		return
	}
	for _, branch := range inner {
		fx.fix(branch)
	}
}

// restoreKind puts back a branch that kept its name but changed its kind, since
// one schema cannot hold both. It reports whether there was one.
func (fx *fixer) restoreKind(loc *location, written use) bool {
	if loc.reader.kind != kindUnion {
		return false
	}
	namesake := fx.indexOf(loc.reader.node).same(written.node)
	if namesake.node == nil || namesake.kind == written.kind {
		return false
	}
	newer, old := newAndOld(fx.roles, namesake, written)
	fx.editor.Replace(newer.at, fx.copy(old.node, loc))
	fx.noteRevert("keep %s in %s, and give the %s another name", old.title(), fx.path(loc), newer.kind)
	return true
}

// widen lets the new type read more of the old one's branches. It reports
// whether it rewrote the type as a whole.
func (fx *fixer) widen(loc *location, unread []use) bool {
	newer := loc.reader
	if fx.approach == preferOld && newer.kind != kindUnion {
		fx.putBack(loc)
		return true
	}
	// first and last are the branches to add before and after the present ones.
	var first, last, labels []string
	for _, written := range unread {
		if narrowed, ok := narrowedFrom(newer, loc.writer, written); ok && len(unread) == 1 {
			fx.editor.Replace(narrowed.at, fx.copy(written.node, loc))
			fx.noteRevert("keep %s as wide as %s", fx.path(loc), written.title())
			return false
		}
		labels = append(labels, written.label())
		// By convention null comes first, but a default has to suit the first branch.
		if isNull(written) && !fx.hasDefault(loc) {
			first = append(first, fx.copy(written.node, loc))
		} else {
			last = append(last, fx.copy(written.node, loc))
		}
	}
	addBranches(fx.editor, newer, first, last)
	// If every branch of the new type is also an old one, the fix merely restores the old
	// type.
	own := fx.counterparts(newer, loc.writer)
	fx.revert = fx.revert || len(own)-len(unread) >= len(newer.branches())
	fx.noteGuess("let %s also be %s", fx.path(loc), listed(labels))
	return newer.kind != kindUnion
}

// narrowedFrom finds the branch of the new type that replaced the old type's wider branch,
// such as an int in the place of a long.
func narrowedFrom(newer, old, wider use) (use, bool) {
	if !wider.kind.primitive() {
		return use{}, false
	}
	for _, branch := range newer.branches() {
		sameKind := func(b use) bool { return b.kind == branch.kind }
		if wider.kind.promotes(branch.kind) && !slices.ContainsFunc(old.branches(), sameKind) {
			return branch, true
		}
	}
	return use{}, false
}

// hasDefault reports whether the reader's type at loc is that of a field with a
// default, which must keep its first branch.
func (fx *fixer) hasDefault(loc *location) bool {
	return loc.read >= 0 && loc.parent.reader.fields[loc.read].def.Exists()
}

// addBranches puts branches before and after those of a type, which becomes a
// union if it is none.
func addBranches(editor *jsontree.Editor, u use, first, last []string) {
	if u.kind != kindUnion {
		comma := ","
		if strings.Contains(u.at.Raw(), ": ") {
			comma = ", "
		}
		branches := slices.Concat(first, []string{u.at.Raw()}, last)
		editor.Replace(u.at, "["+strings.Join(branches, comma)+"]")
		return
	}
	for _, text := range first {
		editor.Insert(u.at, u.at.Index(0), text)
	}
	for _, text := range last {
		editor.Append(u.at, text)
	}
}

// narrow keeps the new type from writing branches that the old one cannot read. Each is
// replaced by an old branch that the new type dropped, or else removed. It reports whether
// it rewrote the type as a whole.
func (fx *fixer) narrow(loc *location, unread, paired []use) bool {
	newer, old := loc.writer, loc.reader
	// kept holds the old branches that have a counterpart, and gone the new branches that
	// will be removed.
	kept, gone := map[*node]bool{}, map[*node]bool{}
	for _, branch := range paired {
		kept[branch.node] = true
	}
	replaced := slices.DeleteFunc(slices.Clone(old.branches()), func(b use) bool { return kept[b.node] || isNull(b) })
	var labels []string
	for _, branch := range unread {
		if len(replaced) > 0 && !isNull(branch) {
			nearestFirst(replaced, branch.kind)
			fx.editor.Replace(branch.at, fx.copy(replaced[0].node, loc))
			fx.noteRevert("keep %s as %s in place of %s", fx.path(loc), replaced[0].title(), branch.title())
			replaced = replaced[1:]
			continue
		}
		gone[branch.node] = true
		labels = append(labels, branch.label())
	}
	left := slices.DeleteFunc(slices.Clone(newer.branches()), func(b use) bool { return gone[b.node] })
	switch {
	case len(gone) == 0:
		return false
	case len(left) == 0:
		fx.putBack(loc)
		return true
	}
	fx.noteRevert("do not let %s be %s until every consumer reads that", fx.path(loc), listed(labels))
	// A union with one branch left becomes a plain type again, if the old type was one.
	if len(left) == 1 && old.kind != kindUnion && len(gone) == len(unread) {
		fx.editor.Replace(newer.at, left[0].at.Raw())
		return true
	}
	for _, branch := range unread {
		if gone[branch.node] {
			fx.editor.Remove(newer.at, branch.at)
		}
	}
	return false
}

// nearestFirst moves the widest type that k promotes, if any, to the front.
func nearestFirst(types []use, k kind) {
	for i := 1; i < len(types) && k.primitive(); i++ {
		nearerThanFirst := !k.promotes(types[0].kind) || types[i].kind > types[0].kind
		if k.promotes(types[i].kind) && nearerThanFirst {
			types[0], types[i] = types[i], types[0]
		}
	}
}
