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

// maxBadLines is how many bad lines of a dump are spelt out.
const maxBadLines = 10

// FromDump replays the _schemas topic as kafka-console-consumer or kcat prints
// it. If any line is bad, it fails and gives their numbers.
func FromDump(data []byte) (*Source, error) {
	text, _, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	log := newReplay()
	var faults []error
	for line := range strings.Lines(text) {
		log.line++
		r, ok, err := parseLine(strings.TrimRight(line, "\r\n"))
		if ok && err == nil {
			err = log.apply(r)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", log.line, err))
		}
	}
	if more := len(faults) - maxBadLines; more > 0 {
		faults = append(faults[:maxBadLines], fmt.Errorf("and %d more bad lines", more))
	}
	switch {
	case len(faults) > 0:
		return nil, errors.Join(faults...)
	case log.records == 0:
		return nil, errors.New("the dump holds no record; read the topic from the beginning")
	}
	// Another dump may be of another registry, so it is another source.
	return &Source{name: fmt.Sprintf("the dump %.6x", sha256.Sum256(data)), dump: log.finish()}, nil
}

// record is one message of the topic.
type record struct {
	key   topicKey
	value string // empty for a tombstone
	time  int64  // 0 if it was not printed
}

// topicKey has the fields of every type of key.
type topicKey struct {
	Type    string `json:"keytype"`
	Subject string `json:"subject"`
	Version int32  `json:"version"`
	Context string `json:"context"`
	model.Resource
	Part string `json:"associationType"`
}

var (
	// chatter is what the tools say on standard error, which is often redirected too.
	chatter = regexp.MustCompile(`^(Processed a total of \d+ messages|% (Reached end of topic|Auto-selecting) .*|` +
		`\[[-\d :,]+\] ERROR Error processing message, terminating consumer process.*|[\w.]*TimeoutException)$`)
	// prefixField is something that the tools can print before the key.
	prefixField = regexp.MustCompile(`^(?:(?:CreateTime:|LogAppendTime:)?(\d{12,14})|(?:Partition:|Offset:)?\d{1,11}|NO_TIMESTAMP|NO_HEADERS)$`)

	errNoKey = errors.New("it does not start with a key; dump the topic with --property print.key=true, or with kcat -f '%T\\t%k\\t%s\\n'")
)

// parseLine reads a line, and reports whether it is a record.
func parseLine(line string) (r record, ok bool, err error) {
	prefix, _, found := strings.Cut(line, "{")
	if !found {
		if line = strings.TrimSpace(line); line == "" || chatter.MatchString(line) {
			return r, false, nil
		}
		return r, false, errNoKey
	}
	for field := range strings.FieldsSeq(prefix) {
		match := prefixField.FindStringSubmatch(field)
		if match == nil {
			return r, false, errNoKey
		}
		if match[1] != "" {
			r.time, _ = strconv.ParseInt(match[1], 10, 64) // It has at most 14 digits.
		}
	}
	line = line[len(prefix):]
	decoder := jsontext.NewDecoder(strings.NewReader(line), jsontext.AllowDuplicateNames(true))
	key, err := decoder.ReadValue()
	if err != nil {
		return r, false, errors.New("the key is not JSON, or is cut short")
	}
	rest := line[decoder.InputOffset():]
	if err := r.readKey(key); errors.Is(err, errNoKey) && strings.TrimSpace(rest) == "" {
		return r, true, r.readEnvelope(key)
	} else if err != nil {
		return r, false, err
	}
	// A tombstone erases, so a line that was cut after its key must not pass for one.
	if rest == "" {
		return r, false, errors.New("nothing follows the key, not even a tab; the line is cut short, or values were not printed")
	}
	if r.value = strings.TrimSpace(strings.TrimLeft(rest, "\t -:|,;")); strings.EqualFold(r.value, "null") {
		r.value = ""
	}
	return r, true, nil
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

// readEnvelope reads a line of kcat -J.
func (r *record) readEnvelope(line []byte) error {
	var envelope struct {
		Time    int64  `json:"ts"`
		Key     string `json:"key"`
		Payload string `json:"payload"`
	}
	if api.Unmarshal(line, &envelope) != nil || envelope.Key == "" {
		return errNoKey
	}
	r.value, r.time = envelope.Payload, max(envelope.Time, 0)
	return r.readKey([]byte(envelope.Key))
}
