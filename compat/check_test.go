package compat_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

func parse(format compat.Format, text string) compat.Schema {
	schema, err := format.Parse(context.Background(), compat.Source{Text: text})
	if err != nil {
		panic(err)
	}
	return schema
}

func record(fields string) compat.Schema {
	return parse(avro.Format, `{"type":"record","name":"R","fields":[`+fields+`]}`)
}

func Example() {
	old := record(`{"name":"id","type":"long"}`)
	changed := record(`{"name":"id","type":"long"},{"name":"note","type":"string"}`)
	history := compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 1, Schema: old}}}

	findings, _ := compat.Explain(changed, history)
	fmt.Println(findings[0].ErrorType, findings[0].Example != nil)
	fix, _ := compat.Mend(context.Background(), changed, history)
	fmt.Println(parse(avro.Format, fix.Text).Text())
	// Output:
	// READER_FIELD_MISSING_DEFAULT_VALUE true
	// {"type":"record","name":"R","fields":[{"name":"id","type":"long"},{"name":"note","type":["null","string"],"default":null}]}
}

func TestLevels(t *testing.T) {
	versions := []compat.Version{
		{Number: 3, Schema: parse(avro.Format, `"long"`)},
		{Number: 2, Schema: parse(avro.Format, `"int"`)},
		{Number: 1, Schema: parse(avro.Format, `"string"`)},
	}
	for _, test := range []struct{ level, text, want string }{
		{"none", `"boolean"`, ""},
		{"backward", `"double"`, ""},
		{"backward", `"int"`, "backward 3"},
		{"forward", `"int"`, ""},
		{"forward", `"double"`, "forward 3"},
		{"full", `"long"`, ""},
		{"full", `"boolean"`, "forward 3, backward 3"},
		{"backward_transitive", `"long"`, "backward 1"},
		{"backward_transitive", `["long","bytes"]`, ""},
		{"forward_transitive", `"long"`, "forward 2"},
		{"Full_Transitive", `"long"`, "forward 2"},
	} {
		level, err := compat.ParseLevel(test.level)
		if err != nil {
			t.Fatal(err)
		}
		findings, err := compat.Check(parse(avro.Format, test.text), compat.History{Level: level, Versions: versions})
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprint(f.Direction, " ", f.Version))
		}
		if strings.Join(got, ", ") != test.want || err != nil {
			t.Errorf("%s at %s: %q, %v, want %q", test.text, level, got, err, test.want)
		}
	}
}

func TestAnotherFormatIsIncompatibleAndHasNoFix(t *testing.T) {
	schema := parse(jsonschema.Format, `{}`)
	history := compat.History{Level: compat.Full, Versions: []compat.Version{{Number: 1, Schema: record("")}}}
	if findings, _ := compat.Explain(schema, history); len(findings) != 1 || findings[0].ErrorType != "" {
		t.Errorf("findings: %+v", findings)
	}
	if fix, err := compat.Mend(t.Context(), schema, history); fix != nil || err != nil {
		t.Errorf("fix: %+v, %v", fix, err)
	}
}

func TestAnUnknownLevelIsAnError(t *testing.T) {
	schema := parse(avro.Format, `"int"`)
	versions := []compat.Version{{Number: 1, Schema: parse(avro.Format, `"string"`)}}
	for _, level := range []compat.Level{"", "BACKWARDS", "_TRANSITIVE"} {
		history := compat.History{Level: level, Versions: versions}
		_, checkErr := compat.Check(schema, history)
		_, explainErr := compat.Explain(schema, history)
		_, warnErr := compat.Warnings(schema, history, false)
		_, mendErr := compat.Mend(t.Context(), schema, history)
		if checkErr == nil || explainErr == nil || warnErr == nil || mendErr == nil {
			t.Errorf("level %q: %v, %v, %v, %v; want four errors", level, checkErr, explainErr, warnErr, mendErr)
		}
	}
	findings, err := compat.Check(schema, compat.History{Level: "backward", Versions: versions})
	if len(findings) != 1 || err != nil {
		t.Errorf("a level in lower case: %+v, %v; want one finding", findings, err)
	}
}

func TestEveryFormatTreatsAnotherFormatAlike(t *testing.T) {
	var schemas []compat.Schema
	for _, format := range []compat.Format{avro.Format, jsonschema.Format, protobuf.Format} {
		schemas = append(schemas, parse(format, format.(compat.Presenter).Starter()))
	}
	for _, schema := range schemas {
		for _, old := range schemas {
			if old == schema {
				continue
			}
			c := compat.Comparison{Old: old, Direction: compat.OldReadsNew}
			pair := schema.Format().Name() + " against " + old.Format().Name()
			explainer := schema.(compat.Explainer)
			for _, compare := range []func(compat.Comparison) ([]compat.Finding, error){schema.Compare, explainer.Explain} {
				findings, err := compare(c)
				if len(findings) != 1 || findings[0].ErrorType != "" || findings[0].Direction != c.Direction || err != nil {
					t.Errorf("%s: findings %+v, %v", pair, findings, err)
				}
			}
			if repairs, err := explainer.Repairs(c); repairs != nil || err != nil {
				t.Errorf("%s: repairs %+v, %v", pair, repairs, err)
			}
			if warnings, err := explainer.Warn(c); warnings != nil || err != nil {
				t.Errorf("%s: warnings %+v, %v", pair, warnings, err)
			}
		}
	}
}

func TestAFixPassesTheWholeHistory(t *testing.T) {
	const a, b, c = `{"name":"a","type":"int"}`, `{"name":"b","type":"string"}`, `{"name":"c","type":"boolean"}`
	history := compat.History{
		Level:    compat.BackwardTransitive,
		Versions: []compat.Version{{Number: 2, Schema: record(a + "," + b)}, {Number: 1, Schema: record(a)}},
	}
	fix, err := compat.Mend(t.Context(), record(a+","+b+","+c), history)
	if fix == nil {
		t.Fatal("no fix: ", err)
	}
	if findings, _ := compat.Check(parse(avro.Format, fix.Text), history); len(findings) > 0 || fix.Revert {
		t.Errorf("%+v leaves %+v", fix, findings)
	}
}

func TestBudgetEndsACheck(t *testing.T) {
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	stopped := map[*compat.Budget]error{
		compat.NewBudget(t.Context(), 0): compat.ErrBudget,
		compat.NewBudget(gone, 100):      context.Canceled,
	}
	for budget, want := range stopped {
		versions := []compat.Version{{Number: 1, Schema: record(`{"name":"a","type":"int"}`)}}
		history := compat.History{Level: compat.Backward, Versions: versions, Budget: budget}
		if _, err := compat.Check(record(`{"name":"a","type":"long"}`), history); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
