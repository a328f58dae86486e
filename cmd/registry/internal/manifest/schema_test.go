package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"go.yaml.in/yaml/v3"
)

func TestTheSchemaHasExactlyTheParsersKeys(t *testing.T) {
	var compare func(where string, goType reflect.Type, s *jsonschema.Schema)
	compare = func(where string, goType reflect.Type, s *jsonschema.Schema) {
		if s.Ref != nil {
			s = s.Ref
		}
		switch {
		case goType == reflect.TypeFor[jsontext.Value]():
		case goType == reflect.TypeFor[example]() && len(s.Properties) == 0:
			compare(where, goType, s.OneOf[1])
		case goType.Kind() == reflect.Pointer:
			compare(where, goType.Elem(), s)
		case goType.Kind() == reflect.Slice:
			compare(where+"[]", goType.Elem(), s.Items.(*jsonschema.Schema))
		case goType.Kind() == reflect.Bool && !slices.Equal(s.Types, []string{"boolean"}):
			t.Errorf("%s is a boolean, and not %v", where, s.Types)
		case goType.Kind() == reflect.Struct:
			got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(keysOf(goType)))
			if !slices.Equal(got, want) || s.AdditionalProperties != false {
				t.Fatalf("registry.schema.json gives %s the keys %v, and the parser exactly %v", where, got, want)
			}
			for _, field := range reflect.VisibleFields(goType) {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
					compare(where+"."+key, field.Type, s.Properties[key])
				}
			}
		}
	}
	compare("the manifest", reflect.TypeFor[document](), jsonschema.MustCompileString("registry.schema.json", Schema))
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	schema := jsonschema.MustCompileString("registry.schema.json", Schema)
	for text, valid := range map[string]bool{
		"subjects: [{name: 7, file: int.avsc, compatibility: full_transitive}]":                       true,
		"subjects: [{files: 'g.*', examples: [{record: A}]}]\ndefaults: {config: {normalize: true}}":  true,
		"subjects: [{name: a, file: int.avsc, references: [{name: x, subject: y, version: latest}]}]": true,
		"subjects: [{name: a}]":                                          false,
		"subjects: [{name: a, file: int.avsc, files: int.avsc}]":         false,
		"subjects: [{name: a, file: int.avsc, compatibility: SIDEWAYS}]": false,
		"subjects: [{name: a, file: int.avsc, examples: [{type: M}]}]":   false,
		"subjects: []\ndefaults: {config: {compatibilityPolicy: LAX}}":   false,
		"subjects: []\ndefaults: {name: a}":                              false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, byParser := load(t, text)
		bySchema := schema.Validate(value)
		if (byParser == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s\nthe parser says %v\nthe schema says %v", text, byParser, bySchema)
		}
	}
}
