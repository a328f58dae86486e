package migrate

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// karapace_schema_backup has written two formats of text. The third is binary: see [replayKarapaceV3].
var (
	// Version 1 is a JSON array of pairs of a key and a value.
	karapaceV1Start = regexp.MustCompile(`^\s*\[\s*[\[\]]`)
	// Version 2, the default, is a marker and then lines of a key, a tab and a value in hex.
	karapaceV2Start = regexp.MustCompile(`^/V2\r?\n`)
)

func replayKarapaceV1(state *replay, text string) error {
	var pairs [][2]jsontext.Value
	if err := json.Unmarshal([]byte(text), &pairs); err != nil {
		return fmt.Errorf("it starts like a Karapace backup, but is cut short or is no list of keys with values: %w", err)
	}
	for i, pair := range pairs {
		r, err := parseMembers(pair[0], pair[1])
		state.take(place{unit: "record", number: int64(i + 1)}, r, err)
	}
	return nil
}

func replayKarapaceV2(state *replay, text string) {
	at := place{unit: "line"}
	for line := range strings.Lines(text) {
		at.number++
		isMarker := at.number == 1
		if isMarker || strings.TrimSpace(line) == "" {
			continue
		}
		key, value, err := parseHexLine(line)
		if err != nil {
			state.reject(at, err)
			continue
		}
		state.takeMessage(at, key, value, record{})
	}
}

func parseHexLine(line string) (key, value []byte, err error) {
	hexKey, hexValue, hasTab := strings.Cut(line, "\t")
	key, keyErr := decodeHex(hexKey)
	value, valueErr := decodeHex(hexValue)
	if !hasTab || cmp.Or(keyErr, valueErr) != nil {
		return nil, nil, errors.New("a line of a Karapace backup is a key and a value in hex, with a tab between; " +
			"this one is cut short or damaged")
	}
	return key, value, nil
}

func decodeHex(field string) ([]byte, error) {
	field = strings.TrimSpace(field)
	if field == "null" {
		return nil, nil
	}
	return hex.DecodeString(field)
}
