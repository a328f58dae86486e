package protobuf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

func Example() {
	parse := func(text string) compat.Schema {
		schema, err := protobuf.Format.Parse(context.Background(), compat.Source{Text: text})
		if err != nil {
			log.Fatal(err)
		}
		return schema
	}
	old := parse(`syntax = "proto3"; message Parcel { int32 grams = 1; }`)
	changed := parse(`syntax = "proto3"; message Parcel { sint32 grams = 1; }`)

	history := compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 1, Schema: old}}}
	findings, err := compat.Check(changed, history)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(findings[0].ErrorType, findings[0].Path)
	// Output:
	// FIELD_SCALAR_KIND_CHANGED #/Parcel/1
}
