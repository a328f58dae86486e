package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxInlined bounds the $refs that are spelled out within each other.
const maxInlined = 32

// grafting says how a part of the old schema is carried over.
type grafting struct {
	// shapeOnly keeps the keywords of the kinds of value that both schemas allow.
	shapeOnly bool
	// inline spells out what a $ref points at, and bare leaves annotations behind.
	inline, bare bool
	// inlined holds the targets that are being spelled out.
	inlined []jsontree.Value
}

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

// member is a keyword of the old schema, as the new one's draft spells it.
type member struct {
	keyword string
	value   jsontree.Value
	// named holds the members of a value that has schemas by name.
	named []jsontree.Member
}

// spelledFor lists the keywords of a schema as another draft has them.
func spelledFor(site document.Site, draft document.Draft) []member {
	var members []member
	for keyword, v := range site.Members() {
		if holdingOf(keyword, v) != holdsNamed || v.Len() == 0 {
			if keyword = rename(site, keyword, v, draft); keyword != "" {
				members = append(members, member{keyword: keyword, value: v})
			}
			continue
		}
		for name, named := range v.Members() {
			keyword := rename(site, keyword, named, draft)
			i := slices.IndexFunc(members, func(m member) bool { return m.keyword == keyword })
			if i < 0 {
				i, members = len(members), append(members, member{keyword: keyword, value: v})
			}
			members[i].named = append(members[i].named, jsontree.Member{Key: name, Value: named})
		}
	}
	return slices.DeleteFunc(members, func(m member) bool { return m.keyword == "" })
}

// rename gives "" for a keyword that must not be carried over.
func rename(site document.Site, keyword string, v jsontree.Value, to document.Draft) string {
	switch from := site.Draft(); {
	case slices.Contains([]string{"$schema", from.IDKeyword(), "$anchor", "definitions", "$defs"}, keyword):
		return ""
	case strings.HasPrefix(keyword, "exclusiveM") && (from == document.Draft4) != (to == document.Draft4):
		return ""
	case from.Modern() == to.Modern():
		return keyword
	case isConstraint(keyword) && keyword != "prefixItems" && !meaning.Asserts(keyword, from) && !strings.HasSuffix(keyword, "Contains") && keyword != "connect.type":
		return ""
	}
	switch tuple := site.Get(tupleKeyword(site)).Kind() == jsontree.Array; {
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
		if !tuple || keyword == "prefixItems" == to.Modern() {
			return ""
		}
		return "items"
	}
	return keyword
}

// graft gives a schema of the new text the constraints of an old one, and
// changes no more than differs.
func (e *editor) graft(older, newer document.Site, how grafting) {
	if !e.Budget.Spend(1 + older.Len() + newer.Len()) {
		return
	}
	if target := e.inlined(older, &how); target.Exists() {
		e.graft(target, newer, how)
		return
	}
	if older.Kind() != jsontree.Object || newer.Kind() != jsontree.Object {
		if older.True() && newer.Kind() == jsontree.Object && slices.ContainsFunc(spelledFor(newer, newer.Draft()), isAnnotation) {
			e.setConstraints(newer, nil)
		} else {
			e.Replace(newer.Value, e.port(older, how))
		}
		return
	}
	kept := func(keyword string) bool {
		kind, ok := graph.Family(keyword, newer.Draft())
		return how.shapeOnly && ok && allowsKind(older, kind) && allowsKind(newer, kind)
	}
	members := spelledFor(older, newer.Draft())
	for keyword := range newer.Members() {
		if isConstraint(keyword) && !kept(keyword) && !slices.ContainsFunc(members, func(m member) bool { return m.keyword == keyword }) {
			e.Delete(newer.Value, keyword)
		}
	}
	for _, m := range members {
		// A default decides whether a required property breaks.
		if m.keyword == "default" && !how.shapeOnly && !newer.Get("default").Exists() || isConstraint(m.keyword) && !kept(m.keyword) {
			e.graftKeyword(older, m, newer, how)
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

func (e *editor) graftKeyword(older document.Site, m member, newer document.Site, how grafting) {
	older, newer = older.Enter(), newer.Enter()
	own, holds := newer.Get(m.keyword), holdingOf(m.keyword, m.value)
	switch {
	case !own.Exists() || holds == holdsNone || holds != holdingOf(m.keyword, own) || holds == holdsList && own.Len() != m.value.Len():
		if text := e.portKeyword(older, m, how); text != own.String() {
			e.Set(newer.Value, m.keyword, text)
		}
	case holds == holdsOne:
		e.graft(older.At(m.value), newer.At(own), how)
	case holds == holdsList:
		olders := document.Elements(m.value)
		for i, element := range own.Elements() {
			e.graft(older.At(olders[i]), newer.At(element), how)
		}
	default:
		e.graftNamed(older, m.named, newer.At(own), how)
	}
}

func (e *editor) graftNamed(older document.Site, named []jsontree.Member, own document.Site, how grafting) {
	wanted := map[string]bool{}
	for _, m := range named {
		if wanted[m.Key] = true; own.Get(m.Key).Exists() {
			e.graft(older.At(m.Value), own.At(own.Get(m.Key)), how)
		} else {
			e.Set(own.Value, m.Key, e.port(older.At(m.Value), how))
		}
	}
	for name := range own.Members() {
		if !wanted[name] {
			e.Delete(own.Value, name)
		}
	}
}

// port spells a schema of the old text for the new one.
func (e *editor) port(site document.Site, how grafting) string {
	if e.room -= 8; e.room < 0 || !e.Budget.Spend(4) {
		return "{}"
	}
	if target := e.inlined(site, &how); target.Exists() {
		return e.port(target, how)
	}
	if site.Kind() != jsontree.Object {
		return e.copied(site.Value)
	}
	bare := how.bare
	how.bare = false
	var members []jsonMember
	for _, m := range spelledFor(site, e.current.Set.Root.Draft()) {
		if !bare || isConstraint(m.keyword) {
			e.room -= len(m.keyword)
			members = append(members, jsonMember{m.keyword, e.portKeyword(site.Enter(), m, how)})
		}
	}
	return objectText(members)
}

func (e *editor) copied(v jsontree.Value) string {
	e.room -= len(v.Raw())
	return v.String()
}

func (e *editor) portKeyword(site document.Site, m member, how grafting) string {
	switch holdingOf(m.keyword, m.value) {
	case holdsOne:
		return e.port(site.At(m.value), how)
	case holdsList:
		var texts []string
		for _, element := range m.value.Elements() {
			texts = append(texts, e.port(site.At(element), how))
		}
		return listText(texts)
	case holdsNamed:
		var members []jsonMember
		for _, named := range m.named {
			e.room -= len(named.Key)
			members = append(members, jsonMember{named.Key, e.port(site.At(named.Value), how)})
		}
		return objectText(members)
	}
	if m.keyword == "$ref" {
		e.provide(site, m.value)
	}
	return e.copied(m.value)
}

// inlined gives the target of a schema's $ref if that has to be spelled out,
// and notes it in how.
func (e *editor) inlined(site document.Site, how *grafting) document.Site {
	ref := site.Get("$ref")
	if !ref.Exists() || len(how.inlined) == maxInlined {
		return document.Site{}
	}
	target, err := e.Old.Set.Resolve(site.Enter(), ref)
	_, _, definition := definitionAt(ref.Str())
	usable := site.Document.Main && !how.inline && (definition || e.resolves(ref.Str()))
	if err != nil || usable || slices.Contains(how.inlined, target.Value) || ref.Str() == "#" && site.Document.Main {
		return document.Site{}
	}
	how.inlined = append(slices.Clip(how.inlined), target.Value)
	return target
}

func (e *editor) resolves(ref string) bool {
	target, _ := e.current.Set.Find(e.current.Set.Root.Enter(), ref)
	return target.Exists()
}

// definitionAt takes a $ref apart that points at a definition of the root.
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

// provide brings back the definition behind an old $ref, if it is gone.
func (e *editor) provide(site document.Site, ref jsontree.Value) {
	root := e.current.Set.Root.Value
	keyword, name, ok := definitionAt(ref.Str())
	if !ok || e.resolves(ref.Str()) || !e.once(root, ref.Str()) {
		return
	}
	if target, err := e.Old.Set.Resolve(site, ref); err == nil {
		e.add(root, keyword, &name, e.port(target, grafting{}))
	}
}
