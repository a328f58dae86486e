package history

import (
	"context"
	"runtime"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

// await spins until a condition on the polls' state holds.
func (p *Polls) await(holds func() bool) {
	for done := false; !done; runtime.Gosched() {
		p.mu.Lock()
		done = holds()
		p.mu.Unlock()
	}
}

func TestAChangeWakesOnlyThePollsThatItConcerns(t *testing.T) {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	r := registry.New(registry.Config{Store: store})
	polls := NewPolls(r, store)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	onlyD := registry.WithCaller(ctx, registry.Caller{Grants: &registrytest.Grants{registry.Read: {"d"}}})

	// The revisions 1 to 4 change the subjects a, b, cc and d.
	cases := map[string]struct {
		ctx   context.Context
		query Query
		want  uint64
	}{
		"everything":     {ctx, Query{}, 0},
		"a subject":      {ctx, Query{Subject: new(registry.Subject("b"))}, 1},
		"a prefix":       {ctx, Query{Prefix: "c"}, 2},
		"a grant":        {onlyD, Query{}, 3},
		"a later cursor": {ctx, Query{After: 2}, 2},
		"another actor":  {ctx, Query{Actor: "nobody"}, 4},
		"another action": {ctx, Query{Action: "undo"}, 4},
	}
	ended := make(chan struct{})
	waiting := 0
	polls.join(&poll{query: Query{Actor: "nobody"}, woken: make(chan uint64, 1)})
	for name, c := range cases {
		go func() {
			if got := polls.Wait(c.ctx, c.query); got != c.want {
				t.Errorf("%s: the poll goes on after revision %d, want %d", name, got, c.want)
			}
			ended <- struct{}{}
		}()
		waiting++
	}
	polls.await(func() bool { return len(polls.watch.polls) == waiting+1 })
	for _, subject := range []registry.Subject{"a", "b", "cc", "d"} {
		registrytest.Do(t, r, registrytest.SetLevel(subject, "FULL"))
	}
	polls.await(func() bool { return polls.watch.checked == 4 })

	if got := polls.Wait(ctx, Query{After: 1}); got != 1 {
		t.Errorf("a poll that comes late goes on after revision %d, and so misses changes", got)
	}
	giveUp()
	for range waiting {
		<-ended
	}
	store.Close()
	polls.await(func() bool { return polls.watch == nil })
}
