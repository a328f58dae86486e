package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

type source struct {
	io.Reader
	read *atomic.Int64
}

func (source) Expect()  {}
func (source) Arrived() {}

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if s.read != nil {
		s.read.Add(int64(n))
	}
	return n, err
}

func (b *Bodies) idle() bool {
	return b.Large() == 0 && b.pool.TryAcquire(poolBytes) && b.overdraft.TryAcquire(overdrafts) &&
		b.smallWork.TryAcquire(workBytes) && b.largeWork.TryAcquire(workBytes)
}

func TestBodiesOfEverySizeArriveWholeOrAreRefused(t *testing.T) {
	const limit = 3 * Piece
	b := NewBodies(limit)
	for _, size := range []int{0, 1, tinyBody, tinyBody + 1, Piece, Piece + 1, 2*Piece + 1, limit, limit + 1, 10 * limit} {
		for _, declared := range []int{size, -1} {
			var ticket Ticket
			sent := strings.Repeat("abcdefg", size)[:size]
			body, err := b.Read(t.Context(), source{Reader: iotest.HalfReader(strings.NewReader(sent))}, int64(declared), &ticket)
			if ticket.Release(); size > limit != errors.Is(err, errcode.RequestTooLarge) || size <= limit && string(body) != sent {
				t.Errorf("%d bytes declared as %d give %d and %v", size, declared, len(body), err)
			}
		}
	}
	var ticket Ticket
	broken := io.MultiReader(strings.NewReader(strings.Repeat(" ", 2*Piece)), iotest.ErrReader(io.ErrUnexpectedEOF))
	_, err := b.Read(t.Context(), source{Reader: broken}, limit, &ticket)
	if ticket.Release(); !errors.Is(err, io.ErrUnexpectedEOF) || !b.idle() {
		t.Errorf("a body that breaks off gives %v, or something is still held", err)
	}
}

func TestConcurrentLargeBodiesAreBoundedAndAllGetTheirTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size, clients = workBytes, 40
		b, text, proceed := NewBodies(size), strings.Repeat(" ", size), make(chan struct{})
		var read, working atomic.Int64
		var all sync.WaitGroup
		for range clients {
			all.Go(func() {
				var ticket Ticket
				defer ticket.Release()
				if _, err := b.Read(t.Context(), source{strings.NewReader(text), &read}, size, &ticket); err != nil {
					t.Error(err)
				}
				working.Add(1)
				<-proceed
			})
		}
		synctest.Wait()
		if most := int64(poolBytes + (overdrafts+1)*size + clients*(Piece+1)); read.Load() > most || working.Load() != 1 {
			t.Errorf("%d bytes were read and %d bodies admitted, want at most %d and 1", read.Load(), working.Load(), most)
		}
		var small, leaving Ticket
		if _, err := b.Read(t.Context(), source{Reader: strings.NewReader(text[:Piece])}, Piece, &small); err != nil {
			t.Error(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := b.Read(ctx, source{Reader: strings.NewReader(text)}, size, &leaving); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a client that gives up gets %v", err)
		}
		small.Release()
		leaving.Release()
		close(proceed)
		if all.Wait(); !b.idle() {
			t.Error("something is still held")
		}
	})
}

func TestOneLargeBodyTooManyIsRefused(t *testing.T) {
	b, ticket := NewBodies(workBytes), Ticket{}
	b.large.Store(maxLarge)
	_, err := b.Read(t.Context(), source{Reader: strings.NewReader(strings.Repeat(" ", 2*Piece))}, -1, &ticket)
	if ticket.Release(); !errors.Is(err, errcode.TooManyRequests) || b.Large() != maxLarge {
		t.Errorf("got %v with %d large bodies", err, b.Large())
	}
}

func FuzzCountValues(f *testing.F) {
	f.Add(`a,[{"\`, uint(3))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		body, _ := json.Marshal(map[string][]string{text: {text, text}})
		cut %= uint(len(body))
		if got := countValues([][]byte{body[:cut], body[cut:]}); got != 3 {
			t.Errorf("%s has 3 values, not %d", body, got)
		}
	})
}

func TestRateAllowsABurstThenAPaceAndForgetsIdleClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRate(10)
		allowed := func(client string, pause time.Duration) (n int) {
			time.Sleep(pause)
			for r.Allow(client) {
				n++
			}
			return n
		}
		got := fmt.Sprint(allowed("a", 0), allowed("b", 0), allowed("a", 250*time.Millisecond), allowed("a", time.Hour))
		if got != "10 10 2 10" {
			t.Errorf("allowed %s", got)
		}
		for i := range 3 * minSweep {
			r.Allow(fmt.Sprint("crowd", i))
		}
		if r.Allow("a") {
			t.Error("a crowd of other clients made it forget one that is over its limit")
		}
		for i := range 50_000 {
			time.Sleep(time.Millisecond)
			r.Allow(fmt.Sprint(i))
		}
		if len(r.clients) > 2*minSweep {
			t.Errorf("%d clients are remembered", len(r.clients))
		}
	})
}
