package conformance_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// TestTheDocumentedTeams serves the access file of docs/teams.md, with issuers on loopback.
func TestTheDocumentedTeams(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "teams.md"))
	if err != nil {
		t.Fatal(err)
	}
	staff, ci, stranger := harness.StartIssuer(t), harness.StartIssuer(t), harness.StartIssuer(t)
	blocks := regexp.MustCompile("(?s)```(?:yaml)?\n((?:oidc|User):.*?)```").FindAllStringSubmatch(string(page), -1)
	access := strings.NewReplacer("https://login.example.com", staff.URL, "https://ci.example.com", ci.URL).Replace(blocks[0][1])
	registry := harness.Start(t, "--access-file", harness.WriteFile(t, "access.yaml", access))

	ann := staff.Sign(staff.Claims("ann", "payments"))
	if result := harness.Run(t, "whoami", "--url", registry.URL, "--token", ann); result.Stdout != blocks[1][1] {
		t.Errorf("whoami gives %+v", result)
	}
	pipeline := ci.Sign(ci.Claims("ann", "search", "platform"))
	admin := staff.Claims("ann", "platform")
	for _, test := range []struct {
		token, request string
		status         int
	}{
		{token: ann, request: "POST /subjects/payments.orders/versions", status: http.StatusOK},
		{token: ann, request: "POST /subjects/payments-eu.orders/versions", status: http.StatusForbidden},
		{token: pipeline, request: "POST /subjects/search.clicks/versions", status: http.StatusOK},
		{token: pipeline, request: "POST /subjects/payments.orders", status: http.StatusOK},
		{token: pipeline, request: "POST /subjects/payments.refunds/versions", status: http.StatusForbidden},
		{token: staff.Sign(admin), request: "POST /subjects/any/versions", status: http.StatusOK},
		{token: ci.Sign(admin), request: "POST /subjects/any", status: http.StatusUnauthorized},
		{token: stranger.Sign(stranger.Claims("ann")), request: "POST /subjects/any", status: http.StatusUnauthorized},
	} {
		method, path, _ := strings.Cut(test.request, " ")
		registry.Header = http.Header{"Authorization": {"Bearer " + test.token}}
		if answer, err := registry.Send(method, path, harness.Schema{Text: `"int"`}); err != nil || answer.Status != test.status {
			t.Errorf("%s gets %s, %v; want %d", test.request, answer, err, test.status)
		}
	}
}
