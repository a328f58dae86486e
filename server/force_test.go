package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

// breakers starts a registry where pay-value has one version, with a team that owns "pay-*"
// and a platform that may configure the whole context.
func breakers(t *testing.T, c Config) (as func(user string) caller) {
	c.AccessFile = accessFile(t, map[string]string{
		"root": `admin ":*:*"`, "producer": `read,write "pay-*"`, "team": `read,write,delete,configure "pay-*"`,
		"platform": `read,write,delete,configure "*"`, "home": `admin "*"`,
	})
	s := start(t, c)
	as = func(user string) caller { return caller{t, s, user} }
	as("root").must(payment("id long"))
	return as
}

const (
	payVersions = "POST /subjects/pay-value/versions"
	payFloor    = `PUT /ext/v1/policies/* {"floor":{"level":"backward"}}`
)

func payment(fields ...string) string {
	return payVersions + " " + schemaBody(rt.Record("Pay", fields...))
}

func forced(line string) string {
	return strings.Replace(line, "/versions ", "/versions?force=true&message=new+ids ", 1)
}

func TestForce(t *testing.T) {
	as := breakers(t, Config{})
	broken := payment("id string")
	as("team").expect(broken, http.StatusConflict, "TYPE_MISMATCH")
	as("producer").expect(forced(broken), http.StatusForbidden, "User is denied operation configure")
	as("team").expect(forced(payVersions+" "+schemaBody(`{"type":"nope"}`)), http.StatusUnprocessableEntity, "42201")
	as("team").expect(payVersions+"?force=true&message="+strings.Repeat("x", 5000)+" "+schemaBody(`"int"`), 422, "Shorten it")
	as("team").expect(forced(broken), http.StatusOK, `"version":2`)

	// The repeat is cached, but not for a caller who may not force.
	as("team").expect(forced(broken), http.StatusOK, `"version":2`)
	as("producer").expect(forced(broken), http.StatusForbidden, "configure")

	for _, part := range []string{`"actor":"team"`, `at the level BACKWARD, because \"new ids\"`, "TYPE_MISMATCH (backward, version 1): "} {
		as("producer").expect("GET /ext/v1/changes/2", http.StatusOK, part)
	}
	as("team").expect(payment("id boolean"), http.StatusConflict, "compatibility: 'BACKWARD'")

	as("team").must(forced(payment("id string", "n int 0")))
	if change := as("team").must("GET /ext/v1/changes/3"); strings.Contains(change, "forced") {
		t.Errorf("a compatible schema is recorded as a break: %s", change)
	}

	as("team").must("POST /ext/v1/changes/3/undo", "POST /ext/v1/changes/2/undo", "DELETE /subjects/pay-value/versions/2?permanent=true")
	as("team").expect("GET /ext/v1/changes/2", http.StatusOK, `"details":["The findings are erased. TYPE_MISMATCH"]`)
}

func TestForcePassesAPolicyButNoBlockOrMode(t *testing.T) {
	as := breakers(t, Config{})
	rounded := payment("id double")
	as("team").must(`PUT /ext/v1/policies/pay-value {"refuse":["integer-precision-lost"]}`)
	as("team").expect(rounded, http.StatusConflict, "integer-precision-lost")
	as("team").must(forced(rounded), "DELETE /subjects/pay-value/versions/2", "POST /ext/v1/subjects/pay-value/versions/1/rollback?block=true")
	as("root").expect(forced(rounded), http.StatusConflict, "blocked")
	as("team").must(`PUT /mode/pay-value {"mode":"READONLY"}`)
	as("root").expect(forced(payment("id string")), http.StatusUnprocessableEntity, "READONLY")
}

func TestForcePassesAComparisonThatFails(t *testing.T) {
	as := breakers(t, Config{Limits: Limits{CheckSteps: 1}})
	wide := payment("id long", "a int 0", "b int 0", "c int 0")
	as("root").must(payFloor)
	as("team").expect(wide, http.StatusUnprocessableEntity, "too costly")
	as("team").expect(forced(wide), http.StatusForbidden, "floor")
	as("platform").must(forced(wide))
	as("team").expect("GET /ext/v1/changes/3", http.StatusOK, "could not be compared")
}

func TestNoSettingGoesBelowAFloor(t *testing.T) {
	broken := payVersions + " " + schemaBody(rt.Record("Pay", "id string"), `"metadata":{"properties":{"major":"2"}}`)
	for name, line := range map[string]string{
		"NONE":            `PUT /config/pay-value {"compatibility":"NONE"}`,
		"a group":         `PUT /config/pay-value {"compatibilityGroup":"major"}`,
		"an empty policy": `PUT /ext/v1/policies/pay-value {}`,
		"a lower floor":   `PUT /ext/v1/policies/pay-* {"floor":{"level":"FORWARD","except":["pay-value"]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			as := breakers(t, Config{})
			as("team").must(line)
			as("team").must("POST /compatibility/subjects/pay-value/versions " + strings.TrimPrefix(broken, payVersions+" "))
			as("platform").must(payFloor)
			as("team").expect(broken, http.StatusConflict, `The floor of the policy for \"*\" demands the level BACKWARD`)
			as("team").expect(strings.Replace(broken, "/subjects", "/compatibility/subjects", 1), http.StatusOK, "false")
			as("team").expect("GET /ext/v1/subjects/pay-value/settings", http.StatusOK, `"floors":[{"scope":"*","level":"BACKWARD"}]`)
			check := "POST /ext/v1/subjects/pay-value/check?forceStatus=true " + strings.TrimPrefix(broken, payVersions+" ")
			as("platform").expect(check, http.StatusOK, `"mayForce":true`)
			if report := as("team").must(check); strings.Contains(report, "mayForce") {
				t.Errorf("a break below the floor is offered: %s", report)
			}
			as("team").expect(forced(broken), http.StatusForbidden, `configure on \"*\", whose policy sets the floor BACKWARD`)
			as("platform").expect(broken, http.StatusConflict, "floor")
			as("platform").expect(forced(broken), http.StatusOK, `"version":2`)
			as("team").expect("GET /ext/v1/changes/4", http.StatusOK, "BELOW_FLOOR")
		})
	}
}

func TestWhatAFloorDemands(t *testing.T) {
	open := func(properties string) string {
		return "POST /subjects/pay-json/versions " + schemaBody(`{"type":"object","properties":{`+properties+`}}`, `"schemaType":"JSON"`)
	}
	for _, c := range []struct {
		floor, line string
		status      int
		part        string
	}{
		{`{"refuse":["integer-precision-lost"]}`, payment("id double"), 409, "refuses integer-precision-lost, whatever"},
		{`{"refuse":["integer-precision-lost"]}`, payment("id string"), 200, `"version":2`},
		{`{"tables":["delta"]}`, payment("id string"), 409, "demands that tables in delta"},
		{`{"level":"FULL","except":["pay-v*"]}`, payment("id string"), 200, `"version":2`},
		{`{"level":"FULL","except":["pay-v",":.eu:pay-value"]}`, payment("id string"), 409, "FULL"},
		{`{"level":"BACKWARD"}`, open(`"a":{"type":"string"}`), 409, "floor"},
		{`{"level":"BACKWARD","lenient":true}`, open(`"a":{"type":"string"}`), 200, `"version":2`},
	} {
		as := breakers(t, Config{})
		as("team").must(open(""), `PUT /config/pay-json {"compatibilityPolicy":"LENIENT"}`,
			`PUT /config/pay-value {"compatibility":"NONE"}`, `PUT /ext/v1/policies/pay-* {}`)
		as("root").must(`PUT /ext/v1/policies/:.__GLOBAL: {"floor":` + c.floor + "}")
		as("team").expect(c.line, c.status, c.part)
	}
}

func TestALevelAndAFloorAreJudgedApart(t *testing.T) {
	as := breakers(t, Config{})
	as("root").must(`PUT /config/pay-value {"compatibility":"BACKWARD_TRANSITIVE"}`, payment("id long 0"),
		`PUT /ext/v1/policies/* {"floor":{"level":"FORWARD"}}`)
	// Version 1 cannot read this, so FULL_TRANSITIVE would refuse it.
	as("team").expect(payment(), http.StatusOK, `"version":3`)
}

func TestThereIsNoWayAroundAFloor(t *testing.T) {
	as := breakers(t, Config{})
	as("team").must(payment("id long", "a int 0"), payment("id long", "a int 0", "b int 0"))
	as("root").must(payFloor)
	for _, line := range []string{
		"DELETE /subjects/pay-value",
		"DELETE /subjects/pay-value/versions/latest",
		"POST /ext/v1/changes/3/undo",
		`POST /ext/v1/apply {"subjects":[],"owns":["pay-*"],"maxPrune":1}`,
		`PUT /config/pay-value {"alias":"pay-other"}`,
	} {
		as("team").expect(line, http.StatusForbidden, "whose policy sets the floor BACKWARD")
	}
	as("team").expect("POST /ext/v1/changes/4/undo", http.StatusForbidden, "configure")
	as("team").expect("DELETE /ext/v1/policies/*", http.StatusForbidden, "configure")
	as("team").expect(`POST /ext/v1/plan {"subjects":[],"owns":["pay-*"],"maxPrune":1}`, http.StatusOK, "sets a floor")

	// A floor that is not transitive has no use for older versions.
	as("team").must("DELETE /subjects/pay-value/versions/1")
	as("platform").must("DELETE /subjects/pay-value/versions/3")
	as("team").expect("POST /ext/v1/changes/6/undo", http.StatusForbidden, "restore or import version 3")

	as("root").must(payment("id long", "a int 0", "c int 0"), `PUT /ext/v1/policies/:.__GLOBAL: {"floor":{"level":"FULL_TRANSITIVE"}}`)
	as("home").expect("DELETE /subjects/pay-value/versions/2", http.StatusForbidden, "FULL_TRANSITIVE")
	as("home").must(`PUT /mode/pay-value?force=true {"mode":"IMPORT"}`)
	imported := payVersions + " " + schemaBody(`"int"`, `"id":99`)
	as("home").expect(imported, http.StatusForbidden, "FULL_TRANSITIVE")
	as("root").must(imported)
}

func TestAFloorGoesAndReturnsWithItsPolicy(t *testing.T) {
	root := breakers(t, Config{})("root")
	broken := payment("id string")
	root.must(`PUT /config {"compatibility":"NONE"}`, `PUT /ext/v1/policies/* {}`, payFloor)
	root.expect("POST /ext/v1/changes/3/undo", http.StatusConflict, "without its policy")
	root.expect("GET /ext/v1/policies", http.StatusOK, `"floor":{"level":"BACKWARD"}`)
	root.must("DELETE /ext/v1/policies/*", "POST /ext/v1/changes/5/undo")
	root.expect(broken, http.StatusConflict, "floor")
	root.must("POST /ext/v1/changes/6/undo", broken)

	for floor, part := range map[string]string{
		`{}`: "demands nothing", `{"level":"NONE"}`: "demands nothing", `{"level":"HIGH"}`: "not a compatibility level",
		`{"least":"FULL"}`: "least", `{"refuse":["nope"]}`: "not the id of a warning", `{"level":"FULL","except":["a*b"]}`: "exception",
	} {
		if status, body := root.do(`PUT /ext/v1/policies/* {"floor":` + floor + "}"); status/100 != 4 || !strings.Contains(body, part) {
			t.Errorf("%s: got %d %s, want %q", floor, status, body, part)
		}
	}
}

func TestAnAcceptIsForOneSchemaWithAllThatItRefersTo(t *testing.T) {
	as := breakers(t, Config{})
	manifest := func(money, digest string, members ...string) string {
		members = append(members, `"name":"pay-value"`, `"references":[{"name":"Money","subject":"pay-money"}]`)
		if digest != "" {
			members = append(members, fmt.Sprintf(`"accept":{"digest":%q,"reason":"new ids"}`, digest))
		}
		return fmt.Sprintf(`{"subjects":[%s,%s]}`,
			schemaBody(rt.Record("Money", money), `"name":"pay-money"`), schemaBody(rt.Record("Pay", "id Money"), members...))
	}
	digest := model.Decode[plan.Plan](as("producer").must("POST /ext/v1/plan " + manifest("cents long", ""))).Subjects[1].Digest
	accepted := manifest("cents long", digest)

	for _, stale := range []string{manifest("cents int", digest), manifest("cents long", digest, `"metadata":{"properties":{"a":"b"}}`)} {
		as("team").expect("POST /ext/v1/plan "+stale, http.StatusOK, "accepts nothing")
		as("team").expect("POST /ext/v1/apply "+stale, http.StatusConflict, "Nothing was applied")
	}
	as("team").expect("POST /ext/v1/apply "+manifest("cents long", digest[:10]), http.StatusConflict, "Copy the one")
	as("producer").expect("POST /ext/v1/plan "+accepted, http.StatusOK, `needs the grant \"configure\"`)
	as("producer").expect("POST /ext/v1/apply "+accepted, http.StatusForbidden, "configure")

	as("root").must(payFloor)
	as("team").expect("POST /ext/v1/plan "+accepted, http.StatusOK, "sets the floor")
	as("team").expect("POST /ext/v1/apply "+accepted, http.StatusForbidden, "sets the floor")
	as("platform").expect("POST /ext/v1/apply "+accepted, http.StatusOK, `"accepted":"new ids"`)
	as("producer").expect("POST /ext/v1/apply "+accepted, http.StatusOK, `"changed":false`)
	as("producer").expect("GET /ext/v1/changes/3", http.StatusOK, "new ids")
}
