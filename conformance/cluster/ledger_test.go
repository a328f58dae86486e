//go:build unix && cluster

package cluster_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// ledger records the meaning that any answer, stale or not, has given to each id.
type ledger struct {
	t *testing.T

	mu    sync.Mutex
	texts map[int]string
}

func newLedger(t *testing.T) *ledger { return &ledger{t: t, texts: map[int]string{}} }

func (l *ledger) note(id int, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before, known := l.texts[id]; known && before != text {
		l.t.Errorf("the id %d was %s, and is now %s", id, before, text)
		return
	}
	l.texts[id] = text
}

func (l *ledger) entries() map[int]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.texts)
}

// register makes one attempt, and returns the id, or 0 if there is none.
func (l *ledger) register(node harness.Client, name string) int {
	version, ok := l.send(node, registering(name))
	if ok {
		l.note(version.ID, named(name).Text)
	}
	return version.ID
}

// read asks for an id that may or may not exist.
func (l *ledger) read(node harness.Client, id int) {
	if version, ok := l.send(node, get(fmt.Sprint("/schemas/ids/", id))); ok {
		l.note(id, version.Text)
	}
}

func (l *ledger) send(node harness.Client, c call) (version harness.Version, ok bool) {
	answer, err := node.Send(c.method, c.path, c.body)
	if err != nil || answer.Status == http.StatusServiceUnavailable || answer.Status == http.StatusNotFound {
		return version, false
	}
	if answer.Status != http.StatusOK || json.Unmarshal(answer.Body, &version) != nil {
		l.t.Errorf("%s %s = %v", c.method, c.path, answer)
		return version, false
	}
	return version, true
}

// progress waits until some more ids have been handed out.
func (l *ledger) progress() {
	l.t.Helper()
	goal := len(l.entries()) + 10
	postgres.Eventually(l.t, func() error {
		if len(l.entries()) < goal && !l.t.Failed() {
			return errors.New("the cluster takes no writes")
		}
		return nil
	})
}

// audit requires that each node has every id with its meaning.
func (l *ledger) audit(nodes []*harness.Registry) {
	l.t.Helper()
	entries := l.entries()
	for _, node := range nodes {
		get("/subjects").soon(l.t, node)
		held := map[int]string{}
		for more := true; more; {
			var page []harness.Version
			node.Call(l.t, http.MethodGet, fmt.Sprint("/schemas?offset=", len(held)), nil, &page)
			for _, version := range page {
				if _, twice := held[version.ID]; twice {
					l.t.Fatalf("%s has the id %d twice", node.URL, version.ID)
				}
				held[version.ID] = version.Text
			}
			more = len(page) > 0
		}
		for id, text := range entries {
			if held[id] != text {
				l.t.Fatalf("the id %d was %s, and %s has %q", id, text, node.URL, held[id])
			}
		}
	}
}
