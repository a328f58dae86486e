package jsonschema

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

const (
	// maxParts bounds the schemas that are merged into one type, and maxFields the
	// fields of all types together, which inheritance can multiply.
	maxParts  = 64
	maxFields = 500_000
	maxLabel  = 120
)

// Shape describes the schema in the types that all formats share.
func (s *schema) Shape() []*compat.Type { return s.Describe().Roots }

// Describe gives the shape and the definitions.
//
// The root's types are finished before any part or definition is looked at. A type takes
// its name from the first $ref that reaches it, and tables name columns after types, so
// another order would rename users' columns.
func (s *schema) Describe() compat.Description {
	set, err := document.Open(s.source)
	if err != nil || s.invalid != nil {
		return compat.Description{Roots: []*compat.Type{anyType("invalid schema")}, Incomplete: true}
	}
	sh := shaper{
		locator:    s.locator(),
		reader:     meaning.NewReader(set),
		types:      map[*meaning.Schema]*compat.Type{},
		wrappers:   map[*meaning.Schema]bool{},
		attributes: map[*meaning.Schema][]compat.Attribute{},
	}
	root := sh.reader.Read(set.Root)
	d := compat.Description{Roots: []*compat.Type{sh.typeOf(root)}, Attributes: sh.wrapperAttributes(root)}
	sh.addDetails()
	d.Declarations = sh.definitions(set.Root)
	sh.addDetails()
	d.Incomplete = sh.incomplete
	return d
}

// shaper converts schemas into types. It remembers each one, which ends recursion.
type shaper struct {
	locator       *jsontree.Locator
	reader        *meaning.Reader
	types         map[*meaning.Schema]*compat.Type
	depth, fields int
	// pending queues the schemas whose parts and attributes are still to be added to their
	// types, and wrappers holds the wrappers that have been queued.
	pending  []pendingSchema
	wrappers map[*meaning.Schema]bool
	// attributes caches [shaper.attributesOf], and details counts towards maxDetails.
	attributes map[*meaning.Schema][]compat.Attribute
	details    int
	// incomplete is set once a bound has been reached.
	incomplete bool
}

func anyType(label string) *compat.Type { return &compat.Type{Kind: compat.KindAny, Label: label} }

// typeOf returns the type of a schema. A schema and all the $refs to it share one
// pointer.
func (sh *shaper) typeOf(s *meaning.Schema) *compat.Type { return sh.typeNamed(s, "") }

// typeNamed is typeOf with the name that a new type gets unless a $ref names it.
func (sh *shaper) typeNamed(s *meaning.Schema, name string) *compat.Type {
	if s == nil {
		return anyType("any")
	}
	// Skip the wrappers. The innermost $ref names the type.
	wrappers := wrappersOf(s)
	for _, wrapper := range wrappers {
		name = cmp.Or(nameIn(wrapper.Site.Get("$ref").Str()), name)
		s = aliasOf(wrapper)
	}
	t := sh.types[s]
	if t == nil {
		if sh.depth == 2*jsontree.MaxDepth || sh.fields > maxFields {
			sh.incomplete = true
			return anyType("too large to describe")
		}
		t = sh.newType(s, name)
	}
	for _, wrapper := range wrappers {
		if !sh.wrappers[wrapper] {
			sh.wrappers[wrapper] = true
			sh.pending = append(sh.pending, pendingSchema{schema: wrapper, owner: t, isWrapper: true})
		}
	}
	return t
}

func (sh *shaper) newType(s *meaning.Schema, name string) *compat.Type {
	t := &compat.Type{Name: name, Doc: s.Site.Get("description").Str(), Tags: jsontags.Of(s.Site.Value)}
	// Remember the type before describing it, so that a recursive schema finds it.
	sh.types[s] = t
	sh.pending = append(sh.pending, pendingSchema{schema: s, owner: t})
	sh.depth++
	sh.describe(t, partsOf(s))
	sh.depth--
	return t
}

// wrappersOf lists s and the schemas that it leads to, for as long as each merely wraps the next.
func wrappersOf(s *meaning.Schema) []*meaning.Schema {
	var wrappers []*meaning.Schema
	for len(wrappers) < maxParts && aliasOf(s) != nil {
		wrappers = append(wrappers, s)
		s = aliasOf(s)
	}
	return wrappers
}

// aliasOf returns the schema that s merely wraps, in a $ref or a single branch, or
// nil.
func aliasOf(s *meaning.Schema) *meaning.Schema {
	others := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	if s.Ref != nil {
		others = append(others, s.Ref)
	}
	if len(others) != 1 || s.Properties != nil || s.Enum != nil || s.Items != nil || s.Types != meaning.Any {
		return nil
	}
	return others[0]
}

// nameIn derives a type name from a $ref: its last pointer segment, its anchor or its
// file name.
func nameIn(ref string) string {
	address, fragment, _ := strings.Cut(ref, "#")
	switch {
	case strings.HasPrefix(fragment, "/"):
		segments := document.Segments(fragment)
		return segments[len(segments)-1]
	case fragment != "" || address == "":
		return fragment
	}
	return path.Base(address)
}

// parts is a schema followed by all that always apply with it, through $ref and allOf.
type parts []*meaning.Schema

// partsOf collects a schema and all that it includes through $ref and allOf.
func partsOf(s *meaning.Schema) parts {
	all := parts{s}
	for i := 0; i < len(all); i++ {
		for _, part := range append([]*meaning.Schema{all[i].Ref}, all[i].AllOf...) {
			if part != nil && len(all) < maxParts && !slices.Contains(all, part) {
				all = append(all, part)
			}
		}
	}
	return all
}

// with returns the first part that meets a condition, or an empty schema.
func (p parts) with(has func(*meaning.Schema) bool) *meaning.Schema {
	if i := slices.IndexFunc(p, has); i >= 0 {
		return p[i]
	}
	return meaning.New()
}

// keyword returns a keyword's value in the first part that has it.
func (p parts) keyword(name string) jsontree.Value {
	return p.with(func(s *meaning.Schema) bool { return s.Site.Get(name).Exists() }).Site.Get(name)
}

// enum returns the values of the first part that has an enum or a const, or nil.
func (p parts) enum() []meaning.Value {
	return p.with(func(s *meaning.Schema) bool { return s.Enum != nil }).Enum
}

// types returns the JSON types that all parts allow. If none names a type, it infers
// object or array from their keywords.
func (p parts) types() meaning.Types {
	types, listed := meaning.Any, meaning.Types(0)
	for _, s := range p {
		types &= s.Types
	}
	for _, v := range p.enum() {
		listed |= v.Type()
	}
	switch {
	case listed&meaning.Fraction != 0:
		// JSON Schema has no type for fractions alone, so they widen to number.
		return types & (listed | meaning.Number)
	case p.enum() != nil:
		return types & listed
	case types == meaning.Any && (p.keyword("properties").Exists() || p.keyword("additionalProperties").Exists()):
		return meaning.Object
	case types == meaning.Any && p.keyword("items").Exists():
		return meaning.Array
	}
	return types
}

// describe fills in the kind and the label of a type. Both an anyOf or oneOf and a
// list of JSON types become a union.
func (sh *shaper) describe(t *compat.Type, p parts) {
	union := p.with(func(s *meaning.Schema) bool { return s.AnyOf != nil || s.OneOf != nil })
	types := p.types()
	names := types.Names()
	onlyUnion := types == meaning.Any || types == meaning.Object && !p.keyword("properties").Exists()
	branches := slices.Concat(union.AnyOf, union.OneOf)
	switch {
	case len(branches) > 0 && onlyUnion:
		t.Kind, t.Label = compat.KindUnion, cmp.Or(t.Name, "union")
		for _, branch := range branches {
			t.Branches = append(t.Branches, sh.typeOf(branch))
		}
	case types == meaning.Any || types == 0:
		t.Kind, t.Label = compat.KindAny, unmappedLabel(p, types)
		return
	case len(names) == 1:
		sh.single(t, p, types)
		return
	default:
		t.Kind, t.Label = compat.KindUnion, cmp.Or(t.Name, "union")
		for _, name := range names {
			branch := &compat.Type{Name: t.Name}
			if name == "null" {
				branch.Name = ""
			}
			t.Branches = append(t.Branches, branch)
			sh.single(branch, p, meaning.TypeNamed(name))
		}
	}
	labels := make([]string, len(t.Branches))
	for i, branch := range t.Branches {
		labels[i] = branch.Label
	}
	t.Label = diff.Clip(strings.Join(labels, " | "), maxLabel)
}

// unmappedLabel labels a schema that no shared type describes.
func unmappedLabel(p parts, types meaning.Types) string {
	switch {
	case types == 0:
		return "nothing"
	case p.keyword("not").Exists():
		return "any, with not"
	case p.keyword("if").Exists():
		return "any, with if"
	}
	return "any"
}

// single describes the values of one JSON type.
func (sh *shaper) single(t *compat.Type, p parts, types meaning.Types) {
	t.Label = types.Names()[0]
	switch types {
	case meaning.Null:
		t.Kind = compat.KindNull
	case meaning.Boolean:
		t.Kind = compat.KindBool
	case meaning.Object:
		sh.object(t, p)
	case meaning.Array:
		if p.keyword("prefixItems").Exists() || p.keyword("items").Kind() == jsontree.Array {
			t.Kind, t.Label = compat.KindAny, "tuple"
			return
		}
		t.Kind = compat.KindList
		t.Element = sh.typeOf(p.with(func(s *meaning.Schema) bool { return s.Items != nil }).Items)
		t.Label = diff.Clip("array<"+t.Element.Label+">", maxLabel)
	default:
		scalar(t, p, types)
	}
}

// scalar describes a string or a number. Kafka Connect's annotations and the format
// select the more specific kinds.
func scalar(t *compat.Type, p parts, types meaning.Types) {
	connect, format := p.keyword("connect.type").Str(), p.keyword("format").Str()
	logical, isLogical := strings.CutPrefix(p.keyword("title").Str(), "org.apache.kafka.connect.data.")
	if !isLogical {
		logical = ""
	}
	if detail := cmp.Or(logical, connect, format); detail != "" {
		t.Label = diff.Clip(t.Label+" ("+detail+")", maxLabel)
	}
	text := types == meaning.String
	switch {
	case logical == "Decimal":
		parameters := p.keyword("connect.parameters")
		t.Kind = compat.KindDecimal
		t.Scale = count(parameters.Get("scale"))
		t.Precision = count(parameters.Get("connect.decimal.precision"))
	case logical == "Date" || text && format == "date":
		t.Kind = compat.KindDate
	case logical == "Time" || text && format == "time":
		t.Kind, t.Scale = compat.KindTime, secondDigits(text)
	case logical == "Timestamp" || text && format == "date-time":
		t.Kind, t.Scale = compat.KindTimestamp, secondDigits(text)
	case text && connect == "bytes":
		t.Kind = compat.KindBytes
	case text && p.enum() != nil:
		t.Kind, t.Label = compat.KindEnum, "enum"
		for _, symbol := range p.enum() {
			if symbol.Kind == jsontree.String {
				t.Symbols = append(t.Symbols, symbol.Text)
			}
		}
	case text: // A uuid too, since nothing holds producers to the format.
		t.Kind = compat.KindString
	case types == meaning.Integer && (connect == "int8" || connect == "int16" || connect == "int32"):
		t.Kind = compat.KindInt32
	case types == meaning.Integer:
		t.Kind = compat.KindInt64
	case connect == "float32":
		t.Kind = compat.KindFloat
	default:
		t.Kind = compat.KindDouble
	}
}

// count reads a Connect parameter, which is usually a string.
func count(v jsontree.Value) int {
	n, _ := strconv.Atoi(cmp.Or(v.Str(), v.Raw()))
	return n
}

// secondDigits returns the digits after the second in a time: 3 for Connect's numbers,
// which count milliseconds, and 0 for a string, which has no fixed precision.
func secondDigits(text bool) int {
	if text {
		return 0
	}
	return 3
}

// object describes an object as a record if it declares properties or is closed, and
// as a map if it only constrains the values of undeclared ones.
func (sh *shaper) object(t *compat.Type, p parts) {
	rest := p.with(func(s *meaning.Schema) bool { return s.Additional != nil }).Additional
	unevaluated := p[0].UnevaluatedProperties
	closed := rest != nil && rest.Types == 0 || rest == nil && unevaluated != nil && unevaluated.Types == 0
	patterned := p.keyword("patternProperties").Len() > 0
	declares := slices.ContainsFunc(p, func(s *meaning.Schema) bool { return len(s.Names) > 0 })
	switch {
	case declares || closed && !patterned:
		t.Name = cmp.Or(t.Name, diff.Clip(p[0].Site.Get("title").Str(), maxLabel))
		t.Kind = compat.KindRecord
		t.Label = cmp.Or(t.Name, "object")
		t.Open = !closed || patterned
		t.Fields = sh.fieldsOf(p)
	case patterned:
		t.Kind, t.Label = compat.KindAny, "object, with patternProperties"
	case rest != nil && !rest.Site.True():
		t.Kind, t.Key = compat.KindMap, &compat.Type{Kind: compat.KindString, Label: "string"}
		t.Element = sh.typeOf(rest)
		t.Label = diff.Clip("map<"+t.Element.Label+">", maxLabel)
	default:
		t.Kind = compat.KindAny
	}
}

// fieldsOf takes each property from the first part that declares it.
func (sh *shaper) fieldsOf(p parts) (fields []compat.Field) {
	required, seen := map[string]bool{}, map[string]bool{}
	for _, s := range p {
		sh.fields += len(s.Names) + len(s.Required)
		for _, name := range s.Required {
			required[name] = true
		}
	}
	for _, s := range p {
		for _, name := range s.Names {
			property := s.Properties[name]
			forbidden := property.Site.Kind() == jsontree.Bool && !property.Site.True()
			if seen[name] || forbidden {
				continue
			}
			seen[name] = true
			field := compat.Field{
				Name:       name,
				Type:       sh.typeOf(property),
				Optional:   !required[name],
				Tags:       distinct.Of(append(jsontags.Of(property.Site.Value), wrapperTags(property)...)),
				Attributes: sh.wrapperAttributes(property),
				Doc:        property.Site.Get("description").Str(),
				Default:    property.Site.Get("default").String(),
			}
			if s.Site.Document.Main {
				field.Position = sh.locator.Position(s.Site.Get("properties").Key(name).Start())
			}
			fields = append(fields, field)
		}
	}
	return fields
}
