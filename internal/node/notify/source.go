package notify

import (
	"context"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

// Source is where the events of one type come from, other than changes.
type Source struct {
	eventType webhook.EventType
	// events lists all that a webhook should have been told by now, as far as it is still known.
	events func(context.Context, webhook.Webhook) ([]event, error)
}

// newSource makes a source that reads at most once in an interval, however many webhooks ask.
// toEvents picks a webhook's events from what was read, and must not alter that.
func newSource[T any](
	eventType webhook.EventType, interval time.Duration,
	read func(context.Context) (T, error), toEvents func(T, webhook.Webhook) []event,
) Source {
	var (
		mu     sync.Mutex
		latest T
		readAt time.Time
	)
	events := func(ctx context.Context, w webhook.Webhook) ([]event, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) >= interval {
			fresh, err := read(ctx)
			if err != nil {
				return nil, err
			}
			latest = fresh
			readAt = time.Now()
		}
		return toEvents(latest, w), nil
	}
	return Source{eventType: eventType, events: events}
}
