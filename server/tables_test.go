package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// withFields registers a record of optional fields, each given as "name:type".
func withFields(fields ...string) string {
	for i, f := range fields {
		name, typ, _ := strings.Cut(f, ":")
		fields[i] = fmt.Sprintf(`{"name":%q,"type":["null",%q],"default":null,"doc":"confidential"}`, name, typ)
	}
	return "POST /subjects/s/versions " + schemaBody(`{"type":"record","name":"R","fields":[`+strings.Join(fields, ",")+`]}`)
}

func purge(target string) []string {
	return []string{"DELETE /subjects/s" + target, "DELETE /subjects/s" + target + "?permanent=true"}
}

func (c caller) expectColumns(want string) {
	c.t.Helper()
	var answer table.Table
	if err := api.Unmarshal([]byte(c.must("GET /ext/v1/subjects/s/table")), &answer); err != nil {
		c.t.Fatal(err)
	}
	got := mapped(answer.Columns, func(c table.Column) string { return fmt.Sprint(c.Path, "=", c.ID) })
	if strings.Join(got, " ") != want {
		c.t.Errorf("the columns are %v, want %s", got, want)
	}
}

func TestColumnIDsSurviveDeletes(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(withFields("a:int", "b:int"), withFields("b:int", "c:int"), withFields("c:int", "d:int"), withFields("c:int", "e:int"))
	for _, line := range append(purge("/versions/1"), purge("/versions/3")...) {
		c.must(line)
		c.expectColumns("c=3 e=5")
	}
	c.expect("GET /ext/v1/subjects/s/table?since=3", http.StatusOK, "ADD COLUMNS (`e` INT COMMENT 'confidential')")
	c.expect("GET /ext/v1/subjects/s/table?version=3", http.StatusNotFound, "40402")

	// The numbers 3 and 4 are free again, but their ids are not.
	c.must(purge("/versions/4")...)
	c.expectColumns("b=2 c=3")
	c.expect(withFields("c:int", "e:int", "f:int"), http.StatusOK, `"version":3`)
	c.expectColumns("c=3 e=5 f=6")

	// Registering a soft-deleted schema again purges its old version.
	c.must("DELETE /subjects/s/versions/2", withFields("b:int", "c:int"))
	c.expectColumns("b=7 c=3")

	c.must(append(purge(""), withFields("c:int"))...)
	c.expectColumns("c=1")
}

func TestOnlyATimelyDeleteTakesAMistakeOutOfTheTable(t *testing.T) {
	mistake := func() caller {
		c := caller{t: t, server: start(t, Config{})}
		c.must(`PUT /config {"compatibility":"NONE"}`, withFields("a:long"), withFields("a:double"))
		return c
	}
	for _, deletes := range [][]string{{"DELETE /subjects/s/versions/2"}, purge("/versions/2"), {undoing(3)}} {
		c := mistake()
		c.must(append(deletes, withFields("a:long", "b:int"), withFields("a:long", "b:int", "c:int"))...)
		c.expectColumns("a=1 b=3 c=4")
		c.must(purge("/versions/3")...)
		c.must(withFields("a:long", "b:int", "c:int"))
		c.expectColumns("a=1 b=3 c=4")
	}
	c := mistake()
	c.must(withFields("a:long", "b:int"))
	for _, line := range purge("/versions/2") {
		c.must(line)
		c.expectColumns("a=3 b=4")
	}
}

func TestAPolicyRefusesWhatItsTablesCannotTake(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.expect(`PUT /ext/v1/policies/s {"tables":["hudi"]}`, http.StatusUnprocessableEntity, "delta-mapping")
	c.expect(`PUT /ext/v1/policies/s {"tables":["Delta-Mapping","iceberg"]}`, http.StatusOK, `"tables":["iceberg-v2","delta-mapping"]`)
	c.must(withFields("a:long", "b:int"), withFields("a:long"))
	c.must(purge("/versions/1")...)
	for _, part := range []string{`The column \"a\" changes from long to double`, "{fix: 'keep the type of a"} {
		c.expect(withFields("a:double"), http.StatusConflict, part)
	}
	c.expect(withFields("a:long", "b:string"), http.StatusConflict, "an earlier column of that name was int")
	c.expect(strings.Replace(withFields("a:double"), "/subjects", "/compatibility/subjects", 1), http.StatusOK, `"is_compatible":false`)
	c.expect("GET /ext/v1/subjects/s/table?as=delta", http.StatusOK, `"format":"delta-mapping"`)
	for query, status := range map[string]int{"as=delta&table=iceberg": 400, "name=a..b": 400, "version=0": 422, "since=x": 422} {
		c.expect("GET /ext/v1/subjects/s/table?"+query, status, "error_code")
	}
}

func TestRulesAreCompiledAtRegistration(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	rules := func(expr string) string {
		return strings.TrimSuffix(withFields("a:int", "b:int"), "}") + `,"ruleSet":{"domainRules":[{"name":"r","type":"CEL","expr":"` + expr + `"}]}}`
	}
	for _, step := range [][2]string{{`message.é\n`, "rule-syntax"}, {"message.c > 0", "rule-unknown-field"}, {"message.b > 0", ""}} {
		response := httptest.NewRecorder()
		c.server.ServeHTTP(response, c.newRequest(rules(step[0])))
		if id, _, _ := strings.Cut(response.Header().Get("X-Registry-Warning"), " "); response.Code != http.StatusOK || id != step[1] {
			t.Errorf("%s: %d with %v, want the warning %q", step[0], response.Code, response.Header(), step[1])
		}
	}
	c.must(`PUT /ext/v1/policies/s {"refuse":["rule-field-removed"]}`)
	c.expect(withFields("a:int"), http.StatusConflict, "rule-field-removed")
}
