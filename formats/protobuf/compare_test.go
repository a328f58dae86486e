package protobuf_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// ruleCases has for each rule an old schema, a new one that breaks it, and a near miss.
var ruleCases = map[string][3]string{
	"PACKAGE_CHANGED":                {m3("") + "package a;", m3("") + "package b;", m3("") + `package a; option java_package = "b";`},
	"MESSAGE_REMOVED":                {m3("message In {} enum E { A = 0; }"), m3("enum E { A = 0; }"), m3("message In {}")},
	"REQUIRED_FIELD_ADDED":           {m2(""), m2("required int32 a = 1 [default = 1];"), m2("optional int32 a = 1;")},
	"REQUIRED_FIELD_REMOVED":         {m2("required int32 a = 1;"), m2(""), m2("oneof o { int32 a = 1; }")},
	"MULTIPLE_FIELDS_MOVED_TO_ONEOF": {m3("int32 a = 1; int32 b = 2;"), m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a = 1; int32 b = 3; }")},
	"FIELD_MOVED_TO_EXISTING_ONEOF":  {m3("int32 a = 1; oneof o { int32 b = 2; }"), m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof p { int32 a = 1; } oneof o { int32 b = 2; }")},
	"ONEOF_FIELD_REMOVED":            {m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a = 1; }"), m3("oneof p { int32 a = 1; }")},
	"FIELD_KIND_CHANGED":             {m3("map<string, int32> a = 1;"), m3("M a = 1;"), m3("repeated E a = 1; message E { option map_entry = true; string key = 1; int64 value = 2; }")},
	"FIELD_SCALAR_KIND_CHANGED":      {m3("int32 a = 1;"), m3("sint32 a = 1;"), m3("E a = 1; enum E { A = 0; }")},
	"FIELD_NUMERIC_LABEL_CHANGED":    {m3("repeated int32 a = 1;"), m3("optional int32 a = 1;"), m3("int32 a = 1;")},
	"FIELD_NAMED_TYPE_CHANGED":       {m3("M a = 1; int32 n = 2;"), m3("N a = 1; int32 n = 2;") + "message N {}", m3(".M a = 1;")},
}

func TestEachRuleTripsAndHasANearMiss(t *testing.T) {
	for _, rule := range protobuf.Format.Rules() {
		if rule.Warning {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			c := ruleCases[rule.ID]
			old, changed := parse(t, c[0]), parse(t, c[1])
			findings := must(compat.Explain(changed, history(compat.Backward, old)))
			if got := errorTypes(findings); got != rule.ID {
				t.Fatalf("backward: got %q", got)
			}
			if got := errorTypes(must(compat.Check(old, history(compat.Forward, changed)))); got != rule.ID {
				t.Errorf("forward, with the schemas swapped: got %q", got)
			}
			if got := errorTypes(must(compat.Check(parse(t, c[2]), history(compat.Backward, old)))); got != "" {
				t.Errorf("the near miss breaks %s", got)
			}
			f, showable := findings[0], rule.ID != "PACKAGE_CHANGED" && rule.ID != "MESSAGE_REMOVED"
			if (f.Example != nil) != showable || f.Position.Line == 0 || !strings.HasPrefix(f.Path, "#/") || f.Field == "" || f.Cause == "" {
				t.Errorf("the finding is incomplete: %+v", f)
			}
		})
	}
}

func address(body string) compat.Import {
	return compat.Import{Name: "geo.proto", Text: proto3 + "package geo; message Addr { Addr next = 9; Pin pin = 1; } message Pin { " + body + " }"}
}

func TestReferencedMessagesAreComparedThroughFields(t *testing.T) {
	text := m3("map<string, geo.Addr> stops = 1;")
	changed := parse(t, text, address("string lat = 1;"))
	findings := must(compat.Explain(changed, history(compat.Backward, parse(t, text, address("double lat = 1;")))))
	if got := errorTypes(findings); got != "FIELD_NAMED_TYPE_CHANGED FIELD_SCALAR_KIND_CHANGED" {
		t.Fatalf("got %q", got)
	}
	outer := findings[slices.IndexFunc(findings, func(f compat.Finding) bool { return f.Path == "#/M/1" })]
	if !strings.HasPrefix(outer.Cause, "M.stops.pin.lat changed from double to string") ||
		outer.Example.JSON != `{"stops":{"text":{"pin":{"lat":1.5}}}}` || outer.Example.Seen != `{"stops":{"text":{"pin":{}}}}` {
		t.Errorf("got %q with %+v", outer.Cause, outer.Example)
	}
	unused := history(compat.Full, parse(t, m3(""), address("double lat = 1;")))
	if got := errorTypes(must(compat.Check(parse(t, m3(""), address("string lat = 1;")), unused))); got != "" {
		t.Errorf("an unused reference breaks %s", got)
	}
}

func TestWorkIsLinearAndBudgeted(t *testing.T) {
	for name, pair := range map[string][2]compat.Source{
		"shared subtypes": {diamond(30, "int32"), diamond(30, "string")},
		"chain":           {chain(500, "int32"), chain(500, "string")},
	} {
		old, changed := must(protobuf.Format.Parse(t.Context(), pair[0])), must(protobuf.Format.Parse(t.Context(), pair[1]))
		h := history(compat.Backward, old)
		h.Budget = compat.NewBudget(t.Context(), 5000)
		if findings, err := compat.Check(changed, h); len(findings) == 0 || err != nil {
			t.Errorf("%s: got %d findings and %v", name, len(findings), err)
		}
		h.Budget = compat.NewBudget(t.Context(), 50)
		if _, err := compat.Check(changed, h); !errors.Is(err, compat.ErrBudget) {
			t.Errorf("%s: got %v with a small budget", name, err)
		}
	}
}
