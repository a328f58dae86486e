package meaning

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

const (
	// maxExcerpt and maxExcerptBytes bound what the library has to compile.
	maxExcerpt      = 500
	maxExcerptBytes = 256 << 10
	// maxSymbols bounds the values of an enum that are given beside those in the record.
	maxSymbols = 64
	// stepsPerSchema is about what compiling one schema costs.
	stepsPerSchema = 1000
	excerptURL     = "schema://registry/excerpt"
)

// ErrUnproven is wrapped by the error of [Checker.Prove].
var ErrUnproven = errors.New("the validator gave no verdict")

// Prove has jsonschema/v5 validate a record, and gives the violations if it and
// the checker both reject it. If either has no verdict or they differ, that is
// an error.
//
// The library never sees a user's text. It would refuse many schemas that
// Confluent accepts, resolve $refs otherwise, and can be made to hang or to
// overflow the stack. It gets the schemas that apply to this record, respelled
// as one flat document, and no way to load anything.
func (c *Checker) Prove(s *Schema, record Value) ([]Violation, error) {
	c.Unsure = false
	a := c.inspect(s, record)
	if c.Unsure || !record.tame() || len(a.visited) > maxExcerpt {
		return nil, ErrUnproven
	}
	for visited := range a.visited {
		c.Spend(stepsPerSchema + len(visited.Names)/4 + len(visited.Required) + len(visited.Patterns) + len(visited.Dependencies))
	}
	if c.Steps < 0 {
		return nil, ErrUnproven
	}
	e := excerpt{audit: a, numbers: map[*Schema]int{}}
	document := e.document(s)
	if !c.Spend(len(document)) || len(document) > maxExcerptBytes {
		return nil, ErrUnproven
	}
	valid, err := validate(document, record)
	if err == nil && valid != (len(a.violations) == 0) {
		err = ErrUnproven
	}
	return a.violations, err
}

func validate(schema string, record Value) (valid bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrUnproven, cause)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft2019
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("nothing is ever loaded") }
	decoder := json.NewDecoder(strings.NewReader(record.String()))
	decoder.UseNumber()
	var instance any
	err = errors.Join(decoder.Decode(&instance), compiler.AddResource(excerptURL, strings.NewReader(schema)))
	compiled, compileErr := compiler.Compile(excerptURL)
	if err = errors.Join(err, compileErr); err == nil {
		err = compiled.Validate(instance)
	}
	if _, rejected := errors.AsType[*jsonschema.ValidationError](err); err == nil || rejected && compileErr == nil {
		return err == nil, nil
	}
	return false, fmt.Errorf("%w: %w", ErrUnproven, err)
}

// excerpt writes the visited schemas in draft 2019-09, each as a definition.
type excerpt struct {
	*audit
	numbers map[*Schema]int
	queue   []*Schema
}

// members is a JSON object under construction.
type members []string

// add leaves out a member with no text.
func (m *members) add(key, text string) {
	if text != "" {
		*m = append(*m, jsontree.Quote(key)+":"+text)
	}
}

func (m members) String() string {
	if len(m) == 0 {
		return ""
	}
	return "{" + strings.Join(m, ",") + "}"
}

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

func (e *excerpt) document(root *Schema) string {
	var document, definitions members
	document.add("allOf", "["+e.ref(root)+"]")
	for i := 0; i < len(e.queue); i++ {
		definitions.add(strconv.Itoa(i), e.schema(e.queue[i]))
	}
	document.add("$defs", definitions.String())
	return document.String()
}

// ref is true for a schema that did not apply to the record.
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
		e.numbers[s], e.queue = number, append(e.queue, s)
	}
	return `{"$ref":"#/$defs/` + strconv.Itoa(number) + `"}`
}

func (e *excerpt) schema(s *Schema) string {
	enum := slices.DeleteFunc(slices.Concat(s.Enum[:min(len(s.Enum), maxSymbols)], e.symbols[s]), func(v Value) bool { return !v.tame() })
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

func (e *excerpt) counts(m *members, s *Schema) {
	for noun, allowed := range map[string]Range{"Length": s.Length, "Items": s.ItemCount, "Properties": s.PropertyCount, "Contains": s.ContainsCount} {
		if allowed.Min > 0 != (noun == "Contains") || allowed.Min > 1 {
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

func (e *excerpt) properties(m *members, s *Schema) {
	var properties, patterns, required, schemas members
	for _, name := range s.Names {
		if e.visited[s.Properties[name]] {
			properties.add(name, e.ref(s.Properties[name]))
		}
	}
	for i, pattern := range s.Patterns { // The empty repeat keeps equal stand-ins apart.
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

// pattern stands in for an expression that Go cannot compile, such as one with a
// lookahead, with one for just the record's texts that it was found in.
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
