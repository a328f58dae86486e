package notify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/storage"
)

// handOverTimeout keeps a database that hangs from delaying a shutdown.
const handOverTimeout = time.Second

// errReplaced ends a worker at its next read, so that nothing that happens after a webhook is
// changed or deleted is sent by its old settings.
var errReplaced = errors.New("the webhook has been changed")

// worker delivers the events of one subscription.
type worker struct {
	webhook.Subscription
	notifier *Notifier
	log      *slog.Logger
	// read gives a view of this node's file, without asking the cluster for later changes.
	read func(func(*registry.View) error) error

	progress progress
	// revision is the file's own number for the position in progress.
	revision uint64
	// sent has the ids of the sources' events that have been delivered.
	sent map[string]bool
	// lastLook is when the sources were last asked.
	lastLook time.Time
}

// run delivers until the context ends or a read fails.
func (w *worker) run(ctx context.Context) error {
	if err := w.resume(ctx); err != nil {
		return err
	}
	for sleep(ctx, gatherTime) {
		if err := w.catchUp(ctx); err != nil {
			return err
		}
		waiting, stop := context.WithTimeout(ctx, w.notifier.config.Pause)
		_ = w.notifier.config.Store.Wait(waiting, w.revision) // Either way, it is time to look again.
		stop()
	}
	return ctx.Err()
}

// resume reads how far the webhook got, on whichever node.
func (w *worker) resume(ctx context.Context) error {
	group := groupOf(w.Subscription)
	kept, _, progressErr := w.notifier.progress.Get(ctx, group, "")
	sent, _, sentErr := w.notifier.sent.Groups(ctx, group)
	// A node that lagged behind the position would take that for a restore.
	confirmed := w.notifier.config.Store.Confirm(ctx)
	if err := cmp.Or(progressErr, sentErr, storage.Stale(confirmed)); err != nil {
		return err
	}
	w.progress = kept
	w.sent = map[string]bool{}
	for _, e := range sent {
		w.sent[e.ID] = true
	}
	w.read = func(fn func(*registry.View) error) error {
		return w.notifier.config.Registry.Read(confirmed, func(v *registry.View) error {
			if current, err := webhook.Get(v, w.Name); err != nil || !reflect.DeepEqual(current, w.Subscription) {
				return errReplaced
			}
			return fn(v)
		})
	}
	return w.read(func(v *registry.View) error {
		w.revision = kept.resumeAfter(v, w.Subscription)
		return nil
	})
}

// catchUp sends the changes that are waiting, and between them the sources' events by their times.
// It leaves later changes to the next call, so that a busy registry cannot starve the sources.
func (w *worker) catchUp(ctx context.Context) error {
	others, err := w.unsent(ctx)
	if err != nil {
		return err
	}
	var head uint64
	err = w.read(func(v *registry.View) error {
		head = v.Records.Revision()
		return nil
	})
	for err == nil && w.revision < head {
		others, err = w.step(ctx, others)
	}
	if err != nil {
		return err
	}
	return w.deliverOthers(ctx, others)
}

// step moves on by at most one change to send. It first sends those of the other events
// that are older, and returns the rest.
func (w *worker) step(ctx context.Context, others []event) ([]event, error) {
	var (
		change  *event
		end     uint64
		reached *position
	)
	err := w.read(func(v *registry.View) (err error) {
		end = v.Records.Revision()
		if slices.Contains(w.Events, webhook.Change) {
			change, end, err = nextChange(v, w.SubjectPrefix, w.revision)
		}
		reached = positionAt(v, end)
		return err
	})
	if err != nil {
		return nil, err
	}
	if change != nil {
		older, _ := slices.BinarySearchFunc(others, change.Time, func(e event, t time.Time) int { return e.Time.Compare(t) })
		if err := w.deliverOthers(ctx, others[:older]); err != nil {
			return nil, err
		}
		if err := w.deliver(ctx, *change); err != nil {
			return nil, err
		}
		others = others[older:]
	}
	w.revision = end
	w.progress.Position = reached
	w.note()
	return others, ctx.Err()
}

// unsent lists the events of the sources that have yet to be delivered, the oldest first.
func (w *worker) unsent(ctx context.Context) ([]event, error) {
	if time.Since(w.lastLook) < w.notifier.config.Pause {
		return nil, nil
	}
	w.lastLook = time.Now()
	var unsent []event
	stillListed := map[string]bool{}
	for _, source := range w.notifier.config.Sources {
		if !slices.Contains(w.Events, source.eventType) {
			continue
		}
		events, err := source.events(ctx, w.Webhook)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			if w.sent[e.ID] {
				stillListed[e.ID] = true
			} else {
				unsent = append(unsent, e)
			}
		}
	}
	w.sent = stillListed // This bounds the set by what the sources hold.
	slices.SortFunc(unsent, func(a, b event) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return unsent, nil
}

func (w *worker) deliverOthers(ctx context.Context, events []event) error {
	for _, e := range events {
		if err := w.deliver(ctx, e); err != nil {
			return err
		}
		w.sent[e.ID] = true
		w.notifier.sent.Note(groupOf(w.Subscription), e.ID, sentEvent{ID: e.ID})
	}
	return nil
}

// deliver returns nil once the receiver has accepted each message of an event.
func (w *worker) deliver(ctx context.Context, e event) error {
	for m, err := range w.messages(e) {
		if err != nil {
			return err
		}
		for !w.attempt(ctx, m) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return nil
}

// attempt sends a message once, and reports whether it was accepted. If not, it waits until the next attempt is due.
func (w *worker) attempt(ctx context.Context, m message) bool {
	retryAfter, err := send(ctx, w.notifier.client, w.Target, m)
	now := time.Now().UTC().Truncate(time.Millisecond)
	attempts := &w.progress.Attempts
	if err == nil {
		if attempts.Failures > 0 {
			w.log.Info("a webhook is delivering again", "failures", attempts.Failures)
		}
		attempts.Delivered++
		attempts.LastDelivery = now
		attempts.Failures = 0
		attempts.NextAttempt = time.Time{}
		w.note()
		return true
	}
	if ctx.Err() != nil { // The receiver is not at fault.
		return false
	}
	attempts.Failures++
	pause := backoff(w.notifier.config.Pause, attempts.Failures, retryAfter)
	attempts.LastError = err.Error()
	attempts.LastErrorTime = now
	attempts.NextAttempt = now.Add(pause).Truncate(time.Millisecond)
	w.note()
	w.log.Warn("a webhook's message was not accepted", "error", err, "failures", attempts.Failures, "next", attempts.NextAttempt)
	sleep(ctx, pause)
	return false
}

func (w *worker) note() {
	w.progress.Serial++
	w.notifier.progress.Note(groupOf(w.Subscription), "", w.progress)
}

// handOver stores the progress before the lease is given up, so that the next node repeats nothing.
func (w *worker) handOver(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), handOverTimeout)
	defer cancel()
	_ = w.notifier.config.Observations.Flush(ctx) // If it fails, some messages are sent again.
}
