package server

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// testKey is every test user's API key.
const testKey = "key"

// accessText gives each user one grant, written as "permissions subjects".
func accessText(grants map[string]string) string {
	users, granted := "users:\n", "grants:\n"
	for user, grant := range grants {
		allow, subjects, _ := strings.Cut(grant, " ")
		users += fmt.Sprintf("  - {name: %s, secrets: [\"sha256:%x\"]}\n", user, sha256.Sum256([]byte(testKey)))
		granted += fmt.Sprintf("  - {users: [%s], allow: [%s], subjects: [%s]}\n", user, allow, subjects)
	}
	return users + granted
}

func accessFile(t testing.TB, grants map[string]string) string {
	return writeFile(t, "access.yaml", accessText(grants))
}

func TestNoRouteIsASideDoor(t *testing.T) {
	tour(t, func(t *testing.T, s *Server, r transport.Route, line string, refusal int) {
		before, _ := s.store.Revision(t.Context())
		if r.IsCached && r.Method == http.MethodGet {
			caller{t, s, "root"}.must(line) // What is cached for one caller is not for the next.
		}
		if !r.IsPublic {
			caller{t, s, ""}.expect(line, http.StatusUnauthorized, `"error_code":401`)
			caller{t, s, "nobody"}.expect(line, http.StatusUnauthorized, `"error_code":401`)
		}
		// A refusal may repeat a name that the request itself holds.
		status, body := caller{t, s, "outsider"}.do(line)
		if strings.Contains(body, marker+"_pin") || strings.Contains(body, marker) && !(status == http.StatusForbidden && strings.Contains(line, marker)) {
			t.Errorf("an outsider learns: %d %s", status, body)
		}
		if after, _ := s.store.Revision(t.Context()); after != before {
			t.Errorf("an outsider changed something: %d %s", status, body)
		}
		if status, body := (caller{t, s, "root"}).do(line); status >= http.StatusBadRequest && status != refusal {
			t.Errorf("the request proves nothing, since it fails for an administrator too: %d %s", status, body)
		}
	})
}

func TestPermissions(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{
		"root": `admin ":*:*"`, "reader": `read "pay-*"`, "writer": `write "pay-*"`, "deleter": `delete "pay-*"`,
		"configurer": `configure "pay-*"`, "owner": `admin "pay-*"`, "europe": `admin ":.eu:*"`, "home": `admin "*"`,
	})})
	as := func(user string) caller { return caller{t, s, user} }
	known, next := schemaBody(`"int"`), schemaBody(`"long"`)
	as("root").must(
		"POST /subjects/pay-value/versions "+known,
		"POST /subjects/hr-value/versions "+schemaBody(`{"type":"fixed","name":"Salary","size":8}`),
		"POST /subjects/:.eu:pay-eu/versions "+known,
		`PUT /config/pay-alias {"alias":"hr-value"}`,
	)
	const denied = http.StatusForbidden
	for _, step := range []struct {
		user, line string
		status     int
		part       string
	}{
		{"reader", "POST /subjects/pay-value " + known, 200, `"id":1`},
		{"reader", "POST /subjects/pay-value/versions " + known, 200, `"id":1`},
		{"reader", "POST /compatibility/subjects/pay-value/versions " + next, 200, "true"},
		{"reader", "POST /subjects/pay-value/versions " + next, denied, "User is denied operation write on"},
		{"reader", "GET /subjects", 200, `["pay-value"]`},
		{"reader", "GET /contexts", 200, `["."]`},
		{"reader", "GET /config", 200, "BACKWARD"},
		{"reader", "GET /schemas/ids/2", denied, "40301"},
		{"reader", "GET /schemas/ids/2?subject=pay-value", denied, "40301"},
		{"reader", "GET /subjects/pay-alias/versions/1", denied, "40301"},
		{"europe", "GET /subjects/pay-alias/versions/1", denied, "pay-alias"},
		{"europe", "GET /dek-registry/v1/keks/k/deks/pay-alias", denied, "pay-alias"},
		{"reader", "GET /subjects/pay-eu/versions/1", 404, "40401"},
		{"root", "GET /subjects/pay-eu/versions/1", 200, ":.eu:pay-eu"},

		{"writer", "POST /subjects/pay-copy/versions?format=resolved " + schemaBody(`"Salary"`, `"references":[{"name":"S","subject":"hr-value","version":1}]`), denied, "hr-value"},
		{"root", "POST /subjects/pay-slip/versions " + schemaBody(`"Salary"`, `"references":[{"name":"S","subject":"hr-value","version":1}]`), 200, `"id":3`},
		{"reader", "GET /subjects/pay-slip/versions/1?format=resolved", denied, "hr-value"},
		{"writer", "POST /subjects/pay-copy/versions " + schemaBody(`"Salary"`, `"references":[{"name":"P","subject":"pay-slip","version":1}]`), denied, "hr-value"},
		{"reader", "POST /compatibility/subjects/pay-slip/versions?verbose=true " + next, denied, "hr-value"},
		{"writer", "POST /subjects/pay-slip/versions " + next, denied, "hr-value"},
		{"root", `PUT /config/pay-slip {"compatibility":"NONE"}`, 200, "NONE"},
		{"writer", "POST /subjects/pay-slip/versions " + next, 200, `"version":2`},
		{"writer", `PUT /config/pay-value {"compatibility":"NONE"}`, denied, "configure"},
		{"writer", "DELETE /subjects/pay-value", denied, "delete"},
		{"writer", `POST /associations {"resourceName":"hr","resourceNamespace":"n","resourceId":"1","associations":[{"subject":"pay-value"}]}`, denied, "hr-value"},
		{"writer", "POST /subjects/pay-value/versions " + next, 200, `"version":2`},
		{"deleter", "DELETE /subjects/pay-value/versions/2", 200, "2"},
		{"configurer", `PUT /config/pay-value {"compatibility":"NONE"}`, 200, "NONE"},
		{"configurer", `PUT /config {"compatibility":"NONE"}`, denied, "the default context"},

		{"owner", `PUT /mode/pay-new {"mode":"IMPORT"}`, denied, "admin on the default context"},
		{"home", `PUT /mode {"mode":"IMPORT"}`, denied, "admin on all contexts"},
		{"europe", `PUT /mode/:.__GLOBAL: {"mode":"FORWARD"}`, denied, "all contexts"},
		{"europe", `PUT /mode/:.eu:new {"mode":"IMPORT"}`, 200, "IMPORT"},
		{"home", `PUT /mode/pay-new {"mode":"IMPORT"}`, 200, "IMPORT"},
		{"owner", "POST /subjects/pay-new/versions " + schemaBody(`"bytes"`, `"id":2000000000`), denied, "admin"},
		{"home", `POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"id"}`, denied, "admin"},
	} {
		as(step.user).expect(step.line, step.status, step.part)
	}
}

func TestPagesOfOtherOriginsOnlyRead(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	for _, test := range []struct {
		line, header, value string
		status              int
	}{
		{"PUT /config {}", "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
		{"PUT /config {}", "Origin", "https://other.example", http.StatusForbidden},
		{"PUT /config {}", "Sec-Fetch-Site", "same-origin", http.StatusOK},
		{"GET /config", "Sec-Fetch-Site", "cross-site", http.StatusOK},
	} {
		request := c.newRequest(test.line)
		request.Header.Set(test.header, test.value)
		if status, body := c.send(request); status != test.status {
			t.Errorf("%+v: %d %s", test, status, body)
		}
	}
}

func TestAnAccessFileAsWindowsSavesIt(t *testing.T) {
	text := strings.ReplaceAll(accessText(map[string]string{"ann": "Write s"}), "\n", "\r\n")
	for _, saved := range []string{text, "\uFEFF" + text, "\xFF\xFE" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		ann := caller{t, start(t, Config{AccessFile: writeFile(t, "access.yaml", saved)}), "ann"}
		ann.must(registering("s", `"int"`))
		ann.expect(registering("other", `"int"`), http.StatusForbidden, "40301")
	}
}
