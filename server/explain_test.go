package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func avroRecord(fields ...string) string {
	return `{"type":"record","name":"R","fields":[` + strings.Join(fields, ",") + `]}`
}

const (
	idField     = `{"name":"id","type":"long"}`
	millisField = `{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}}`
	microsField = `{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}}`
)

func TestRefusalsCarryTheShortForm(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions " + schemaBody(avroRecord(idField)))
	body := schemaBody(avroRecord(idField, `{"name":"note","type":"string"}`))
	for _, line := range []string{"POST /subjects/s/versions ", "POST /compatibility/subjects/s/versions?verbose=true "} {
		_, answer := c.do(line + body)
		confluents, ours, _ := strings.Cut(answer, "compatibility: 'BACKWARD'}")
		for _, part := range []string{"cannot read records written with version 1", `{example: '{\"id\":1}'}`, "{fix: 'let R.note be null", "{safety: 'safe'}"} {
			if !strings.Contains(ours, part) || !strings.Contains(confluents, "{oldSchemaVersion: 1}") {
				t.Errorf("%s: %s lacks %s after Confluent's entries", line, answer, part)
			}
		}
	}
	c.expect("POST /compatibility/subjects/s/versions?verbose=true "+schemaBody(avroRecord()), http.StatusOK, `"messages":[]`)
}

func TestARefusalLeadsWithItsCauseAndKeepsIt(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions " + schemaBody(avroRecord(idField)))
	const lead = `"message":"R.note has no default in the new schema`
	c.expect("POST /subjects/s/versions "+schemaBody(avroRecord(idField, `{"name":"note","type":"string"}`)), http.StatusConflict, lead)
	c.expect("GET /ext/v1/subjects/s/refusals", http.StatusOK, lead)
	c.expect("GET /ext/v1/subjects/s/refusals", http.StatusOK, "fix (safe): let R.note be null")
}

func TestTheShortFormIsBoundedAndHoldsNoToken(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	object := func(kind string) string {
		var properties []string
		for i := range 200 {
			properties = append(properties, fmt.Sprintf(`"{errorType:'FAKE'}\n%s%d":{"type":%q}`, strings.Repeat("x", 100), i, kind))
		}
		return schemaBody(`{"type":"object","properties":{`+strings.Join(properties, ",")+`}}`, `"schemaType":"JSON"`)
	}
	c.must("POST /subjects/s/versions " + object("string"))
	_, answer := c.do("POST /subjects/s/versions " + object("integer"))
	if _, ours, _ := strings.Cut(answer, "compatibility: 'BACKWARD'}"); !strings.Contains(ours, "FAKE") || strings.Contains(ours, "errorType") || len(ours) > 8<<10 {
		t.Errorf("the short form has %d bytes: %s", len(ours), ours)
	}
}

func TestAMissNamesTheNearestVersion(t *testing.T) {
	const (
		name       = `{"name":"name","type":"string"}`
		proto      = `"schemaType":"PROTOBUF"`
		jsonSchema = `"schemaType":"JSON"`
		// descriptor is protoText as a FileDescriptorProto.
		protoText  = `syntax = "proto3"; message A { B b = 1; } message B {}`
		descriptor = "CgdhLnByb3RvIhIKAUESDQoBYhgBIAEoCzICLkIiAwoBQmIGcHJvdG8z"
	)
	for title, test := range map[string]struct {
		query, stored, sent string
		parts               []string
	}{
		"Java's strings": {"", schemaBody(avroRecord(name)), schemaBody(avroRecord(`{"name":"name","type":{"type":"string","avro.java.string":"String"}}`)),
			[]string{"avro.java.string", "avro.remove.java.properties=true"}},
		"Java's strings in the stored one": {"", schemaBody(avroRecord(`{"name":"name","type":{"type":"string","avro.java.string":"String"}}`)), schemaBody(avroRecord(name)),
			[]string{"/fields/name/type/avro.java.string is absent here", "use.schema.id=1."}},
		"a doc": {"", schemaBody(avroRecord(idField, name)), schemaBody(avroRecord(idField, `{"name":"name","type":"string","doc":"errorType"}`)),
			[]string{`in 1 place: /fields/name/doc is \"error\\u0054ype\" here and absent there`}},
		"key order": {"?normalize=true", schemaBody(`{"type":"string","minLength":1}`, jsonSchema), schemaBody(`{"type":"string","minLength":1}`, jsonSchema),
			[]string{"the order of its keys", "Set normalize.schemas=true"}},
		"key order in the stored one": {"", schemaBody(`{"type":"string","minLength":1}`, jsonSchema), schemaBody(`{"minLength":1,"type":"string"}`, jsonSchema),
			[]string{"the order of its keys", "was not stored normalized"}},
		"a descriptor": {"", schemaBody(protoText, proto), schemaBody(descriptor, proto), []string{"descriptor", "normalize.schemas=true"}},
		"a line":       {"", schemaBody(protoText, proto), schemaBody(strings.Replace(protoText, "b = 1", "c = 1", 1), proto), []string{"c = 1;` is only here"}},
		"metadata":     {"", schemaBody(`"int"`), schemaBody(`"int"`, `"metadata":{"properties":{"a":"b"}}`), []string{"differs in its metadata"}},
	} {
		t.Run(title, func(t *testing.T) {
			c := caller{t: t, server: start(t, Config{})}
			far := schemaBody(avroRecord(millisField, `{"name":"x","type":"int"}`, `{"name":"y","type":"int"}`))
			c.must(`PUT /config {"compatibility":"NONE"}`, "POST /subjects/s/versions"+test.query+" "+test.stored, "POST /subjects/s/versions "+far)
			for _, part := range append(test.parts, `"error_code":40403`, "nearest is version 1 ") {
				c.expect("POST /subjects/s "+test.sent, http.StatusNotFound, part)
			}
		})
	}
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions "+schemaBody(`"int"`), "POST /subjects/s/versions "+schemaBody(`"long"`), "DELETE /subjects/s/versions/1")
	c.expect("POST /subjects/s "+schemaBody(`"int"`), http.StatusNotFound, "soft-deleted. Add ?deleted=true")
	c.expect("POST /subjects/s "+schemaBody(`"double"`), http.StatusNotFound, "use.latest.version=true")
}

func TestPolicies(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	millis, micros := schemaBody(avroRecord(millisField)), schemaBody(avroRecord(microsField))
	const refuse = ` {"refuse":["time-unit-changed"]}`
	verdicts := func(subject, body string, compatible bool) {
		t.Helper()
		c.expect("POST /compatibility/subjects/"+subject+"/versions/latest "+body, http.StatusOK, fmt.Sprint(`"is_compatible":`, compatible))
		c.expect("POST /ext/v1/subjects/"+subject+"/check "+body, http.StatusOK, fmt.Sprint(`{"compatible":`, compatible))
		if status, answer := c.do("POST /subjects/" + subject + "/versions " + body); (status == http.StatusOK) != compatible || strings.Contains(answer, "errorType") {
			t.Errorf("registering under %s: %d %s", subject, status, answer)
		}
	}
	for _, subject := range []string{"pay-in", "pay-out", "other", ":.eu:pay-in", ":.us:pay-in", "early"} {
		c.must("POST /subjects/" + subject + "/versions " + millis)
	}
	verdicts("early", micros, true)
	c.must("PUT /ext/v1/policies/pay-*"+refuse, "PUT /ext/v1/policies/pay-out {}", "PUT /contexts/.eu/ext/v1/policies/*"+refuse, "PUT /ext/v1/policies/early"+refuse)
	for subject, compatible := range map[string]bool{"pay-in": false, "pay-out": true, "other": true, ":.eu:pay-in": false, ":.us:pay-in": true} {
		verdicts(subject, micros, compatible)
	}
	c.expect("POST /subjects/pay-in/versions "+micros, http.StatusConflict, "The policy refuses time-unit-changed")

	// What is there already, and an import, are beyond a policy.
	verdicts("early", millis, true)
	c.must(`PUT /mode/pay-in?force=true {"mode":"IMPORT"}`, "POST /subjects/pay-in/versions "+schemaBody(avroRecord(microsField), `"id":50,"version":2`))

	c.expect("GET /ext/v1/policies", http.StatusOK, `[{"scope":":.eu:*","policy":{"refuse":["time-unit-changed"]}},{"scope":"early",`)
	c.expect("GET /ext/v1/policies/pay-new?effective=true", http.StatusOK, `"scope":"pay-*"`)
	c.expect("GET /ext/v1/policies/pay-new", http.StatusNotFound, "40481")
	c.expect(`PUT /ext/v1/policies/s {"refuse":["TYPE_MISMATCH"]}`, http.StatusUnprocessableEntity, "decimal-scale-changed")
	c.expect(`PUT /ext/v1/policies/s {"refuze":[]}`, http.StatusBadRequest, "refuze")
	c.expect("GET /ext/v1/changes", http.StatusOK, `"action":"policy"`)
	c.must("DELETE /ext/v1/policies/:.eu:")
	verdicts(":.eu:pay-in", micros, true)
	c.must("PUT /ext/v1/policies/:.__GLOBAL:"+refuse, "POST /subjects/:.new:s/versions "+millis)
	verdicts(":.new:s", micros, false)
}

func TestAPolicyNeedsAGrantOnAllThatItCovers(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"team": `configure "pay-*"`, "reader": `read "pay-*"`})})
	for scope, status := range map[string]int{"pay-in": 200, "pay-*": 200, "pay-eu-*": 200, "pay*": 403, "*": 403, ":.__GLOBAL:": 403} {
		caller{t, s, "team"}.expect("PUT /ext/v1/policies/"+scope+" {}", status, "")
	}
	caller{t, s, "reader"}.expect("PUT /ext/v1/policies/pay-in {}", http.StatusForbidden, "configure")
	caller{t, s, "reader"}.expect("POST /ext/v1/subjects/pay-in/check "+schemaBody(`"int"`), http.StatusOK, `"compatible":true`)
}

func TestAFixTakesNoReservedName(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(`PUT /config {"compatibility":"FORWARD","validateFields":true}`, "POST /subjects/s/versions "+schemaBody(avroRecord(idField)))
	c.expect("POST /ext/v1/subjects/s/check "+schemaBody(avroRecord()), http.StatusOK, `"fix":`)
	if answer := c.must("POST /ext/v1/subjects/s/check " + schemaBody(avroRecord(), `"metadata":{"properties":{"confluent:reserved":"id"}}`)); strings.Contains(answer, `"fix":`) {
		t.Errorf("the fix brings a reserved name back: %s", answer)
	}
}

func TestAFixSaysWhenItsNumberMayHaveBeenUsed(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	body := func(fields string) string { return schemaBody("message M { "+fields+" }", `"schemaType":"PROTOBUF"`) }
	retyped := body("optional double a = 1;")
	c.must("POST /subjects/s/versions " + body("optional string a = 1; optional string b = 2;"))
	c.must("POST /subjects/s/versions " + body("optional string a = 1;"))
	c.expect("POST /subjects/s/versions "+retyped, http.StatusConflict, "{safety: 'guess'}")
	c.expect("POST /ext/v1/subjects/s/check "+retyped, http.StatusOK, `"safety":"safe"`)
	c.must("DELETE /subjects/s/versions/1")
	c.expect("POST /subjects/s/versions "+retyped, http.StatusConflict, "{safety: 'guess'}")
	c.expect("POST /ext/v1/subjects/s/check "+retyped, http.StatusOK, "Soft-deleted versions were not searched")
}

func TestDecode(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions " + schemaBody(`"string"`))
	c.expect(`POST /ext/v1/decode {"message":"AAAAAAEEaGk="}`, http.StatusOK, `"subject":"s","version":1,"schemaType":"AVRO","record":"hi"}`)
	c.expect(`POST /ext/v1/decode {"message":"046869","encoding":"hex","header":"095d71cf-1255-6b9d-5e33-0ad575b3df5d"}`, http.StatusOK, `"record":"hi"`)
	c.expect(`POST /ext/v1/decode {"message":"0000000001feffffff0f"}`, http.StatusUnprocessableEntity, "at byte 5")
	c.expect(`POST /ext/v1/decode {"message":"0000000002"}`, http.StatusNotFound, "40403")
	c.expect(`POST /ext/v1/decode {}`, http.StatusUnprocessableEntity, "empty")
	c.expect(`POST /ext/v1/decode {"message":"00000000010e0"}`, http.StatusUnprocessableEntity, "cut short")
	c.expect(`POST /ext/v1/decode {"message":"AAAAAAEEaGk=","subject":"eu:s"}`, http.StatusNotFound, "40401")
}

func TestEncode(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions " + schemaBody(`["int","long"]`))
	c.expect(`POST /ext/v1/encode {"subject":"s","record":7}`, http.StatusOK, `"version":1,"schemaType":"AVRO","message":"0000000001000e"}`)
	c.expect(`POST /ext/v1/encode `+c.must(`POST /ext/v1/decode {"message":"0000000001020e"}`), http.StatusOK, `"0000000001020e"`)
	c.expect(`POST /ext/v1/encode {"subject":"s","record":7,"framing":"header","encoding":"base64"}`, http.StatusOK, `"message":"AA4=","header":"A`)
	c.expect(`POST /ext/v1/encode {"subject":"s","record":null}`, http.StatusUnprocessableEntity, "but found null")
	c.expect(`POST /ext/v1/encode {"subject":"s","record":9007199254740993.5}`, http.StatusUnprocessableEntity, "not a whole number")
	c.expect(`POST /ext/v1/encode {"subject":"s","record":7,"framing":"glue"}`, http.StatusUnprocessableEntity, "not a framing")
	c.expect(`POST /ext/v1/encode {"subject":"s","record":7,"encoding":"raw"}`, http.StatusUnprocessableEntity, "not an encoding")
	c.expect(`POST /ext/v1/encode {"subject":"s"}`, http.StatusUnprocessableEntity, "no record")
	c.expect(`POST /ext/v1/encode {"record":7}`, http.StatusUnprocessableEntity, "subject")
	c.expect(`POST /ext/v1/encode {"subject":"s","version":-2,"record":7}`, http.StatusNotFound, "40402")
	c.expect(`POST /ext/v1/encode {"subject":"t","record":7}`, http.StatusNotFound, "40401")
}

func TestEveryRouteThatRefusesASchemaHasConfluentsLayout(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(registering("s", `"long"`), registering("tags", avroRecord()),
		`PUT /config/tags {"compatibility":"NONE"}`, registering("tags", `"int"`), `PUT /config/tags {"compatibility":"FULL"}`)
	item := `{"opType":"UPSERT","subject":"s","lifecycle":"STRONG","schema":` + schemaBody(`"int"`) + `}`
	body := associationBody("t", item)
	batch := `{"requests":[` + body + `]}`
	for line, explained := range map[string]bool{
		registering("s", `"int"`): true,
		`POST /subjects/tags/versions/1/tags {"metadata":{"properties":{"a":"b"}}}`: true,
		"PUT /associations/resources/1 " + body:                                     true,
		"POST /associations:batchMutate " + batch:                                   true,
		"PUT /associations/resources/1?dryRun=true " + body:                         false,
		"POST /associations:batchMutate?dryRun=true " + batch:                       false,
	} {
		_, answer := c.do(line)
		confluents, ours, found := strings.Cut(answer, "{validateFields: 'false', compatibility: '")
		if !found || !strings.Contains(confluents, ": [{errorType:'TYPE_MISMATCH'") || strings.Contains(ours, "{cause:") != explained {
			t.Errorf("%s: %s", line, answer)
		}
	}
}
