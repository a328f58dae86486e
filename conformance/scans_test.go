package conformance_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// scanOf is the scan of a topic that has three records of one id.
func scanOf(topic string, id int) string {
	return fmt.Sprintf(`{"cluster": "c", "topic": %q, "partitions": [{"number": 0, "start": 0, "next": 3, "end": 3,
		"counts": [{"part": "value", "kind": "framed", "id": %d, "records": 3, "first": 0, "last": 2, "timestamp": 9000000000000000000}]}]}`,
		topic, id)
}

func TestScansFollowGrantsAndSurviveARestart(t *testing.T) {
	t.Parallel()
	opsEntry, opsKey := harness.Credentials(t, "ops")
	teamEntry, teamKey := harness.Credentials(t, "team")
	access := harness.WriteFile(t, "access.yaml", "users:\n"+opsEntry+teamEntry+`grants:
  - {users: [ops], allow: [read, write, configure], subjects: ["*"]}
  - {users: [team], allow: [read, write, configure], subjects: ["orders-*"]}
`)
	registry := harness.Start(t, "--access-file", access)
	ops, team := basic("ops", opsKey), basic("team", teamKey)
	expect := func(login, request, body string, status int, want string) {
		t.Helper()
		method, path, _ := strings.Cut(request, " ")
		var sent any
		if body != "" {
			sent = json.RawMessage(body)
		}
		answer, err := harness.Client{URL: registry.URL, Header: http.Header{"Authorization": {login}}}.Send(method, path, sent)
		part, unwanted := strings.CutPrefix(want, "!")
		if err != nil || answer.Status != status || strings.Contains(string(answer.Body), part) == unwanted {
			t.Errorf("%s gives %v %v, want %d and %q", request, answer, err, status, want)
		}
	}
	for _, subject := range []string{"orders-value", "secret-value"} {
		expect(ops, "POST /subjects/"+subject+"/versions", `{"schema": "\"int\""}`, 200, `"id":1`)
	}
	const take, topics = "POST /ext/v1/scans", "GET /ext/v1/subjects/orders-value/topics"

	expect(team, take, scanOf("orders", 1), 403, "configure")
	expect(team, take+"?dryRun=true", scanOf("orders", 1), 200, `"subject":"orders-value"`)
	expect(team, take+"?dryRun=true", scanOf("secret", 1), 403, "read")
	expect(team, topics, "", 200, `"scanned":0`)

	// The records of a topic whose own subject has the schema are no other subject's.
	expect(ops, take, scanOf("secret", 1), 200, "!orders-value")
	expect(team, topics, "", 200, `"topics":[]`)
	expect(team, topics, "", 200, "no topic named orders has been scanned")
	expect(ops, take, scanOf("mirror", 1), 200, `"orders-value","version":1},{"subject":"secret-value"`)
	expect(ops, take, scanOf("orders", 2), 200, `"unknown":true`)
	registry.Restart()
	expect(team, topics, "", 200, `"topic":"mirror","part":"value","records":3`)

	// An id is matched when it is asked about, not when it was scanned.
	expect(ops, "POST /subjects/secret-value/versions", `{"schema": "\"long\""}`, 200, `"id":2`)
	expect(team, "GET /ext/v1/scans", "", 200, "!unknown")
	expect(team, "GET /ext/v1/scans", "", 200, "!secret")
	expect(team, "GET /ext/v1/scans/c/secret", "", 403, "read")
	expect(team, "GET /ext/v1/subjects/secret-value/topics", "", 403, "read")
	expect(team, "DELETE /ext/v1/scans/c/orders", "", 403, "configure")

	for _, bad := range [][2]string{
		{`"orders"`, `"or ders"`}, {`"c"`, `""`}, {`"number": 0`, `"number": 4`}, {`"next": 3`, `"next": 4`},
		{`"records": 3`, `"records": 4`}, {`"last": 2`, `"last": 3`}, {`"framed"`, `"other"`},
		{`"end": 3`, `"end": 3, "error": "` + strings.Repeat("x", 1001) + `"`},
	} {
		expect(ops, take, strings.Replace(scanOf("orders", 1), bad[0], bad[1], 1), 422, "")
	}
}
