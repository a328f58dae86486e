package migrate

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// envelope is a record as kcat -J or rpk prints it: one JSON object with the key and
// the value as strings.
type envelope struct {
	Key    jsontext.Value `json:"key"`
	Offset *int64         `json:"offset"`

	// These two are kcat's. The payload of a tombstone is null.
	Payload jsontext.Value `json:"payload"`
	TS      int64          `json:"ts"`

	// These are rpk's. It leaves out the value of a tombstone, and with --meta-only prints
	// the size in place of every value.
	Value     jsontext.Value `json:"value"`
	ValueSize *int           `json:"value_size"`
	Timestamp int64          `json:"timestamp"`
}

func parseEnvelope(data []byte) (record, error) {
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil || e.Key == nil {
		return record{}, errNoKey
	}
	value := e.Value
	switch {
	case e.Payload != nil:
		value = e.Payload
	case e.ValueSize != nil:
		return record{}, errors.New("it has only the size of its value; run rpk without --meta-only")
	case e.Value == nil && !isRpkTombstone(data):
		// Another tool's value, under a name that is not known here, must not pass for a tombstone.
		return record{}, errors.New(`it has neither a "value", as from rpk, nor a "payload", as from kcat -J`)
	}
	r, err := parseMembers(e.Key, value)
	r.offset = e.Offset
	r.time = max(e.TS, e.Timestamp, 0)
	return r, err
}

// isRpkTombstone reports whether an envelope has an offset, and only members that rpk prints.
func isRpkTombstone(data []byte) bool {
	var tombstone struct {
		Topic     string         `json:"topic"`
		Key       string         `json:"key"`
		Headers   jsontext.Value `json:"headers"`
		Timestamp int64          `json:"timestamp"`
		Partition int32          `json:"partition"`
		Offset    *int64         `json:"offset"`
	}
	err := json.Unmarshal(data, &tombstone, json.RejectUnknownMembers(true))
	return err == nil && tombstone.Offset != nil
}

// parseMembers reads a key and a value that are parts of a JSON document.
func parseMembers(key, value jsontext.Value) (record, error) {
	var r record
	r.setValue(unquoted(value))
	err := r.readKey([]byte(unquoted(key)))
	return r, err
}

// unquoted is the content of a JSON string, or else the JSON itself.
func unquoted(member jsontext.Value) string {
	content, err := jsontext.AppendUnquote(nil, member)
	if err != nil {
		return string(member)
	}
	return string(content)
}
