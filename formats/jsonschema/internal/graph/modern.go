package graph

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// modern reads an object by 2020-12. Each keyword makes a piece, and the pieces
// are folded into one node from the left.
func (o *object) modern() *Node {
	f := fold{object: o}
	var buffer [12]jsontree.Member
	for _, member := range o.pieceOrder(buffer[:0]) {
		f.keyword(member.Key, member.Value)
	}
	if f.required != nil {
		o.require(f.required)
	}
	n := f.result()
	if n.Kind == Ref {
		return n
	}
	if f.extras {
		n.loseExtras()
	}
	n.digest += f.notes
	n.HasDefault, n.Bytes = o.site.Get("default").Kind() > jsontree.Null, o.connectBytes()
	return n.seal()
}

// hashOrder is the order in which Confluent meets the keywords of the root
// document: that of their buckets in a small Java hash map.
var hashOrder = map[string]int{
	"exclusiveMaximum": 1, "multipleOf": 1, "minItems": 1, "dependentRequired": 1,
	"writeOnly": 2, "allOf": 2, "maxItems": 2,
	"not": 3, "oneOf": 3, "contains": 3,
	"const": 4, "dependentSchemas": 4,
	"propertyNames": 5,
	"minLength":     6, "prefixItems": 6, "uniqueItems": 6,
	"format": 7, "pattern": 7,
	"anyOf": 8, "maximum": 8,
	"readOnly":      9,
	"maxProperties": 10, "additionalProperties": 10,
	"type": 11, "exclusiveMinimum": 11,
	"if": 12, "$ref": 12, "minimum": 12, "items": 12,
	"enum": 13, "maxLength": 13, "required": 13,
	"minProperties": 14,
}

// lastPieces come after all others in every document.
var lastPieces = []string{"properties", "patternProperties", "unevaluatedItems", "unevaluatedProperties"}

// pieceOrder lists the keywords in the order of folding, which matters only
// beside a list of types.
func (o *object) pieceOrder(members []jsontree.Member) []jsontree.Member {
	for keyword, v := range o.site.Members() {
		members = append(members, jsontree.Member{Key: keyword, Value: v})
	}
	if o.site.Get("type").Kind() != jsontree.Array {
		return members
	}
	rank := func(keyword string) int {
		if i := slices.Index(lastPieces, keyword); i >= 0 {
			return len(hashOrder) + i
		}
		if o.site.Document.Main {
			return hashOrder[keyword]
		}
		return 0
	}
	slices.SortStableFunc(members, func(a, b jsontree.Member) int { return rank(a.Key) - rank(b.Key) })
	return members
}

// fold is the pieces of an object so far. None of them is sealed.
type fold struct {
	*object
	pieces []*Node
	// implicit is set once the pieces stand in an allOf, even one of none or one.
	implicit bool
	// required is the piece that got the required keyword.
	required *Node
	// extras is set by an unknown keyword or a definition.
	extras bool
	notes  uint64
}

func (f *fold) keyword(keyword string, v jsontree.Value) {
	if kind, known := Family(keyword, document.Draft2020); known {
		f.constraint(kind, keyword, v)
		return
	}
	if piece := f.standalone(keyword, v); piece != nil {
		f.add(piece)
		return
	}
	switch keyword {
	case "type":
		f.typeKeyword(v)
	case "$ref":
		f.add(f.ref(v))
	case "$dynamicRef":
		f.dynamicRef(v)
	case "if":
		f.add(f.conditional())
	case "format":
		f.implicit = f.expect(keyword, v, jsontree.String)
	case "readOnly", "writeOnly":
		f.implicit = f.expect(keyword, v, jsontree.Bool) && v.True() || f.implicit
	case "$defs", "definitions":
		f.definitions(keyword, v)
	default:
		f.annotation(keyword, v)
	}
}

func (f *fold) annotation(keyword string, v jsontree.Value) {
	switch keyword {
	case "then", "else", "minContains", "maxContains", "$anchor", "$dynamicAnchor", "$vocabulary":
		return
	case "$schema":
		if f.site.Value != f.site.Document.Root && document.DraftOf(v.Str()) == 0 {
			f.fail(f.site, v, "a $schema below the root must name a standard draft, as nothing is ever fetched")
		}
		return
	case "deprecated":
		f.expect(keyword, v, jsontree.Bool)
		return
	case "title", "description":
		f.expect(keyword, v, jsontree.String)
	case "$id":
		f.checkID(keyword, v)
	case "default":
		if v.Kind() == jsontree.Null {
			return
		}
	default:
		f.extras = true
	}
	f.notes += pair(hashText(keyword), hashValue(v))
}

func (f *fold) constraint(kind Kind, keyword string, v jsontree.Value) {
	if (keyword == "properties" || keyword == "patternProperties") && v.Kind() == jsontree.Object && v.Len() == 0 {
		return
	}
	n := f.slot(kind)
	f.constrain(n, keyword, v)
	switch keyword {
	case "required":
		f.required = n
	case "contains":
		if count := f.site.Get("maxContains"); count.Exists() {
			f.limit(n, MaxContains, count)
		}
		if count := f.site.Get("minContains"); count.Exists() {
			f.limit(n, MinContains, count)
		} else {
			n.Limits = append(n.Limits, Limit{Keyword: MinContains, Value: 1, Text: "1"})
		}
	}
}

func (f *fold) add(piece *Node) {
	f.pieces = append(f.pieces, piece)
	f.implicit = f.implicit || len(f.pieces) > 1
}

// slot is the node that a piece of the given kind merges into. A list of types
// takes pieces into its branches only while it stands alone.
func (f *fold) slot(kind Kind) *Node {
	candidates := f.pieces
	if !f.implicit && len(f.pieces) == 1 && f.pieces[0].typeList {
		candidates = f.pieces[0].Branches
	}
	for _, n := range candidates {
		if n.Kind == kind {
			return n
		}
	}
	n := f.part(kind)
	f.add(n)
	return n
}

func (f *fold) typeKeyword(v jsontree.Value) {
	if v.Kind() != jsontree.Array {
		kind, integer := f.typed(v)
		n := f.slot(kind)
		n.Integer = integer
		n.note("type", 0)
		return
	}
	list := f.part(Combined)
	list.Operator, list.typeList = AnyOf, true
	for _, name := range v.Elements() {
		kind, integer := f.typed(name)
		var branch *Node
		if !f.implicit && len(f.pieces) == 1 && f.pieces[0].Kind == kind {
			branch, f.pieces = f.pieces[0], nil
		} else {
			branch = f.part(kind)
		}
		branch.Integer = integer
		branch.note("type", 0)
		list.Branches = append(list.Branches, branch)
	}
	f.add(list)
}

// dynamicRef stands for its target in place, so it cannot be recursive.
func (f *fold) dynamicRef(v jsontree.Value) {
	ref := f.ref(v)
	if ref.Inner == nil || ref.Inner.Target() == nil {
		f.fail(f.site, v, "Confluent allows no recursion through $dynamicRef; use $ref")
		return
	}
	site := f.sites[ref.Inner]
	*ref = *ref.Inner
	ref.implicit, ref.typeList = false, false
	ref.Limits, ref.Branches = slices.Clone(ref.Limits), slices.Clone(ref.Branches)
	if ref.Content != nil {
		content := *ref.Content
		content.Members, content.Dependencies = slices.Clone(content.Members), slices.Clone(content.Dependencies)
		content.Patterns = slices.Clip(content.Patterns)
		ref.Content = &content
		f.charge(f.site, len(content.Members)+len(content.Dependencies)+len(content.Patterns))
	}
	f.charge(f.site, len(ref.Branches)+len(ref.Values))
	if f.sites != nil {
		f.sites[ref] = site
	}
	f.add(ref)
}

// definitions reads them all, used or not. Below the root, only $defs count.
func (f *fold) definitions(keyword string, v jsontree.Value) {
	f.extras = f.extras || keyword == "definitions" || v.Len() > 0
	if keyword == "$defs" {
		f.expect(keyword, v, jsontree.Object)
	} else if f.site.Value != f.site.Document.Root {
		return
	}
	for name, definition := range v.Members() {
		if keyword == "$defs" || !f.site.Get("$defs").Get(name).Exists() {
			f.shared(f.inside.At(definition))
		}
	}
}

// result is the folded node, with all below it sealed.
func (f *fold) result() *Node {
	for _, piece := range f.pieces {
		if piece.typeList {
			for _, branch := range piece.Branches {
				branch.seal()
			}
		}
	}
	switch len(f.pieces) {
	case 0:
		return f.part(Empty)
	case 1:
		return f.pieces[0]
	}
	n := f.part(Combined)
	n.implicit, n.Branches = true, f.pieces
	for _, piece := range f.pieces {
		piece.seal()
	}
	return n
}

// loseExtras drops four keywords that Confluent keeps in the map of unknown
// ones, which it overwrites when an object has any.
func (n *Node) loseExtras() {
	if n.Content != nil {
		n.Unevaluated = nil
	}
	n.Limits = slices.DeleteFunc(n.Limits, func(l Limit) bool { return l.Keyword == MaxContains || l.Keyword == MinContains })
}
