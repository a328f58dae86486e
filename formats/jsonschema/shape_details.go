package jsonschema

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxDetails bounds the keywords, parts and attributes of all types together, which
// inheritance can multiply.
const maxDetails = 2_000_000

// pendingSchema is a schema whose parts and attributes belong to a type.
type pendingSchema struct {
	schema *meaning.Schema
	owner  *compat.Type
	// isWrapper is set if the schema only leads to the owner's own, through a $ref or a single branch.
	isWrapper bool
}

// subschemaKeyword says how a keyword holds subschemas.
type subschemaKeyword struct {
	// keyed is set if the value is an object with a subschema under each key.
	keyed bool
	// inner is [compat.Part.Inner].
	inner bool
}

// subschemaKeywords has the keywords of all drafts. A property is worth showing and finding
// even under a keyword that the declared draft ignores.
var subschemaKeywords = map[string]subschemaKeyword{
	"allOf": {}, "anyOf": {}, "oneOf": {}, "not": {}, "if": {}, "then": {}, "else": {}, "contentSchema": {},
	"dependencies": {keyed: true}, "dependentSchemas": {keyed: true},
	"patternProperties":    {keyed: true, inner: true},
	"additionalProperties": {inner: true}, "unevaluatedProperties": {inner: true}, "propertyNames": {inner: true},
	"items": {inner: true}, "prefixItems": {inner: true}, "contains": {inner: true},
	"additionalItems": {inner: true}, "unevaluatedItems": {inner: true},
}

// definitions lists the entries of every definitions and $defs in the schema's own text.
func (sh *shaper) definitions(root document.Site) []compat.Declaration {
	var list []compat.Declaration
	document.Walk(root, func(site document.Site) {
		for _, keyword := range [...]string{"definitions", "$defs"} {
			for name, value := range site.Get(keyword).Members() {
				t := sh.typeNamed(sh.reader.Read(site.Enter().At(value)), name)
				list = append(list, compat.Declaration{Keyword: "definition", Name: name, Type: t})
			}
		}
	})
	return list
}

// addDetails gives the pending types their parts and attributes, and does the same for the
// types that this brings to light.
func (sh *shaper) addDetails() {
	for len(sh.pending) > 0 {
		next := sh.pending[0]
		sh.pending = sh.pending[1:]
		isBeyondModel := !next.schema.Site.Exists()
		switch {
		case isBeyondModel || sh.details > maxDetails:
			sh.incomplete = true
		case next.isWrapper:
			sh.addParts(next.owner, parts{next.schema})
		default:
			merged := partsOf(next.schema)
			sh.addParts(next.owner, merged)
			sh.addRedeclared(next.owner, merged)
			sh.addAttributes(next.owner, merged)
		}
	}
}

// addParts adds the subschemas of some merged schemas that a type does not show already.
func (sh *shaper) addParts(t *compat.Type, merged parts) {
	type use struct {
		t     *compat.Type
		inner bool
	}
	shown := map[use]bool{{t: t}: true, {t: t.Element, inner: true}: true}
	for _, branch := range t.Branches {
		shown[use{t: branch}] = true
		shown[use{t: branch.Element, inner: true}] = true
	}
	sh.details += len(t.Branches)
	var tags []string
	for _, s := range merged {
		sh.details += s.Site.Len()
		for _, sub := range subschemas(s.Site) {
			sh.details++
			schema := sh.reader.Read(sub.site)
			if sub.Keyword == "allOf" && slices.Contains(merged, schema) {
				continue
			}
			// Other uses share the type behind a wrapper, so the wrapper's tags stay with this one.
			tags = append(tags, wrapperTags(schema)...)
			sub.Type = sh.typeOf(schema)
			if !shown[use{t: sub.Type, inner: sub.Inner}] {
				t.Parts = append(t.Parts, sub.Part)
			}
		}
	}
	if len(tags) > 0 {
		t.Tags = distinct.Of(append(t.Tags, tags...))
	}
}

// subschema is a part that has no type yet.
type subschema struct {
	compat.Part
	site document.Site
}

// subschemas lists the objects under a schema's [subschemaKeywords].
func subschemas(site document.Site) []subschema {
	var list []subschema
	inside := site.Enter()
	for keyword, value := range site.Members() {
		how, holdsSchemas := subschemaKeywords[keyword]
		add := func(name string, index int, value jsontree.Value) {
			if value.Kind() == jsontree.Object {
				part := compat.Part{Keyword: name, Index: index, Inner: how.inner}
				list = append(list, subschema{Part: part, site: inside.At(value)})
			}
		}
		switch {
		case !holdsSchemas:
		case how.keyed:
			for key, member := range value.Members() {
				add(keyword+" "+key, 0, member)
			}
		case value.Kind() == jsontree.Array:
			for i, element := range value.Elements() {
				add(keyword, i+1, element)
			}
		default:
			add(keyword, 0, value)
		}
	}
	return list
}

// addRedeclared adds a part for each merged schema that declares properties which an earlier
// one has declared. The type's fields have only the first declaration of each.
func (sh *shaper) addRedeclared(t *compat.Type, merged parts) {
	declared := map[string]bool{}
	for _, s := range merged {
		sh.details += len(s.Names)
		if slices.ContainsFunc(s.Names, func(name string) bool { return declared[name] }) {
			fields := slices.DeleteFunc(sh.fieldsOf(parts{s}), func(f compat.Field) bool { return !declared[f.Name] })
			record := &compat.Type{Kind: compat.KindRecord, Label: "object", Open: true, Fields: fields}
			t.Parts = append(t.Parts, compat.Part{Keyword: "allOf", Type: record})
		}
		for _, name := range s.Names {
			declared[name] = true
		}
	}
}

// addAttributes gives a type the tags and attributes of its merged schemas, except for the
// attributes that its name, label or symbols show.
func (sh *shaper) addAttributes(t *compat.Type, merged parts) {
	listsSymbols := !slices.ContainsFunc(merged.enum(), func(v meaning.Value) bool {
		return v.Kind != jsontree.String && v.Kind != jsontree.Null
	})
	isShown := func(a compat.Attribute) bool {
		switch a.Name {
		case "title":
			return a.Value == jsontree.Quote(t.Name)
		case "format", "connect.type":
			return strings.Contains(t.Label, "("+strings.Trim(a.Value, `"`)+")")
		case "enum", "const":
			return listsSymbols && strings.Contains(t.Label, "enum")
		case "additionalProperties", "unevaluatedProperties":
			return !merged.keyword("patternProperties").Exists() // Without patterns, Open says the same.
		default:
			return false
		}
	}
	for _, s := range merged {
		t.Tags = append(t.Tags, jsontags.Of(s.Site.Value)...)
		attributes := sh.attributesOf(s)
		sh.details += len(attributes) + len(s.Required)
		t.Attributes = append(t.Attributes, slices.DeleteFunc(slices.Clone(attributes), isShown)...)
		for _, name := range s.Required {
			isField := slices.ContainsFunc(merged, func(s *meaning.Schema) bool { return s.Properties[name] != nil })
			if !isField {
				t.Attributes = append(t.Attributes, compat.Attribute{Name: "required", Value: jsontree.Quote(name)})
			}
		}
	}
	t.Tags = distinct.Of(t.Tags)
}

// attributesOf lists the keywords of one schema that make neither its type, fields nor parts.
func (sh *shaper) attributesOf(s *meaning.Schema) []compat.Attribute {
	list, known := sh.attributes[s]
	if known {
		return list
	}
	add := func(name string, value jsontree.Value) {
		list = append(list, compat.Attribute{Name: name, Value: document.Normalized(value)})
	}
	for keyword, value := range s.Site.Members() {
		switch keyword {
		case "type", "required", "description", "default", "$ref", "definitions", "$defs", jsontags.Key:
			continue
		}
		how, holdsSchemas := subschemaKeywords[keyword]
		switch {
		case keyword == "properties" || how.keyed:
			// What is neither a field nor a part: a forbidden property, or a list of required names.
			for key, member := range value.Members() {
				if member.Kind() != jsontree.Object && !member.True() {
					add(keyword+" "+key, member)
				}
			}
		case !holdsSchemas || value.Kind() == jsontree.Bool:
			add(keyword, value)
		}
	}
	sh.attributes[s] = list
	return list
}

// wrapperAttributes lists what the wrappers around a type say, such as a bound beside a $ref.
func (sh *shaper) wrapperAttributes(s *meaning.Schema) []compat.Attribute {
	var list []compat.Attribute
	for _, wrapper := range wrappersOf(s) {
		if sh.details > maxDetails {
			sh.incomplete = true
			break
		}
		attributes := sh.attributesOf(wrapper)
		sh.details += len(attributes)
		list = append(list, attributes...)
	}
	return list
}

// wrapperTags lists the tags of the wrappers around a type.
func wrapperTags(s *meaning.Schema) []string {
	var tags []string
	for _, wrapper := range wrappersOf(s) {
		tags = append(tags, jsontags.Of(wrapper.Site.Value)...)
	}
	return tags
}
