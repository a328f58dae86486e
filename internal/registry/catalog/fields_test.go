package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// describe gives the fields of the first version.
func describe(t *testing.T, versions ...registry.Version) FieldList {
	t.Helper()
	return read(t.Context(), t, filled(t, versions...), func(v *registry.View) (FieldList, error) {
		first, err := v.Version(versions[0].Subject, 1, false)
		if err != nil {
			return FieldList{}, err
		}
		return Fields(v, first)
	})
}

// outline writes each record as "name{field>record field=symbol}", with a star if it is imported.
func outline(fields FieldList) string {
	members := func(m Members) (text string) {
		for _, index := range m.Records {
			text += fmt.Sprint(">", index)
		}
		for _, symbol := range m.Symbols {
			text += "=" + symbol
		}
		return text
	}
	parts := []string{members(fields.Members)}
	for _, record := range fields.Records {
		var names []string
		for _, field := range record.Fields {
			names = append(names, field.Name+members(field.Members))
		}
		if record.Imported {
			record.Name += "*"
		}
		parts = append(parts, fmt.Sprintf("%s{%s}", record.Name, strings.Join(names, " ")))
	}
	return strings.Join(parts, " ")
}

func TestFields(t *testing.T) {
	for name, c := range map[string]struct {
		versions []registry.Version
		want     string
	}{
		"a primitive": {[]registry.Version{version("s", `"int"`)}, ""},
		"an enum":     {[]registry.Version{version("s", `{"type":"enum","name":"E","symbols":["A","B"]}`)}, "=A=B"},
		"a recursive record": {[]registry.Version{
			version("s", `{"type":"record","name":"Tree","fields":[{"name":"kids","type":{"type":"map","values":{"type":"array","items":"Tree"}}}]}`),
		}, ">0 Tree{kids>0}"},
		"a union of enums": {[]registry.Version{version("s", `{"type":"record","name":"R","fields":[{"name":"e","type":[
			{"type":"enum","name":"E","symbols":["A"]},{"type":"enum","name":"F","symbols":["B"]}]}]}`)}, ">0 R{e=A=B}"},
		"an Avro reference": {[]registry.Version{
			version("s", `["null","Money",`+avro("Note", "text")+`]`, "Money"), version("Money", avro("Money", "cents")),
		}, ">0>1 Money*{cents} Note{text}"},
		"a Protobuf import": {[]registry.Version{
			typed("PROTOBUF", version("s", `syntax = "proto3"; import "m.proto"; message A { repeated M m = 1; } message B { int32 n = 1; }`, "m.proto")),
			typed("PROTOBUF", version("m.proto", `syntax = "proto3"; message M { int64 cents = 1; }`)),
		}, ">0 A{m>2} B{n} M*{cents}"},
		"a nested message that no field uses": {[]registry.Version{
			typed("PROTOBUF", version("s", `syntax = "proto3"; message A { message B { int32 n = 1; } }`)),
		}, ">0 A{} A.B{n}"},
		"JSON branches and definitions": {[]registry.Version{
			typed("JSON", version("s", `{"properties":{"id":{}},"oneOf":[{"properties":{"card":{}}}],"$defs":{"D":{"properties":{"d":{}}}}}`)),
		}, ">0>1 object{id} object (oneOf 1){card} D{d}"},
		"JSON objects without names": {[]registry.Version{
			typed("JSON", version("s", `{"type":"object","properties":{"a":{"type":"object","properties":{"b":{"type":"object","properties":{"c":{"$ref":"m.json"}}}}}}}`, "m.json")),
			typed("JSON", version("m.json", `{"type":"object","properties":{"cents":{"type":"integer"}}}`)),
		}, ">0 object{a>1} a{b>2} a.b{c>3} m.json*{cents}"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(describe(t, c.versions...)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAWideUnionKeepsEveryBranch(t *testing.T) {
	got := describe(t, version("s", "["+strings.Join(numbered(avro("Event%d", "id"), 300), ",")+"]"))
	if len(got.Records) != 300 || len(got.Members.Records) != 300 || got.Truncated {
		t.Errorf("got %d records, %d of them at the root, truncated: %v", len(got.Records), len(got.Members.Records), got.Truncated)
	}
}

func TestWhatADescriptionLeavesOutIsMarked(t *testing.T) {
	enum := describe(t, version("s", `{"type":"enum","name":"E","symbols":[`+strings.Join(numbered(`"S%d"`, maxSymbols+7), ",")+"]}"))
	if len(enum.Members.Symbols) != maxSymbols || enum.Members.MoreSymbols != 7 {
		t.Errorf("got %d symbols and %d more", len(enum.Members.Symbols), enum.Members.MoreSymbols)
	}
	for count, truncated := range map[int]bool{maxFields: false, maxFields + 1: true} {
		got := describe(t, version("s", avro("Wide", numbered("f%d", count)...)))
		if len(got.Records[0].Fields) != maxFields || got.Truncated != truncated {
			t.Errorf("of %d fields got %d, truncated: %v", count, len(got.Records[0].Fields), got.Truncated)
		}
	}
}

func TestEnumsOneofsAndAttributesAreListed(t *testing.T) {
	got := model.Encode(describe(t, typed("PROTOBUF", version("s", `syntax = "proto3";
		message A { reserved 2; oneof pay { string card = 1 [deprecated = true]; } } enum State { NEW = 0; }`))))
	for _, want := range []string{
		`"oneof":"pay","attributes":[{"name":"option deprecated","value":"true"}]`,
		`"attributes":[{"name":"reserved 2"}]`,
		`"enums":[{"name":"State","values":[{"name":"NEW","number":0}]}]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}
