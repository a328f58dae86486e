package migrate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLogicalPolicyIsKept(t *testing.T) {
	t.Parallel()
	const logical = `"compatibilityPolicy":"LOGICAL"`
	source := dump(t, schemaLine("s", 1, 1, `"int"`), `{"keytype":"CONFIG","subject":"s"}	{"compatibilityLevel":"FULL",`+logical+`}`)
	to := start(t)
	mentions(t, succeed(t, source, to.via()).Notes, "`tables` policy")
	to.must(`PUT /config/s {"compatibility":"NONE",` + logical + `}`)
	to.expect("GET /config/s", logical)
	to.expect(`PUT /config/other {`+logical+`}`, "use STRICT or LENIENT")

	next := start(t)
	succeed(t, to.source(confluent), next.via())
	next.expect("GET /config/s", logical)
}

func TestJSONSchemasThatKarapaceSortedGetANote(t *testing.T) {
	t.Parallel()
	const isJSON = `"schemaType":"JSON"`
	const written = `{"type":"object","properties":{"z":{"type":"number"},"a":{"type":"string"}}}`
	sorted := schemaLine("s", 1, 1, `{"properties":{"a":{"type":"string"},"z":{"type":"number"}},"type":"object"}`, isJSON)
	to := start(t)
	mentions(t, succeed(t, dump(t, sorted), to.via()).Notes, `{"normalize":true}`)
	lookup := fmt.Sprintf(`POST /subjects/s {"schema":%q,%s}`, written, isJSON)
	to.expect(lookup, "40403")
	to.must(`PUT /config/s {"normalize":true}`)
	to.expect(lookup, `"id":1,`)

	notes := succeed(t, dump(t, sorted, schemaLine("t", 1, 2, written, isJSON)), start(t).via()).Notes
	if strings.Contains(fmt.Sprint(notes), "Karapace") {
		t.Errorf("a source that keeps the order of keys gets the notes %q", notes)
	}
}
