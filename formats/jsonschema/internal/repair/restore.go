package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxInlined bounds how many $refs are inlined within each other.
const maxInlined = 32

// copyOptions says how a part of the old schema is copied into the new one.
type copyOptions struct {
	// shapeOnly leaves the new keywords in place for each type that both schemas allow.
	shapeOnly bool
	// inline replaces each $ref with what it points at.
	inline bool
	// bare leaves out the annotations of the outermost schema.
	bare bool
	// inlined holds the targets that are being inlined, which ends recursion.
	inlined []jsontree.Value
}

// isConstraint reports whether a keyword can affect a verdict in some draft. All
// others are annotations.
func isConstraint(keyword string) bool {
	return meaning.Asserts(keyword, document.Draft7) || meaning.Asserts(keyword, document.Draft2020) || keyword == "connect.type"
}

// holding is how a keyword's value holds schemas.
type holding uint8

const (
	holdsNone holding = iota
	holdsOne
	holdsList
	holdsNamed
)

// holdingOf says whether a keyword's value is one schema, a list of schemas, schemas
// by name, or plain data.
func holdingOf(keyword string, v jsontree.Value) holding {
	switch keyword {
	case "not", "if", "then", "else", "contains", "propertyNames", "additionalProperties", "additionalItems",
		"unevaluatedProperties", "unevaluatedItems", "items", "prefixItems", "allOf", "anyOf", "oneOf":
		if v.Kind() == jsontree.Array {
			return holdsList
		}
		return holdsOne
	case "properties", "patternProperties", "dependencies", "dependentSchemas", "dependentRequired":
		return holdsNamed
	}
	return holdsNone
}

// member is a keyword of the old schema, under its name in the new schema's draft.
type member struct {
	keyword string
	value   jsontree.Value
	// named holds the members of a value that has schemas by name.
	named []jsontree.Member
}

// keywordsFor lists the keywords of a schema under the names that they have in the
// given draft. One keyword may become two, as "dependencies" does.
func keywordsFor(site document.Site, draft document.Draft) []member {
	var members []member
	for keyword, v := range site.Members() {
		if holdingOf(keyword, v) != holdsNamed || v.Len() == 0 {
			keyword = rename(site, keyword, v, draft)
			if keyword != "" {
				members = append(members, member{keyword: keyword, value: v})
			}
			continue
		}
		for name, named := range v.Members() {
			keyword := rename(site, keyword, named, draft)
			i := slices.IndexFunc(members, func(m member) bool { return m.keyword == keyword })
			if i < 0 {
				i = len(members)
				members = append(members, member{keyword: keyword, value: v})
			}
			members[i].named = append(members[i].named, jsontree.Member{Key: name, Value: named})
		}
	}
	return slices.DeleteFunc(members, func(m member) bool { return m.keyword == "" })
}

// rename returns the name of a keyword in another draft, or "" if it must not be
// copied.
func rename(site document.Site, keyword string, v jsontree.Value, to document.Draft) string {
	from := site.Draft()
	crossesDraft4 := (from == document.Draft4) != (to == document.Draft4)
	switch {
	case slices.Contains([]string{"$schema", from.IDKeyword(), "$anchor", "definitions", "$defs"}, keyword):
		return ""
	case strings.HasPrefix(keyword, "exclusiveM") && crossesDraft4: // Only draft 4 has them as booleans.
		return ""
	case from.Modern() == to.Modern():
		return keyword
	}
	// A keyword that the old draft ignored would start to reject records in the new one.
	alwaysCopied := keyword == "prefixItems" || keyword == "connect.type" || strings.HasSuffix(keyword, "Contains")
	if isConstraint(keyword) && !meaning.Asserts(keyword, from) && !alwaysCopied {
		return ""
	}
	tuple := site.Get(tupleKeyword(site)).Kind() == jsontree.Array
	switch {
	// 2019-09 split "dependencies" in two, and the modern loader renames the keywords of
	// tuples.
	case keyword == "dependencies" && v.Kind() == jsontree.Array:
		return "dependentRequired"
	case keyword == "dependencies":
		return "dependentSchemas"
	case strings.HasPrefix(keyword, "dependent"):
		return "dependencies"
	case keyword == "items" && tuple && to.Modern():
		return "prefixItems"
	case keyword == "items" && tuple:
		return "additionalItems"
	case keyword == "prefixItems" || keyword == "additionalItems":
		modernKeyword := keyword == "prefixItems"
		if !tuple || modernKeyword == to.Modern() {
			return ""
		}
		return "items"
	}
	return keyword
}

// restoreSchema gives a schema in the new text the constraints of an old one. It edits only
// what differs, so annotations and layout survive.
func (e *editor) restoreSchema(older, newer document.Site, options copyOptions) {
	if !e.Budget.Spend(1 + older.Len() + newer.Len()) {
		return
	}
	if target := e.inlined(older, &options); target.Exists() {
		e.restoreSchema(target, newer, options)
		return
	}
	if older.Kind() != jsontree.Object || newer.Kind() != jsontree.Object {
		becomesTrue := older.True() && newer.Kind() == jsontree.Object
		if becomesTrue && slices.ContainsFunc(keywordsFor(newer, newer.Draft()), isAnnotation) {
			e.setConstraints(newer, nil)
		} else {
			e.Replace(newer.Value, e.copySchema(older, options))
		}
		return
	}
	kept := func(keyword string) bool {
		kind, ok := graph.Family(keyword, newer.Draft())
		return options.shapeOnly && ok && allowsKind(older, kind) && allowsKind(newer, kind)
	}
	members := keywordsFor(older, newer.Draft())
	for keyword := range newer.Members() {
		if !isConstraint(keyword) || kept(keyword) {
			continue
		}
		if !slices.ContainsFunc(members, func(m member) bool { return m.keyword == keyword }) {
			e.Delete(newer.Value, keyword)
		}
	}
	for _, m := range members {
		// A default decides whether a required property breaks.
		lostDefault := m.keyword == "default" && !options.shapeOnly && !newer.Get("default").Exists()
		if lostDefault || isConstraint(m.keyword) && !kept(m.keyword) {
			e.restoreValue(older, m, newer, options)
		}
	}
}

func isAnnotation(m member) bool { return !isConstraint(m.keyword) }

// allowsKind reports whether a schema names a kind as its type or has one of its
// keywords.
func allowsKind(site document.Site, kind graph.Kind) bool {
	name := typeName(&graph.Node{Kind: kind})
	types := strings.ReplaceAll(site.Get("type").Raw(), "integer", "number")
	for keyword := range site.Members() {
		if family, ok := graph.Family(keyword, site.Draft()); ok && family == kind {
			return true
		}
	}
	return strings.Contains(types, name)
}

// restoreValue restores one keyword. If the old and the new value hold subschemas in
// the same form, it restores those one by one. Otherwise it replaces the whole value.
func (e *editor) restoreValue(older document.Site, m member, newer document.Site, options copyOptions) {
	older, newer = older.Enter(), newer.Enter()
	own := newer.Get(m.keyword)
	holds := holdingOf(m.keyword, m.value)
	sameForm := own.Exists() && holds == holdingOf(m.keyword, own)
	resized := holds == holdsList && own.Len() != m.value.Len()
	switch {
	case holds == holdsNone || !sameForm || resized:
		if text := e.copyKeyword(older, m, options); text != own.String() {
			e.Set(newer.Value, m.keyword, text)
		}
	case holds == holdsOne:
		e.restoreSchema(older.At(m.value), newer.At(own), options)
	case holds == holdsList:
		olders := document.Elements(m.value)
		for i, element := range own.Elements() {
			e.restoreSchema(older.At(olders[i]), newer.At(element), options)
		}
	default:
		e.restoreNamed(older, m.named, newer.At(own), options)
	}
}

// restoreNamed restores a keyword that holds schemas by name, such as "properties", and
// deletes the names that the old schema lacks.
func (e *editor) restoreNamed(older document.Site, named []jsontree.Member, own document.Site, options copyOptions) {
	wanted := map[string]bool{}
	for _, m := range named {
		wanted[m.Key] = true
		if own.Get(m.Key).Exists() {
			e.restoreSchema(older.At(m.Value), own.At(own.Get(m.Key)), options)
		} else {
			e.Set(own.Value, m.Key, e.copySchema(older.At(m.Value), options))
		}
	}
	for name := range own.Members() {
		if !wanted[name] {
			e.Delete(own.Value, name)
		}
	}
}

// copySchema returns a schema of the old text as JSON for the new text's draft. Once the
// limit on copying is reached, it returns {}.
func (e *editor) copySchema(site document.Site, options copyOptions) string {
	e.bytesLeft -= 8
	if e.bytesLeft < 0 || !e.Budget.Spend(4) {
		return "{}"
	}
	if target := e.inlined(site, &options); target.Exists() {
		return e.copySchema(target, options)
	}
	if site.Kind() != jsontree.Object {
		return e.copyValue(site.Value)
	}
	bare := options.bare
	options.bare = false
	var members []jsonMember
	for _, m := range keywordsFor(site, e.current.Set.Root.Draft()) {
		if !bare || isConstraint(m.keyword) {
			e.bytesLeft -= len(m.keyword)
			members = append(members, jsonMember{key: m.keyword, text: e.copyKeyword(site.Enter(), m, options)})
		}
	}
	return objectText(members)
}

// copyValue returns an old value unchanged, and counts it against the limit on copying.
func (e *editor) copyValue(v jsontree.Value) string {
	e.bytesLeft -= len(v.Raw())
	return v.String()
}

// copyKeyword returns the value of an old keyword as JSON for the new text's draft.
func (e *editor) copyKeyword(site document.Site, m member, options copyOptions) string {
	switch holdingOf(m.keyword, m.value) {
	case holdsOne:
		return e.copySchema(site.At(m.value), options)
	case holdsList:
		var texts []string
		for _, element := range m.value.Elements() {
			texts = append(texts, e.copySchema(site.At(element), options))
		}
		return listText(texts)
	case holdsNamed:
		var members []jsonMember
		for _, named := range m.named {
			e.bytesLeft -= len(named.Key)
			members = append(members, jsonMember{key: named.Key, text: e.copySchema(site.At(named.Value), options)})
		}
		return objectText(members)
	}
	if m.keyword == "$ref" {
		e.restoreDefinition(site, m.value)
	}
	return e.copyValue(m.value)
}

// inlined returns the target of an old schema's $ref if it has to be inlined, and adds
// it to how.inlined. It returns the zero Site if there is no $ref or the $ref can
// stay.
func (e *editor) inlined(site document.Site, options *copyOptions) document.Site {
	ref := site.Get("$ref")
	if !ref.Exists() || len(options.inlined) == maxInlined {
		return document.Site{}
	}
	target, err := e.Old.Set.Resolve(site.Enter(), ref)
	_, _, definition := definitionAt(ref.Str())
	usable := site.Document.Main && !options.inline && (definition || e.resolves(ref.Str()))
	recursive := slices.Contains(options.inlined, target.Value) || ref.Str() == "#" && site.Document.Main
	if err != nil || usable || recursive {
		return document.Site{}
	}
	options.inlined = append(slices.Clip(options.inlined), target.Value)
	return target
}

// resolves reports whether a $ref points at something in the new schema.
func (e *editor) resolves(ref string) bool {
	target, _ := e.current.Set.Find(e.current.Set.Root.Enter(), ref)
	return target.Exists()
}

// definitionAt splits a $ref such as #/$defs/Name into its keyword and its name. ok is
// false for any other $ref.
func definitionAt(ref string) (keyword, name string, ok bool) {
	if !strings.HasPrefix(ref, "#/") {
		return "", "", false
	}
	segments := document.Segments(ref[1:])
	if len(segments) != 2 || segments[0] != "definitions" && segments[0] != "$defs" {
		return "", "", false
	}
	return segments[0], segments[1], true
}

// restoreDefinition copies the definition behind an old $ref into the new text, if that no
// longer has it.
func (e *editor) restoreDefinition(site document.Site, ref jsontree.Value) {
	root := e.current.Set.Root.Value
	keyword, name, ok := definitionAt(ref.Str())
	if !ok || e.resolves(ref.Str()) || !e.once(root, ref.Str()) {
		return
	}
	if target, err := e.Old.Set.Resolve(site, ref); err == nil {
		e.add(root, keyword, &name, e.copySchema(target, copyOptions{}))
	}
}
