package transport

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
	"github.com/schemaregistry/schema-registry/storage"
)

// cachingRouter serves one cached route, and counts the calls of its handler.
func cachingRouter(t *testing.T, config Config, handler func(*Request) (Verbatim, error)) (router *Router, calls *int) {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	config.Store = store
	calls = new(int)
	counted := func(r *Request) (Verbatim, error) {
		*calls++
		return handler(r)
	}
	return newRouter(config, Get("/", "", Plain(counted)).Cached()), calls
}

func TestTheCacheStaysWithinItsBound(t *testing.T) {
	var c answerCache
	const size = 1 << 20
	for n := range 200 {
		key := cacheKey{uri: fmt.Sprint(n / 2)} // Every other entry replaces one.
		c.put(key, &cacheEntry{bytes: size})
		if c.get(key) == nil || c.bytes != len(c.entries)*size || c.bytes > cacheBytes {
			t.Fatalf("entry %d is kept: %t, among %d that count as %d bytes", n, c.get(key) != nil, len(c.entries), c.bytes)
		}
	}
}

func TestAHitHasTheEffectsOfItsHandler(t *testing.T) {
	version := Served{VersionKey: storage.VersionKey{Subject: "s", Number: 2}, ID: 7}
	for _, refusal := range []error{nil, errcode.Incompatible.Errorf("No.")} {
		served, observed := map[Served]int{}, 0
		config := Config{OnServed: func(_ *Request, s Served) { served[s]++ }}
		router, calls := cachingRouter(t, config, func(r *Request) (Verbatim, error) {
			r.AddHeader("Deprecation", "@1")
			r.About(version)
			r.OnEachAnswer(func(*Request) { observed++ })
			return "yes", refusal
		})
		wantBody, wantServed := "yes", 3
		if refusal != nil {
			wantBody, wantServed = `{"error_code":40901,"message":"No."}`, 0
		}
		for range 3 {
			answer := get(router, "/")
			if answer.Body.String() != wantBody || fmt.Sprint(answer.Header()["Deprecation"]) != "[@1]" {
				t.Errorf("got %s with %v", answer.Body, answer.Header())
			}
		}
		if *calls != 1 || observed != 3 || served[version] != wantServed {
			t.Errorf("%v: %d calls, %d observed, served %v", refusal, *calls, observed, served)
		}
	}
}

func TestWhatARepeatMayNotGetIsNotKept(t *testing.T) {
	var hangUp func()
	for name, handler := range map[string]func(*Request) error{
		"a full queue": func(*Request) error { return storage.ErrBusy },
		"a lost node":  func(*Request) error { return errcode.Unavailable.Errorf("Later.") },
		"a raw header": func(r *Request) error { r.Response().Header().Set("A", "b"); return nil },
		"a hang-up":    func(*Request) error { hangUp(); return errcode.InvalidSchema.Errorf("Given up.") },
	} {
		router, calls := cachingRouter(t, Config{}, func(r *Request) (Verbatim, error) { return "yes", handler(r) })
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			hangUp = cancel
			router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			cancel()
		}
		if *calls != 2 {
			t.Errorf("the answer after %s was kept", name)
		}
	}
}

func TestAnAnswerWithoutItsOptionalWorkIsKeptOnlyForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		takes := 2 * time.Second
		router, calls := cachingRouter(t, Config{}, func(r *Request) (Verbatim, error) {
			answer := Verbatim("left out")
			r.UnlessBusy(time.Second, func(ctx context.Context) {
				time.Sleep(takes)
				answer = Verbatim(fmt.Sprint("in time: ", ctx.Err() == nil))
			})
			return answer, nil
		})
		expect := func(want string, wantCalls int) {
			t.Helper()
			for range 2 {
				if got := get(router, "/").Body.String(); got != want || *calls != wantCalls {
					t.Errorf("got %q after %d calls, want %q after %d", got, *calls, want, wantCalls)
				}
			}
		}
		router.spare = admission.NewSpare(1)
		var other sync.WaitGroup
		other.Go(func() { router.spare.Try(t.Context(), func() { time.Sleep(time.Hour) }) })
		synctest.Wait()
		expect("left out", 1)

		other.Wait()
		expect("in time: false", 2)

		takes = 0
		time.Sleep(cutShortLifetime)
		expect("in time: true", 3)
		time.Sleep(time.Hour)
		expect("in time: true", 3)
	})
}
