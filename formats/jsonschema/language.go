package jsonschema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/yamljson"
)

// Languages implements [compat.Translator].
func (format) Languages() []compat.Language {
	return []compat.Language{{Title: "YAML", Extensions: []string{".yaml", ".yml"}, Recognize: recognizeYAML, Read: readYAML}}
}

// readYAML refuses YAML that is not meant as a schema. JSON Schema ignores unknown keys, so
// any other document would pass for a schema that allows everything, and never break.
func readYAML(doc compat.Document, _ compat.Opener) ([]compat.Entry, error) {
	translation, err := yamljson.Translate(doc)
	if err != nil {
		return nil, err
	}
	if !(format{}).Recognize(translation.Text) {
		return nil, jsonmap.Errorf(translation.Origin(compat.Position{}),
			`this does not look like a JSON Schema; if it is one, name its draft under "$schema"`)
	}
	translate := func() (compat.Translation, error) { return translation, nil }
	return []compat.Entry{{Main: true, Translate: translate}}, nil
}

// These match a text that names a draft, so that a schema with a syntax error is reported
// as a faulty schema and not passed over as something else.
var (
	jsonNamesDraft = regexp.MustCompile(`^\s*\{[^{]*"\$schema"\s*:\s*"https?://json-schema\.org/`)
	yamlNamesDraft = regexp.MustCompile(`(?m)^["']?\$schema["']?:\s*["']?https?://json-schema\.org/`)
)

func recognizeYAML(text string) bool {
	translation, err := yamljson.Translate(compat.Document{Text: text})
	if err != nil {
		return yamlNamesDraft.MatchString(text)
	}
	return format{}.Recognize(translation.Text)
}

// Recognize implements [compat.Recognizer]. A schema either names a draft, or describes a
// value and has mostly keywords for keys. Any other "$schema" proves nothing, since records
// and settings files use it to point to the schema that they follow.
func (format) Recognize(text string) bool {
	root, err := jsontree.Parse(strings.TrimPrefix(text, document.BOM), jsontree.Options{NonFinite: true})
	if err != nil {
		return jsonNamesDraft.MatchString(text)
	}
	if strings.Contains(root.Get("$schema").Str(), "//json-schema.org/") {
		return true
	}
	if root.Get("type").Str() == "object" && holdsSchemas(root.Get("properties")) {
		return true
	}
	others := 0
	for key := range root.Members() {
		if !slices.Contains(usualKeywords, key) && !strings.HasPrefix(key, "x-") {
			others++
		}
	}
	return describesValue(root) && 2*others < root.Len()
}

var (
	typeNames = strings.Fields("object array string number integer boolean null")
	// usualKeywords are those that are found at the top of a schema.
	usualKeywords = strings.Fields(`$schema $id id $ref $defs definitions $comment title description default examples
		deprecated type enum const format allOf anyOf oneOf not if then else properties patternProperties required
		additionalProperties unevaluatedProperties propertyNames dependencies dependentRequired dependentSchemas
		minProperties maxProperties items prefixItems additionalItems contains minItems maxItems uniqueItems
		pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`)
)

// describesValue reports whether an object has a keyword that says what a value is like,
// in the form that the keyword takes.
func describesValue(v jsontree.Value) bool {
	if typ := v.Get("type"); typ.Exists() {
		return slices.Contains(typeNames, typ.Str()) || slices.Contains(typeNames, typ.Index(0).Str())
	}
	for key, member := range v.Members() {
		var describes bool
		switch key {
		case "properties", "patternProperties", "definitions", "$defs":
			describes = holdsSchemas(member)
		case "allOf", "anyOf", "oneOf":
			describes = member.Index(0).Kind() == jsontree.Object
		case "enum":
			describes = member.Kind() == jsontree.Array
		case "$ref":
			describes = member.Kind() == jsontree.String
		}
		if describes {
			return true
		}
	}
	return false
}

// holdsSchemas reports whether a value is an object of which some member describes a value.
func holdsSchemas(v jsontree.Value) bool {
	for _, member := range v.Members() {
		if describesValue(member) {
			return true
		}
	}
	return false
}
