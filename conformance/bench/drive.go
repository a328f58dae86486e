package main

import (
	"bytes"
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

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true}}

type request struct {
	method, path string
	body         []byte
	// want is a part of the right answer.
	want string
}

func get(format string, args ...any) request {
	return request{method: http.MethodGet, path: fmt.Sprintf(format, args...)}
}

func post(path string, body []byte) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func (t *target) fetch(ctx context.Context, node int, r request) ([]byte, error) {
	var answer bytes.Buffer
	err := t.send(ctx, node, r, &answer)
	return answer.Bytes(), err
}

// send fails on any answer but the right one, so that no row measures errors.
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
	if response.StatusCode != http.StatusOK || !bytes.Contains(answer.Bytes(), []byte(r.want)) {
		return fmt.Errorf("%s %s: %s %.500s", r.method, r.path, response.Status, answer)
	}
	return nil
}

// load is a series of requests, of which at most limit are sent.
type load struct {
	request func(n int) request
	limit   int
}

func endless(request func(n int) request) load { return load{request, math.MaxInt} }

type result struct {
	perSecond float64
	p50, p99  time.Duration
	// cpu is the server's for one request.
	cpu time.Duration
}

// drive sends a load over all connections until it or the time is used up.
func (t *target) drive(ctx context.Context, l load, duration time.Duration) (result, error) {
	var next atomic.Int64
	latencies := make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	began, cpuBefore := time.Now(), t.cpu()
	for c := range connections {
		group.Go(func() error {
			var answer bytes.Buffer
			for n := int(next.Add(1) - 1); n < l.limit && (n == 0 || time.Since(began) < duration); n = int(next.Add(1) - 1) {
				r := l.request(n)
				sent := time.Now()
				if err := t.send(ctx, c, r, &answer); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(sent))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return result{}, err
	}
	elapsed, cpu, all := time.Since(began), t.cpu()-cpuBefore, slices.Concat(latencies...)
	slices.Sort(all)
	return result{float64(len(all)) / elapsed.Seconds(), all[len(all)/2], all[len(all)*99/100], cpu / time.Duration(len(all))}, nil
}

// finish sends a whole load, however long it takes.
func (t *target) finish(ctx context.Context, l load) error {
	_, err := t.drive(ctx, l, math.MaxInt64)
	return err
}
