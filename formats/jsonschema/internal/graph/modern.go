package graph

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// modern reads an object as the modern loader does, which treats 2019-09 as 2020-12.
// Each keyword either joins an earlier part of its kind or adds a part, so the order
// of the keywords can change the result.
func (o *object) modern() *Node {
	f := fold{object: o}
	var buffer [12]jsontree.Member
	for _, member := range o.keywordOrder(buffer[:0]) {
		f.keyword(member.Key, member.Value)
	}
	// "required" may come before "properties", so it is applied once both have been read.
	if f.required != nil {
		o.require(f.required)
	}
	n := f.result()
	n.fingerprint += f.annotations
	if n.Kind == Ref {
		return n
	}
	if f.hasUnknown {
		n.dropOverwritten()
	}
	n.HasDefault = o.site.Get("default").Kind() > jsontree.Null // A null counts as no default.
	n.Bytes = o.connectBytes()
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

// lastKeywords are the keywords that Confluent reads after all others, in every
// document.
var lastKeywords = []string{"properties", "patternProperties", "unevaluatedItems", "unevaluatedProperties"}

// keywordOrder appends the object's keywords in the order in which Confluent reads them.
// The order matters only beside a list of types, so other objects are not sorted.
func (o *object) keywordOrder(members []jsontree.Member) []jsontree.Member {
	for keyword, v := range o.site.Members() {
		members = append(members, jsontree.Member{Key: keyword, Value: v})
	}
	if o.site.Get("type").Kind() != jsontree.Array {
		return members
	}
	rank := func(keyword string) int {
		if i := slices.Index(lastKeywords, keyword); i >= 0 {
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

// fold collects the parts of an object, keyword by keyword. They are sealed only at
// the end, since a later keyword may still change them.
type fold struct {
	*object
	parts []*Node
	// implicit is set once Confluent would have wrapped the parts in an allOf. Some
	// keywords do that without adding a part.
	implicit bool
	// required is the part that got the required keyword.
	required *Node
	// hasUnknown is set by an unknown keyword or a definition. See dropOverwritten.
	hasUnknown bool
	// notes is a fingerprint of the annotations.
	annotations uint64
}

// keyword reads one keyword of the object.
func (f *fold) keyword(keyword string, v jsontree.Value) {
	if kind, known := Family(keyword, document.Draft2020); known {
		f.constraint(kind, keyword, v)
		return
	}
	if part := f.standalone(keyword, v); part != nil {
		f.add(part)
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
		if f.expect(keyword, v, jsontree.Bool) && v.True() {
			f.implicit = true
		}
	case "$defs", "definitions":
		f.definitions(keyword, v)
	default:
		f.annotation(keyword, v)
	}
}

// annotation checks a keyword that makes no part, and adds it to the fingerprint if
// Confluent keeps it.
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
		f.hasUnknown = true
	}
	f.annotations += pair(hashText(keyword), hashValue(v))
}

// constraint adds a keyword to the part of its kind.
func (f *fold) constraint(kind Kind, keyword string, v jsontree.Value) {
	declaresProperties := keyword == "properties" || keyword == "patternProperties"
	if declaresProperties && v.Kind() == jsontree.Object && v.Len() == 0 {
		return
	}
	n := f.partFor(kind)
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

// add appends a part. From the second one on, the parts stand in an implicit allOf.
func (f *fold) add(part *Node) {
	f.parts = append(f.parts, part)
	f.implicit = f.implicit || len(f.parts) > 1
}

// partFor returns the part that collects the keywords of a kind, and adds one if there is
// none. A branch of a list of types serves only while that list is the sole part.
func (f *fold) partFor(kind Kind) *Node {
	candidates := f.parts
	if !f.implicit && len(f.parts) == 1 && f.parts[0].typeList {
		candidates = f.parts[0].Branches
	}
	for _, n := range candidates {
		if n.Kind == kind {
			return n
		}
	}
	n := f.newPart(kind)
	f.add(n)
	return n
}

// typeKeyword reads a type or a list of types. A list takes over an earlier part as
// its branch only if that is the sole part so far.
func (f *fold) typeKeyword(v jsontree.Value) {
	if v.Kind() != jsontree.Array {
		kind, integer := f.typed(v)
		n := f.partFor(kind)
		n.Integer = integer
		n.addToFingerprint("type", 0)
		return
	}
	list := f.newPart(Combined)
	list.Operator, list.typeList = AnyOf, true
	for _, name := range v.Elements() {
		kind, integer := f.typed(name)
		var branch *Node
		if !f.implicit && len(f.parts) == 1 && f.parts[0].Kind == kind {
			branch, f.parts = f.parts[0], nil
		} else {
			branch = f.newPart(kind)
		}
		branch.Integer = integer
		branch.addToFingerprint("type", 0)
		list.Branches = append(list.Branches, branch)
	}
	f.add(list)
}

// dynamicRef reads a $dynamicRef. Confluent replaces it with a copy of its target, so
// it cannot be recursive.
func (f *fold) dynamicRef(v jsontree.Value) {
	ref := f.ref(v)
	if ref.Inner == nil || ref.Inner.Target() == nil {
		f.fail(f.site, v, "Confluent allows no recursion through $dynamicRef; use $ref")
		return
	}
	// Later keywords may change the copy, so it must share no slice with the target.
	site := f.sites[ref.Inner]
	*ref = *ref.Inner
	ref.implicit, ref.typeList = false, false
	ref.Limits = slices.Clone(ref.Limits)
	ref.Branches = slices.Clone(ref.Branches)
	if ref.Content != nil {
		content := *ref.Content
		content.Members = slices.Clone(content.Members)
		content.Dependencies = slices.Clone(content.Dependencies)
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

// definitions reads every definition, used or not, so that an invalid one is refused.
// Below the root, Confluent reads only $defs and ignores "definitions".
func (f *fold) definitions(keyword string, v jsontree.Value) {
	f.hasUnknown = f.hasUnknown || keyword == "definitions" || v.Len() > 0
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

// result joins the parts into one node. All below that node is sealed, but the node
// itself is not.
func (f *fold) result() *Node {
	for _, part := range f.parts {
		if part.typeList {
			for _, branch := range part.Branches {
				branch.seal()
			}
		}
	}
	switch len(f.parts) {
	case 0:
		return f.newPart(Empty)
	case 1:
		return f.parts[0]
	}
	n := f.newPart(Combined)
	n.implicit, n.Branches = true, f.parts
	for _, part := range f.parts {
		part.seal()
	}
	return n
}

// dropOverwritten drops unevaluatedProperties, unevaluatedItems, minContains and
// maxContains. Confluent keeps these four in its map of unknown keywords, and
// overwrites that map when an object has an unknown keyword of its own.
func (n *Node) dropOverwritten() {
	if n.Content != nil {
		n.Unevaluated = nil
	}
	n.Limits = slices.DeleteFunc(n.Limits, func(l Limit) bool {
		return l.Keyword == MaxContains || l.Keyword == MinContains
	})
}
