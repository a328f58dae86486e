package avro_test

import (
	"context"
	"fmt"
	"log"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
)

func Example() {
	ctx := context.Background()
	parse := func(text string) compat.Schema {
		schema, err := avro.Format.Parse(ctx, compat.Source{Text: text})
		if err != nil {
			log.Fatal(err)
		}
		return schema
	}
	v1 := parse(`{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}`)
	v2 := parse(`{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}, {"name": "note", "type": "string"}]}`)
	history := compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 1, Schema: v1}}}

	findings, err := compat.Explain(v2, history)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(findings[0].ErrorType, findings[0].Path)
	fmt.Println(findings[0].Cause)
	fmt.Println(findings[0].Example.JSON)

	fix, err := compat.Mend(ctx, v2, history)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fix.Text)
	// Output:
	// READER_FIELD_MISSING_DEFAULT_VALUE /fields/1
	// Order.note has no default in the new schema, and the old schema does not write it.
	// {"id":1}
	// {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}, {"name": "note", "type": ["null", "string"], "default": null}]}
}
