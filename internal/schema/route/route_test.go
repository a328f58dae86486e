package route_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/route"
)

func avro(fields ...string) model.Content {
	return model.Content{Text: rt.Record("Order", append([]string{"id long"}, fields...)...)}
}

func stamped(unit string) model.Content {
	const text = `{"type":"record","name":"Order","fields":[{"name":"at","type":{"type":"long","logicalType":"timestamp-%s"}}]}`
	return model.Content{Text: fmt.Sprintf(text, unit)}
}

func proto(fields string) model.Content {
	return model.Content{Type: "PROTOBUF", Text: `syntax = "proto2"; message Order { optional int64 id = 1; ` + fields + " }"}
}

// object is a JSON Schema with an id and at most one more property, given as "name type".
func object(property string, rest ...string) model.Content {
	properties := `"id":{"type":"integer"}`
	if name, kind, ok := strings.Cut(property, " "); ok {
		properties += fmt.Sprintf(`,%q:{"type":%q}`, name, kind)
	}
	members := append([]string{`"type":"object"`, `"properties":{` + properties + "}"}, rest...)
	return model.Content{Type: "JSON", Text: "{" + strings.Join(members, ",") + "}"}
}

// referring is a JSON Schema whose property "a" is a reference.
func referring(rest ...string) model.Content {
	members := append([]string{`"type":"object"`, `"properties":{"a":{"$ref":"#/definitions/n"}}`}, rest...)
	return model.Content{Type: "JSON", Text: `{"definitions":{"n":{"type":"integer"}},` + strings.Join(members, ",") + "}"}
}

const (
	closed    = `"additionalProperties":false`
	requiresA = `"required":["a"]`
	requiresB = `"required":["b"]`
)

type change struct {
	name     string
	old, new model.Content
	lenient  bool
	policy   model.Policy
	// steps is the length of the route at BACKWARD, FORWARD and FULL, or 0 where there is none.
	steps [3]int
	// overlap lists the names that some step must have together.
	overlap []string
}

var changes = []change{
	{name: "Avro rename", old: avro("a string"), new: avro("b string"), steps: [3]int{2, 2, 2}, overlap: []string{`"a"`, `"b"`}},
	{name: "Avro type", old: avro("a int"), new: avro("a string"), steps: [3]int{4, 4, 4}, overlap: []string{`"a"`, `"a_new"`}},
	{name: "Avro new", old: avro(), new: avro("a string"), steps: [3]int{2, 0, 2}},
	{name: "Avro removed", old: avro("a string"), new: avro(), steps: [3]int{0, 2, 2}},
	{name: "Avro, all at once", old: avro("a int", "b string", "c int"), new: avro("a string", "d string"), steps: [3]int{4, 4, 4}},
	{name: "a refused warning", old: stamped("millis"), new: stamped("micros"), steps: [3]int{4, 4, 4},
		policy: model.Policy{Refuse: []string{"time-unit-changed"}}},
	{name: "a floor in the other direction", old: avro("a string"), new: avro("b string"), steps: [3]int{2, 2, 2},
		policy: model.Policy{Floor: &model.Floor{Level: compat.Forward}}},
	{name: "a transitive floor", old: avro(), new: avro("a string"),
		policy: model.Policy{Floor: &model.Floor{Level: compat.BackwardTransitive}}},
	{name: "a table keeps the old column", old: avro("a int"), new: avro("a string"), policy: model.Policy{Tables: []string{"delta"}}},
	{name: "a policy refuses the name's return", old: avro("a int"), new: avro("a string"),
		policy: model.Policy{Refuse: []string{"field-name-reused"}}},

	{name: "Protobuf rename", old: proto("required string a = 2;"), new: proto("required string b = 3; reserved 2;"),
		steps: [3]int{2, 2, 2}, overlap: []string{"a = 2", "b = 3"}},
	{name: "Protobuf type", old: proto("optional int32 a = 2;"), new: proto("optional string a = 2;"),
		steps: [3]int{4, 4, 4}, overlap: []string{"a = 2", "a_new = 3"}},
	{name: "Protobuf new", old: proto(""), new: proto("required string a = 2;"), steps: [3]int{2, 2, 2}},
	{name: "Protobuf removed", old: proto("required string a = 2;"), new: proto(""), steps: [3]int{2, 2, 2}},
	{name: "a policy refuses the number's return", old: proto("optional int32 a = 2;"), new: proto("optional string a = 2;"),
		policy: model.Policy{Refuse: []string{"field-number-reused"}}},

	{name: "JSON new", old: object("", closed), new: object("a string", closed, requiresA), steps: [3]int{3, 0, 0}},
	{name: "JSON removed", old: object("a string", closed, requiresA), new: object("", closed), steps: [3]int{0, 3, 0}},
	{name: "JSON now required", old: object("a string"), new: object("a string", requiresA), steps: [3]int{3, 0, 3}},
	{name: "JSON reference now required", old: referring(), new: referring(requiresA), lenient: true, steps: [3]int{3, 0, 3}},
	{name: "JSON now optional", old: object("a string", requiresA), new: object("a string"), steps: [3]int{0, 2, 2}},
	{name: "JSON rename", old: object("a string", requiresA), new: object("b string", requiresB), lenient: true,
		steps: [3]int{3, 3, 4}, overlap: []string{`"a":`, `"b":`}},
	{name: "JSON type", old: object("a integer"), new: object("a string"), lenient: true, steps: [3]int{4, 4, 4}},
	{name: "JSON type under STRICT", old: object("a integer"), new: object("a string")},
	{name: "another format", old: avro(), new: proto("")},
}

var hooked = registry.Config{Hooks: registry.Hooks{Demands: []registry.Demand{policy.Demand}, Floors: policy.Floors{}}}

func register(subject registry.Subject, content model.Content) rt.Step {
	return rt.Send(subject, registry.Request{Content: content})
}

func routeTo(t *testing.T, r *registry.Registry, subject registry.Subject, content model.Content) []route.Step {
	t.Helper()
	verdict := rt.Do(t, r, func(tx *registry.Tx) (any, error) {
		_, verdict, err := tx.Preview(subject, registry.Request{Content: content, Reported: true})
		return verdict, err
	})
	return model.Or(verdict.(*check.Verdict).Report(t.Context(), check.Options{}).Route, route.Route{}).Steps
}

// Each route is registered step by step in a real store.
func TestRoutesCanBeFollowed(t *testing.T) {
	r := rt.New(t, hooked)
	for _, c := range changes {
		for i, level := range []string{"BACKWARD", "FORWARD", "FULL"} {
			t.Run(c.name+" "+level, func(t *testing.T) {
				t.Parallel()
				subject := registry.Subject(t.Name())
				config := model.ConfigPatch{Level: model.Set(&level)}
				if c.lenient {
					config.Policy = model.Set(new("LENIENT"))
				}
				setPolicy := func(tx *registry.Tx) (any, error) { return policy.Set(tx, subject, c.policy) }
				rt.Do(t, r, register(subject, c.old), rt.Configure(subject, config), setPolicy)

				steps := routeTo(t, r, subject, c.new)
				if len(steps) != c.steps[i] {
					t.Fatalf("got %d steps, want %d: %+v", len(steps), c.steps[i], steps)
				}
				if len(steps) == 0 {
					return
				}
				for _, step := range steps {
					rt.Do(t, r, register(subject, model.Content{Type: c.new.Type, Text: step.Schema}))
				}
				if last := steps[len(steps)-1].Schema; last != c.new.Text {
					t.Errorf("the route ends at %s", last)
				}
				hasAll := func(step route.Step) bool {
					return !slices.ContainsFunc(c.overlap, func(name string) bool { return !strings.Contains(step.Schema, name) })
				}
				if !slices.ContainsFunc(steps, hasAll) {
					t.Errorf("no step has all of %v: %+v", c.overlap, steps)
				}
			})
		}
	}
}

func TestATransitiveLevelHasNoRoute(t *testing.T) {
	r := rt.New(t, hooked)
	rt.Do(t, r, register("s", avro()), rt.SetLevel("s", "BACKWARD_TRANSITIVE"))
	if steps := routeTo(t, r, "s", avro("a string")); steps != nil {
		t.Errorf("got %+v", steps)
	}
}

func TestAStepThatAnEarlierVersionHasSaysSo(t *testing.T) {
	r := rt.New(t, hooked)
	rt.Do(t, r, register("s", avro(`a string ""`)), register("s", avro()))
	steps := routeTo(t, r, "s", avro("a string"))
	if len(steps) != 2 || !strings.Contains(steps[0].Note, "Version 1 has this schema") {
		t.Errorf("got %+v", steps)
	}
}
