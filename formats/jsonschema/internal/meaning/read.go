package meaning

import (
	"hash/maphash"
	"math"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// These bound the size of a model. A schema or a pattern beyond them is marked Unsure.
const (
	maxSchemas      = 100_000
	maxPatternBytes = 256 << 10
)

var seed = maphash.MakeSeed()

// Read models the root of a set, and all that it refers to.
func Read(set *document.Set) *Schema { return NewReader(set).Read(set.Root) }

// Reader models any schemas of a set, each of them once.
type Reader struct{ builder builder }

// NewReader makes a reader that has read nothing yet.
func NewReader(set *document.Set) *Reader {
	overflow := New()
	overflow.Unsure = true
	return &Reader{builder: builder{
		set:      set,
		schemas:  map[jsontree.Value]*Schema{},
		patterns: map[string]*javare.Regexp{},
		overflow: overflow,
	}}
}

// Read models the schema at a site, and all that it refers to.
func (r *Reader) Read(site document.Site) *Schema {
	b := &r.builder
	s := b.schema(site, b.set.Root.Draft())
	for i := 0; i < len(b.queue); i++ {
		b.queue[i].read()
	}
	b.queue = nil
	return s
}

// builder builds the model. It works breadth first, so that a long chain of $refs takes
// no stack.
type builder struct {
	set     *document.Set
	schemas map[jsontree.Value]*Schema
	queue   []entry
	// overflow stands in for every schema beyond maxSchemas.
	overflow *Schema
	// patterns holds the compiled expressions, and patternBytes their length.
	patterns     map[string]*javare.Regexp
	patternBytes int
}

// entry is a schema that is being filled in.
type entry struct {
	*builder
	*Schema
	draft  document.Draft
	inside document.Site
}

// schema returns the model of a site. A new one is empty and queued, to be filled in
// later. A document without $schema takes the draft of its referrer.
func (b *builder) schema(site document.Site, referrer document.Draft) *Schema {
	if s := b.schemas[site.Value]; s != nil {
		return s
	}
	if len(b.schemas) == maxSchemas {
		return b.overflow
	}
	e := entry{builder: b, Schema: New(), draft: referrer, inside: site.Enter()}
	if site.Document.Declared != 0 {
		e.draft = site.Document.Declared
	}
	e.Site = site
	b.schemas[site.Value] = e.Schema
	b.queue = append(b.queue, e)
	return e.Schema
}

// read fills in the schema. Before 2019-09, a $ref hides the keywords beside it.
func (e entry) read() {
	switch ref := e.Site.Get("$ref"); {
	case e.Site.Kind() != jsontree.Object:
		e.Unsure = e.Site.Kind() != jsontree.Bool
		if !e.Unsure && !e.Site.True() {
			e.Types = 0
			e.addToFingerprint("false", "")
		}
	case ref.Exists() && !e.draft.Modern():
		e.keyword("$ref", ref)
	default:
		for keyword, v := range e.Site.Members() {
			if Asserts(keyword, e.draft) {
				e.keyword(keyword, v)
			}
		}
	}
}

// Asserts reports whether a keyword constrains records in a draft.
func Asserts(keyword string, draft document.Draft) bool {
	switch keyword {
	case "$ref", "type", "enum", "allOf", "anyOf", "oneOf", "not", "format", "pattern", "minLength", "maxLength",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "items", "minItems", "maxItems",
		"uniqueItems", "properties", "patternProperties", "additionalProperties", "required", "minProperties", "maxProperties":
		return true
	case "const", "contains", "propertyNames":
		return draft >= document.Draft6
	case "if", "then", "else":
		return draft >= document.Draft7
	case "additionalItems":
		return draft < document.Draft2020
	case "dependencies":
		return !draft.Modern()
	case "dependentRequired", "dependentSchemas", "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties":
		return draft.Modern()
	case "$recursiveRef":
		return draft == document.Draft2019
	case "prefixItems", "$dynamicRef":
		return draft == document.Draft2020
	}
	return false
}

// addToFingerprint adds a constraint to the schema's fingerprint.
func (e entry) addToFingerprint(keyword, text string) {
	hashes := [...]uint64{e.fingerprint, maphash.String(seed, keyword), maphash.String(seed, text)}
	e.fingerprint = maphash.Comparable(seed, hashes)
}

// child returns the model of a subschema, and lists it among the children.
func (e entry) child(keyword, name string, site document.Site) *Schema {
	s := e.schema(site, e.draft)
	e.addToFingerprint(keyword, name)
	e.children = append(e.children, s)
	return s
}

// expect reports whether a value has the given kind, and marks the schema Unsure if
// not.
func (e entry) expect(v jsontree.Value, kind jsontree.Kind) bool {
	e.Unsure = e.Unsure || v.Kind() != kind
	return v.Kind() == kind
}

// keyword reads one keyword that constrains records.
func (e entry) keyword(keyword string, v jsontree.Value) {
	if slot := e.single(keyword, v); slot != nil {
		*slot = e.child(keyword, "", e.inside.At(v))
		return
	}
	switch keyword {
	case "$ref":
		e.ref(v)
	case "allOf":
		e.AllOf = e.list(keyword, v)
	case "anyOf":
		e.AnyOf = e.list(keyword, v)
	case "oneOf":
		e.OneOf = e.list(keyword, v)
	case "items", "prefixItems":
		e.Prefix = e.list("prefixItems", v)
	case "properties":
		e.properties(v)
	case "patternProperties":
		for pattern, schema := range v.Members() {
			if re := e.regexp(v.Key(pattern)); re != nil {
				child := e.child(keyword, pattern, e.inside.At(schema))
				e.Patterns = append(e.Patterns, Pattern{Regexp: re, Schema: child})
			}
		}
	case "dependencies", "dependentRequired", "dependentSchemas":
		e.dependencies(v)
	case "additionalItems": // It means nothing without a tuple.
	case "$dynamicRef", "$recursiveRef":
		e.Unsure = true
	default:
		e.addToFingerprint(keyword, v.Raw())
		e.assertion(keyword, v)
	}
}

// single is the field for a keyword that holds one schema, or nil.
func (e entry) single(keyword string, v jsontree.Value) **Schema {
	switch keyword {
	case "not":
		return &e.Not
	case "if":
		return &e.If
	case "then":
		return &e.Then
	case "else":
		return &e.Else
	case "contains":
		return &e.Contains
	case "propertyNames":
		return &e.PropertyNames
	case "additionalProperties":
		return &e.Additional
	case "unevaluatedProperties":
		return &e.UnevaluatedProperties
	case "unevaluatedItems":
		return &e.UnevaluatedItems
	}
	everyItem := keyword == "items" && v.Kind() != jsontree.Array
	afterTuple := keyword == "additionalItems" && e.Site.Get("items").Kind() == jsontree.Array
	if everyItem || afterTuple {
		return &e.Items
	}
	return nil
}

// ref reads a $ref. One that cannot be resolved marks the schema Unsure.
func (e entry) ref(v jsontree.Value) {
	target, err := e.set.Resolve(e.inside, v)
	if err != nil {
		e.Unsure = true
		return
	}
	// Confluent takes an unknown anchor for the root, and a meta-schema for {}. A
	// validator would not, so such a schema is Unsure.
	address, fragment, _ := strings.Cut(v.Str(), "#")
	guessed := fragment != "" && target.Value == target.Document.Root && target.Get("$anchor").Str() != fragment
	e.Unsure = e.Unsure || guessed || document.DraftOf(address) != 0
	e.Ref = e.child("$ref", "", target)
}

// list reads a list of schemas. An empty anyOf or oneOf allows nothing.
func (e entry) list(keyword string, v jsontree.Value) []*Schema {
	e.expect(v, jsontree.Array)
	var schemas []*Schema
	for _, element := range v.Elements() {
		schemas = append(schemas, e.child(keyword, "", e.inside.At(element)))
	}
	if schemas == nil && (keyword == "anyOf" || keyword == "oneOf") {
		e.Types = 0
		e.addToFingerprint("false", "")
	}
	return schemas
}

func (e entry) properties(v jsontree.Value) {
	e.expect(v, jsontree.Object)
	e.Properties = make(map[string]*Schema, v.Len())
	for name, schema := range v.Members() {
		e.Names = append(e.Names, name)
		e.Properties[name] = e.child("properties", name, e.inside.At(schema))
	}
}

// dependencies reads dependencies, dependentRequired or dependentSchemas. A list names
// required properties, and anything else is a schema.
func (e entry) dependencies(v jsontree.Value) {
	for name, needs := range v.Members() {
		dependency := Dependency{Name: name}
		if needs.Kind() == jsontree.Array {
			e.addToFingerprint("dependencies/"+name, needs.Raw())
			dependency.Required = e.names(needs)
		} else {
			dependency.Schema = e.child("dependencies", name, e.inside.At(needs))
		}
		e.Dependencies = append(e.Dependencies, dependency)
	}
}

// names reads a list of property names, without duplicates.
func (e entry) names(v jsontree.Value) []string {
	e.expect(v, jsontree.Array)
	var names []string
	seen := map[string]bool{}
	for _, name := range v.Elements() {
		if e.expect(name, jsontree.String) && !seen[name.Str()] {
			names = append(names, name.Str())
			seen[name.Str()] = true
		}
	}
	return names
}

// regexp compiles a pattern, once for the whole model. If it cannot, it returns nil
// and marks the schema Unsure.
func (e entry) regexp(v jsontree.Value) *javare.Regexp {
	re, known := e.patterns[v.Str()]
	if !known && e.patternBytes < maxPatternBytes {
		re, _ = javare.Compile(v.Str())
		e.patterns[v.Str()] = re
		e.patternBytes += len(v.Str())
	}
	e.Unsure = e.Unsure || re == nil
	return re
}

// assertion reads a keyword that holds no schema.
func (e entry) assertion(keyword string, v jsontree.Value) {
	switch keyword {
	case "type":
		allowed := TypeNamed(v.Str())
		for _, name := range v.Elements() {
			allowed |= TypeNamed(name.Str())
		}
		e.Types &= allowed
	case "enum":
		if e.expect(v, jsontree.Array) {
			e.enum(ValueOf(v).Items)
		}
	case "const":
		e.enum([]Value{ValueOf(v)})
	case "format":
		e.Format = v.Str()
	case "pattern":
		e.Pattern = e.regexp(v)
	case "uniqueItems":
		e.Unique = v.True()
	case "required":
		e.Required = e.names(v)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		e.bound(keyword, v)
	default:
		e.count(keyword, v)
	}
}

// enum reads the values of an enum or a const. If the schema has both, it keeps the
// values that they share.
func (e entry) enum(values []Value) {
	before := e.enumKeys
	e.Enum = values[:0]
	e.enumKeys = make(map[string]bool, len(values))
	for _, value := range values {
		if key := value.Key(); !e.enumKeys[key] && (before == nil || before[key]) {
			e.Enum = append(e.Enum, value)
			e.enumKeys[key] = true
		}
	}
}

// bound reads a constraint on numbers. In draft 4, exclusiveMinimum and
// exclusiveMaximum are flags that make minimum and maximum exclusive.
func (e entry) bound(keyword string, v jsontree.Value) {
	if e.draft == document.Draft4 {
		switch exclusive := "exclusiveM" + keyword[1:]; {
		case strings.HasPrefix(keyword, "exclusive"):
			return
		case e.Site.Get(exclusive).True():
			keyword = exclusive
		}
	}
	if e.expect(v, jsontree.Number) {
		e.Bounds = append(e.Bounds, Bound{Keyword: keyword, Value: ValueOf(v)})
	}
}

// count reads a keyword that bounds a count, such as minItems or maxLength.
func (e entry) count(keyword string, v jsontree.Value) {
	var counted *Range
	switch keyword[len("min"):] {
	case "Length":
		counted = &e.Length
	case "Items":
		counted = &e.ItemCount
	case "Properties":
		counted = &e.PropertyCount
	case "Contains":
		counted = &e.ContainsCount
	}
	n := v.Float()
	switch {
	case !e.expect(v, jsontree.Number) || n < 0 || n != math.Trunc(n):
		e.Unsure = true
	case strings.HasPrefix(keyword, "min"):
		counted.Min = int(min(n, Unbounded))
	default:
		counted.Max = int(min(n, Unbounded))
	}
}
