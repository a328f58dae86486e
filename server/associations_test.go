package server

import (
	"net/http"
	"strings"
	"testing"
)

func associationBody(topic string, items ...string) string {
	return `{"resourceName":"` + topic + `","resourceNamespace":"n","resourceId":"1","associations":[` + strings.Join(items, ",") + `]}`
}

func TestAssociationItemsTakeEachStepTogether(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions "+schemaBody(`"int"`), "POST /subjects/:.eu:s/versions "+schemaBody(`"int"`))
	const strongKey = `{"associationType":"key","subject":"s","lifecycle":"STRONG"}`
	c.expect("POST /associations "+associationBody("t", `{"associationType":"key","subject":"none"}`, `{}`), 422, "42212")
	c.expect("POST /associations "+associationBody("t", `{"associationType":"key","schema":{"schema":"?"}}`, `{"subject":"none"}`), 409, "40907")
	c.expect("POST /associations "+associationBody("t", strongKey, `{"subject":"s"}`), 409, "40905")
	c.expect(`POST /associations:batchMutate {"requests":[`+associationBody("t", `{"opType":"MERGE"}`)+`]}`, http.StatusBadRequest, "UPSERT")
	c.expect("POST /contexts/.eu/associations?context=. "+associationBody("t", strongKey), http.StatusOK, `":.eu:s"`)
}

func TestAnAssociationIsGuardedByItsStoredNames(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin ":*:*"`, "sharer": `write "shared", "pay-*"`, "other": `write "pay-*"`})})
	caller{t, s, "root"}.must("POST /subjects/shared/versions "+schemaBody(`"int"`), "POST /associations "+associationBody("salaries", `{"subject":"shared"}`))
	for _, user := range []string{"sharer", "other"} {
		status, body := caller{t, s, user}.do("PUT /associations/resources/1 " + associationBody("pay", `{"lifecycle":"STRONG"}`))
		if status != http.StatusForbidden || strings.Contains(body, "shared") || strings.Contains(body, "salaries") {
			t.Errorf("%s: %d %s", user, status, body)
		}
	}
}

func TestABatchOfReadsHasABoundedAnswer(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	large := schemaBody(`"int"`, `"metadata":{"properties":{"a":"`+strings.Repeat("x", 1<<20)+`"}}`)
	answer := c.must("POST /associations "+associationBody("t", `{"schema":`+large+`}`),
		`POST /associations:batchGet?includeSchemas=true {"requests":[`+strings.Repeat(`{"resourceId":"1"},`, 99)+`{"resourceId":"1"}]}`)
	if served, refused := strings.Count(answer, `"result":`), strings.Count(answer, "smaller batch"); served != 31 || refused != 69 {
		t.Errorf("%d requests were served and %d refused, want 31 and 69", served, refused)
	}
}
