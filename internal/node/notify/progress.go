package notify

import (
	"context"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

// progress is the observation of how far a webhook got.
type progress struct {
	// Serial grows with each note, so that a late flush by another node cannot replace a newer one.
	Serial int `json:"serial"`
	// Position is nil until a change has been dealt with.
	Position *position `json:"position,omitzero"`
	Attempts
}

// Attempts sums up the attempts to reach a receiver.
type Attempts struct {
	// Delivered counts the messages that were accepted, repeats included.
	Delivered    int       `json:"delivered"`
	LastDelivery time.Time `json:"lastDelivery,omitzero"`
	// Failures counts the failures since the last delivery. The last error outlasts it.
	Failures      int       `json:"failures"`
	LastError     string    `json:"lastError,omitempty"`
	LastErrorTime time.Time `json:"lastErrorTime,omitzero"`
	NextAttempt   time.Time `json:"nextAttempt,omitzero"`
}

// position is the last change that was sent or passed over.
type position struct {
	// Revision is public.
	Revision uint64    `json:"revision"`
	Token    string    `json:"token"`
	Time     time.Time `json:"time"`
}

// sentEvent is the observation that an event of a [Source] has been delivered.
type sentEvent struct {
	ID string `json:"id"`
}

func newProgressTable(store *observed.Store) *observed.Table[progress] {
	return observed.NewTable(store, observed.Spec[progress]{
		Name:     "webhooks",
		MaxBytes: 1 << 20,
		Merge: func(kept, added progress) progress {
			if kept.Serial > added.Serial {
				return kept
			}
			return added
		},
	})
}

func newSentTable(store *observed.Store) *observed.Table[sentEvent] {
	return observed.NewTable(store, observed.Spec[sentEvent]{Name: "webhook-events", MaxBytes: 16 << 20})
}

// groupOf names a subscription's observations. They start anew when it is created again
// or told where to go on.
func groupOf(s webhook.Subscription) string {
	return fmt.Sprint(s.Name, " ", s.Since.UnixMilli(), " ", s.After)
}

func positionAt(v *registry.View, revision uint64) *position {
	change, _ := v.Records.Change(revision)
	return &position{Revision: v.Records.PublicRevision(revision), Token: hex.EncodeToString(change.Token[:]), Time: change.Time}
}

// resumeAfter is the file's own revision after which a subscription's delivery goes on.
func (p progress) resumeAfter(v *registry.View, s webhook.Subscription) uint64 {
	if p.Position == nil {
		return s.After
	}
	revision, _ := v.Records.InternalRevision(p.Position.Revision)
	if positionAt(v, revision).Token == p.Position.Token {
		return revision
	}
	// A backup or an older copy of the file has replaced the history with that change. What
	// has been written since then is later than the change.
	return min(revision, v.Records.RevisionAt(p.Position.Time))
}

// Status is a webhook and how far it got. In a cluster it may be a few seconds old.
type Status struct {
	webhook.Webhook
	// Revision is the last that was sent or passed over, and Behind counts those after it.
	Revision uint64 `json:"revision"`
	Behind   uint64 `json:"behind"`
	Attempts
}

// Status tells how far a subscription got. It checks no permission.
func (n *Notifier) Status(ctx context.Context, s webhook.Subscription) (Status, error) {
	kept, _, err := n.progress.Get(ctx, groupOf(s), "")
	if err != nil {
		return Status{}, err
	}
	status := Status{Webhook: s.Webhook, Attempts: kept.Attempts}
	err = n.config.Registry.Read(ctx, func(v *registry.View) error {
		revision := kept.resumeAfter(v, s)
		status.Revision = v.Records.PublicRevision(revision)
		status.Behind = v.Records.Revision() - revision
		return nil
	})
	return status, err
}
