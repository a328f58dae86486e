package descriptor

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// The numbers of confluent.Meta, which the options messages hold as an
// unknown field.
const (
	metaExtension = 1088

	metaDoc    = 1
	metaParams = 2
	metaTags   = 3
	metaRules  = 4
)

// The string fields of a parameter and of a rule, numbered from 1.
var (
	paramFields = []string{"key", "value"}
	ruleFields  = []string{"name", "doc", "expr", "sql"}
)

// delimited lists the values of the length-delimited fields with the wanted number. It stops
// at the first malformed field.
func delimited(raw []byte, wanted protowire.Number) [][]byte {
	var values [][]byte
	for len(raw) > 0 {
		number, wire, length := protowire.ConsumeField(raw)
		if length < 0 {
			break
		}
		if number == wanted && wire == protowire.BytesType {
			values = append(values, contents(raw))
		}
		raw = raw[length:]
	}
	return values
}

// lastString reads a string field. If the field occurs more than once, the last value counts.
func lastString(raw []byte, number protowire.Number) tree.Value {
	if values := delimited(raw, number); len(values) > 0 {
		return quoted(string(values[len(values)-1]))
	}
	return quoted("")
}

// readMeta decodes confluent.Meta from the unknown fields of an options message, as a literal.
func readMeta(unknown []byte) tree.Value {
	var raw []byte
	for _, piece := range delimited(unknown, metaExtension) {
		raw = append(raw, piece...)
	}
	meta := tree.Value{Kind: tree.Literal}
	if doc := lastString(raw, metaDoc); doc.Text != "" {
		meta.Items = append(meta.Items, doc.Keyed("doc"))
	}
	addList := func(key string, number protowire.Number, read func([]byte) tree.Value) {
		list := tree.Value{Kind: tree.List}
		for _, element := range delimited(raw, number) {
			list.Items = append(list.Items, read(element))
		}
		if len(list.Items) > 0 {
			meta.Items = append(meta.Items, list.Keyed(key))
		}
	}
	addList("params", metaParams, readParam)
	addList("tags", metaTags, func(tag []byte) tree.Value { return quoted(string(tag)) })
	addList("rules", metaRules, readRule)
	return meta
}

// readParam decodes one key and value of a meta option's params.
func readParam(raw []byte) tree.Value {
	first, second := lastString(raw, 1).Keyed("key"), lastString(raw, 2).Keyed("value")
	if first.Text == "precision" || first.Text == "scale" {
		first, second = second, first // Confluent stores these two with the value first.
	}
	return tree.Value{Kind: tree.Literal, Items: []tree.Value{first, second}}
}

// readRule decodes one of a meta option's rules, leaving out its empty fields.
func readRule(raw []byte) tree.Value {
	rule := tree.Value{Kind: tree.Literal}
	for i, name := range ruleFields {
		if value := lastString(raw, protowire.Number(i+1)); value.Text != "" {
			rule.Items = append(rule.Items, value.Keyed(name))
		}
	}
	return rule
}

// appendDelimited appends a length-delimited field to raw.
func appendDelimited(raw []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(raw, number, protowire.BytesType), value)
}

// writeMeta encodes a literal from [tree.Meta], and nothing for an empty one.
func writeMeta(meta tree.Value) []byte {
	if len(meta.Items) == 0 {
		return nil
	}
	raw := writeStrings(meta, []string{"doc"})
	for _, param := range meta.Get("params") {
		raw = appendDelimited(raw, metaParams, writeStrings(param, paramFields))
	}
	for _, tag := range meta.Get("tags") {
		raw = appendDelimited(raw, metaTags, []byte(tag.Text))
	}
	for _, rule := range meta.Get("rules") {
		raw = appendDelimited(raw, metaRules, writeStrings(rule, ruleFields))
	}
	return appendDelimited(nil, metaExtension, raw)
}

// writeStrings encodes a literal's values as string fields, numbered from 1 in the order of
// fields.
func writeStrings(literal tree.Value, fields []string) []byte {
	var raw []byte
	for i, name := range fields {
		if value := literal.GetText(name); value != "" {
			raw = appendDelimited(raw, protowire.Number(i+1), []byte(value))
		}
	}
	return raw
}
