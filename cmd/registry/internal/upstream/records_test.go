package upstream_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
)

func TestAStreamFetchesEachSchemaOnce(t *testing.T) {
	var requests atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/schemas/ids/2" {
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"error_code":40403,"message":"Schema 2 not found"}`)
			return
		}
		fmt.Fprint(w, `{"subject":"counts","version":1,"id":1,"schema":"\"int\""}`)
	}))
	defer web.Close()
	c, err := client.New(client.Options{URL: web.URL})
	if err != nil {
		t.Fatal(err)
	}
	decoding := upstream.New(c).Writers("")
	encoding := upstream.New(c).Writers("counts")
	for range 5 {
		if _, err := decoding.ByFrame(t.Context(), message.Frame{ID: 1}); err != nil {
			t.Fatal(err)
		}
		if _, err := decoding.ByFrame(t.Context(), message.Frame{ID: 2}); err == nil {
			t.Fatal("an unknown id has a schema")
		}
		if _, err := encoding.ByVersion(t.Context(), registry.Latest); err != nil {
			t.Fatal(err)
		}
	}
	if got := requests.Load(); got != 3 {
		t.Errorf("two ids and a version took %d requests", got)
	}
}
