package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// The tour is one meaningful request for every route of the table, on a registry
// that holds one team's data. The tests of access and of the OpenAPI description
// walk it, so a new route cannot be forgotten by either.

const (
	// marker is in every name and text of the toured data.
	marker = "vault"

	tourSchema = `{"type":"record","name":"vault","fields":[{"name":"vault_pin","type":"int"}]}`
	tourNext   = `{"type":"record","name":"vault","fields":[{"name":"vault_pin","type":"long"}]}`
	tourUUID   = "6268703f-7cc7-4bda-ae62-8c76de6e8f91"
	tourTopic  = `"resourceName":"vault","resourceNamespace":"n","resourceId":"r-1"`
	tourScan   = `{"cluster":"c","topic":"vault","partitions":[{"next":1,"end":1,"groups":{"vault":0},` +
		`"counts":[{"part":"value","kind":"framed","id":1,"records":1}]}]}`
)

var tourManifest = `{"subjects":[` + schemaBody(tourNext, `"name":"vault-value"`, `"compatibility":"NONE"`) + `]}`

var tourReceiver = httptest.NewServer(http.NotFoundHandler())

var tourData = []string{
	"POST /subjects/vault-value/versions " + schemaBody(tourSchema, `"metadata":{"properties":{"owner":"vault"}}`),
	"POST /subjects/vault-user/versions " + schemaBody(`["null","vault"]`, `"references":[{"name":"vault","subject":"vault-value","version":1}]`),
	"POST /subjects/vault-spare/versions " + schemaBody(tourSchema),
	"POST /subjects/:.vault:s/versions " + schemaBody(`"string"`),
	`PUT /config/vault-value {"compatibility":"BACKWARD","compatibilityGroup":"vault"}`,
	`PUT /mode/vault-value {"mode":"READWRITE"}`,
	`POST /associations {` + tourTopic + `,"associations":[{"subject":"vault-value"}]}`,
	`PUT /ext/v1/policies/vault-value {"refuse":["open-object"]}`,
	`POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"id"}`,
	`POST /dek-registry/v1/keks {"name":"unused","kmsType":"local-kms","kmsKeyId":"id"}`,
	`POST /dek-registry/v1/keks/k/deks/vault-value {"encryptedKeyMaterial":"vault"}`,
	"POST /subjects/vault-back/versions " + schemaBody(`["int"]`),
	"POST /subjects/vault-back/versions " + schemaBody(`["int","null"]`),
	"DELETE /subjects/vault-back/versions/2",
	"POST /ext/v1/subjects/vault-back/versions/1/rollback?block=true",
	`PUT /ext/v1/subjects/vault-value/deprecation {"message":"vault"}`,
	`PUT /ext/v1/subjects/vault-value/consumers/vault-app {"version":1}`,
	"POST /ext/v1/scans " + tourScan,
	`POST /ext/v1/migration/changes {"source":"glue","changes":[{"after":{"glueVersion":` +
		`{"subject":"vault-value","version":1,"uuid":"` + tourUUID + `","definition":"vault"}}}]}`,
	`PUT /ext/v1/webhooks/vault {"url":"` + tourReceiver.URL + `","paused":true}`,
}

var tourParameters = strings.NewReplacer(
	"/resources/{resource}/{name}", "/resources/-/-",
	"{subject}", "vault-value", "{version}", "1", "{id}", "1", "{context}", ".empty", "{resource}", "r-1", "{kek}", "k",
	"{guid}", "095d71cf-1255-6b9d-5e33-0ad575b3df5d", "{revision}", "3", "{consumer}", "vault-app",
	"{cluster}", "c", "{topic}", "vault", "{webhook}", "vault", "{uuid}", tourUUID,
)

// stop is what the tour does differently on one route.
type stop struct {
	// target replaces the route's path with the usual parameters.
	target, body string
	// refusal is the status for an administrator, if it is no success.
	refusal int
}

var tourStops = map[string]stop{
	"GET /ui":                                                   {target: "/ui/"},
	"POST /ext/v1/session":                                      {refusal: 400}, // These four are only for the page; see session_test.go.
	"DELETE /ext/v1/session":                                    {refusal: 400},
	"POST /ext/v1/session/sso":                                  {refusal: 400},
	"POST /ext/v1/session/sso/finish":                           {refusal: 400},
	"GET /ui/{file}":                                            {target: "/ui/main.js"},
	"POST /subjects/{subject}":                                  {body: schemaBody(tourSchema)},
	"POST /subjects/{subject}/versions":                         {body: schemaBody(tourNext)},
	"POST /subjects/{subject}/versions/{version}/tags":          {body: `{}`},
	"DELETE /subjects/{subject}":                                {target: "/subjects/vault-spare"},
	"DELETE /subjects/{subject}/versions/{version}":             {target: "/subjects/vault-spare/versions/1"},
	"POST /compatibility/subjects/{subject}/versions":           {target: "/compatibility/subjects/vault-value/versions?verbose=true", body: schemaBody(`"int"`)},
	"POST /compatibility/subjects/{subject}/versions/{version}": {body: schemaBody(tourNext)},
	"GET /schemas":                                              {target: "/schemas?subjectPrefix=:*:&aliases=true&lifecycle=WEAK&lifecycle=NONE"},
	"PUT /ext/v1/policies/{subject}":                            {body: `{"refuse":["time-unit-changed"]}`},
	"POST /ext/v1/subjects/{subject}/check":                     {body: schemaBody(strings.Replace(tourSchema, `"int"`, `"string"`, 1))},
	"POST /ext/v1/decode":                                       {body: `{"message":"00000000010e"}`},
	"POST /ext/v1/encode":                                       {body: `{"subject":"vault-value","record":{"vault_pin":7}}`},
	"DELETE /ext/v1/subjects/{subject}/blocks/{version}":        {target: "/ext/v1/subjects/vault-back/blocks/2"},
	"POST /ext/v1/promote":                                      {body: `{"versions":[` + schemaBody(tourNext, `"name":"vault-value"`, `"version":7`) + `]}`},
	"PUT /ext/v1/subjects/{subject}/deprecation":                {body: `{"sunset":"2030-06-30"}`},
	"PUT /ext/v1/subjects/{subject}/consumers/{consumer}":       {body: schemaBody(tourNext)},
	"POST /ext/v1/plan":                                         {body: tourManifest},
	"POST /ext/v1/apply":                                        {body: tourManifest},
	"POST /ext/v1/migration/changes":                            {body: `{"source":"old","changes":[{"after":{"version":{"subject":"vault-old","version":3,"id":90,"schema":"?"}}}]}`},
	"POST /ext/v1/migration/copies":                             {body: `{"source":"old","items":[{"mode":{"scope":"vault-value","mode":"READWRITE"}}]}`},
	"PUT /ext/v1/migration/follower":                            {body: `{"source":"old","run":"1"}`},
	"PUT /ext/v1/webhooks/{webhook}":                            {body: `{"format":"slack"}`},
	"PUT /config":                                               {body: `{"compatibility":"FULL"}`},
	"PUT /config/{subject}":                                     {body: `{"compatibility":"FULL"}`},
	"PUT /mode":                                                 {body: `{"mode":"READONLY"}`},
	"PUT /mode/{subject}":                                       {body: `{"mode":"READONLY"}`},
	"POST /associations":                                        {body: `{` + tourTopic + `,"associations":[{"subject":"vault-spare","associationType":"key"}]}`},
	"PUT /associations/resources/{resource}":                    {body: `{` + tourTopic + `,"associations":[{"lifecycle":"STRONG"}]}`},
	"POST /associations:batchGet":                               {target: "/associations:batchGet?includeSchemas=true", body: `{"requests":[{"resourceId":"r-1"}]}`},
	"POST /associations:batchMutate":                            {body: `{"requests":[{"resourceName":"t","resourceNamespace":"n","resourceId":"r-1","associations":[{"opType":"DELETE"}]}]}`},
	"POST /dek-registry/v1/keks":                                {body: `{"name":"new","kmsType":"local-kms","kmsKeyId":"id"}`},
	"PUT /dek-registry/v1/keks/{kek}":                           {body: `{"doc":"changed"}`},
	"DELETE /dek-registry/v1/keks/{kek}":                        {target: "/dek-registry/v1/keks/unused"},
	"POST /dek-registry/v1/keks/{kek}/test":                     {refusal: 422},
	"POST /dek-registry/v1/keks/{kek}/deks":                     {body: `{"subject":"vault-spare","encryptedKeyMaterial":"x"}`},
	"POST /dek-registry/v1/keks/{kek}/deks/{subject}":           {body: `{"version":2,"encryptedKeyMaterial":"x"}`},
	"POST /ext/v1/scans":                                        {body: tourScan},
}

// tour calls visit for every route, each time with a fresh copy of the data. The
// user "root" may do anything, and "outsider" anything to subjects of their own.
func tour(t *testing.T, visit func(t *testing.T, s *Server, r transport.Route, line string, refusal int)) {
	access := accessFile(t, map[string]string{"root": `admin ":*:*"`, "outsider": `admin "outside-*"`})
	seeded := start(t, Config{AccessFile: access})
	caller{t, seeded, "root"}.must(tourData...)
	seeded.Close()
	for _, r := range seeded.router.Routes() {
		name := r.Method + " " + r.Path
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stop := tourStops[name]
			line := fmt.Sprint(r.Method, " ", cmp.Or(stop.target, tourParameters.Replace(r.Path)), " ", stop.body)
			if strings.Contains(strings.Fields(line)[1], "{") || r.BodyType != nil && stop.body == "" {
				t.Fatal("the route needs an entry in tourStops, with a target or a body that reaches the toured data")
			}
			dir := filepath.Join(t.TempDir(), "data")
			if err := os.CopyFS(dir, os.DirFS(seeded.config.DataDir)); err != nil {
				t.Fatal(err)
			}
			visit(t, start(t, Config{DataDir: dir, AccessFile: access}), r, line, stop.refusal)
		})
	}
}
