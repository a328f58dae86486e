package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

var malformed = flag.Int("malformed", 40, "how many malformed requests each route gets")

var (
	oddTexts = []string{
		"", " ", "0", "1", "2", "-1", "-2", "2147483647", "2147483648", "99999999999999999999", "1e9", "NaN", "true", "null", "latest",
		".", "..", ":", ":.", ":.:", ":*:", ":.vault:", ":.vault:s", ":.__GLOBAL:", "*", "-", "%", "a/b", "\x00", "\r\n", "\xff\xfe", "\U0001F600",
		"vault-value", "vault-user", "k", "r-1", "AVRO", "JSON", "PROTOBUF", "IMPORT", "NONE", "FULL_TRANSITIVE", "STRONG", "CREATE", "DELETE",
		"resolved", "serialized", "sr_field", "2020-01-01T00:00:00Z", `"int"`, `{}`, `{"$ref":"#"}`, `message M { M m = 1; }`, tourSchema, tourNext,
		strings.Repeat("x", 5000), strings.Repeat("\x01", 40_000),
	}
	oddValues = []string{`null`, `true`, `0`, `1`, `-1`, `2147483647`, `1e400`, `0.5`, `"\ud800"`, `[]`, `[null]`, `[[]]`, `{}`, `[{}]`, `{"":null}`}
	// debris matches what a panic or a misused format would leave in an answer.
	debris    = regexp.MustCompile(`goroutine \d|\.go:\d|runtime error|%!\w\(`)
	parameter = regexp.MustCompile(`\{\w+\}`)
)

// mangler bends a route's request from the tour, so that much of it still gets
// past the first checks.
type mangler struct{ *rand.Rand }

func (m mangler) pick(from []string) string { return from[m.IntN(len(from))] }

// value draws JSON that mostly has the shape of a type.
func (m mangler) value(t reflect.Type, depth int) json.RawMessage {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var value any
	switch kind := t.Kind(); {
	case depth > 5 || m.IntN(12) == 0:
		return json.RawMessage(m.pick(oddValues))
	case kind == reflect.Struct:
		value = m.members(t, depth, 2)
	case kind == reflect.Slice:
		value = []json.RawMessage{m.value(t.Elem(), depth+1), m.value(t.Elem(), depth+1)}[:m.IntN(3)]
	case kind == reflect.Map:
		value = map[string]json.RawMessage{m.pick(oddTexts): m.value(t.Elem(), depth+1)}
	case kind == reflect.String:
		value = m.pick(oddTexts)
	case kind == reflect.Bool:
		value = m.IntN(2) == 0
	default:
		value = []int64{-1, 0, 1, 1, 2, 1<<31 - 1}[m.IntN(6)]
	}
	text, _ := json.Marshal(value)
	return text
}

// members draws about one in so many of a struct's fields.
func (m mangler) members(t reflect.Type, depth, oneIn int) map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && m.IntN(oneIn) == 0 {
			members[name] = m.value(field.Type, depth+1)
		}
	}
	return members
}

func (m mangler) body(r transport.Route) []byte {
	sound := []byte(tourStops[r.Method+" "+r.Path].body)
	switch choice := m.IntN(10); {
	case r.BodyType == nil:
		return []byte(m.pick([]string{"", "", "{"}))
	case choice == 0:
		return sound[:m.IntN(len(sound)+1)]
	case choice == 1 && len(sound) > 0:
		sound[m.IntN(len(sound))] = byte(m.Uint32())
		return sound
	case choice < 4 || r.BodyType.Kind() != reflect.Struct:
		return m.value(r.BodyType, 0)
	}
	members := map[string]json.RawMessage{}
	_ = json.Unmarshal(sound, &members)
	maps.Copy(members, m.members(r.BodyType, 0, 4))
	text, _ := json.Marshal(members)
	return text
}

func (m mangler) request(ctx context.Context, r transport.Route) *http.Request {
	target := parameter.ReplaceAllStringFunc(r.Path, func(name string) string {
		if m.IntN(2) == 0 {
			return url.PathEscape(tourParameters.Replace(name))
		}
		return url.PathEscape(m.pick(oddTexts))
	})
	if m.IntN(8) == 0 {
		target = "/contexts/" + url.PathEscape(m.pick(oddTexts)) + target
	}
	target += "?" + m.pick([]string{"", "", "", "%zz", ";", "="})
	for _, name := range r.ParamNames() {
		if m.IntN(3) == 0 {
			target += "&" + name + "=" + url.QueryEscape(m.pick([]string{"true", m.pick(oddTexts)}))
		}
	}
	request := httptest.NewRequestWithContext(ctx, r.Method, target, bytes.NewReader(m.body(r)))
	if m.IntN(8) == 0 {
		request.Header.Set(m.pick([]string{"Accept", "Content-Type", "Authorization", "Origin", "Range", "If-None-Match"}), m.pick(oddTexts))
	}
	return request
}

func TestMalformedRequestsNeverMeetAFault(t *testing.T) {
	errorsOnly := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	s := start(t, Config{Logger: errorsOnly, Network: loopback})
	caller{t: t, server: s}.must(tourData...)
	// Reads come first and deletes last, so that most requests find their data.
	table, turn := s.router.Routes(), map[string]int{http.MethodPost: 1, http.MethodPut: 2, http.MethodDelete: 3}
	slices.SortStableFunc(table, func(a, b transport.Route) int { return cmp.Compare(turn[a.Method], turn[b.Method]) })
	m, statuses := mangler{rand.New(rand.NewPCG(1, uint64(*malformed)))}, map[int]int{}
	for _, r := range table {
		for range *malformed {
			patience := time.Minute
			if slices.Contains(r.ParamNames(), "wait") {
				patience = 20 * time.Millisecond
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			request := m.request(ctx, r)
			status, body := caller{server: s}.send(request)
			cancel()
			statuses[status]++
			enveloped := status < http.StatusBadRequest || strings.HasPrefix(body, `{"error_code":`) || r.StreamedTypes != nil
			// Confluent's clients expect a 500 with this code when no KMS can be reached.
			noKMS := strings.HasPrefix(body, `{"error_code":50070,`)
			if status >= http.StatusInternalServerError && !noKMS || !enveloped || debris.MatchString(body) {
				t.Errorf("%s %.300s gives %d %.500s", r.Method, request.RequestURI, status, body)
			}
		}
	}
	if t.Log(*malformed*len(table), "requests:", statuses); statuses[http.StatusOK] < len(table) {
		t.Error("too few requests get past the first checks")
	}
}
