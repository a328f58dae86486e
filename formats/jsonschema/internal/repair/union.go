package repair

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// widen makes a new reader accept the old schema beside its own.
func (e *editor) widen(f finding) bool {
	last := f.Trail[len(f.Trail)-1]
	return e.NewReads && last.Way != diff.Branch && e.widenSite(f.field(), last.Writer, f.newNode)
}

// widenSite makes a node of the new schema accept an old node too, through a list of
// types if both are bare types and otherwise through an anyOf. The old node is given
// as it was written, so it may be a Ref.
func (e *editor) widenSite(field string, asWritten, newer *graph.Node) bool {
	site, older := e.current.Sites[newer], asWritten.Target()
	// Confluent would want a reader branch for each part of an allOf.
	isAllOf := older.Kind == graph.Combined && older.Operator == graph.AllOf
	editable := site.Kind() == jsontree.Object && site.Document.Main
	if isAllOf || older.AllowsAll() || !editable {
		return false
	}
	if !e.once(site.Value, "widen") {
		return true
	}
	if newTypes, oldTypes := bareTypes(site), bareTypes(e.Old.Sites[older]); newTypes != nil && oldTypes != nil {
		e.Set(site.Value, "type", listText(distinct.Of(append(newTypes, oldTypes...))))
	} else {
		branches := slices.Concat(ownBranches(site, newer), e.oldBranches(asWritten, newer))
		e.setConstraints(site, []jsonMember{{key: "anyOf", text: listText(distinct.Of(branches))}})
	}
	return e.note(field, compat.GuessFix, "let %s accept the old values beside the new")
}

// bareTypes lists the quoted types of a schema that asserts nothing else.
func bareTypes(site document.Site) (types []string) {
	for keyword := range site.Members() {
		if keyword != "type" && isConstraint(keyword) {
			return nil
		}
	}
	if name := site.Get("type"); name.Kind() == jsontree.String {
		return []string{name.String()}
	}
	for _, name := range site.Get("type").Elements() {
		types = append(types, name.String())
	}
	return types
}

// ownBranches returns the alternatives of a new node as JSON: its branches if it is
// only a union, and otherwise its constraints as one schema.
func ownBranches(site document.Site, n *graph.Node) (branches []string) {
	constraints := constraintsOf(site)
	isUnion := n.Kind == graph.Combined && n.Operator != graph.AllOf && branchList(site, n).Exists()
	if len(constraints) > 1 || !isUnion {
		return []string{objectText(constraints)}
	}
	for _, branch := range branchList(site, n).Elements() {
		branches = append(branches, branch.String())
	}
	return branches
}

// oldBranches returns the alternatives of an old node as JSON. It leaves out a union's
// first branch of the new node's kind: the new node is taken for an edit of that
// branch, and a later round fixes it if need be.
func (e *editor) oldBranches(asWritten, newer *graph.Node) (branches []string) {
	older := asWritten.Target()
	if older.Kind != graph.Combined {
		return []string{e.copySchema(e.Old.Sites[asWritten], copyOptions{bare: true})}
	}
	edited := slices.IndexFunc(older.Branches, func(b *graph.Node) bool { return b.Target().Kind == newer.Kind })
	for i, branch := range older.Branches {
		if i != edited {
			branches = append(branches, e.branchText(older, branch))
		}
	}
	return branches
}

// branchList returns the JSON array behind a Combined node. The value does not exist for
// a list of types or for an implicit allOf.
func branchList(site document.Site, n *graph.Node) jsontree.Value {
	return site.Get(n.Operator.String())
}

// branchText returns a branch of an old union as JSON. A branch of a list of types has
// no text of its own, so it is built from its type and that type's keywords.
func (e *editor) branchText(union, branch *graph.Node) string {
	site := e.Old.Sites[branch]
	if site.Value != e.Old.Sites[union].Value {
		return e.copySchema(site, copyOptions{})
	}
	members := []jsonMember{{key: "type", text: typeName(branch)}}
	for _, m := range keywordsFor(site, e.current.Set.Root.Draft()) {
		if kind, ok := graph.Family(m.keyword, e.current.Set.Root.Draft()); ok && kind == branch.Kind {
			members = append(members, jsonMember{key: m.keyword, text: e.copyKeyword(site, m, copyOptions{})})
		}
	}
	return objectText(members)
}

// typeName returns a node's JSON type in quotes, or "" for a kind that is no type.
func typeName(n *graph.Node) string {
	if n.Integer {
		return `"integer"`
	}
	return [graph.True + 1]string{
		graph.Null: `"null"`, graph.Boolean: `"boolean"`, graph.String: `"string"`,
		graph.Number: `"number"`, graph.Array: `"array"`, graph.Object: `"object"`,
	}[n.Kind]
}

// unwrap narrows a writer's new union to the branch that the old schema had.
func (e *editor) unwrap(f finding) bool {
	union := f.newNode
	if e.NewReads || union.Kind != graph.Combined || union.Operator == graph.AllOf {
		return false
	}
	i := slices.IndexFunc(union.Branches, func(b *graph.Node) bool { return b.Target().Kind == f.oldNode.Kind })
	if i < 0 {
		return false
	}
	if site := e.current.Sites[union.Branches[i]]; site.Value == f.new.Value {
		e.Set(f.new.Value, "type", typeName(union.Branches[i]))
	} else {
		e.Delete(f.new.Value, union.Operator.String())
		for keyword, v := range site.Members() {
			if isConstraint(keyword) || !f.new.Get(keyword).Exists() {
				e.Set(f.new.Value, keyword, v.String())
			}
		}
	}
	return e.note(f.field(), compat.RevertFix, "leave the new alternatives of %s out")
}

// renameOperator changes the keyword of the new union, unless the schema already has
// the other keyword.
func (e *editor) renameOperator(f finding, to graph.Operator) bool {
	from := f.newNode.Operator
	possible := branchList(f.new, f.newNode).Exists() && !f.new.Get(to.String()).Exists()
	if possible {
		e.Replace(f.new.Key(from.String()), jsontree.Quote(to.String()))
	}
	return possible
}

// addRetypedBranch puts an old branch back into a new reader's union, beside the
// branch of another type that replaced it.
func (e *editor) addRetypedBranch(f finding) bool {
	last := len(f.Trail) - 1
	if !e.NewReads || f.Trail[last].Way != diff.Branch {
		return false
	}
	older, newer := f.Trail[last-1].Writer.Target(), f.Trail[last-1].Reader.Target()
	inUnion := older.Kind == graph.Combined && newer.Kind == graph.Combined && newer.Operator != graph.AllOf
	bothTyped := typeName(f.oldNode) != "" && typeName(f.newNode) != ""
	if !inUnion || !bothTyped || !e.addBranch(older, f.Trail[last].Writer, newer) {
		return false
	}
	return e.note(f.field(), compat.GuessFix, "keep the old alternative of %s beside the new")
}

// mayOverlap reports whether a node is a oneOf with a branch, other than the
// given one, that is not of one plain type. Values that both such a branch and a
// restored one matched would be rejected.
func mayOverlap(n, except *graph.Node) bool {
	return n.Kind == graph.Combined && n.Operator == graph.OneOf &&
		slices.ContainsFunc(n.Branches, func(b *graph.Node) bool { return b != except && typeName(b.Target()) == "" })
}

// retypedInOverlap reports whether a finding is about a branch whose type changed, in
// a oneOf where the old branch might overlap with another. The whole union must then
// be reverted.
func (e *editor) retypedInOverlap(f finding) bool {
	last := len(f.Trail) - 1
	if f.Rule != diff.TypeChanged || f.Trail[last].Way != diff.Branch {
		return false
	}
	_, union := e.sides(f.Trail[last-1].Writer, f.Trail[last-1].Reader)
	_, branch := e.sides(f.Trail[last].Writer, f.Trail[last].Reader)
	return e.NewReads && mayOverlap(union.Target(), branch)
}

// addBranch copies a branch of an old union into the new one, and reports whether it
// could.
func (e *editor) addBranch(older, branch, newer *graph.Node) bool {
	site := e.current.Sites[newer]
	// A branch that shares its union's JSON object has no text of its own.
	implicit := e.Old.Sites[branch].Value == e.Old.Sites[older].Value
	switch {
	case !site.Document.Main || mayOverlap(newer, nil) || implicit && older.Operator == graph.AllOf:
		return false
	case branchList(site, newer).Exists():
		e.add(site.Value, newer.Operator.String(), nil, e.branchText(older, branch))
	case newer.Operator == graph.AnyOf && typeName(branch) != "":
		e.add(site.Value, "type", nil, typeName(branch))
	default:
		return false
	}
	return true
}

// removeBranch removes a branch from a new union or list of types, and reports whether
// it could.
func (e *editor) removeBranch(union, branch *graph.Node) bool {
	site, own := e.current.Sites[union], e.current.Sites[branch].Value
	if own != site.Value {
		return e.removeFrom(branchList(site, union), func(v jsontree.Value) bool { return v == own })
	}
	if union.Operator != graph.AnyOf {
		return false
	}
	return e.removeFrom(site.Get("type"), func(v jsontree.Value) bool { return v.String() == typeName(branch) })
}

// alignBranches adds to the new union the branches that only the old one has, or
// removes those that only the new one has. It never leaves a union empty.
func (e *editor) alignBranches(f finding) bool {
	extra, inOld := f.Unmatched.Writer, e.NewReads
	if f.Rule == diff.ProductExtended {
		extra, inOld = f.Unmatched.Reader, !e.NewReads
	}
	if len(extra) == 0 {
		return false
	}
	if inOld {
		for _, branch := range extra {
			if !e.addBranch(f.oldNode, branch, f.newNode) {
				return false
			}
		}
		return e.note(f.field(), compat.RevertFix, "keep the removed branches of %s")
	}
	if len(extra) == len(f.newNode.Branches) {
		return false
	}
	for _, branch := range extra {
		if !e.removeBranch(f.newNode, branch) {
			return false
		}
	}
	return e.note(f.field(), compat.RevertFix, "leave the new branches of %s out")
}
