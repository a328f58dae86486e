package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

// padded is a schema of about a size, which no other name gives.
func padded(name string, size int) string {
	return schemaBody(fmt.Sprintf(`{"type":"record","name":%q,"doc":%q,"fields":[]}`, name, strings.Repeat("x", size)))
}

func largeConfig(size int) string {
	return fmt.Sprintf(`{"defaultMetadata":{"properties":{"p":%q}}}`, strings.Repeat("x", size))
}

// withLongLists has the subjects s0 to s5, each with a schema and a config of 70 KB.
// Its revision 13 changes the level of them all.
func withLongLists(t *testing.T) caller {
	c := caller{t: t, server: start(t, Config{})}
	var subjects []string
	for i := range 6 {
		name := fmt.Sprint("s", i)
		schema := padded(name, 70_000)
		c.must("POST /subjects/"+name+"/versions "+schema, "PUT /config/"+name+" "+largeConfig(70_000))
		subjects = append(subjects, fmt.Sprintf(`{"name":%q,"compatibility":"NONE",%s`, name, schema[1:]))
	}
	c.must(`POST /ext/v1/apply {"message":"\"edits\":[]","subjects":[` + strings.Join(subjects, ",") + `]}`)
	return c
}

// interrupted calls a function when the first bytes of an answer are written.
type interrupted struct {
	http.ResponseWriter
	once sync.Once
	fn   func()
}

func (w *interrupted) Write(p []byte) (int, error) {
	w.once.Do(w.fn)
	return w.ResponseWriter.Write(p)
}

// reencoded decodes an answer and encodes it in one piece. It also counts the items of its array.
func reencoded[A any](count func(A) int) func(*testing.T, string) (string, int) {
	return func(t *testing.T, text string) (string, int) {
		var answer A
		if err := api.Unmarshal([]byte(text), &answer); err != nil {
			t.Fatal(err)
		}
		whole, _ := api.Marshal(answer)
		return string(whole), count(answer)
	}
}

func TestAListInPiecesIsTheWholeListAtOneRevision(t *testing.T) {
	for path, want := range map[string]struct {
		items    int
		reencode func(*testing.T, string) (string, int)
	}{
		"/schemas":           {6, reencoded(func(a []api.ListedSchema) int { return len(a) })},
		"/ext/v1/export":     {6, reencoded(func(a plan.ExportPage) int { return len(a.Subjects) })},
		"/ext/v1/changes":    {13, reencoded(func(a history.Page) int { return len(a.Changes) })},
		"/ext/v1/changes/13": {6, reencoded(func(a history.Change) int { return len(a.Edits) })},
		"/ext/v1/migration":  {7, reencoded(func(a mirror.Status) int { return len(a.Items) })},
	} {
		c := withLongLists(t)
		quiet := c.must("GET " + path)
		if whole, items := want.reencode(t, quiet); whole != quiet || items != want.items {
			t.Errorf("%s has %d items, want %d; it is as if encoded whole: %t", path, items, want.items, whole == quiet)
		}

		response := httptest.NewRecorder()
		write := func() {
			c.must("DELETE /config/s5", "POST /subjects/s4/versions "+padded("s4", 1), "DELETE /subjects/s5")
		}
		c.server.ServeHTTP(&interrupted{ResponseWriter: response, fn: write}, c.newRequest("GET "+path))
		if response.Header().Get("Content-Length") != "" {
			t.Errorf("%s was not sent in pieces", path)
		}
		if response.Body.String() != quiet {
			t.Errorf("%s shows writes that were made while it was sent", path)
		}
	}
}

func TestAListThatLosesAnItemNeverLooksComplete(t *testing.T) {
	c := withLongLists(t)
	purge := func() {
		c.expect("DELETE /subjects/s5", http.StatusOK, "[1]")
		c.expect("DELETE /subjects/s5?permanent=true", http.StatusOK, "[1]")
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.server.ServeHTTP(&interrupted{ResponseWriter: w, fn: purge}, r)
	}))
	defer web.Close()
	response, err := http.Get(web.URL + "/schemas")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err == nil || json.Valid(text) {
		t.Errorf("got %d bytes and the error %v, want a broken answer", len(text), err)
	}

	// What was erased before the request is known in time to say so.
	c.expect("GET /ext/v1/export?asOf=13", http.StatusGone, "erased by a permanent delete")
}

// stall has sixteen clients stop reading an answer of 4 MB, which fills its room, until resume is called.
func (c caller) stall(request string) (resume func()) {
	var readers, stalled sync.WaitGroup
	resumed := make(chan struct{})
	for range 16 {
		stalled.Add(1)
		readers.Go(func() {
			wait := func() {
				stalled.Done()
				<-resumed
			}
			c.server.ServeHTTP(&interrupted{ResponseWriter: httptest.NewRecorder(), fn: wait}, c.newRequest(request))
		})
		stalled.Wait()
	}
	return func() {
		close(resumed)
		readers.Wait()
	}
}

func TestSlowReadersDelayOnlyLargeAnswersOfTheirKind(t *testing.T) {
	c := caller{t: t, server: start(t, Config{Limits: Limits{ClientTimeout: 50 * time.Millisecond}})}
	c.must("POST /subjects/large/versions "+padded("R", 4_000_000), "POST /subjects/small/versions "+padded("R", 1))

	resume := c.stall("GET /schemas/ids/1")
	c.expect("GET /schemas/ids/1", http.StatusTooManyRequests, "large answers")
	c.expect("GET /schemas/ids/2", http.StatusOK, `"schema"`)
	c.must("GET /schemas", "POST /subjects/other/versions "+padded("R", 4_000_000))
	resume()

	resume = c.stall("GET /schemas")
	c.expect("GET /schemas", http.StatusTooManyRequests, "large answers")
	c.must("GET /schemas/ids/1", "GET /schemas?subjectPrefix=small")
	resume()
	c.must("GET /schemas")
}

func TestLongPollsLeaveTheHistoryToOthers(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	var polls sync.WaitGroup
	for range 20 {
		polls.Go(func() { c.expect("GET /ext/v1/changes?wait=1m&after=0&subject=wanted", http.StatusOK, `"cursor":21`) })
	}
	for i := range 20 {
		c.must(fmt.Sprintf("POST /subjects/s%d/versions %s", i, padded("R", 1)), "GET /ext/v1/changes")
	}
	c.must("POST /subjects/wanted/versions " + padded("R", 1))
	polls.Wait()
}

func TestALargeValueOfAConfigIsStoredOnceAndNeverLost(t *testing.T) {
	s := start(t, Config{})
	c := caller{t: t, server: s}
	config := largeConfig(100_000)
	members := config[1 : len(config)-1]
	c.must("PUT /config/a " + config)
	for i := range 40 {
		c.must(fmt.Sprintf(`PUT /config/a {"compatibility":%q}`, []string{"FULL", "NONE"}[i%2]))
	}
	_, size, _ := strings.Cut(c.must("GET /metrics"), "file_bytes gauge\n")
	var name string
	var bytes float64
	if _, err := fmt.Sscan(size, &name, &bytes); err != nil || bytes > 1e6 {
		t.Errorf("the file has %.0f bytes (%v)", bytes, err)
	}

	c.must("DELETE /config/a")
	c.expect("GET /config/a?asOf=2", http.StatusOK, `{"compatibilityLevel":"FULL",`+members+"}")
	c.expect("GET /ext/v1/changes/1", http.StatusOK, `"edits":[{"kind":"config","operation":"created","subject":"a","after":`+config)
	c.expect("GET /ext/v1/changes/2", http.StatusOK, `"before":`+config+`,"after":{"compatibilityLevel":"FULL",`+members+
		`},"summary":"config of subject \"a\": compatibilityLevel unset -> FULL"}]}`)
	c.must("POST /ext/v1/changes/42/undo")
	c.expect("GET /config/a", http.StatusOK, `{"compatibilityLevel":"NONE",`+members+"}")
	c.expect("GET /ext/v1/migration", http.StatusOK, members)
	c.expect("POST /subjects/a/versions "+padded("R", 1), http.StatusOK, strings.TrimPrefix(members, `"defaultMetadata"`))

	// A property may look like the stored form.
	lookalike := `{"defaultMetadata":{"properties":{"blob":"00"}}}`
	c.must("PUT /config/b " + lookalike)
	c.expect("GET /config/b", http.StatusOK, lookalike[1:])
}

func TestAListCountsTheEditsPastItsBoundOnValues(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	var changes []string
	for _, scope := range []string{"a", "b", "c", "d"} {
		changes = append(changes, fmt.Sprintf(`{"after":{"config":{"scope":%q,%s}}`, scope, largeConfig(3_000_000)[1:]))
	}
	c.must(`POST /ext/v1/migration/changes {"source":"old","changes":[` + strings.Join(changes, ",") + `]}`)
	c.expect("GET /ext/v1/changes", http.StatusOK, `"omitted":1}`)
	if edits := strings.Count(c.must("GET /ext/v1/changes/1"), `"kind":"config"`); edits != 4 {
		t.Errorf("the change by itself has %d edits, want 4", edits)
	}
}

func TestASmallManifestCannotAskForAHugeComparison(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	schema := padded("R", 4_000_000)
	var subjects []string
	for i := range 9 {
		c.must(fmt.Sprintf("POST /subjects/s%d/versions %s", i, schema))
		subjects = append(subjects, fmt.Sprintf(`{"name":"s%d","schema":"\"int\""}`, i))
	}
	c.expect(`POST /ext/v1/plan {"subjects":[`+strings.Join(subjects, ",")+`]}`, http.StatusUnprocessableEntity, "Split the manifest")
	c.expect(`POST /ext/v1/plan {"subjects":[`+strings.Join(subjects[:8], ",")+`]}`, http.StatusOK, `"refused":true`)
}
