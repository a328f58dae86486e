package notify

import (
	"encoding/hex"
	"iter"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/storage"
)

// event is something to tell. Its JSON is a message of the format json.
type event struct {
	// ID is the same on every node, after a restart, and after a restore.
	ID   string            `json:"-"`
	Type webhook.EventType `json:"type"`
	Time time.Time         `json:"timestamp"`
	Data details           `json:"data"`
}

// details is what an event of one type has to say.
type details interface {
	// lines puts the event into words, the heading first. They hold users' text as it is.
	lines() []string
}

// eventID makes an id from all that tells an event from the others of its type.
func eventID(eventType webhook.EventType, parts ...string) string {
	digest := storage.Blob(parts).Digest()
	return string(eventType) + "_" + hex.EncodeToString(digest[:16])
}

// messages puts an event into the webhook's format.
func (w *worker) messages(e event) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		switch w.Format {
		case webhook.OpenLineage:
			w.lineageMessages(e, yield)
		case webhook.Slack:
			yield(message{id: e.ID, body: model.Encode(slackMessageOf(e))}, nil)
		default:
			yield(message{id: e.ID, body: model.Encode(e)}, nil)
		}
	}
}

// shorten cuts a text to some bytes, so that no user can make a message too large for its receiver.
func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
