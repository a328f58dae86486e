package server

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/server/internal/admission"
	"github.com/schemaregistry/schema-registry/storage"
)

func TestMetricsCountWithBoundedLabels(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.expect("GET /metrics", 200, "\nregistry_backup_age_seconds +Inf\n")
	c.must("POST /subjects/secret-a/versions "+schemaBody(`"int"`), "POST /subjects/:.secret:b/versions "+schemaBody(`"int"`),
		"POST /subjects/secret-c/versions "+schemaBody(`"int"`), "GET /schemas/ids/1", "GET /schemas/ids/1", "GET /ext/v1/backup")
	c.do("GET /subjects/secret-d/versions")
	c.do("SECRET /secret")
	text := c.must("GET /metrics")
	for _, line := range []string{
		`registry_requests_total{method="POST",route="/subjects/{subject}/versions",status="200"} 3`,
		`registry_requests_total{method="other",route="other",status="404"} 1`,
		`registry_request_duration_seconds_count{method="GET",route="/schemas/ids/{id}"} 2`,
		`registry_refusals_total{code="40401"} 1`, `registry_cache_requests_total{result="hit"} 1`,
		"registry_commit_changes_sum 3", "registry_commit_duration_seconds_count 3", "registry_ready 1",
		"registry_contexts 2", "registry_subjects 3", "registry_versions 3", "registry_schemas 2", "registry_revision 3",
	} {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if strings.Contains(strings.ToLower(text), "secret") || strings.Contains(text, "backup_age_seconds +Inf") {
		t.Errorf("a label holds a client's text, or the backup went unnoticed:\n%s", text)
	}
	for _, page := range []string{"../docs/operations.md", "../docs/alerts.yml"} {
		manual, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`\bregistry_\w+`).FindAllString(string(manual), -1) {
			if !regexp.MustCompile(name + `[ {]`).MatchString(text) {
				t.Errorf("%s names %s, which is no metric", page, name)
			}
		}
	}
}

func TestAccessLogHasOneLineAndNoSecret(t *testing.T) {
	var log bytes.Buffer
	s := start(t, Config{AccessLog: true, AccessFile: accessFile(t, map[string]string{"ada": `read "*"`}), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	caller{t, s, "ada"}.do("GET /subjects/a%0Alevel=ERROR/versions?token=hunter2")
	if line := log.String(); strings.Count(line, "\n") != 1 || strings.Contains(line, "hunter2") ||
		!strings.Contains(line, `user=ada method=GET path="/subjects/a\nlevel=ERROR/versions" status=404 code=40401`) {
		t.Errorf("the log is %s", line)
	}
}

func TestRateIsCountedByUserAndBackupsNeedAdminEverywhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, Config{Limits: Limits{Rate: 1}, AccessFile: accessFile(t, map[string]string{"home": `admin "*"`, "root": `admin ":*:*"`})})
		caller{t, s, "home"}.expect("GET /ext/v1/backup", http.StatusForbidden, "admin on all contexts")
		caller{t, s, "home"}.expect("GET /subjects", http.StatusTooManyRequests, `\"home\" is over the limit of 1 `)
		if _, err := storage.CheckBackup(strings.NewReader(caller{t, s, "root"}.must("GET /ext/v1/backup")), nil); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Second)
		caller{t, s, "home"}.must("GET /subjects")
	})
}

// pipes is a listener in memory, on which a synctest bubble's clock sets deadlines.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }

// slowly passes a piece at a time, with a pause before each.
type slowly struct {
	io.Reader
	pause time.Duration
	left  int
}

func (s *slowly) Read(p []byte) (int, error) {
	if s.left == 0 {
		time.Sleep(s.pause)
		s.left = admission.Piece
	}
	n, err := s.Reader.Read(p[:min(len(p), s.left)])
	s.left -= n
	return n, err
}

func TestDeadlinesCoverAPieceAndNotARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, listener := start(t, Config{}), make(pipes)
		s.router.POST("/poll", s.dispatch(&route{status: http.StatusOK, handler: plainBody(func(r *request, _ struct{}) (verbatim, error) {
			time.Sleep(time.Hour)
			return verbatim(strings.Repeat("x", 100_000)), r.ctx().Err()
		})}))
		web := &http.Server{Handler: s}
		var serving sync.WaitGroup
		serving.Go(func() { _ = web.Serve(listener) })
		defer serving.Wait()
		defer web.Close()
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, Dial: func(string, string) (net.Conn, error) {
			near, far := net.Pipe()
			listener <- far
			return near, nil
		}}}
		exchange := func(path, body string, sendPause, readPause time.Duration) (int, error) {
			response, err := client.Post("http://registry"+path, "", &slowly{Reader: strings.NewReader(body), pause: sendPause, left: 10})
			if err != nil {
				return 0, err
			}
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, &slowly{Reader: response.Body, pause: readPause})
			return response.StatusCode, err
		}
		large := schemaBody(`{"type":"record","name":"R","fields":[],"doc":"` + strings.Repeat("x", 1<<20) + `"}`)
		if status, err := exchange("/subjects/s/versions", large, 14*time.Second, 14*time.Second); status != http.StatusOK || err != nil {
			t.Errorf("a slow and steady client gets %d, %v", status, err)
		}
		if status, err := exchange("/poll", "{}", 0, 0); status != http.StatusOK || err != nil {
			t.Errorf("a long poll gets %d, %v", status, err)
		}
		if _, err := exchange("/subjects/s", large, 0, time.Minute); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a client that stops reading gets %v", err)
		}
	})
}

// BenchmarkBookkeeping is what the metrics, the rate and the pool of exchanges
// add to a request.
func BenchmarkBookkeeping(b *testing.B) {
	s, r, table := start(b, Config{Limits: Limits{Rate: 1e9}}), httptest.NewRequest(http.MethodGet, "/subjects", nil), subjectRoutes()
	c := s.router.NewContext(r, httptest.NewRecorder())
	b.ReportAllocs()
	for b.Loop() {
		x := exchanges.Get().(*exchange)
		*x = exchange{started: time.Now(), route: &table[0]}
		if err := s.limitRate(x.route, c, x); err != nil {
			b.Fatal(err)
		}
		s.observe(x, r)
		exchanges.Put(x)
	}
}
