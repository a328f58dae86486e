package migrate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// FromDump replays the _schemas topic as kafka-console-consumer, kcat or rpk prints it,
// or as Karapace backs it up. If any record is bad, it fails and lists the bad ones.
// The folder is the dump's own, where a backup in several files has the others. It may be nil.
func FromDump(data []byte, folder fs.FS) (*Source, error) {
	state := newReplay()
	var err error
	if isKarapaceV3(data) {
		err = replayKarapaceV3(state, data, folder)
	} else {
		err = replayText(state, data)
	}
	if err != nil {
		return nil, err
	}
	held, err := state.finish()
	if err != nil {
		return nil, err
	}
	return &Source{
		// Two dumps may be of different registries, so each is named by its content.
		name: fmt.Sprintf("the dump %.6x", sha256.Sum256(data)),
		read: func(context.Context, *inventory, Progress) (*inventory, error) { return held, nil },
	}, nil
}

func replayText(state *replay, data []byte) error {
	text, _, err := textfile.Decode(data)
	switch {
	case err != nil:
		return err
	case karapaceV1Start.MatchString(text):
		return replayKarapaceV1(state, text)
	case karapaceV2Start.MatchString(text):
		replayKarapaceV2(state, text)
	default:
		replayPrinted(state, text)
	}
	return nil
}

// toolNotice matches the lines that the tools print beside the records. Some go to standard
// output, and standard error often ends up in the dump too. A notice about a failure is not
// among them, since the dump is then incomplete. The exception is the timeout by which
// --timeout-ms ends the console consumer.
var toolNotice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`Processed a total of \d+ messages`,
		`(?:Warning: |WARNING: )?(?:The )?(?:[Oo]ption )?--[\w.-]+ (?:option )?is deprecated\b.*`,
		`The consumer rebalance protocol \(KIP-848\) .*`,
		`[^{]* ERROR Error processing message, terminating consumer process.*`,
		`[\w.]*TimeoutException(?:: null)?`,
		`\S+ main ERROR Reconfiguration failed: No configuration found .*`, // Log4j in Kafka 4's image
		`SLF4J(?:\(\w\))?: .*`,
		`% (?:Reached end of topic|Auto-selecting) .*`,
	}, "|") + `)$`)
})

// prefixField matches what the tools can print before the key. It captures a timestamp
// and a labelled offset. A bare number may be a partition or an offset, and so is ignored.
var prefixField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:CreateTime:|LogAppendTime:)?(\d{12,14})|Offset:(\d{1,18})|` +
		`(?:Partition:)?\d{1,11}|NO_TIMESTAMP|NO_HEADERS)$`)
})

// keySeparators are the characters that may stand between a key and its value.
const keySeparators = "\t -:|,;"

// replayPrinted replays what a consumer printed. A record is one line, or a JSON object
// that is indented over several.
func replayPrinted(state *replay, text string) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		at := place{unit: "line", number: int64(i + 1)}
		line := strings.TrimRight(lines[i], "\r")
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || toolNotice().MatchString(trimmed) {
			continue
		}
		if trimmed == "{" {
			length := indentedLength(lines[i:])
			line = strings.Join(lines[i:i+length], "\n")
			i += length - 1
		}
		r, err := parseLine(line)
		state.take(at, r, err)
	}
}

// indentedLength counts the lines of the indented JSON object that the first line opens.
// The object ends at a brace with the same indentation, or else with the text.
func indentedLength(lines []string) int {
	indent, _, _ := strings.Cut(lines[0], "{")
	for i, line := range lines {
		if strings.HasPrefix(line, indent+"}") {
			return i + 1
		}
	}
	return len(lines)
}

// parseLine reads one record: a key and a value, or an envelope that holds both.
func parseLine(line string) (record, error) {
	var r record
	prefix, _, hasJSON := strings.Cut(line, "{")
	if !hasJSON {
		return r, errNoKey
	}
	if err := r.readPrefix(prefix); err != nil {
		return r, err
	}

	line = line[len(prefix):]
	decoder := jsontext.NewDecoder(strings.NewReader(line), jsontext.AllowDuplicateNames(true))
	first, err := decoder.ReadValue()
	if err != nil {
		return r, errors.New("it is not JSON, or is cut short")
	}
	rest := line[decoder.InputOffset():]
	err = r.readKey(first)
	switch {
	case errors.Is(err, errNoKey) && strings.TrimSpace(rest) == "":
		return parseEnvelope(first)
	case err != nil:
		return r, err
	case rest == "":
		// A tombstone erases, so a line that was cut after its key must not pass for one.
		return r, errors.New("nothing follows the key, not even a tab; the line is cut short, or values were not printed")
	}
	r.setValue(strings.TrimLeft(rest, keySeparators))
	return r, nil
}

// readPrefix checks the fields before the key, and takes the time and the offset from them.
func (r *record) readPrefix(prefix string) error {
	for field := range strings.FieldsSeq(prefix) {
		match := prefixField().FindStringSubmatch(field)
		if match == nil {
			return errNoKey
		}
		// A group that did not match is empty, which is no number.
		if timestamp, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			r.time = timestamp
		}
		if offset, err := strconv.ParseInt(match[2], 10, 64); err == nil {
			r.offset = &offset
		}
	}
	return nil
}
