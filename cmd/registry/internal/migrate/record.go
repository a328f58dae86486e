package migrate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
)

var errNoKey = errors.New("it does not start with a key; " +
	`dump the topic with --property print.key=true, with kcat -J or with rpk, or read it with --from-kafka`)

// record is one message of the _schemas topic.
type record struct {
	key   topicKey
	value string // empty for a tombstone
	time  int64  // milliseconds since the epoch, or 0 if it was not printed
	// offset is nil if it was not printed.
	offset *int64
}

// topicKey is the key of a message. It has the fields of all key types.
type topicKey struct {
	Type    string `json:"keytype"`
	Subject string `json:"subject"`
	Version int32  `json:"version"`
	Context string `json:"context"`
	model.Resource
	Part string `json:"associationType"`
	// Seq is set only by Redpanda; see [sequencer].
	Seq *int64 `json:"seq"`
}

// place tells a user where to find a record, such as "line 3" or "offset 17".
type place struct {
	unit   string
	number int64
}

func (p place) String() string { return fmt.Sprintf("%s %d", p.unit, p.number) }

func (r *record) readKey(key []byte) error {
	if err := api.Unmarshal(key, &r.key); err != nil {
		return fmt.Errorf("in the key, %w", err)
	}
	if r.key.Type == "" {
		return errNoKey
	}
	return nil
}

// setValue takes a value as it was printed, where a tombstone may be the word null.
func (r *record) setValue(value string) {
	r.value = strings.TrimSpace(value)
	if strings.EqualFold(r.value, "null") {
		r.value = ""
	}
}

// isTombstone reports whether the record has no value, which deletes its key.
func (r *record) isTombstone() bool { return r.value == "" }

// valueOf reads a record's value, which for a tombstone is the zero value.
func valueOf[V any](r record) (V, error) {
	var value V
	if r.isTombstone() {
		return value, nil
	}
	if err := api.Unmarshal([]byte(r.value), &value); err != nil {
		return value, fmt.Errorf("in the value, %w", err)
	}
	return value, nil
}
