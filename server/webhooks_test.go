package server

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	hookSecret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz"
	// hookPatience only ends a test that has failed.
	hookPatience = time.Minute
)

var loopback = &Network{WebhookHosts: []string{"127.0.0.1"}}

// hookReceiver checks the signature of each request, and answers with a status that a test can change.
type hookReceiver struct {
	*httptest.Server
	t        *testing.T
	status   atomic.Int64
	requests chan hookRequest
}

type hookRequest struct {
	id, authorization, body string
}

func newHookReceiver(t *testing.T) *hookReceiver {
	r := &hookReceiver{t: t, requests: make(chan hookRequest, 1000)}
	r.status.Store(http.StatusNoContent)
	verifier, err := standardwebhooks.NewWebhook(hookSecret)
	if err != nil {
		t.Fatal(err)
	}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // The registry is stopping.
		}
		if err := verifier.Verify(body, request.Header); err != nil {
			t.Errorf("%v: %s", err, body)
		}
		w.WriteHeader(int(r.status.Load()))
		r.requests <- hookRequest{id: request.Header.Get("Webhook-Id"), authorization: request.Header.Get("Authorization"), body: string(body)}
	}))
	t.Cleanup(r.Close)
	return r
}

// next waits for a request, which must hold some texts.
func (r *hookReceiver) next(parts ...string) hookRequest {
	r.t.Helper()
	select {
	case request := <-r.requests:
		for _, part := range parts {
			if !strings.Contains(request.body, part) {
				r.t.Fatalf("the next message lacks %s: %s", part, request.body)
			}
		}
		return request
	case <-time.After(hookPatience):
		r.t.Fatalf("no message with %s came", parts)
		return hookRequest{}
	}
}

func subscribing(name, url string, members ...string) string {
	members = append(members, fmt.Sprintf(`"url":%q,"secret":%q`, url, hookSecret))
	return "PUT /ext/v1/webhooks/" + name + " {" + strings.Join(members, ",") + "}"
}

// awaitHook waits until a webhook's status meets a condition.
func (c caller) awaitHook(name string, done func(notify.Status) bool) (status notify.Status) {
	c.t.Helper()
	for deadline := time.Now().Add(hookPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		status = notify.Status{}
		if err := json.Unmarshal([]byte(c.must("GET /ext/v1/webhooks/"+name)), &status); err != nil {
			c.t.Fatal(err)
		}
		if done(status) {
			return status
		}
	}
	c.t.Fatalf("the webhook stays at %+v", status)
	return status
}

func caughtUp(s notify.Status) bool { return s.Behind == 0 }
func failing(s notify.Status) bool  { return s.Failures > 0 }

func TestChangesArriveInOrderThroughAFailureAndARestart(t *testing.T) {
	t.Parallel()
	receiver := newHookReceiver(t)
	config := Config{DataDir: t.TempDir(), Network: loopback}
	s := start(t, config)
	c := caller{t: t, server: s}
	c.must(registering("orders-old", `"int"`), subscribing("w", receiver.URL, `"subjectPrefix":"orders-*"`))
	c.must(registering("other", `"int"`), registering(":.eu:orders-1", `"int"`), registering("orders-1", `"int"`))
	receiver.next(`"type":"change"`, `"revision":5`, `"subject":"orders-1"`)
	c.awaitHook("w", caughtUp)

	receiver.status.Store(http.StatusServiceUnavailable)
	c.must(registering("orders-2", `"int"`), "DELETE /subjects/orders-1")
	refused := receiver.next("orders-2")
	if retried := receiver.next(); retried != refused {
		t.Errorf("%v was retried as %v", refused, retried)
	}
	status := c.awaitHook("w", failing)
	if status.Revision != 5 || status.Behind != 2 || !strings.Contains(status.LastError, "503") {
		t.Errorf("the status is %+v", status)
	}

	s.Close()
	receiver.status.Store(http.StatusOK)
	c.server = start(t, config)
	if repeated := receiver.next(); repeated != refused {
		t.Errorf("%v came after the restart, want %v", repeated, refused)
	}
	request := receiver.next()
	for request == refused { // A busy machine may have made more attempts before the restart.
		request = receiver.next()
	}
	if status := c.awaitHook("w", caughtUp); status.Failures != 0 || status.Delivered != 3 || !strings.Contains(request.body, "softDeleted") {
		t.Errorf("the status is %+v after %v", status, request)
	}
}

func TestDeliveryGoesOnAfterARestore(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"backup", "backup with the observations", "copy of the file"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			receiver := newHookReceiver(t)
			config := Config{DataDir: t.TempDir(), Network: loopback}
			s := start(t, config)
			c := caller{t: t, server: s}
			c.must(subscribing("w", receiver.URL, `"subjectPrefix":"s-"`), registering("s-kept", `"int"`))
			kept := receiver.next("s-kept")
			c.awaitHook("w", caughtUp)
			backup := c.backUp(t.TempDir())
			s.Close()
			next := Config{DataDir: filepath.Join(t.TempDir(), "data"), Network: loopback}
			carry := func(pattern string) {
				paths, _ := filepath.Glob(filepath.Join(config.DataDir, pattern))
				if len(paths) != 1 {
					t.Fatalf("%s matches %v", pattern, paths)
				}
				data, _ := os.ReadFile(paths[0])
				if err := os.WriteFile(filepath.Join(next.DataDir, filepath.Base(paths[0])), data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var err error
			if way == "copy of the file" {
				err = os.CopyFS(next.DataDir, os.DirFS(config.DataDir))
			} else {
				_, err = storage.Restore(t.Context(), backup, next.DataDir, storage.RestoreOptions{})
			}
			if err != nil {
				t.Fatal(err)
			}

			s = start(t, config)
			c.server = s
			for _, subject := range []string{"s-lost-1", "s-lost-2"} {
				c.must(registering(subject, `"int"`))
				receiver.next(subject)
			}
			c.awaitHook("w", caughtUp)
			s.Close()
			if way != "backup" {
				carry("observ*")
			}

			c.server = start(t, next)
			c.must(registering("s-new-1", `"int"`), registering("s-new-2", `"int"`), registering("s-new-3", `"int"`))
			if way == "backup" && receiver.next() != kept {
				t.Error("the change from before the backup was not repeated as it was")
			}
			if way != "copy of the file" {
				receiver.next(`"action":"restore"`)
			}
			receiver.next("s-new-1")
			receiver.next("s-new-2")
			receiver.next("s-new-3")
		})
	}
}

func TestAReceiverThatHangsDelaysNobodyElse(t *testing.T) {
	t.Parallel()
	reached := make(chan struct{}, 100)
	dead := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		reached <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(dead.Close)
	receiver := newHookReceiver(t)
	c := caller{t: t, server: start(t, Config{Network: loopback})}
	c.must(subscribing("dead", dead.URL), subscribing("live", receiver.URL), registering("s0", `"int"`))
	<-reached
	receiver.next("s0")
	for i := range 20 {
		c.must(registering(fmt.Sprint("next-", i), `"int"`))
		receiver.next(fmt.Sprintf(`"next-%d"`, i))
	}
	c.expect("GET /ext/v1/webhooks/dead", http.StatusOK, `"delivered":0`)
	c.must("DELETE /ext/v1/webhooks/dead", registering("last", `"int"`))
	receiver.next(`"last"`) // It is not told of the other webhook.
}

func TestARefusalAndASunsetAreToldOnce(t *testing.T) {
	t.Parallel()
	receiver := newHookReceiver(t)
	config := Config{DataDir: t.TempDir(), Network: loopback}
	s := start(t, config)
	c := caller{t: t, server: s}
	c.must(registering("a", `"int"`), registering("b", `"int"`))
	c.must(subscribing("w", receiver.URL, `"events":["refusal","sunset"],"subjectPrefix":"a"`))
	for _, subject := range []string{"b", "a", "a"} {
		c.expect(registering(subject, `"string"`), http.StatusConflict, "")
	}
	receiver.next(`"type":"refusal"`, `"subject":"a"`)
	c.must(`PUT /ext/v1/subjects/a/deprecation {"sunset":"` + time.Now().AddDate(0, 0, 5).Format(time.DateOnly) + `"}`)
	receiver.next(`"type":"sunset"`, `"withinDays":7`)
	c.awaitHook("w", func(s notify.Status) bool { return s.Delivered == 2 })

	s.Close()
	c.server = start(t, config)
	c.expect(registering("a", `"string"`), http.StatusConflict, "")
	c.expect(registering("a", `"nonsense"`), http.StatusUnprocessableEntity, "")
	receiver.next(`"errorCode":42201`)
}

func TestPausingSkippingAndRepeating(t *testing.T) {
	t.Parallel()
	receiver := newHookReceiver(t)
	c := caller{t: t, server: start(t, Config{Network: loopback})}
	c.must(registering("a", `"int"`), subscribing("w", receiver.URL, `"paused":true`))
	c.must(registering("b", `"int"`), registering("c", `"int"`), `PUT /ext/v1/webhooks/w {"after":3}`)
	c.expect("GET /ext/v1/webhooks/w", http.StatusOK, `"revision":3,"behind":2`)
	c.must(`PUT /ext/v1/webhooks/w {"paused":false}`)
	first := receiver.next(`"subject":"c"`)
	c.awaitHook("w", caughtUp)
	c.must(`PUT /ext/v1/webhooks/w {"after":0}`)
	receiver.next(`"subject":"a"`)
	receiver.next(`"subject":"b"`)
	if again := receiver.next(); again != first {
		t.Errorf("%v was repeated as %v", first, again)
	}
}

func TestAWebhooksSecretsShowNowhere(t *testing.T) {
	t.Parallel()
	// It answers with the request's path, in something that is not HTTP.
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintf(conn, "%s\r\n\r\n", r.URL)
			conn.Close()
		}
	}))
	t.Cleanup(echo.Close)
	receiver := newHookReceiver(t)
	var log strings.Builder
	access := accessFile(t, map[string]string{"root": `admin ":*:*"`, "owner": `admin "*"`, "reader": `read ":*:*"`})
	s := start(t, Config{AccessFile: access, AccessLog: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	root := caller{t: t, server: s, user: "root"}
	url := strings.Replace(echo.URL, "//", "//user:hush@", 1) + "/hush?key=hush"
	shown := root.must(subscribing("w", url, `"token":"hush"`))
	root.must(subscribing("bearer", receiver.URL, `"token":"hush"`), registering("s", `"int"`))
	if got := receiver.next().authorization; got != "Bearer hush" {
		t.Errorf("the receiver got the authorization %q", got)
	}
	root.awaitHook("w", failing)
	for _, path := range []string{"webhooks", "webhooks/w", "changes", "changes/1"} {
		shown += root.must("GET /ext/v1/" + path)
	}

	moved := newHookReceiver(t)
	root.awaitHook("bearer", caughtUp)
	root.must(subscribing("bearer", moved.URL), registering("t", `"int"`))
	if got := moved.next(`"subject":"t"`).authorization; got != "" {
		t.Errorf("another receiver got the authorization %q", got)
	}
	for _, user := range []string{"owner", "reader"} {
		other := caller{t: t, server: s, user: user}
		for _, line := range []string{subscribing("x", receiver.URL), "GET /ext/v1/webhooks", "DELETE /ext/v1/webhooks/w", "GET /ext/v1/changes/1"} {
			other.expect(line, http.StatusForbidden, "40301")
		}
	}
	shown += root.must("DELETE /ext/v1/webhooks/w", "DELETE /ext/v1/webhooks/bearer")
	shown += root.must("GET /ext/v1/backup")
	s.Close()
	shown += log.String()
	if strings.Contains(shown, "hush") || strings.Contains(shown, hookSecret[6:]) || !strings.Contains(shown, "was not accepted") {
		t.Errorf("a secret is shown, or the failure is not: %q", shown)
	}
}

func TestWebhooksReachOnlyTheAllowedHosts(t *testing.T) {
	t.Parallel()
	receiver := newHookReceiver(t)
	redirect := httptest.NewServer(http.RedirectHandler(receiver.URL, http.StatusTemporaryRedirect))
	t.Cleanup(redirect.Close)
	caller{t: t, server: start(t, Config{})}.expect(subscribing("w", receiver.URL), 422, "--webhook-hosts")

	config := Config{DataDir: t.TempDir(), Network: loopback}
	s := start(t, config)
	c := caller{t: t, server: s}
	c.must(subscribing("moved", redirect.URL), subscribing("direct", receiver.URL, `"paused":true`), registering("s", `"int"`))
	if status := c.awaitHook("moved", failing); !strings.Contains(status.LastError, "redirects are not followed") {
		t.Errorf("the status is %+v", status)
	}
	s.Close()

	// The name passes when it is set, and only its address gives it away.
	config.Network = &Network{WebhookHosts: []string{"127.0.0.2"}}
	c.server = start(t, config)
	c.expect(subscribing("new", receiver.URL), 422, "--webhook-hosts")
	c.must(subscribing("named", strings.Replace(receiver.URL, "127.0.0.1", "localhost", 1), `"after":0`))
	c.must(`PUT /ext/v1/webhooks/direct {"paused":false}`)
	for _, name := range []string{"direct", "named"} {
		if status := c.awaitHook(name, failing); !strings.Contains(status.LastError, "--webhook-hosts") {
			t.Errorf("the status is %+v", status)
		}
	}
	if len(receiver.requests) > 0 {
		t.Errorf("the receiver was reached: %v", <-receiver.requests)
	}
}

func TestBadWebhooksNameTheirCause(t *testing.T) {
	t.Parallel()
	c := caller{t: t, server: start(t, Config{Network: loopback})}
	url := newHookReceiver(t).URL
	c.expect(subscribing("w", "ftp://127.0.0.1/"), 422, "URL is not valid")
	c.expect(subscribing("w", "127.0.0.1"), 422, "URL is not valid")
	c.expect(subscribing("a%20b", url), 422, "name")
	c.expect(subscribing("w", url, `"format":"xml"`), 422, "json, slack or openlineage")
	c.expect(subscribing("w", url, `"format":"openlineage"`), 422, "namespace")
	c.expect(subscribing("w", url, `"events":["changes"]`), 422, "type of event")
	c.expect(subscribing("w", url, `"events":[]`), 422, "type of event")
	c.expect(subscribing("w", url, `"token":"a\r\nb: c"`), 422, "token")
	c.expect(subscribing("w", url, `"after":9`), 404, "no revision 9")
	c.expect(subscribing("w", url, `"prefix":"a"`), 400, "prefix")
	c.expect(`PUT /ext/v1/webhooks/w {"url":"`+url+`","secret":"c2hvcnQ="}`, 422, "random bytes")
	c.expect(`PUT /ext/v1/webhooks/w {"paused":true}`, 422, "give the URL")
	c.expect("GET /ext/v1/webhooks", 200, "[]")
}
