package check_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model"
)

func TestRemedies(t *testing.T) {
	open := func(properties ...string) *story {
		return storyOf(jsonschema.Format, `{"type":"object","properties":{%s}}`, properties)
	}
	holding := func(name, field string) string { return "message " + name + " { " + field + " } " + name + " f = 1;" }
	const a, number = `"a":{"type":"string"}`, "int32 n = 1;"
	const times = `syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
		message M { google.protobuf.%s at = 1; }`
	for name, c := range map[string]struct {
		story *story
		want  string
	}{
		"a property in an open object": {open("", a), "Set the subject's compatibilityPolicy to LENIENT"},
		"beside a real break":          {open(a, `"a":{"type":"integer"},"b":{"type":"string"}`), ""},
		"LENIENT that does harm":       {objects(a, ""), "lenient-accept"},
		"LENIENT against the policy":   {objects(a, "").refusing("lenient-accept"), ""},
		"a renamed message":            {messages(holding("A", number), holding("B", number)), "Only a precaution"},
		"an older version breaks": {
			messages(holding("A", "string n = 1;"), holding("A", number), holding("B", number)).at(compat.BackwardTransitive), "",
		},
		"the same bytes, another meaning": {storyOf(protobuf.Format, times, []string{"Timestamp", "Duration"}), ""},
		"an empty member of a oneof": {
			messages("message E {} oneof o { E a = 1; E b = 2; }", "message E {} oneof o { E a = 1; }"), "",
		},
	} {
		report := c.story.report(t)
		if report.Compatible || !strings.Contains(report.Remedy, c.want) || (report.Remedy == "") != (c.want == "") {
			t.Errorf("%s: %s", name, model.Encode(report))
		}
	}
}

func TestFixesComeSafestFirst(t *testing.T) {
	for want, s := range map[string]*story{
		"safe guess":   records("", `{"name":"a","type":"long"}`),
		"guess revert": records(`{"name":"a","type":"long"}`, `{"name":"a","type":"string"}`),
		"safe":         messages("reserved 1;", "int64 z = 1;").refusing("field-number-reused"),
		"guess":        messages("int32 a = 1;", "int64 z = 1;").refusing("field-number-reused"),
		"revert":       messages("int64 a = 1;", "int32 a = 1;").refusing("integer-narrowed"),
	} {
		var got []string
		for _, fix := range s.report(t).Fixes() {
			got = append(got, string(fix.Safety))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", s.texts, got, want)
		}
	}
}
