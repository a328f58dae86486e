package graph

import (
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// classic reads an object by draft 4, 6 or 7. Each aspect of it becomes a part,
// and several parts an allOf.
func (o *object) classic() *Node {
	o.checkClassicAnnotations()
	hasDefault := o.site.Get("default").Exists()
	if v := o.site.Get("$ref"); v.Exists() {
		n := o.ref(v)
		n.HasDefault = hasDefault && n.Inner == nil
		return n
	}
	parts, notes := o.classicParts()
	var n *Node
	switch len(parts) {
	case 0:
		n = o.part(Empty)
	case 1:
		n = parts[0]
	default:
		n = o.part(Combined)
		for _, part := range parts {
			n.Branches = append(n.Branches, part.seal())
		}
	}
	n.digest += notes
	n.HasDefault, n.Bytes = hasDefault, o.connectBytes()
	if n.Kind == Array {
		for _, keyword := range [...]Keyword{MaxContains, MinContains} {
			if v := o.site.Get(keyword.String()); v.Kind() == jsontree.Number {
				o.limit(n, keyword, v)
			}
		}
	}
	return n.seal()
}

// checkClassicAnnotations covers what is read even beside a $ref.
func (o *object) checkClassicAnnotations() {
	draft := o.site.Draft()
	for keyword, v := range o.site.Members() {
		switch keyword {
		case "title", "description":
			o.expect(keyword, v, jsontree.String)
		case "readOnly", "writeOnly":
			if draft == document.Draft7 {
				o.expect(keyword, v, jsontree.Bool)
			}
		case draft.IDKeyword():
			o.expect(keyword, v, jsontree.String)
			o.checkID(keyword, v)
		}
	}
}

// families holds the node of each kind that owns keywords.
type families [True + 1]*Node

// classicParts gives unsealed parts, and the digest of all other keywords.
func (o *object) classicParts() (parts []*Node, notes uint64) {
	var byKind families
	conditional := false
	draft := o.site.Draft()
	for keyword, v := range o.site.Members() {
		if kind, known := Family(keyword, draft); known {
			if byKind[kind] == nil {
				byKind[kind] = o.part(kind)
			}
			o.constrain(byKind[kind], keyword, v)
		} else if part := o.standalone(keyword, v); part != nil {
			parts = append(parts, part)
		} else if draft == document.Draft7 && (keyword == "if" || keyword == "then" || keyword == "else") {
			conditional = true
		} else if keyword != "type" && keyword != "definitions" && keyword != "$defs" {
			notes += pair(hashText(keyword), hashValue(v))
		}
	}
	if n := byKind[Object]; n != nil {
		o.require(n)
	}
	if n := byKind[Array]; n != nil && n.Inner != nil && n.Rest != nil && n.Rest.Kind == False {
		n.Rest = nil
	}
	if v := o.site.Get("type"); v.Exists() {
		parts = append(parts, o.classicType(v, &byKind))
	}
	for _, n := range byKind {
		if n != nil {
			parts = append(parts, n)
		}
	}
	if conditional {
		parts = append(parts, o.conditional())
	}
	return parts, notes
}

// classicType makes the node for a type keyword, and takes the families that it
// names out of byKind.
func (o *object) classicType(v jsontree.Value, byKind *families) *Node {
	all := *byKind
	named := func(name jsontree.Value, shared bool) *Node {
		kind, integer := o.typed(name)
		n := all[kind]
		if n == nil || shared {
			n = o.part(kind)
		}
		if all[kind] != nil {
			*n = *all[kind]
		}
		n.Integer, byKind[kind] = integer, nil
		n.note("type", 0)
		return n
	}
	if v.Kind() != jsontree.Array {
		return named(v, false)
	}
	list := o.part(Combined)
	list.Operator = AnyOf
	sealed := map[string]*Node{}
	for _, name := range v.Elements() {
		if sealed[name.Str()] == nil {
			sealed[name.Str()] = named(name, true).seal()
		}
		list.Branches = append(list.Branches, sealed[name.Str()])
	}
	return list
}
