package transport

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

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
		repeat := func(_ *Request, text string) (string, error) { return text, nil }
		poll := func(r *Request, _ struct{}) (Verbatim, error) {
			time.Sleep(time.Hour)
			return Verbatim(strings.Repeat("x", 100_000)), r.Context().Err()
		}
		web := &http.Server{Handler: newRouter(Config{}, Post("/repeat", "", PlainBody(repeat)), Post("/poll", "", PlainBody(poll)))}
		listener := make(pipes)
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
		large := `"` + strings.Repeat("x", 1<<20) + `"`
		if status, err := exchange("/repeat", large, 14*time.Second, 14*time.Second); status != http.StatusOK || err != nil {
			t.Errorf("a slow and steady client gets %d, %v", status, err)
		}
		if status, err := exchange("/poll", "{}", 0, 0); status != http.StatusOK || err != nil {
			t.Errorf("a long poll gets %d, %v", status, err)
		}
		if _, err := exchange("/repeat", large, 0, time.Minute); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a client that stops reading gets %v", err)
		}
	})
}

// BenchmarkBookkeeping is what the metrics, the rate and the pool of exchanges
// add to a request.
func BenchmarkBookkeeping(b *testing.B) {
	route := Get("/subjects", "", Handler{})
	router := newRouter(Config{Rate: 1e9}, route)
	r := httptest.NewRequest(http.MethodGet, "/subjects", nil)
	b.ReportAllocs()
	for b.Loop() {
		x := newExchange(nil, r, time.Second)
		x.route = &route
		if err := router.limitRate(x, r); err != nil {
			b.Fatal(err)
		}
		router.observe(x, r)
		x.release()
	}
}
