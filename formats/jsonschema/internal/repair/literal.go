package repair

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// A type beside an enum or a const is how generators write a literal. Confluent
// reads it as an allOf of the two and wants a partner for each part, so it
// refuses everyday changes that pass once they are spelled another way.

func isLiteral(n *graph.Node) bool { return n.Kind == graph.Enum || n.Kind == graph.Const }

// literalOf spells an Enum or a Const as a keyword.
func literalOf(n *graph.Node) jsonMember {
	if n.Kind == graph.Const {
		return jsonMember{"const", n.Values[0]}
	}
	return jsonMember{"enum", listText(n.Values)}
}

// widenLiteral has a reader accept the old values beside those of its enum or
// const, where that stands among other keywords.
func (e *editor) widenLiteral(s spot) bool {
	if !e.NewReads || !isLiteral(s.oldNode) || !isLiteral(s.newNode) || s.new.Draft() == document.Draft4 ||
		s.Trail[len(s.Trail)-1].Way != diff.Branch || !s.new.Document.Main || len(constraintsOf(s.new)) < 2 || s.new.Get("anyOf").Exists() {
		return false
	}
	if e.once(s.new.Value, "widen") {
		own := literalOf(s.newNode)
		own.text = s.new.Get(own.key).String()
		e.Delete(s.new.Value, own.key)
		e.Set(s.new.Value, "anyOf", listText([]string{objectText([]jsonMember{own}), objectText([]jsonMember{literalOf(s.oldNode)})}))
	}
	return e.note(s.field(), false, "let %s accept the old values beside the new")
}

// respellNullable turns a reader's union of null and a typed enum into one enum
// that holds null, which allows the same values.
func (e *editor) respellNullable(s spot) bool {
	last := len(s.Trail) - 1
	if !e.NewReads || s.Trail[last].Way != diff.Branch {
		return false
	}
	older, union := s.Trail[last-1].Writer.Target(), s.Trail[last-1].Reader.Target()
	site := e.current.Sites[union]
	if older.Kind != graph.Combined || older.Operator != graph.AllOf || union.Operator == graph.AllOf || len(union.Branches) != 2 ||
		!site.Document.Main || !written(site, union).Exists() || len(constraintsOf(site)) != 1 {
		return false
	}
	null := slices.IndexFunc(union.Branches, func(b *graph.Node) bool { return b.Kind == graph.Null })
	if null < 0 {
		return false
	}
	literal := e.current.Sites[union.Branches[1-null].Target()]
	name, enum := literal.Get("type"), literal.Get("enum")
	if name.Kind() != jsontree.String || !enum.Exists() || len(constraintsOf(literal)) != 2 || !literal.Document.Main {
		return false
	}
	if e.once(site.Value, "widen") {
		var symbols []string
		for _, symbol := range enum.Elements() {
			symbols = append(symbols, e.copied(symbol))
		}
		e.setConstraints(site, []jsonMember{{"type", listText([]string{name.String(), `"null"`})}, {"enum", listText(append(symbols, "null"))}})
	}
	return e.note(diff.FieldOf("", s.Trail[:last]), false, "put null in the type and the enum of %s, in place of its %s", union.Operator)
}
