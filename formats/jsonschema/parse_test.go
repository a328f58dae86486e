package jsonschema_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
)

func TestStoredText(t *testing.T) {
	for _, c := range []struct{ text, stored, normalized string }{
		{"\uFEFF{\r\n \"b\" : 1, \"a\" : [2, 1]\r\n}", `{"b":1,"a":[2,1]}`, `{"a":[2,1],"b":1}`},
		{`{"x":1,"y":2,"x":{"n":NaN,"m":"\/\u00e9\u001f"}} and more`, `{"x":{"n":"NaN","m":"/é\u001F"},"y":2}`, `{"x":{"m":"/é\u001F","n":"NaN"},"y":2}`},
		{`{"enum":[2.50,3e-4,4e-7,5e3,1.20e1,7e0,-0,-0.00,9e999999999]}`, `{"enum":[2.50,0.0003,4E-7,5E+3,12.0,7,0,0.00,9E+999999999]}`, ""},
		{` true `, `true`, ""},
	} {
		schema := parse(t, c.text)
		if c.normalized == "" {
			c.normalized = c.stored
		}
		normalized, _ := schema.Normalized()
		rendered, _ := schema.Render("resolved")
		if schema.Text() != c.stored || rendered != c.stored || normalized != c.normalized {
			t.Errorf("%s is stored as %s and normalized to %s", c.text, schema.Text(), normalized)
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(text string) [32]byte { return parse(t, text).Fingerprint() }
	if plain := of(`{"a":1,"b":"c"}`); plain != of(`{ "a": 1, "b": "\u0063" }`) || plain == of(`{"b":"c","a":1}`) || plain == of(`{"a":1.0,"b":"c"}`) {
		t.Error("only white space and escapes may be ignored")
	}
}

func TestAccepts(t *testing.T) {
	for name, src := range map[string]compat.Source{
		"empty and repeating lists":      source(`{"type":["null","null"],"enum":[],"anyOf":[],"required":["a","a"],"minItems":-1}`),
		"later keywords in draft 4":      source(`{D4,"contains":1,"propertyNames":1,"if":1,"$id":1,"exclusiveMinimum":true}`),
		"conditions in draft 6":          source(`{D6,"if":1,"readOnly":1}`),
		"classic siblings of a $ref":     source(`{"$ref":"#","type":"none"}`),
		"classic unused definition":      source(`{"definitions":{"a":{"type":"none"}}}`),
		"classic property named $id":     source(`{"properties":{"$id":"x"}}`),
		"modern count that is cut":       source(`{D20,"maxLength":1e30,"minLength":1.5,"multipleOf":0}`),
		"modern unknown keywords":        source(`{D19,"additionalItems":1,"dependencies":1,"then":1,"$recursiveRef":1}`),
		"definitions found under $defs":  source(`{D20,"$ref":"#/$defs/a","definitions":{"a":true}}`),
		"escaped pointer":                source(`{"$ref":"#/x/a+b~1%7E0/1","x":{"a b/~":[1,{}]}}`),
		"classic id as anchor":           source(`{"not":{"$ref":"#a"},"definitions":{"x":{"$id":"#a"}}}`),
		"modern anchor in a resource":    source(`{D20,"$ref":"in.json#a","$defs":{"x":{"$id":"in.json","items":{"$anchor":"a"}}}}`),
		"$dynamicRef without recursion":  source(`{D20,"items":{"$dynamicRef":"#a","minProperties":1},"$defs":{"x":{"$dynamicAnchor":"a","properties":{"b":{}}}}}`),
		"standard meta-schema":           source(`{"$ref":"http://json-schema.org/draft-07/schema#"}`),
		"classic name under the root id": source(`{"$id":"http://example.com/a/b.json","$ref":"../c.json"}`, "/c.json", `{}`),
		"classic name beside a referrer": source(`{"$ref":"a/mid.json"}`, "a/leaf.json", `{}`, "a/mid.json", `{"$ref":"leaf.json"}`),
		"modern name as written":         source(`{D20,"$ref":"./a/mid.json"}`, "leaf.json", `true`, "a/mid.json", `{"$ref":"leaf.json"}`),
		"reference in its own draft":     source(`{"$ref":"a"}`, "a", `{D4,"exclusiveMaximum":true}`),
		"nesting of 500":                 source(strings.Repeat(`{"not":`, 500) + "true" + strings.Repeat("}", 500)),
	} {
		if _, err := jsonschema.Format.Parse(t.Context(), src); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefuses(t *testing.T) {
	overlapping := `{"x":` + strings.Repeat(`{"not":`, 400) + `{"title":"` + strings.Repeat("long", 2000) + `"}` + strings.Repeat("}", 400) + `,"allOf":[`
	for i := range 400 {
		overlapping += `{"$ref":"#/x` + strings.Repeat("/not", i) + `"},`
	}
	overlapping += "{}]}"
	for _, c := range []struct {
		src  compat.Source
		want string
	}{
		{source("{\r\n  \"é\": 1, \"type\": \"int\"\r\n}"), `line 2, column 19: "int" is not a type`},
		{source(`[]`), "a schema must be an object"},
		{source(`{"$schema":4}`), "$schema must be a string"},
		{source(`{"type":"string","required":true}`), "required must be an array"},
		{source(`{"minItems":2.0}`), "fits 32 bits"},
		{source(`{"multipleOf":0.0}`), "must not be 0"},
		{source(`{"exclusiveMaximum":true}`), "must be a number"},
		{source(`{D4,"exclusiveMaximum":1}`), "must be a boolean"},
		{source(`{D4,"items":false}`), "in draft 4"},
		{source(`{D19,"items":[]}`), "prefixItems"},
		{source(`{"$ref":"#","title":1}`), "title must be a string"},
		{source(`{"$id":"a|b"}`), "percent-encoded"},
		{source(`{"patternProperties":{"(":{}}}`), "not closed"},
		{source(`{D20,"$defs":{"unused":{"enum":1}}}`), "enum must be an array"},
		{source(`{D20,"not":{"$schema":"https://example.com/mine"}}`), "standard draft"},
		{source(`{"$ref":""}`), "is empty"},
		{source(`{"$ref":"#/a%2"}`), "hexadecimal"},
		{source(`{"$ref":"#/definitions/a","$defs":{"a":{}}}`), "points at nothing"},
		{source(`{"$ref":"#/a","a":1}`), "points at a number"},
		{source(`{D20,"$ref":"#gone"}`), "points at nothing"},
		{source(`{D20,"not":{"$anchor":"a"},"items":{"$anchor":"a"}}`), "the same $anchor"},
		{source(`{D20,"definitions":{"a":{"$id":"a"}}}`), "rename definitions to $defs"},
		{source(`{D20,"$dynamicAnchor":"a","items":{"$dynamicRef":"#a"}}`), "recursion through $dynamicRef"},
		{source(`{"$ref":"./a"}`, "a", `{}`), "not among the schema's references"},
		{source(`{D20,"$ref":"urn:a"}`, "a", `{"$id":"urn:a"}`), "not among the schema's references"},
		{source(`{}`, "a b", `{}`), `in reference "a b": the name`},
		{source(`{}`, "a", `true`), "must be an object"},
		{source(`{"$ref":"a"}`, "a", "{\n\"type\":1}"), `in reference "a": line 2, column 8`},
		{source(`{D4,"$ref":"a"}`, "a", `{D20}`), "only refer to drafts 4, 6 and 7"},
		{compat.Source{Text: `{"properties":{"$$a":{}}}`, ValidateFields: true}, "line 1, column 16: validateFields"},
		{source(strings.Repeat("[", 1001)), "limit of 1000"},
		{source(doubling("", 6000, "{}")), "limit of 10000"},
		{source(`{"anyOf":[` + strings.Repeat("{},", 500_000) + `{}]}`), "limit of 500000"},
		{source(overlapping), "overlap too much"},
	} {
		_, err := jsonschema.Format.Parse(t.Context(), c.src)
		if _, ok := errors.AsType[*compat.ParseError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Parse(%.80s) = %v, want %q", c.src.Text, err, c.want)
		}
	}
}

func TestParseEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := jsonschema.Format.Parse(ctx, compat.Source{Text: wide(2000, "{}"), Lenient: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLenientTakesAnyJSON(t *testing.T) {
	broken := parseSource(t, compat.Source{Text: `{ "type": "int" }`, Lenient: true})
	findings, err := compat.Explain(parse(t, `{}`), history(compat.Backward, broken))
	if broken.Text() != `{"type":"int"}` || err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, `"int" is not a type`) {
		t.Errorf("stored %s, found %v, %v", broken.Text(), findings, err)
	}
	if _, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: `{`, Lenient: true}); err == nil {
		t.Error("a text that is no JSON was accepted")
	}
	if _, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: broken.Text(), Lenient: true, Unvalidated: true}); err == nil {
		t.Error("switching validateNewSchemas off let it through")
	}
}

func TestNothingIsLoaded(t *testing.T) {
	const rejectsAll = `{"not":{}}`
	t.Chdir(t.TempDir())
	file, _ := filepath.Abs("own.json")
	if err := os.WriteFile(file, []byte(rejectsAll), 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	for _, url := range []string{"own.json", "file://" + filepath.ToSlash(file), server.URL + "/own.json"} {
		for _, dialect := range []string{"", "D20,"} {
			if _, err := jsonschema.Format.Parse(t.Context(), source(`{`+dialect+`"$ref":"`+url+`"}`)); err == nil {
				t.Errorf("a $ref to %s was resolved", url)
			}
		}
		// The validator would load both of these, and fail or reject the record.
		schema := parse(t, `{"$schema":"`+url+`","$id":"`+url+`","maxLength":1,"definitions":{"unused":{"$ref":"`+url+`"}}}`)
		findings, err := compat.Explain(parse(t, `{"maxLength":0}`), history(compat.Backward, schema))
		if err != nil || len(findings) != 1 || findings[0].Example == nil {
			t.Errorf("with %s: %v, %v", url, findings, err)
		}
	}
}

func TestOutline(t *testing.T) {
	got, err := jsonschema.Format.Outline(`{"$id":"order.json#","properties":{"a":{"$ref":"b.json#/x"},"default":{"$ref":"c.json"},
		"d":{"$ref":"b.json"},"e":{"$ref":"#/properties/a"}},"default":{"$ref":"data.json"}}`)
	if want := (compat.Outline{Defines: []string{"order.json"}, Needs: []string{"b.json", "c.json"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFieldNames(t *testing.T) {
	if got := parse(t, `{"properties":{"b":{"properties":{"c":{}}},"a":true}}`).FieldNames(); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("got %v", got)
	}
}
