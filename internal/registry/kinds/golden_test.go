package kinds_test

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/server"
	"github.com/schemaregistry/schema-registry/storage"
)

// The golden file holds what the first release stored for the same requests. If a line of
// it is missing, the file format has changed, and existing data needs a migration. So lines
// are only ever added, by hand, for a new kind or a new field.
func TestStoredBytesDoNotChange(t *testing.T) {
	dir := t.TempDir()
	network := &server.Network{WebhookHosts: []string{"receiver.invalid"}}
	s, err := server.New(server.Config{DataDir: dir, Network: network, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range readLines(t, "testdata/requests.txt") {
		method, rest, _ := strings.Cut(line, " ")
		path, body, _ := strings.Cut(rest, " ")
		answer := httptest.NewRecorder()
		if method == "GLUE" {
			request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
			request.Header.Set("X-Amz-Target", "AWSGlue."+path)
			s.Glue().ServeHTTP(answer, request)
		} else {
			s.ServeHTTP(answer, httptest.NewRequest(method, path, strings.NewReader(body)))
		}
		if answer.Code >= http.StatusBadRequest {
			t.Errorf("%s %s: %d %s", method, path, answer.Code, answer.Body)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}

	got := storedRecords(t, dir)
	want := readLines(t, "testdata/records.golden")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("no longer stored:\n%s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("stored, but not in records.golden:\n%s", line)
		}
	}
	for kind := range kinds.All() {
		if !slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, kind.Name+" ") }) {
			t.Errorf("no request in requests.txt stores a record of the kind %s", kind.Name)
		}
	}
}

// readLines reads a file without its blank lines and comments.
func readLines(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// storedRecords prints each record on a line: its kind, key and value, and its blob's
// digest and parts if it has one.
func storedRecords(t *testing.T, dir string) []string {
	t.Helper()
	store, err := storage.Open(dir, storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	var lines []string
	err = store.View(t.Context(), func(snapshot *storage.Snapshot) error {
		times := changeTimes(snapshot)
		for kind := range kinds.All() {
			for key, record := range snapshot.Scan(kind.ID.Key()) {
				value := randomGUID.ReplaceAllString(times.Replace(record.Value), "<random>")
				line := fmt.Sprintf("%s %+q %s", kind.Name, string(key), quote(value))
				if blob, ok := snapshot.Blob(record.Blob); ok {
					line += fmt.Sprintf(" blob %x", record.Blob)
					for _, part := range blob {
						line += " " + quote(part)
					}
				}
				lines = append(lines, line)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// quote uses backquotes where it can, so that JSON stays readable.
func quote(text string) string { return fmt.Sprintf("%#+q", text) }

// randomGUID matches a UUID of version 4, which a new association is given.
var randomGUID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`)

// changeTimes replaces the time of each change with the name of its encoding.
func changeTimes(snapshot *storage.Snapshot) *strings.Replacer {
	var pairs []string
	for revision := uint64(1); revision <= snapshot.Revision(); revision++ {
		change, _ := snapshot.Change(revision)
		millis := change.Time.UnixMilli()
		pairs = append(pairs,
			string(binary.AppendVarint(nil, millis)), "<now as varint>",
			strconv.FormatInt(millis, 10), "<now in ms>",
			change.Time.UTC().Format(time.RFC3339Nano), "<now in RFC 3339>",
		)
	}
	return strings.NewReplacer(pairs...)
}
