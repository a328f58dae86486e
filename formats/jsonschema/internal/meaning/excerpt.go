package meaning

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// excerpt writes the schemas that applied to one record as a document of draft
// 2019-09. Each becomes a numbered definition, and queue holds them in that order.
type excerpt struct {
	*audit
	numbers map[*Schema]int
	queue   []*Schema
}

// members is a JSON object under construction.
type members []string

// add appends a member, unless its text is empty.
func (m *members) add(key, text string) {
	if text != "" {
		*m = append(*m, jsontree.Quote(key)+":"+text)
	}
}

// String returns the object as JSON. It returns "" for no members, so that members.add
// leaves the keyword out.
func (m members) String() string {
	if len(m) == 0 {
		return ""
	}
	return "{" + strings.Join(m, ",") + "}"
}

// list writes items as a JSON array. It returns "" for none, so that members.add
// leaves the keyword out.
func list[T any](items []T, text func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// document writes the whole excerpt. Writing one definition may queue further ones.
func (e *excerpt) document(root *Schema) string {
	var document, definitions members
	document.add("allOf", "["+e.ref(root)+"]")
	for i := 0; i < len(e.queue); i++ {
		definitions.add(strconv.Itoa(i), e.schema(e.queue[i]))
	}
	document.add("$defs", definitions.String())
	return document.String()
}

// ref returns a $ref to a schema's definition, and queues the schema if it is new. A
// schema that did not apply to the record is written as true.
func (e *excerpt) ref(s *Schema) string {
	if s == nil {
		return ""
	}
	if !e.visited[s] {
		return "true"
	}
	number, ok := e.numbers[s]
	if !ok {
		number = len(e.queue)
		e.numbers[s] = number
		e.queue = append(e.queue, s)
	}
	return `{"$ref":"#/$defs/` + strconv.Itoa(number) + `"}`
}

// schema writes the definition of one schema.
func (e *excerpt) schema(s *Schema) string {
	enum := slices.Concat(s.Enum[:min(len(s.Enum), maxSymbols)], e.symbols[s])
	enum = slices.DeleteFunc(enum, func(v Value) bool { return !v.expandable() })
	if s.Types == 0 || s.Enum != nil && len(enum) == 0 {
		return "false"
	}
	var m members
	m.add("type", list(s.Types.Names(), jsontree.Quote))
	m.add("enum", list(enum, Value.String))
	for _, bound := range s.Bounds {
		if bound.usable() {
			m.add(bound.Keyword, bound.Value.Text)
		}
	}
	if s.Pattern != nil {
		m.add("pattern", jsontree.Quote(e.pattern(s.Pattern)))
	}
	e.counts(&m, s)
	e.applicators(&m, s)
	e.properties(&m, s)
	return m.String()
}

// counts writes the bounds on counts that differ from their defaults, and uniqueItems.
func (e *excerpt) counts(m *members, s *Schema) {
	ranges := map[string]Range{
		"Length":     s.Length,
		"Items":      s.ItemCount,
		"Properties": s.PropertyCount,
		"Contains":   s.ContainsCount,
	}
	for noun, allowed := range ranges {
		defaultMin := 0
		if noun == "Contains" {
			defaultMin = 1
		}
		if allowed.Min != defaultMin {
			m.add("min"+noun, strconv.Itoa(allowed.Min))
		}
		if allowed.Max < Unbounded {
			m.add("max"+noun, strconv.Itoa(allowed.Max))
		}
	}
	if s.Unique {
		m.add("uniqueItems", "true")
	}
}

// applicators writes the keywords that apply subschemas to the value itself or to its
// items.
func (e *excerpt) applicators(m *members, s *Schema) {
	all := s.AllOf
	if s.Ref != nil {
		all = append(slices.Clip(all), s.Ref)
	}
	m.add("allOf", list(all, e.ref))
	m.add("anyOf", list(s.AnyOf, e.ref))
	m.add("oneOf", list(s.OneOf, e.ref))
	m.add("not", e.ref(s.Not))
	m.add("if", e.ref(s.If))
	m.add("then", e.ref(s.Then))
	m.add("else", e.ref(s.Else))
	if len(s.Prefix) > 0 {
		m.add("items", list(s.Prefix[:min(len(s.Prefix), maxExcerpt)], e.ref))
		m.add("additionalItems", e.ref(s.Items))
	} else {
		m.add("items", e.ref(s.Items))
	}
	m.add("contains", e.ref(s.Contains))
	m.add("unevaluatedItems", e.ref(s.UnevaluatedItems))
}

// properties writes the keywords for objects.
func (e *excerpt) properties(m *members, s *Schema) {
	var properties, patterns, required, schemas members
	for _, name := range s.Names {
		if e.visited[s.Properties[name]] {
			properties.add(name, e.ref(s.Properties[name]))
		}
	}
	// Two patterns may be rewritten to the same text. A numbered prefix that matches
	// nothing keeps their keys apart.
	for i, pattern := range s.Patterns {
		patterns.add(fmt.Sprintf("(?:%d){0}%s", i, e.pattern(pattern.Regexp)), e.ref(pattern.Schema))
	}
	for _, dependency := range s.Dependencies {
		required.add(dependency.Name, list(dependency.Required, jsontree.Quote))
		schemas.add(dependency.Name, e.ref(dependency.Schema))
	}
	m.add("required", list(s.Required, jsontree.Quote))
	m.add("properties", properties.String())
	m.add("patternProperties", patterns.String())
	m.add("additionalProperties", e.ref(s.Additional))
	m.add("propertyNames", e.ref(s.PropertyNames))
	m.add("dependentRequired", required.String())
	m.add("dependentSchemas", schemas.String())
	m.add("unevaluatedProperties", e.ref(s.UnevaluatedProperties))
}

// pattern returns a pattern in a form that Go can compile. One that Go refuses, such
// as one with a lookahead, is replaced by a list of the record's strings that it
// matched.
func (e *excerpt) pattern(re *javare.Regexp) string {
	if _, err := regexp.Compile(re.String()); err == nil {
		return re.String()
	}
	alternatives := []string{`[^\s\S]`}
	for _, text := range e.matched[re] {
		alternatives = append(alternatives, regexp.QuoteMeta(text))
	}
	return `^(?:` + strings.Join(alternatives, "|") + `)$`
}
