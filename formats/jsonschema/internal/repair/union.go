package repair

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// widen has a reader accept the old schema beside its own.
func (e *editor) widen(s spot) bool {
	last := s.Trail[len(s.Trail)-1]
	return e.NewReads && last.Way != diff.Branch && e.widenSite(s.field(), last.Writer, s.newNode)
}

// widenSite takes the old node as it was written, which may be a Ref.
func (e *editor) widenSite(field string, spelled, newer *graph.Node) bool {
	site, older := e.current.Sites[newer], spelled.Target()
	// The parts of an allOf would each need a branch of their own.
	if older.Kind == graph.Combined && older.Operator == graph.AllOf || older.AllowsAll() ||
		site.Kind() != jsontree.Object || !site.Document.Main {
		return false
	}
	if !e.once(site.Value, "widen") {
		return true
	}
	if newTypes, oldTypes := bareTypes(site), bareTypes(e.Old.Sites[older]); newTypes != nil && oldTypes != nil {
		e.Set(site.Value, "type", listText(distinct.Of(append(newTypes, oldTypes...))))
	} else {
		branches := slices.Concat(ownBranches(site, newer), e.oldBranches(spelled, newer))
		e.setConstraints(site, []jsonMember{{"anyOf", listText(distinct.Of(branches))}})
	}
	return e.note(field, false, "let %s accept the old values beside the new")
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

func ownBranches(site document.Site, n *graph.Node) (branches []string) {
	constraints := constraintsOf(site)
	if len(constraints) > 1 || n.Kind != graph.Combined || n.Operator == graph.AllOf || !written(site, n).Exists() {
		return []string{objectText(constraints)}
	}
	for _, branch := range written(site, n).Elements() {
		branches = append(branches, branch.String())
	}
	return branches
}

// oldBranches spells the alternatives of an old node. Of a union's, the one that
// the new node is an edit of is left out, as a later round will see to that.
func (e *editor) oldBranches(spelled, newer *graph.Node) (branches []string) {
	older := spelled.Target()
	if older.Kind != graph.Combined {
		return []string{e.port(e.Old.Sites[spelled], grafting{bare: true})}
	}
	kin := slices.IndexFunc(older.Branches, func(b *graph.Node) bool { return b.Target().Kind == newer.Kind })
	for i, branch := range older.Branches {
		if i != kin {
			branches = append(branches, e.branchText(older, branch))
		}
	}
	return branches
}

// written is the list behind a Combined node. There is none for a list of types
// or an allOf that a reader made up.
func written(site document.Site, n *graph.Node) jsontree.Value {
	return site.Get(n.Operator.String())
}

func (e *editor) branchText(union, branch *graph.Node) string {
	site := e.Old.Sites[branch]
	if site.Value != e.Old.Sites[union].Value {
		return e.port(site, grafting{})
	}
	members := []jsonMember{{"type", typeName(branch)}}
	for _, m := range spelledFor(site, e.current.Set.Root.Draft()) {
		if kind, ok := graph.Family(m.keyword, e.current.Set.Root.Draft()); ok && kind == branch.Kind {
			members = append(members, jsonMember{m.keyword, e.portKeyword(site, m, grafting{})})
		}
	}
	return objectText(members)
}

// typeName is quoted, and empty for a kind that is no type.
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
func (e *editor) unwrap(s spot) bool {
	union := s.newNode
	if e.NewReads || union.Kind != graph.Combined || union.Operator == graph.AllOf {
		return false
	}
	i := slices.IndexFunc(union.Branches, func(b *graph.Node) bool { return b.Target().Kind == s.oldNode.Kind })
	if i < 0 {
		return false
	}
	if site := e.current.Sites[union.Branches[i]]; site.Value == s.new.Value {
		e.Set(s.new.Value, "type", typeName(union.Branches[i]))
	} else {
		e.Delete(s.new.Value, union.Operator.String())
		for keyword, v := range site.Members() {
			if isConstraint(keyword) || !s.new.Get(keyword).Exists() {
				e.Set(s.new.Value, keyword, v.String())
			}
		}
	}
	return e.note(s.field(), true, "leave the new alternatives of %s out")
}

func (e *editor) renameOperator(s spot, to graph.Operator) bool {
	from := s.newNode.Operator
	possible := written(s.new, s.newNode).Exists() && !s.new.Get(to.String()).Exists()
	if possible {
		e.Replace(s.new.Key(from.String()), jsontree.Quote(to.String()))
	}
	return possible
}

// addRetypedBranch keeps a branch of a reader's union beside the one of another
// kind that took its place.
func (e *editor) addRetypedBranch(s spot) bool {
	last := len(s.Trail) - 1
	if !e.NewReads || s.Trail[last].Way != diff.Branch {
		return false
	}
	older, newer := s.Trail[last-1].Writer.Target(), s.Trail[last-1].Reader.Target()
	return older.Kind == graph.Combined && newer.Kind == graph.Combined && newer.Operator != graph.AllOf &&
		typeName(s.oldNode) != "" && typeName(s.newNode) != "" && e.addBranch(older, s.Trail[last].Writer, newer) &&
		e.note(s.field(), false, "keep the old alternative of %s beside the new")
}

// mayOverlap reports whether a node is a oneOf with a branch, other than the
// given one, that is not of one plain type. Values that both such a branch and a
// restored one matched would be rejected.
func mayOverlap(n, except *graph.Node) bool {
	return n.Kind == graph.Combined && n.Operator == graph.OneOf &&
		slices.ContainsFunc(n.Branches, func(b *graph.Node) bool { return b != except && typeName(b.Target()) == "" })
}

// retypedInOverlap reports whether a spot is a retyped branch that cannot safely
// be put back on its own.
func (e *editor) retypedInOverlap(s spot) bool {
	last := len(s.Trail) - 1
	if s.Rule != diff.TypeChanged || s.Trail[last].Way != diff.Branch {
		return false
	}
	_, union := e.sides(s.Trail[last-1].Writer, s.Trail[last-1].Reader)
	_, branch := e.sides(s.Trail[last].Writer, s.Trail[last].Reader)
	return e.NewReads && mayOverlap(union.Target(), branch)
}

func (e *editor) addBranch(older, branch, newer *graph.Node) bool {
	site := e.current.Sites[newer]
	switch fromList := e.Old.Sites[branch].Value == e.Old.Sites[older].Value; {
	case !site.Document.Main || mayOverlap(newer, nil) || fromList && older.Operator == graph.AllOf:
		return false
	case written(site, newer).Exists():
		e.add(site.Value, newer.Operator.String(), nil, e.branchText(older, branch))
	case newer.Operator == graph.AnyOf && typeName(branch) != "":
		e.add(site.Value, "type", nil, typeName(branch))
	default:
		return false
	}
	return true
}

func (e *editor) removeBranch(union, branch *graph.Node) bool {
	site, own := e.current.Sites[union], e.current.Sites[branch].Value
	if own != site.Value {
		return e.removeFrom(written(site, union), func(v jsontree.Value) bool { return v == own })
	}
	return union.Operator == graph.AnyOf && e.removeFrom(site.Get("type"), func(v jsontree.Value) bool { return v.String() == typeName(branch) })
}

// alignBranches gives the new union the branches that only the old one has, or
// takes away those that only it has.
func (e *editor) alignBranches(s spot) bool {
	extra, inOld := s.Unmatched.Writer, e.NewReads
	if s.Rule == diff.ProductExtended {
		extra, inOld = s.Unmatched.Reader, !e.NewReads
	}
	if len(extra) == 0 || !inOld && len(extra) == len(s.newNode.Branches) {
		return false
	}
	for _, branch := range extra {
		if inOld && !e.addBranch(s.oldNode, branch, s.newNode) || !inOld && !e.removeBranch(s.newNode, branch) {
			return false
		}
	}
	if inOld {
		return e.note(s.field(), true, "keep the removed branches of %s")
	}
	return e.note(s.field(), true, "leave the new branches of %s out")
}
