package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// ledger notes what a registry has acknowledged, and holds it to that.
type ledger struct {
	mu      sync.Mutex
	drawn   int
	entries map[contextID]entry
	// unchecked lists the entries since the last audit.
	unchecked []contextID
}

type contextID struct {
	context string
	id      int
}

type entry struct {
	subject, text string
	version       int
}

// write registers a schema that was never sent before, padded to some size.
func (l *ledger) write(t testing.TB, c harness.Client, context, name string, padding int) (harness.Answer, error) {
	l.mu.Lock()
	l.drawn++
	text := fmt.Sprintf(`{"type":"record","name":"R","doc":"%0*d","fields":[]}`, padding, l.drawn)
	l.mu.Unlock()
	answer, err := c.Send(http.MethodPost, harness.SubjectPath(context+name)+"/versions", harness.Schema{Text: text})
	if err != nil || answer.Status != http.StatusOK {
		return answer, err
	}
	var version harness.Version
	if err := json.Unmarshal(answer.Body, &version); err != nil {
		t.Errorf("%v in %v", err, answer)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key := contextID{context, version.ID}
	if earlier, used := l.entries[key]; used {
		t.Errorf("%v was handed out for %.80s and again for %.80s", key, earlier.text, text)
	}
	if l.entries == nil {
		l.entries = map[contextID]entry{}
	}
	l.entries[key], l.unchecked = entry{context + name, text, version.Number}, append(l.unchecked, key)
	return answer, nil
}

// audit reads back what was acknowledged since the last audit.
func (l *ledger) audit(t testing.TB, c harness.Client) {
	t.Helper()
	for _, key := range l.unchecked {
		want := l.entries[key]
		var byID, byVersion harness.Version
		c.Call(t, http.MethodGet, fmt.Sprintf("/schemas/ids/%d?subject=%s", key.id, key.context), nil, &byID)
		c.Call(t, http.MethodGet, fmt.Sprintf("%s/versions/%d", harness.SubjectPath(want.subject), want.version), nil, &byVersion)
		if byID.Text != want.text || byVersion.Text != want.text || byVersion.ID != key.id {
			t.Fatalf("%v was acknowledged for %.80s, but is now %.80s; its version is %.80s", key, want.text, byID.Text, byVersion.Text)
		}
	}
	l.unchecked = nil
}

func (l *ledger) auditAll(t testing.TB, c harness.Client) {
	t.Helper()
	l.unchecked = nil
	for key := range l.entries {
		l.unchecked = append(l.unchecked, key)
	}
	l.audit(t, c)
}

func mustRun(t testing.TB, args ...string) string {
	t.Helper()
	result := harness.Run(t, args...)
	if result.Code != 0 {
		t.Fatalf("registry %v: %+v", args, result)
	}
	return result.Stdout
}
