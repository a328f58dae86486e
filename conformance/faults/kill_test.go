package faults_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var kills = flag.Int("kills", 4, "how often to kill the registry")

// load has 32 writers register in two contexts, some on shared subjects, until
// the registry is killed. It returns once some write has been acknowledged.
func load(t *testing.T, c harness.Client, l *ledger, round int) (wait func()) {
	var writers sync.WaitGroup
	running := make(chan struct{})
	begin := sync.OnceFunc(func() { close(running) })
	for w := range 32 {
		writers.Go(func() {
			defer begin()
			for {
				answer, err := l.write(t, c, [...]string{":.:", ":.eu:"}[w%2], fmt.Sprintf("r%d-w%d", round, w%24), 1+w*w*w/8)
				if err != nil {
					return
				}
				if begin(); answer.Status != http.StatusOK {
					t.Errorf("a write was refused: %v", answer)
					return
				}
			}
		})
	}
	<-running
	return writers.Wait
}

func TestKillsLoseNoWriteAndReuseNoID(t *testing.T) {
	t.Parallel()
	registry, random := harness.Start(t), rand.New(rand.NewPCG(1, 1))
	var l ledger
	for round := range *kills {
		wait := load(t, registry.Client, &l, round)
		time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
		registry.Kill()
		wait()
		registry.Restart()
		l.audit(t, registry.Client)
	}
	l.auditAll(t, registry.Client)
	registry.Stop()
	t.Logf("%d kills, %d writes acknowledged\n%s", *kills, len(l.entries), mustRun(t, "verify", "--data", registry.Data))
}

// TestRestoreDrill loses a registry for good some time after its backup.
func TestRestoreDrill(t *testing.T) {
	t.Parallel()
	lost, file := harness.Start(t), filepath.Join(t.TempDir(), "drill.backup")
	var l ledger
	mustWrite(t, &l, lost.Client, ":.:")
	backedUp := l.unchecked
	wait := load(t, lost.Client, &l, 0)
	mustRun(t, "backup", "--url", lost.URL, file)
	mustWrite(t, &l, lost.Client, ":.:")
	mustWrite(t, &l, lost.Client, ":.later:")
	lost.Kill()
	wait()

	data := filepath.Join(t.TempDir(), "restored")
	mustRun(t, "restore", file, "--data", data)
	restored := harness.StartIn(t, data)
	var newest struct{ Changes []struct{ Revision uint64 } }
	if err := json.Unmarshal(ask(t, restored.Client, "GET /ext/v1/changes?limit=1").Body, &newest); err != nil {
		t.Fatal(err)
	}
	jump := fmt.Sprint("/ext/v1/changes/", newest.Changes[0].Revision)
	expect(t, restored.Client, "GET "+jump, nil, http.StatusOK, "moved the ids")
	expect(t, restored.Client, "POST "+jump+"/undo", nil, http.StatusConflict, "cannot be undone")
	l.unchecked = backedUp
	for _, context := range []string{":.:", ":.eu:", ":.later:"} {
		mustWrite(t, &l, restored.Client, context) // The ledger objects to any id from before.
	}
	l.audit(t, restored.Client)
	if answer, err := restored.Send(http.MethodGet, "/schemas/ids/1?subject=:.later:", nil); answer.Status != http.StatusNotFound {
		t.Errorf("an id from after the backup gives %v, %v", answer, err)
	}
}

func mustWrite(t *testing.T, l *ledger, c harness.Client, context string) {
	t.Helper()
	if answer, err := l.write(t, c, context, "plain", 1); answer.Status != http.StatusOK {
		t.Fatalf("a write gives %v, %v", answer, err)
	}
}
