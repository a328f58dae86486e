package migrate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// maxBadLines is how many bad lines of a dump an error lists.
const maxBadLines = 10

// FromDump replays the _schemas topic as kafka-console-consumer or kcat prints
// it. If any line is bad, it fails and lists the bad lines.
func FromDump(data []byte) (*Source, error) {
	text, _, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	state := newReplay()
	var badLines []error
	for line := range strings.Lines(text) {
		state.line++
		r, isRecord, err := parseLine(strings.TrimRight(line, "\r\n"))
		if isRecord && err == nil {
			err = state.apply(r)
		}
		if err != nil {
			badLines = append(badLines, fmt.Errorf("line %d: %w", state.line, err))
		}
	}
	if more := len(badLines) - maxBadLines; more > 0 {
		badLines = append(badLines[:maxBadLines], fmt.Errorf("and %d more bad lines", more))
	}
	switch {
	case len(badLines) > 0:
		return nil, errors.Join(badLines...)
	case state.records == 0:
		return nil, errors.New("the dump holds no record; read the topic from the beginning")
	}
	// Two dumps may be of different registries, so each is named by its content.
	name := fmt.Sprintf("the dump %.6x", sha256.Sum256(data))
	return &Source{name: name, dump: state.finish()}, nil
}

// record is one message of the topic.
type record struct {
	key   topicKey
	value string // empty for a tombstone
	time  int64  // milliseconds since the epoch, or 0 if it was not printed
}

// topicKey is the key of a message. It has the fields of all key types.
type topicKey struct {
	Type    string `json:"keytype"`
	Subject string `json:"subject"`
	Version int32  `json:"version"`
	Context string `json:"context"`
	model.Resource
	Part string `json:"associationType"`
}

var (
	// toolMessage matches what the two tools print on standard error, which often ends
	// up in the dump too.
	toolMessage = regexp.MustCompile(`^(Processed a total of \d+ messages|% (Reached end of topic|Auto-selecting) .*|` +
		`\[[-\d :,]+\] ERROR Error processing message, terminating consumer process.*|[\w.]*TimeoutException)$`)
	// prefixField matches what the tools can print before the key: a timestamp, which it
	// captures, a partition, an offset, or a placeholder.
	prefixField = regexp.MustCompile(`^(?:(?:CreateTime:|LogAppendTime:)?(\d{12,14})|` +
		`(?:Partition:|Offset:)?\d{1,11}|NO_TIMESTAMP|NO_HEADERS)$`)

	errNoKey = errors.New("it does not start with a key; " +
		`dump the topic with --property print.key=true, or with kcat -f '%T\t%k\t%s\n'`)
)

// keySeparators are the characters that may stand between a key and its value.
const keySeparators = "\t -:|,;"

// parseLine reads a line of a dump. A blank line or a tool's message is not a record.
func parseLine(line string) (r record, isRecord bool, err error) {
	prefix, _, hasJSON := strings.Cut(line, "{")
	if !hasJSON {
		text := strings.TrimSpace(line)
		if text == "" || toolMessage.MatchString(text) {
			return r, false, nil
		}
		return r, false, errNoKey
	}
	if err := r.readPrefix(prefix); err != nil {
		return r, false, err
	}

	line = line[len(prefix):]
	decoder := jsontext.NewDecoder(strings.NewReader(line), jsontext.AllowDuplicateNames(true))
	key, err := decoder.ReadValue()
	if err != nil {
		return r, false, errors.New("the key is not JSON, or is cut short")
	}
	rest := line[decoder.InputOffset():]
	err = r.readKey(key)
	switch {
	case errors.Is(err, errNoKey) && strings.TrimSpace(rest) == "":
		// The line is a single JSON object that is not a key, as kcat -J prints.
		return r, true, r.readKcatJSON(key)
	case err != nil:
		return r, false, err
	case rest == "":
		// A tombstone erases, so a line that was cut after its key must not pass for one.
		return r, false, errors.New("nothing follows the key, not even a tab; the line is cut short, or values were not printed")
	}
	r.value = strings.TrimSpace(strings.TrimLeft(rest, keySeparators))
	if strings.EqualFold(r.value, "null") {
		r.value = ""
	}
	return r, true, nil
}

// readPrefix checks the fields before the key, and takes the record's time from them.
func (r *record) readPrefix(prefix string) error {
	for field := range strings.FieldsSeq(prefix) {
		match := prefixField.FindStringSubmatch(field)
		if match == nil {
			return errNoKey
		}
		if timestamp := match[1]; timestamp != "" {
			r.time, _ = strconv.ParseInt(timestamp, 10, 64) // It has at most 14 digits.
		}
	}
	return nil
}

func (r *record) readKey(key []byte) error {
	if err := api.Unmarshal(key, &r.key); err != nil {
		return fmt.Errorf("in the key, %w", err)
	}
	if r.key.Type == "" {
		return errNoKey
	}
	return nil
}

// readKcatJSON reads a line of kcat -J, which holds the key and the value as strings.
func (r *record) readKcatJSON(line []byte) error {
	var message struct {
		Time    int64  `json:"ts"`
		Key     string `json:"key"`
		Payload string `json:"payload"`
	}
	if err := api.Unmarshal(line, &message); err != nil || message.Key == "" {
		return errNoKey
	}
	r.value = message.Payload
	r.time = max(message.Time, 0)
	return r.readKey([]byte(message.Key))
}
