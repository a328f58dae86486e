package transport

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

// newRouter serves routes that need no registry.
func newRouter(config Config, routes ...Route) *Router {
	config.Gate = &Gate{}
	config.Bodies = admission.NewBodies(16 << 20)
	config.ClientTimeout = 30 * time.Second
	config.Metrics = metrics.New("test")
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return New(config).NewRouter(Site{Routes: routes, MediaTypes: []string{"application/json"}})
}

func get(router *Router, target string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	router.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, target, nil))
	return answer
}

func TestTheDialectAndNotThePathDecidesOnBadParameters(t *testing.T) {
	flag, number, texts := Flag{Name: "f"}, Number{Name: "n"}, Texts{Name: "t"}
	show := Plain(func(r *Request) (Verbatim, error) {
		return Verbatim(fmt.Sprint(r.Flag(flag), r.Number(number, 7), r.Texts(texts))), nil
	})
	route := Get("/", "", show).With(flag, number, texts)
	strict := newRouter(Config{}, route)
	loose := newRouter(Config{}, Dialect{MalformedCode: errcode.NoRoute, LooseFlags: true, IgnoreUnknown: true}.Routes([]Route{route})...)
	for _, test := range []struct{ query, strict, loose string }{
		{query: "f=TRUE&n=1&t=a&t=b", strict: "true 1 [a b]", loose: "true 1 [a b]"},
		{query: "f=yes", strict: "Use true or false.", loose: "false 7 []"},
		{query: "n=x", strict: `"error_code":400`, loose: `"error_code":404`},
		{query: "other=1", strict: "It takes f, n, t.", loose: "false 7 []"},
	} {
		for router, want := range map[*Router]string{strict: test.strict, loose: test.loose} {
			if got := get(router, "/?"+test.query).Body.String(); !strings.Contains(got, want) {
				t.Errorf("%s gives %s, want %s", test.query, got, want)
			}
		}
	}
}

func TestAPanicIsLoggedAndNotShown(t *testing.T) {
	var log bytes.Buffer
	panics := Plain(func(*Request) (NoContent, error) { panic(errcode.BadRequest.Errorf("secret")) })
	answer := get(newRouter(Config{Log: slog.New(slog.NewTextHandler(&log, nil))}, Get("/", "", panics)), "/")
	if answer.Code != http.StatusInternalServerError || strings.Contains(answer.Body.String(), "secret") {
		t.Errorf("the answer is %d %s", answer.Code, answer.Body)
	}
	for _, part := range []string{"panic: secret", "router_test.go", "id=" + answer.Header()[requestIDHeader][0]} {
		if !strings.Contains(log.String(), part) {
			t.Errorf("the log lacks %s: %s", part, log.String())
		}
	}
}
