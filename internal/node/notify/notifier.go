package notify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/storage"
)

// gatherTime is the pause before looking at new changes. It lets one look cover many
// of them while the registry is busy.
const gatherTime = 50 * time.Millisecond

// Config is what a notifier is made of.
type Config struct {
	Registry     *registry.Registry
	Store        *storage.Store
	Observations *observed.Store
	Hosts        Hosts
	// Sources has the events that are not changes.
	Sources []Source
	Log     *slog.Logger
	// Pause is the wait after a first failure, and between two looks at the sources; a second by default.
	Pause time.Duration
}

// Notifier delivers the events of all webhooks.
type Notifier struct {
	config   Config
	client   *http.Client
	progress *observed.Table[progress]
	sent     *observed.Table[sentEvent]
}

// New makes a notifier, which sends nothing before [Notifier.Run].
func New(config Config) *Notifier {
	config.Pause = cmp.Or(config.Pause, time.Second)
	return &Notifier{
		config:   config,
		client:   newClient(config.Hosts),
		progress: newProgressTable(config.Observations),
		sent:     newSentTable(config.Observations),
	}
}

// CheckHost refuses a host that the operator does not allow.
func (n *Notifier) CheckHost(host string) error { return n.config.Hosts.Check(host) }

// Run keeps a worker for each webhook that is not paused. It returns when the context
// has ended and all workers have stopped.
func (n *Notifier) Run(ctx context.Context) {
	defer n.client.CloseIdleConnections()
	jobs := map[string]job{}
	defer n.reconcile(ctx, jobs, nil)

	// A node need not ask its cluster before each look, since it is woken by what it applies.
	local := n.config.Store.Confirm(ctx)
	for sleep(ctx, gatherTime) {
		var revision uint64
		var subscriptions []webhook.Subscription
		err := n.config.Registry.Read(local, func(v *registry.View) (err error) {
			revision = v.Records.Revision()
			subscriptions, err = webhook.List(v)
			return err
		})
		if err != nil { // The node cannot serve yet, and says why itself.
			sleep(ctx, n.config.Pause)
			continue
		}
		n.reconcile(ctx, jobs, subscriptions)
		if n.config.Store.Wait(ctx, revision) != nil {
			return
		}
	}
}

// job is the goroutine that delivers for one subscription whenever this node has its lease.
type job struct {
	subscription webhook.Subscription
	// stop returns when the goroutine has ended.
	stop func()
}

// reconcile stops the jobs whose subscriptions have changed or gone, and starts those that are missing.
func (n *Notifier) reconcile(ctx context.Context, jobs map[string]job, subscriptions []webhook.Subscription) {
	for name, running := range jobs {
		unchanged := func(s webhook.Subscription) bool { return reflect.DeepEqual(s, running.subscription) }
		if !slices.ContainsFunc(subscriptions, unchanged) {
			running.stop()
			delete(jobs, name)
		}
	}
	for _, s := range subscriptions {
		if _, running := jobs[s.Name]; !running && !s.Paused {
			jobs[s.Name] = n.start(ctx, s)
		}
	}
}

func (n *Notifier) start(ctx context.Context, s webhook.Subscription) job {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		n.config.Observations.Lead(ctx, "webhook "+s.Name, func(ctx context.Context) { n.work(ctx, s) })
	}()
	return job{subscription: s, stop: func() {
		cancel()
		<-done
	}}
}

// work delivers until the context ends. After a failure to read, it starts again from the observations.
func (n *Notifier) work(ctx context.Context, s webhook.Subscription) {
	for failures := 1; ; failures++ {
		w := &worker{Subscription: s, notifier: n, log: n.config.Log.With("webhook", s.Name, "origin", s.Origin)}
		err := w.run(ctx)
		w.handOver(ctx)
		if ctx.Err() != nil {
			return
		}
		if !errors.Is(err, errReplaced) {
			w.log.Warn("cannot read a webhook's events", "error", err)
		}
		if !sleep(ctx, backoff(n.config.Pause, min(failures, 5), 0)) {
			return
		}
	}
}
