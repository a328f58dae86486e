//go:build unix && cluster

package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// step is one answered request to a subject whose nth version has the id n.
type step struct {
	kind stepKind
	// id is the one registered, the latest, or the one asked for.
	id int
	// text is empty where nothing was found.
	text string
}

type stepKind int

const (
	registered stepKind = iota
	readLatest
	readByID
)

// counterModel is a registry whose state is the number of versions so far. Its
// texts, by id, are those that the registry ended up with.
func counterModel(texts []string) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, _, output any) (bool, any) {
			versions, s := state.(int), output.(step)
			fits := s.id < len(texts) && s.text == texts[s.id]
			switch {
			case s.kind == registered:
				return fits && s.id == versions+1, versions + 1
			case s.kind == readLatest:
				return fits && s.id == versions, versions
			case s.id > versions:
				return s.text == "", versions
			default:
				return fits, versions
			}
		},
	}
}

// observer is the clients' common record of what they asked and were told.
type observer struct {
	t *testing.T
	// clock orders calls and returns.
	clock        atomic.Int64
	highest      atomic.Int64
	acknowledged atomic.Int64

	mu       sync.Mutex
	answered []porcupine.Operation
	// unknown holds the writes that may or may not have happened.
	unknown []porcupine.Operation
}

// ask makes one request. A stale answer promises nothing, and a write that is
// said to have done nothing is left out, so that any trace of it is illegal.
func (o *observer) ask(node harness.Client, s step) {
	method, path, body := http.MethodGet, "/subjects/s/versions/latest", any(nil)
	switch s.kind {
	case registered:
		method, path, body = http.MethodPost, "/subjects/s/versions", harness.Schema{Text: s.text}
	case readByID:
		path = fmt.Sprint("/schemas/ids/", s.id)
	}
	called := o.clock.Add(1)
	answer, err := node.Send(method, path, body)
	returned := o.clock.Add(1)

	var version harness.Version
	switch {
	case err != nil || answer.Status == 503:
		if s.kind == registered && !errors.Is(err, syscall.ECONNREFUSED) && !strings.Contains(answer.String(), "Nothing was done") {
			o.note(&o.unknown, porcupine.Operation{Call: called, Output: s, Return: math.MaxInt64})
		}
		time.Sleep(20 * time.Millisecond)
		return
	case json.Unmarshal(answer.Body, &version) != nil, answer.Status != 200 && (answer.Status != 404 || s.kind == registered):
		o.t.Errorf("%s %s = %v", method, path, answer)
		return
	case s.kind == registered:
		s.id = version.ID
		o.highest.Store(int64(s.id))
		o.acknowledged.Add(1)
	case answer.Header.Get(staleHeader) != "":
		return
	case s.kind == readLatest:
		s.id, s.text = version.ID, version.Text
	default:
		s.text = version.Text
	}
	o.note(&o.answered, porcupine.Operation{Call: called, Output: s, Return: returned})
}

func (o *observer) note(list *[]porcupine.Operation, op porcupine.Operation) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*list = append(*list, op)
}

func (o *observer) work(ctx context.Context, client int, node harness.Client) {
	random := rand.New(rand.NewPCG(1, uint64(client)))
	for n := 0; ctx.Err() == nil; n++ {
		s := step{kind: stepKind(random.IntN(3))}
		switch s.kind {
		case registered:
			s.text = named(fmt.Sprint(client, "-", n)).Text
		case readByID:
			s.id = int(o.highest.Load()) + random.IntN(2)
		}
		if s.kind != readByID || s.id > 0 {
			o.ask(node, s)
		}
		time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
	}
}

// progress waits until the cluster has taken some more writes.
func (o *observer) progress() {
	o.t.Helper()
	goal := o.acknowledged.Load() + 10
	postgres.Eventually(o.t, func() error {
		if o.acknowledged.Load() < goal {
			return errors.New("the cluster takes no writes")
		}
		return nil
	})
}

// history adds to the answered requests the unknown writes that did happen.
func (o *observer) history(texts []string) []porcupine.Operation {
	history := slices.Clone(o.answered)
	for _, op := range o.unknown {
		s := op.Output.(step)
		if s.id = slices.Index(texts, s.text); s.id > 0 {
			op.Output = s
			history = append(history, op)
		}
	}
	return history
}

// textsOn lists a node's texts by id. There is no id 0.
func textsOn(t *testing.T, node *harness.Registry) []string {
	t.Helper()
	texts := []string{""}
	for {
		var page []harness.Version
		node.Call(t, http.MethodGet, fmt.Sprint("/schemas?offset=", len(texts)-1), nil, &page)
		if len(page) == 0 {
			return texts
		}
		for _, version := range page {
			if version.ID != len(texts) || version.Number != version.ID {
				t.Fatalf("%s has %+v in place %d", node.URL, version, len(texts))
			}
			texts = append(texts, version.Text)
		}
	}
}

func TestHistoriesAreLinearizableUnderFaults(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	nodes, proxies := behindProxies(t, url, hasty)
	call{method: http.MethodPut, path: "/config", body: map[string]string{"compatibility": "NONE"}, status: 200}.soon(t, nodes[0])

	o := &observer{t: t}
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for client := range 9 {
		node := nodes[client%3].Client
		clients.Go(func() { o.work(ctx, client, node) })
	}
	for i, node := range nodes {
		for _, c := range []cut{cutBefore, cutAfter, cutEarly, cutForGood} {
			<-proxies[i].arm(c)
			o.progress()
			proxies[i].set(up)
		}
		postgres.Ready(t, node)

		node.Signal(syscall.SIGSTOP)
		o.progress()
		node.Signal(syscall.SIGCONT)

		<-proxies[i].arm(cutEarly) // The node dies with a commit on its way.
		node.Kill()
		o.progress()
		node.Restart()
		o.progress()
	}
	stop()
	clients.Wait()

	var texts []string
	for _, node := range nodes {
		pointAt(node, url)
		if held := textsOn(t, node); texts == nil {
			texts = held
		} else if !slices.Equal(held, texts) {
			t.Fatalf("%s ends with other schemas than %s", node.URL, nodes[0].URL)
		}
	}
	history := o.history(texts)
	t.Logf("%d operations on %d versions; %d of %d writes with an unknown outcome had happened",
		len(history), len(texts)-1, len(history)-len(o.answered), len(o.unknown))
	// A version that no client may have written would fail the final read.
	end := o.clock.Add(1)
	history = append(history, porcupine.Operation{Call: end, Return: end, Output: step{readLatest, len(texts) - 1, texts[len(texts)-1]}})
	if result := porcupine.CheckOperationsTimeout(counterModel(texts), history, time.Minute); result != porcupine.Ok {
		t.Errorf("the history is %s", result)
	}
}
