package repair

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// Schema generators write a literal as a type beside an enum or a const. Confluent
// reads that as an allOf of the two and wants a reader branch for each, so it refuses
// everyday changes. The edits here write such changes in a form that passes.

func isLiteral(n *graph.Node) bool { return n.Kind == graph.Enum || n.Kind == graph.Const }

// literalOf returns an Enum or a Const as a keyword with its value.
func literalOf(n *graph.Node) jsonMember {
	if n.Kind == graph.Const {
		return jsonMember{key: "const", text: n.Values[0]}
	}
	return jsonMember{key: "enum", text: listText(n.Values)}
}

// widenLiteral replaces a new reader's enum or const with an anyOf of the new and the
// old values. It applies where the literal stands among other constraints.
func (e *editor) widenLiteral(f finding) bool {
	bothLiterals := isLiteral(f.oldNode) && isLiteral(f.newNode)
	isBranch := f.Trail[len(f.Trail)-1].Way == diff.Branch
	if !e.NewReads || !bothLiterals || !isBranch {
		return false
	}
	editable := f.new.Document.Main && f.new.Draft() != document.Draft4 && !f.new.Get("anyOf").Exists()
	if !editable || len(constraintsOf(f.new)) < 2 {
		return false
	}
	if e.once(f.new.Value, "widen") {
		own := literalOf(f.newNode)
		own.text = f.new.Get(own.key).String()
		e.Delete(f.new.Value, own.key)
		newBranch := objectText([]jsonMember{own})
		oldBranch := objectText([]jsonMember{literalOf(f.oldNode)})
		e.Set(f.new.Value, "anyOf", listText([]string{newBranch, oldBranch}))
	}
	return e.note(f.field(), compat.GuessFix, "let %s accept the old values beside the new")
}

// mergeNullIntoEnum turns a reader's union of null and an enum into one enum that holds
// null, which allows the same values.
func (e *editor) mergeNullIntoEnum(f finding) bool {
	last := len(f.Trail) - 1
	if !e.NewReads || f.Trail[last].Way != diff.Branch {
		return false
	}
	older, union := f.Trail[last-1].Writer.Target(), f.Trail[last-1].Reader.Target()
	site := e.current.Sites[union]
	wasAllOf := older.Kind == graph.Combined && older.Operator == graph.AllOf
	isUnionOfTwo := union.Operator != graph.AllOf && len(union.Branches) == 2
	if !wasAllOf || !isUnionOfTwo {
		return false
	}
	onlyUnion := branchList(site, union).Exists() && len(constraintsOf(site)) == 1
	if !site.Document.Main || !onlyUnion {
		return false
	}
	null := slices.IndexFunc(union.Branches, func(b *graph.Node) bool { return b.Kind == graph.Null })
	if null < 0 {
		return false
	}
	literal := e.current.Sites[union.Branches[1-null].Target()]
	name, enum := literal.Get("type"), literal.Get("enum")
	onlyEnum := len(constraintsOf(literal)) == 1
	onlyTypedEnum := name.Kind() == jsontree.String && len(constraintsOf(literal)) == 2
	if !enum.Exists() || !literal.Document.Main || !onlyEnum && !onlyTypedEnum {
		return false
	}
	if e.once(site.Value, "widen") {
		var symbols []string
		for _, symbol := range enum.Elements() {
			symbols = append(symbols, e.copyValue(symbol))
		}
		var constraints []jsonMember
		if onlyTypedEnum {
			constraints = append(constraints, jsonMember{key: "type", text: listText([]string{name.String(), `"null"`})})
		}
		constraints = append(constraints, jsonMember{key: "enum", text: listText(append(symbols, "null"))})
		e.setConstraints(site, constraints)
	}
	field := diff.FieldOf("", f.Trail[:last])
	return e.note(field, compat.GuessFix, "put null in the enum of %s, in place of its %s", union.Operator)
}
