package server

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
)

// start opens a registry that is closed with the test.
func start(t testing.TB, c Config) *Server {
	t.Helper()
	c.DataDir, c.Logger = cmp.Or(c.DataDir, t.TempDir()), cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	var converted []U
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// caller sends requests straight to a handler, as a user or with no login.
type caller struct {
	t      testing.TB
	server http.Handler
	user   string
}

// newRequest reads a line such as `PUT /config {"compatibility":"FULL"}`.
func (c caller) newRequest(line string) *http.Request {
	method, rest, _ := strings.Cut(line, " ")
	target, body, _ := strings.Cut(rest, " ")
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	if c.user != "" {
		request.SetBasicAuth(c.user, testKey)
	}
	return request
}

func (c caller) send(request *http.Request) (status int, body string) {
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, request)
	return response.Code, response.Body.String()
}

func (c caller) do(line string) (status int, body string) { return c.send(c.newRequest(line)) }

// must sends requests that have to succeed, and returns the last answer.
func (c caller) must(lines ...string) (body string) {
	c.t.Helper()
	for _, line := range lines {
		var status int
		if status, body = c.do(line); status >= http.StatusMultipleChoices {
			c.t.Fatalf("%s: %d %s", line, status, body)
		}
	}
	return body
}

// expect checks an answer's status and a part of its body.
func (c caller) expect(line string, status int, part string) {
	c.t.Helper()
	if got, body := c.do(line); got != status || !strings.Contains(body, part) {
		c.t.Errorf("%s %s: %d %s, want %d with %s", c.user, line, got, body, status, part)
	}
}

// schemaBody is a request with a text, and with further members if given.
func schemaBody(text string, members ...string) string {
	quoted, _ := api.Marshal(text)
	return "{" + strings.Join(append(members, `"schema":`+string(quoted)), ",") + "}"
}

func TestSubjectsAreDecodedOnce(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	for escaped, name := range map[string]string{"a%2Fb": "a/b", "a%252Fb": "a%2Fb", "a+b": "a+b", "%F0%9F%98%80": "😀", "..": "..", "%FF": "\uFFFD"} {
		c.must("POST /subjects/" + escaped + "/versions/ " + schemaBody(`"int"`))
		c.expect("GET /subjects/"+escaped+"/versions/1", http.StatusOK, `{"subject":"`+name+`","version":1,`)
	}
	c.must("POST /subjects/a;b/versions " + schemaBody(`"int"`))
	c.expect("GET /subjects?subjectPrefix=a;", http.StatusOK, `["a;b"]`)
	c.expect("GET /subjects?subjectPrefix=50%", http.StatusBadRequest, "Percent-encode")
	c.expect("GET /config/a/b", http.StatusNotFound, `"error_code":404,`)
	c.expect("GET /subjects//versions", http.StatusNotFound, `"error_code":404,`)
}

func TestABaseURLMayEndInASlash(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST //subjects/versions/versions " + schemaBody(`"int"`))
	c.must("POST //contexts/.eu//subjects/a%2F%2Fb/versions " + schemaBody(`"int"`))
	c.expect("GET ///subjects/:.eu:a%2F%2Fb/versions", http.StatusOK, "[1]")
	c.expect("DELETE /subjects//versions", http.StatusMethodNotAllowed, `"error_code":405,`)
	c.expect("GET /subjects/versions/versions", http.StatusOK, "[1]")
}

func TestAnswersHaveTheNegotiatedType(t *testing.T) {
	s := start(t, Config{})
	for accept, want := range map[string]string{
		"":                                  api.MediaType,
		"application/json":                  "application/json",
		"application/json, text/plain, */*": api.MediaType,
		"application/json, */*;q=0.5":       "application/json",
		api.MediaType + ";q=0, */*":         "application/vnd.schemaregistry+json",
		"text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2": api.MediaType,
	} {
		for _, line := range []string{"GET /subjects", "HEAD /subjects", "GET /subjects/none/versions", "GET /nothing"} {
			request, response := caller{}.newRequest(line), httptest.NewRecorder()
			request.Header.Set("Accept", accept)
			request.Header.Set("X-Request-ID", "r-1")
			s.ServeHTTP(response, request)
			if got := response.Header(); got.Get("Content-Type") != want || got.Get("X-Request-ID") != "r-1" {
				t.Errorf("%s accepting %q: headers %v, want the type %s", line, accept, got, want)
			}
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.expect("POST /subjects/s/versions "+schemaBody("{\n  \"type\": \"nonsense\"\n}"), 422, "line 2, column 11")
	c.expect(`POST /subjects/s/versions {"schema":`, 400, "at byte 10")
	c.expect(`POST /subjects/s/versions {"references":[{"version":"x"}]}`, 400, "/references/0/version")
	c.expect(`PUT /config {"compatibility":"SIDEWAYS"}`, 422, "BACKWARD_TRANSITIVE")
	c.expect("GET /subjects/s/versions/0", 422, "latest")
	c.expect("GET /contexts", 200, `["."]`)
}

// TestConfluentsBugsAreLeftOut covers what no recording can: the cases in which
// Confluent's answer is wrong.
func TestConfluentsBugsAreLeftOut(t *testing.T) {
	const refersToBase = `"references":[{"name":"b","subject":"base","version":1}]`
	register := func(subject, text string, members ...string) string {
		return "POST /subjects/" + subject + "/versions " + schemaBody(text, members...)
	}
	for name, test := range map[string]struct {
		before []string
		line   string
		status int
		part   string
	}{
		"a referrer's other holder still protects": {
			[]string{register("base", `"int"`), register("a", `"long"`, refersToBase), register("b", `"long"`, refersToBase), "DELETE /subjects/a", "DELETE /subjects/a?permanent=true"},
			"DELETE /subjects/base", 422, "42206",
		},
		"an id outlives the later of two holders": {
			[]string{`PUT /mode {"mode":"IMPORT"}`, register("s", `"int"`, `"id":7,"version":1`), register("s", `"int"`, `"id":7,"version":2`), "DELETE /subjects/s/versions/2", "DELETE /subjects/s/versions/2?permanent=true"},
			"GET /schemas/ids/7", 200, `"version":1`,
		},
		"an import overwrites no version": {
			[]string{`PUT /mode {"mode":"IMPORT"}`, register("s", `"int"`, `"id":1,"version":1`)},
			register("s", `"long"`, `"id":2,"version":1`), 422, "42205",
		},
		"an inherited stamp adds no version": {
			[]string{register("s", `"int"`, `"version":1,"metadata":{"properties":{"a":"b"}}`)},
			register("s", `"int"`), 200, `{"version":1,`,
		},
		"one GUID for two schemas is two ids": {
			[]string{register("a", `"int"`, `"metadata":{"properties":{"ab":"c"}}`)},
			register("b", `"int"`, `"metadata":{"properties":{"a":"bc"}}`), 200, `"id":2`,
		},
		"a purged GUID has no ids": {
			[]string{register("s", `"string"`), "DELETE /subjects/s", "DELETE /subjects/s?permanent=true"},
			"GET /schemas/guids/095d71cf-1255-6b9d-5e33-0ad575b3df5d/ids", 200, "[]",
		},
		"a named context reaches the default one": {
			[]string{register("base", `"int"`)},
			register(":.eu:s", `"long"`, `"references":[{"name":"b","subject":":.:base","version":1}]`), 200, `"id":1`,
		},
		"the wildcard is no context":  {nil, register(":*:s", `"int"`), 422, "42208"},
		"forward has only one scope":  {nil, `PUT /mode {"mode":"forward"}`, 422, "42204"},
		"the last id is not exceeded": {[]string{`PUT /mode/a {"mode":"IMPORT"}`, register("a", `"int"`, `"id":2147483647`)}, register("b", `"long"`), 422, "used up"},
	} {
		t.Run(name, func(t *testing.T) {
			c := caller{t: t, server: start(t, Config{})}
			c.must(test.before...)
			c.expect(test.line, test.status, test.part)
		})
	}
}

func readAll(t testing.TB, body io.Reader) []byte {
	t.Helper()
	data, err := io.ReadAll(body)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestUnvalidatedSchemasRelaxAvroAlone(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(`PUT /config {"validateNewSchemas":false}`,
		"POST /subjects/avro/versions "+schemaBody(`{"type":"record","name":"R","fields":[{"name":"f","type":"int","default":"x"}]}`))
	c.expect("POST /subjects/json/versions "+schemaBody(`{"type":"nonsense"}`, `"schemaType":"JSON"`), 422, "42201")
	c.expect("POST /subjects/proto/versions "+schemaBody(`message M { optional Nope a = 1; }`, `"schemaType":"PROTOBUF"`), 422, "42201")
	c.must(`PUT /config {"validateFields":true}`)
	c.expect("POST /subjects/json/versions "+schemaBody(`{"properties":{"$$a":{}}}`, `"schemaType":"JSON"`), 422, "42201")
	c.expect("POST /subjects/proto/versions "+schemaBody(`message M { optional bool a = 0; }`, `"schemaType":"PROTOBUF"`), 422, "42201")
}

func TestLookupRefusesAnInvalidSchemaUnlessImported(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	for _, bad := range []struct{ id, format, text string }{
		{"1", "JSON", `{"type":"nonsense"}`},
		{"2", "PROTOBUF", `message M { optional Nope a = 1; }`},
	} {
		subject, format := bad.format, `"schemaType":"`+bad.format+`"`
		lookup := "POST /subjects/" + subject + " " + schemaBody(bad.text, format)
		c.expect(lookup, 422, "42201")
		c.must("PUT /mode/" + subject + ` {"mode":"IMPORT"}`)
		c.expect(lookup, 404, "40401")
		c.must("POST /subjects/"+subject+"/versions "+schemaBody(bad.text, format, `"version":1,"id":`+bad.id),
			"PUT /mode/"+subject+` {"mode":"READWRITE"}`, lookup)
	}
}

func TestMessagesLeaveOutTheOldVersionWhereFullFailsOnlyForward(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must("POST /subjects/s/versions " + schemaBody(`"long"`))
	for _, test := range []struct {
		level, text string
		quoted      bool
	}{{"FULL", `"double"`, false}, {"FULL", `"int"`, true}, {"FULL", `"string"`, true}, {"FORWARD", `"double"`, true}} {
		answer := c.must(`PUT /config {"compatibility":"`+test.level+`"}`, "POST /compatibility/subjects/s/versions?verbose=true "+schemaBody(test.text))
		if !strings.Contains(answer, "TYPE_MISMATCH") || strings.Contains(answer, "{oldSchemaVersion: 1}") != test.quoted {
			t.Errorf("%+v: %s", test, answer)
		}
	}
}

func TestEveryFormatHasATitleAndAStarterThatRegisters(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	var types []string
	for _, format := range decoded[[]map[string]string](t, c.must("GET /ext/v1/formats")) {
		types = append(types, format["schemaType"])
		c.must(registering(format["schemaType"], format["starter"], `"schemaType":"`+format["schemaType"]+`"`))
	}
	if want := decoded[[]string](t, c.must("GET /schemas/types")); !slices.Equal(types, want) {
		t.Errorf("the formats are %v, want %v", types, want)
	}
	c.expect("GET /ext/v1/formats", http.StatusOK, `"schemaType":"JSON","title":"JSON Schema"`)
}
