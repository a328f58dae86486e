package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	connections = 32
	mediaType   = "application/vnd.schemaregistry.v1+json"
)

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * connections, DisableCompression: true}}

type request struct {
	method, path string
	body         []byte
	// want is a part of the right answer, and status its status unless that is 200.
	want   string
	status int
}

func get(format string, args ...any) request {
	return request{method: http.MethodGet, path: fmt.Sprintf(format, args...)}
}

func post(path string, body []byte) request {
	return request{method: http.MethodPost, path: path, body: body}
}

// fetch is send for a caller that wants to keep the answer.
func (t *target) fetch(ctx context.Context, node int, r request) ([]byte, error) {
	var answer bytes.Buffer
	err := t.send(ctx, node, r, &answer)
	return answer.Bytes(), err
}

// send makes one request to a node. Any answer but the right one is an error, so that no
// row measures how fast the registry fails.
func (t *target) send(ctx context.Context, node int, r request, answer *bytes.Buffer) error {
	sent, err := http.NewRequestWithContext(ctx, r.method, t.urls[node%len(t.urls)]+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	if r.body != nil {
		sent.Header.Set("Content-Type", mediaType)
	}
	if user, secret, ok := strings.Cut(t.login, ":"); ok {
		sent.SetBasicAuth(user, secret)
	}
	response, err := web.Do(sent)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer.Reset()
	if _, err := io.Copy(answer, response.Body); err != nil {
		return err
	}
	status := cmp.Or(r.status, http.StatusOK)
	if t.isBaseline {
		status = http.StatusOK
	}
	if response.StatusCode != status || !bytes.Contains(answer.Bytes(), []byte(r.want)) {
		return fmt.Errorf("%s %s: %s %.500s", r.method, r.path, response.Status, answer)
	}
	return nil
}

// load is a series of requests, of which at most limit are sent.
type load struct {
	request func(n int) request
	limit   int
	// elsewhere, unless it is nil, makes the writes that go on beside the requests, perSecond
	// times a second. They are not counted as requests, but their CPU time is in the total.
	elsewhere func() request
	perSecond int
}

func endless(request func(n int) request) load { return load{request: request, limit: math.MaxInt} }

// drive sends a load over all connections, starting with request number first, until the
// load or the time is used up. It sends at least one request if any is left, and returns
// each request's latency.
func (t *target) drive(ctx context.Context, l load, first int, duration time.Duration) ([]time.Duration, error) {
	var sent atomic.Int64
	latencies := make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	if l.elsewhere != nil {
		// Each write has a goroutine and a time of its own, so a slow one does not lower the rate.
		for at := time.Duration(0); at < duration; at += time.Second / time.Duration(l.perSecond) {
			group.Go(func() error {
				time.Sleep(at)
				_, err := t.fetch(ctx, 0, l.elsewhere())
				return err
			})
		}
	}
	for c := range connections {
		group.Go(func() error {
			var answer bytes.Buffer
			for sent.Load() == 0 || time.Since(began) < duration {
				n := first + int(sent.Add(1)-1)
				if n >= l.limit {
					break
				}
				r := l.request(n)
				asked := time.Now()
				if err := t.send(ctx, c, r, &answer); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(asked))
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(latencies...), err
}

// finish sends a whole load, however long it takes.
func (t *target) finish(ctx context.Context, l load) error {
	_, err := t.drive(ctx, l, 0, math.MaxInt64)
	return err
}
