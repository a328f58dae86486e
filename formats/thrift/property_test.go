package thrift_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/record"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// randomSchema makes each choice as its seed says, except the one numbered mutated. A field is
// named after its id and an enum value after its number, so that JSON shows a lost value.
func randomSchema(seed uint64, mutated int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	count := 0
	pick := func(choices ...string) string {
		i := random.IntN(len(choices))
		count++
		if count == mutated {
			i += 1 + int(seed)%(len(choices)-1)
		}
		return choices[i%len(choices)]
	}
	text := "enum E { V0 = 0, " + pick("", "V1 = 1") + " }\n"
	for _, name := range []string{"Part", "Whole"} {
		inner := map[string]string{"Part": "E", "Whole": "Part"}[name]
		text += pick("struct", "struct", "union") + " " + name + " {\n  9: i8 f9\n"
		for id := 1; id <= 2; id++ {
			element := pick("i32", "i64", "string", "E", inner, inner)
			container := pick("%s", "%s", "list<%s>", "map<string, %s>")
			text += fmt.Sprintf("  %s%d: %s "+container+" f%[2]d\n", pick("", "", "// "), id, pick("", "optional", "required"), element)
		}
		text += "}" + map[string]string{"Whole": " (registry.record)"}[name] + "\n"
	}
	return text
}

func randomValue(random *rand.Rand, t *tree.Type) any {
	switch t.Kind {
	case tree.String:
		return "text"
	case tree.Enum:
		return t.Values[random.IntN(len(t.Values))].Name
	case tree.List:
		return []any{randomValue(random, t.Element), randomValue(random, t.Element)}
	case tree.Map:
		return map[string]any{"key": randomValue(random, t.Element)}
	case tree.Struct:
		fields := map[string]any{}
		member := random.IntN(len(t.Fields))
		for i, f := range t.Fields {
			if t.IsUnion() && i == member || !t.IsUnion() && (f.IsRequired() || random.IntN(2) == 0) {
				fields[f.Name] = randomValue(random, f.Type)
			}
		}
		return fields
	default:
		return float64(5)
	}
}

// expected is a written value as a reader should see it: without the fields of structs that it lacks.
func expected(value any, writer, reader *tree.Type) any {
	switch reader.Kind {
	case tree.I32:
		if name, isEnum := value.(string); isEnum && writer.Kind == tree.Enum {
			return float64(writer.ValueNamed(name).Number)
		}
	case tree.List:
		list := value.([]any)
		return []any{expected(list[0], writer.Element, reader.Element), expected(list[1], writer.Element, reader.Element)}
	case tree.Map:
		return map[string]any{"key": expected(value.(map[string]any)["key"], writer.Element, reader.Element)}
	case tree.Struct:
		fields := map[string]any{}
		for name, inner := range value.(map[string]any) {
			if f := reader.FieldNamed(name); f != nil {
				fields[name] = expected(inner, writer.FieldNamed(name).Type, f.Type)
			} else if reader.IsUnion() {
				fields[name] = inner
			}
		}
		return fields
	}
	return value
}

func recordOf(t *testing.T, text string) *tree.Type {
	t.Helper()
	syntax, err := idl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	file, err := tree.Load(t.Context(), syntax, compat.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return file.Record
}

func TestACompatibleReaderGetsEveryValue(t *testing.T) {
	passed, refused := 0, 0
	for seed := range uint64(200) {
		oldText, text := randomSchema(seed, 0), randomSchema(seed, 1+int(seed%19))
		old, changed := parse(t, oldText), parse(t, text)
		if len(explain(t, compat.Backward, old, changed)) > 0 {
			refused++
			evolve(t, old, changed)
			continue
		}
		passed++
		writer, reader := recordOf(t, oldText), recordOf(t, text)
		random := rand.New(rand.NewPCG(seed, 1))
		for range 20 {
			value := randomValue(random, writer)
			written, _ := json.Marshal(value)
			payload, err := record.Encode(writer, string(written), record.Binary)
			if err != nil {
				t.Fatal(err)
			}
			read, rejection := record.ReadAs(reader, payload)
			var seen any
			_ = json.NewDecoder(strings.NewReader(read)).Decode(&seen) // A rejection leaves it nil.
			if !reflect.DeepEqual(seen, expected(value, writer, reader)) {
				t.Fatalf("seed %d: %s is read as %s, %v\nwriter:\n%sreader:\n%s", seed, written, read, rejection, oldText, text)
			}
		}
	}
	if passed < 40 || refused < 40 {
		t.Errorf("%d changes passed and %d were refused; the test needs plenty of both", passed, refused)
	}
}
