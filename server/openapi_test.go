package server

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/conformance/recorded"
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

var echoParameter = regexp.MustCompile(`/:(\w+)`)

// described finds the operation for a path of the router.
func described(document *openapi3.T, method, echoPath string) *openapi3.Operation {
	path := strings.ReplaceAll(echoParameter.ReplaceAllString(echoPath, "/{$1}"), `\:`, ":")
	if item := document.Paths.Value(path); item != nil {
		return item.GetOperation(strings.Replace(method, http.MethodHead, http.MethodGet, 1))
	}
	return nil
}

func TestEveryRouteIsDescribed(t *testing.T) {
	document := description(t)
	for _, r := range start(t, Config{}).router.Routes() {
		if described(document, r.Method, r.Path) == nil {
			t.Errorf("%s %s is missing from the description", r.Method, r.Path)
		}
	}
}

// holdToDescription makes the test fail on any answer of s that does not fit.
func holdToDescription(t *testing.T, document *openapi3.T, s *Server) {
	s.router.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			client, copied := exchangeOf(c).ResponseWriter, httptest.NewRecorder()
			exchangeOf(c).ResponseWriter = copied
			if err := next(c); err != nil {
				c.Error(err)
			}
			if operation := described(document, c.Request().Method, c.Path()); operation != nil {
				if problem := misfit(t, operation, copied.Result()); problem != "" {
					t.Errorf("%s %s: %s", c.Request().Method, c.Request().RequestURI, problem)
				}
			}
			client.Header().Set("Content-Type", copied.Header().Get("Content-Type"))
			client.WriteHeader(copied.Code)
			_, _ = io.Copy(client, bytes.NewReader(copied.Body.Bytes()))
			return nil
		}
	})
}

func misfit(t *testing.T, operation *openapi3.Operation, answer *http.Response) string {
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
		tour(t, func(t *testing.T, s *Server, _ route, line string, _ int) {
			holdToDescription(t, document, s)
			caller{t, s, "outsider"}.do(line)
			caller{t, s, "root"}.do(line)
		})
	})
	t.Run("recorded", func(t *testing.T) {
		recorded.Suite{Parallel: true, Empty: func(t *testing.T) []string {
			s := start(t, Config{})
			holdToDescription(t, document, s)
			web := httptest.NewServer(s)
			t.Cleanup(web.Close)
			return []string{web.URL}
		}}.Run(t, "api/*.jsonl")
	})
}
