package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// format writes schemas of 1 to 2 KB. Each version up to the tenth adds a field,
// and the salt makes a schema new without making it incompatible.
type format struct {
	name, schemaType string
	text             func(subject, fields, salt int) string
}

var (
	avro = format{"Avro", "AVRO", func(subject, fields, salt int) string {
		kinds := []string{`["null","string"],"default":null`, `"long","default":0`, `{"type":"array","items":"int"},"default":[]`, `"double","default":0.0`}
		return fmt.Sprintf(`{"type":"record","name":"Event%d","namespace":"com.example.bench","doc":"Revision %d","fields":[%s]}`, subject, salt,
			join(fields+6, ",", func(i int) string {
				return fmt.Sprintf(`{"name":"attribute_%02d","type":%s}`, i, kinds[i%len(kinds)])
			}))
	}}
	protobuf = format{"Protobuf", "PROTOBUF", func(subject, fields, salt int) string {
		kinds := []string{"string", "int64", "repeated int32", "optional double"}
		return fmt.Sprintf("syntax = \"proto3\";\npackage com.example.bench;\n\noption java_outer_classname = \"Revision%d\";\n\nmessage Event%d {\n%s}\n", salt, subject,
			join(fields+18, "", func(i int) string {
				return fmt.Sprintf("  %s event_attribute_%02d = %d;\n", kinds[i%len(kinds)], i, i+1)
			}))
	}}
	jsonSchema = format{"JSON Schema", "JSON", func(subject, fields, salt int) string {
		kinds := []string{`"type":"string","maxLength":200`, `"type":"integer","minimum":0`, `"type":"array","items":{"type":"integer"}`, `"type":"number"`}
		return fmt.Sprintf(`{"type":"object","title":"Event%d","description":"Revision %d","additionalProperties":false,"properties":{%s}}`, subject, salt,
			join(fields+10, ",", func(i int) string {
				return fmt.Sprintf(`"attribute_%02d":{%s}`, i, kinds[i%len(kinds)])
			}))
	}}
)

func join(count int, separator string, item func(int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

// body is the request for a version of a subject. Any number gives a schema
// that is compatible with all lower ones.
func (f format) body(subject, version int) []byte {
	body, _ := json.Marshal(struct {
		Type string `json:"schemaType"`
		Text string `json:"schema"`
	}{f.schemaType, f.text(subject, 10+min(version, versionsEach), version)})
	return body
}
