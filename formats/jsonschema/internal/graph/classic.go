package graph

import (
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// classic reads an object as the classic loader does, for drafts 4, 6 and 7. Each
// aspect of the object, such as its enum or its string keywords, becomes one part.
// Several parts are joined in an allOf. A $ref hides all the keywords beside it.
func (o *object) classic() *Node {
	o.checkClassicAnnotations()
	hasDefault := o.site.Get("default").Exists()
	if v := o.site.Get("$ref"); v.Exists() {
		n := o.ref(v)
		n.HasDefault = hasDefault && n.Inner == nil
		o.fingerprintSiblings(n)
		return n
	}
	parts, annotations := o.classicParts()
	var n *Node
	switch len(parts) {
	case 0:
		n = o.newPart(Empty)
	case 1:
		n = parts[0]
	default:
		n = o.newPart(Combined)
		for _, part := range parts {
			n.Branches = append(n.Branches, part.seal())
		}
	}
	n.fingerprint += annotations
	n.HasDefault = hasDefault
	n.Bytes = o.connectBytes()
	if n.Kind == Array {
		for _, keyword := range [...]Keyword{MaxContains, MinContains} {
			if v := o.site.Get(keyword.String()); v.Kind() == jsontree.Number {
				o.limit(n, keyword, v)
			}
		}
	}
	return n.seal()
}

// fingerprintSiblings adds the keywords beside a $ref to its fingerprint. They are never
// compared, but two branches that differ in them are not duplicates. The few that Confluent
// does not keep on a Ref are left out.
func (o *object) fingerprintSiblings(ref *Node) {
	for keyword, v := range o.site.Members() {
		switch keyword {
		case "$ref", "default", "readOnly", "writeOnly", o.site.Draft().IDKeyword():
		default:
			ref.addToFingerprint(keyword, hashValue(v))
		}
	}
}

// checkClassicAnnotations checks the keywords that Confluent validates even beside a
// $ref.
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

// families holds, for each kind, the node that collects that kind's keywords. See
// [Family].
type families [True + 1]*Node

// classicParts returns the parts of the object, unsealed, and a fingerprint of the
// keywords that belong to no part.
func (o *object) classicParts() (parts []*Node, annotations uint64) {
	var byKind families
	conditional := false
	draft := o.site.Draft()
	for keyword, v := range o.site.Members() {
		if kind, known := Family(keyword, draft); known {
			if byKind[kind] == nil {
				byKind[kind] = o.newPart(kind)
			}
			o.constrain(byKind[kind], keyword, v)
		} else if part := o.standalone(keyword, v); part != nil {
			parts = append(parts, part)
		} else if draft == document.Draft7 && (keyword == "if" || keyword == "then" || keyword == "else") {
			conditional = true
		} else if keyword != "type" && keyword != "definitions" && keyword != "$defs" {
			annotations += pair(hashText(keyword), hashValue(v))
		}
	}
	if n := byKind[Object]; n != nil {
		o.require(n)
	}
	// "additionalItems": false has no effect beside a single schema for all items.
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
	return parts, annotations
}

// classicType makes the node for a type keyword. Each named type takes over the
// keywords of its kind, which are then removed from byKind.
func (o *object) classicType(v jsontree.Value, byKind *families) *Node {
	all := *byKind
	// In a list, each type gets a copy, since "number" and "integer" share a kind.
	named := func(name jsontree.Value, shared bool) *Node {
		kind, integer := o.typed(name)
		n := all[kind]
		if n == nil || shared {
			n = o.newPart(kind)
		}
		if all[kind] != nil {
			*n = *all[kind]
		}
		n.Integer = integer
		byKind[kind] = nil
		n.addToFingerprint("type", 0)
		return n
	}
	if v.Kind() != jsontree.Array {
		return named(v, false)
	}
	list := o.newPart(Combined)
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
