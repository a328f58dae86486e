package client

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

func TestClient(t *testing.T) {
	busy := 2
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.RequestURI == "/base/page":
			_, _ = io.WriteString(w, "<html>")
		case r.RequestURI != "/base/a%2Fb/%2E%2E":
			http.Error(w, `{"error_code":40401,"message":"none"}`, http.StatusNotFound)
		case busy > 0:
			busy--
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			_, _ = io.WriteString(w, "7")
		}
	}))
	defer web.Close()
	c, err := New(Options{URL: strings.Replace(web.URL, "//", "//user:secret@", 1) + "/base/"})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Get[int32](t.Context(), c, Path("a/b", "..")); got != 7 || err != nil {
		t.Errorf("after two 429s: %v, %v", got, err)
	}
	if _, err := Get[int32](t.Context(), c, "/other"); !errors.Is(err, errcode.SubjectNotFound) {
		t.Errorf("a refusal gives %v", err)
	}
	if _, err := Get[int32](t.Context(), c, "/page"); err == nil || !strings.Contains(err.Error(), "check that the URL") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a web page gives %v", err)
	}
}
