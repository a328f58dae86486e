package jsonschema_test

import (
	"context"
	"fmt"
	"log"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
)

func Example() {
	parse := func(text string) compat.Schema {
		schema, err := jsonschema.Format.Parse(context.Background(), compat.Source{Text: text})
		if err != nil {
			log.Fatal(err)
		}
		return schema
	}
	first := parse(`{"type": "object", "properties": {"status": {"enum": ["new", "paid"]}}}`)
	second := parse(`{"type": "object", "properties": {"status": {"enum": ["new", "settled"]}}}`)
	history := compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 1, Schema: first}}}

	findings, err := compat.Explain(second, history)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(findings[0].ErrorType, findings[0].Path)
	fmt.Println(findings[0].Cause)
	fmt.Println(findings[0].Example.JSON)

	fix, err := compat.Mend(context.Background(), second, history)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fix.Text)
	// Output:
	// ENUM_ARRAY_CHANGED #/properties/status/enum
	// In status, the new schema lacks "paid", which the old schema allows, and has "settled" instead.
	// {"status":"paid"}
	// {"type": "object", "properties": {"status": {"enum": ["new", "settled", "paid"]}}}
}
