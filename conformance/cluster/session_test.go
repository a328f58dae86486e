//go:build unix && cluster

package cluster_test

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func TestASessionHoldsAndEndsOnEveryNode(t *testing.T) {
	t.Parallel()
	ann, annsKey := harness.Credentials(t, "ann")
	bob, bobsKey := harness.Credentials(t, "bob")
	access := harness.WriteFile(t, "access.yaml", "users:\n"+ann+bob+`grants: [{users: ["*"], allow: [write], subjects: ["*"]}]`)
	server := postgres.Start(t, noDisk)
	nodes := postgres.Nodes(t, 3, server.Empty(t), patient, "--access-file", access)

	// All nodes are behind one address, so they get the same headers.
	header := http.Header{"X-Registry-Page": {"https://registry.example.com/"}}
	for _, node := range nodes {
		node.Header = header
	}
	signIn := func(node *harness.Registry, user, key string) {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+key)))
		defer header.Del("Authorization")
		answer, err := node.Send(http.MethodPost, "/ext/v1/session", nil)
		if err != nil {
			t.Fatal(err)
		}
		cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
		if err != nil {
			t.Fatalf("signing in gives %v: %v", answer, err)
		}
		header.Set("Cookie", cookie.Name+"="+cookie.Value)
	}
	signOut := call{method: http.MethodDelete, path: "/ext/v1/session", status: http.StatusNoContent}
	ended := get("/subjects").gives(401, "session has ended")

	signIn(nodes[0], "ann", annsKey)
	registering("orders").now(t, nodes[1], nodes[2], nodes[0])
	nodes[0].Restart()
	get("/subjects").gives(200, "orders").now(t, nodes...)
	signOut.now(t, nodes[1])
	ended.now(t, nodes...) // The header still has the cookie.

	signIn(nodes[2], "bob", bobsKey)
	get("/subjects").gives(200, "orders").now(t, nodes...)
	harness.WriteFile(t, access, "users:\n"+ann+bob)
	get("/subjects").gives(200, "[]").soon(t, nodes...)
	harness.WriteFile(t, access, "users:\n"+ann)
	ended.soon(t, nodes...)

	// A node that cannot see whether a session was ended neither honours it nor claims to end it.
	signIn(nodes[1], "ann", annsKey)
	get("/subjects").now(t, nodes...)
	server.Crash()
	get("/subjects").gives(503, "holds its sessions").now(t, nodes...)
	signOut.gives(503, "holds its sessions").marked().now(t, nodes...)
}
