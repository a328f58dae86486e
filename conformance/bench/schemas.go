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
	// intact is a part of each text, and broken what makes the text incompatible in its place.
	intact, broken string
	// checkTarget is the target for checking a new schema.
	checkTarget float64
}

var (
	avro = format{
		name: "Avro", schemaType: "AVRO", text: avroText,
		intact: `"double","default":0.0`, broken: `"boolean","default":false`, checkTarget: 5,
	}
	protobuf = format{
		name: "Protobuf", schemaType: "PROTOBUF", text: protobufText,
		intact: "int64", broken: "string", checkTarget: 6,
	}
	jsonSchema = format{
		name: "JSON Schema", schemaType: "JSON", text: jsonSchemaText,
		intact: `"number"`, broken: `"boolean"`, checkTarget: 5,
	}
)

func avroText(subject, fields, salt int) string {
	const layout = `{"type":"record","name":"Event%d","namespace":"com.example.bench","doc":"Revision %d","fields":[%s]}`
	kinds := []string{
		`["null","string"],"default":null`,
		`"long","default":0`,
		`{"type":"array","items":"int"},"default":[]`,
		`"double","default":0.0`,
	}
	list := join(fields+6, ",", func(i int) string {
		return fmt.Sprintf(`{"name":"attribute_%02d","type":%s}`, i, kinds[i%len(kinds)])
	})
	return fmt.Sprintf(layout, subject, salt, list)
}

func protobufText(subject, fields, salt int) string {
	const layout = `syntax = "proto3";
package com.example.bench;

option java_outer_classname = "Revision%d";

message Event%d {
%s}
`
	kinds := []string{"string", "int64", "repeated int32", "optional double"}
	list := join(fields+18, "", func(i int) string {
		return fmt.Sprintf("  %s event_attribute_%02d = %d;\n", kinds[i%len(kinds)], i, i+1)
	})
	return fmt.Sprintf(layout, salt, subject, list)
}

func jsonSchemaText(subject, fields, salt int) string {
	const layout = `{"type":"object","title":"Event%d","description":"Revision %d",` +
		`"additionalProperties":false,"properties":{%s}}`
	kinds := []string{
		`"type":"string","maxLength":200`,
		`"type":"integer","minimum":0`,
		`"type":"array","items":{"type":"integer"}`,
		`"type":"number"`,
	}
	list := join(fields+10, ",", func(i int) string {
		return fmt.Sprintf(`"attribute_%02d":{%s}`, i, kinds[i%len(kinds)])
	})
	return fmt.Sprintf(layout, subject, salt, list)
}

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
	fields := 10 + min(version, versionsEach)
	return f.encode(f.text(subject, fields, version))
}

// breakingBody is the request for a subject's last seeded version, with one field of another type.
func (f format) breakingBody(subject int) []byte {
	text := f.text(subject, 10+versionsEach, versionsEach)
	return f.encode(strings.Replace(text, f.intact, f.broken, 1))
}

func (f format) encode(text string) []byte {
	body, _ := json.Marshal(struct {
		Type string `json:"schemaType"`
		Text string `json:"schema"`
	}{Type: f.schemaType, Text: text})
	return body
}
