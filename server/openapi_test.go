package server

import (
	"cmp"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"

	"github.com/schemaregistry/schema-registry/conformance/recorded"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// description loads the served document with an independent validator, and
// closes its objects, so that an undescribed key does not fit either.
func description(t *testing.T) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData([]byte(caller{t: t, server: start(t, Config{})}.must("GET /ext/v1/openapi.json")))
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, component := range document.Components.Schemas {
		component.Value.AdditionalProperties.Has = new(false)
	}
	return document
}

func TestEveryRouteIsDescribed(t *testing.T) {
	document := description(t)
	for _, r := range start(t, Config{}).router.Routes() {
		if item := document.Paths.Value(r.Path); item == nil || item.GetOperation(r.Method) == nil {
			t.Errorf("%s %s is missing from the description", r.Method, r.Path)
		}
	}
}

func TestQueryParametersAreDescribedAsTheyAreRead(t *testing.T) {
	document := description(t)
	for line, want := range map[string]string{
		"GET /dek-registry/v1/keks subjectPrefix":        "array",
		"GET /subjects subjectPrefix":                    "string",
		"POST /ext/v1/subjects/{subject}/check table":    "array",
		"GET /ext/v1/subjects/{subject}/table table":     "array",
		"GET /schemas lifecycle":                         "array",
		"GET /associations/subjects/{subject} lifecycle": "string",
		"GET /subjects deleted":                          "boolean",
		"GET /subjects limit":                            "integer",
	} {
		words := strings.Fields(line)
		parameter := document.Paths.Value(words[1]).GetOperation(words[0]).Parameters.GetByInAndName("query", words[2])
		if got := parameter.Schema.Value.Type; !got.Is(want) {
			t.Errorf("%s is described as %v, want %s", line, got, want)
		}
	}
}

var contextPrefix = regexp.MustCompile(`^/contexts/[^/]+/`)

// operationOf finds a request's operation, or nil if the description has none.
func operationOf(document *openapi3.T, r *http.Request) *openapi3.Operation {
	path := contextPrefix.ReplaceAllString(strings.TrimRight(r.URL.EscapedPath(), "/"), "/")
	segments := strings.Split(cmp.Or(path, "/"), "/")
	matches := func(template, segment string) bool { return template == segment || strings.HasPrefix(template, "{") }
	for template, item := range document.Paths.Map() {
		if slices.EqualFunc(strings.Split(template, "/"), segments, matches) {
			return item.GetOperation(strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1))
		}
	}
	return nil
}

// heldToDescription is s, but makes the test fail on any answer that does not fit.
func heldToDescription(t *testing.T, document *openapi3.T, s *Server) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		operation := operationOf(document, r)
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, r)
		if operation != nil {
			if problem := mismatch(t, operation, answer.Result()); problem != "" {
				t.Errorf("%s %s: %s", r.Method, r.RequestURI, problem)
			}
		} else if answer.Code < http.StatusBadRequest && r.Method != http.MethodOptions {
			t.Errorf("%s %s succeeds, but is not described", r.Method, r.RequestURI)
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())
	})
}

func mismatch(t *testing.T, operation *openapi3.Operation, answer *http.Response) string {
	response, body := operation.Responses.Status(answer.StatusCode), readAll(t, answer.Body)
	if answer.StatusCode >= http.StatusBadRequest {
		response = operation.Responses.Default()
	}
	if response == nil {
		return "the status " + strconv.Itoa(answer.StatusCode) + " is not described"
	}
	if len(body) == 0 && len(response.Value.Content) == 0 {
		return ""
	}
	name, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	content := response.Value.Content.Get(name)
	if content == nil {
		return "the content type " + name + " is not described"
	}
	if content.Schema == nil {
		return ""
	}
	var value any
	err := json.Unmarshal(body, &value)
	if err == nil {
		err = content.Schema.Value.VisitJSON(value)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func TestAnswersFitTheDescription(t *testing.T) {
	document := description(t)
	t.Run("tour", func(t *testing.T) {
		tour(t, func(t *testing.T, s *Server, _ transport.Route, line string, _ int) {
			held := heldToDescription(t, document, s)
			caller{t, held, "outsider"}.do(line)
			caller{t, held, "root"}.do(line)
		})
	})
	t.Run("recorded", func(t *testing.T) {
		recorded.Suite{Parallel: true, Empty: func(t *testing.T) []string {
			web := httptest.NewServer(heldToDescription(t, document, start(t, Config{})))
			t.Cleanup(web.Close)
			return []string{web.URL}
		}}.Run(t, "api/*.jsonl")
	})
}
