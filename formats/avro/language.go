package avro

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Languages implements [compat.Translator].
func (format) Languages() []compat.Language {
	return []compat.Language{
		{Title: "Avro IDL", Extensions: []string{".avdl"}, Recognize: idl.Recognize, Read: idl.Read},
		{Title: "Avro protocol", Extensions: []string{".avpr"}, Recognize: idl.RecognizeProtocol, Read: idl.ReadProtocol},
	}
}

// Recognize implements [compat.Recognizer]. It asks for something that only Avro has,
// since a text such as {"type":"string"} is a JSON Schema too.
func (format) Recognize(text string) bool {
	root, err := jsontree.Parse(text, jsonOptions)
	return err == nil && onlyAvro(root)
}

func onlyAvro(v jsontree.Value) bool {
	for _, branch := range v.Elements() {
		if onlyAvro(branch) {
			return true
		}
	}
	hasName := v.Get("name").Kind() == jsontree.String
	switch keyword := v.Get("type").Str(); keyword {
	case "record", "error":
		return hasName && v.Get("fields").Kind() == jsontree.Array
	case "enum":
		return hasName && v.Get("symbols").Kind() == jsontree.Array
	case "fixed":
		return hasName && v.Get("size").Kind() == jsontree.Number
	case "array":
		return primitiveNamed(v.Get("items").Str()) != nil || onlyAvro(v.Get("items"))
	case "map":
		return primitiveNamed(v.Get("values").Str()) != nil || onlyAvro(v.Get("values"))
	default:
		return primitiveNamed(keyword) != nil && v.Get("logicalType").Exists()
	}
}
