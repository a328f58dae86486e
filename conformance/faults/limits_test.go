package faults_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const (
	requestLimit = 16 << 20
	schemaLimit  = 4 << 20
	valueLimit   = 250_000
	registering  = "POST /subjects/s/versions"
)

// expect sends a request such as "GET /config", and checks the answer's status
// and a part of its body.
func expect(t testing.TB, c harness.Client, request string, body []byte, status int, part string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	if answer, err := c.Send(method, path, body); answer.Status != status || !strings.Contains(string(answer.Body), part) {
		t.Errorf("%.80s gives %.400v, %v; want %d with %q", request, answer, err, status, part)
	}
}

func schemaBody(format, text string) []byte {
	body, _ := json.Marshal(harness.Schema{Type: format, Text: text})
	return body
}

func nested(open, core, shut string, depth int) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(shut, depth)
}

// repeated fills a text up to a size with items, in which # counts up.
func repeated(start, item, separator, end string, size int) string {
	var text strings.Builder
	text.WriteString(start)
	for i := 1; text.Len() < size-len(end)-2*len(item)-32; i++ {
		if i > 1 {
			text.WriteString(separator)
		}
		text.WriteString(strings.ReplaceAll(item, "#", fmt.Sprint(20_000+i)))
	}
	return text.String() + end
}

// excess is a request just past a limit, and its refusal.
type excess struct {
	name, request string
	body          []byte
	status        int
	limit         string
}

func excesses() []excess {
	avroNest := `{"type":"array","items":`
	references := strings.Repeat(`{"name":"n","subject":"s","version":1},`, 1000) + "{}"
	return []excess{
		{"request", registering, []byte(strings.Repeat(" ", requestLimit+1)), 413, "limit of 16777216 bytes"},
		{"values", registering, []byte(repeated(`{"references":[`, "{}", ",", "]}", requestLimit)), 413, "over 250000 JSON values"},
		{"body-nesting", registering, []byte(nested(`{"x":`, "0", "}", 20_000)), 400, "depth"},
		{"schema", registering, schemaBody("AVRO", `"int"`+strings.Repeat(" ", schemaLimit)), 422, "limit of 4194304"},
		{"metadata", registering, []byte(`{"schema":"\"int\"","metadata":{"properties":{"a":"` + strings.Repeat("x", schemaLimit) + `"}}}`), 422, "limit of 4194304"},
		{"avro-nesting", registering, schemaBody("AVRO", nested(avroNest, `"int"`, "}", 100_000)), 422, "1000"},
		{"json-nesting", registering, schemaBody("JSON", nested(`{"not":`, "{}", "}", 100_000)), 422, "1000"},
		{"protobuf-nesting", registering, schemaBody("PROTOBUF", nested("message M{", "", "}", 100_000)), 422, "200"},
		{"references", registering, []byte(`{"schema":"\"int\"","references":[` + references + "]}"), 422, "limit of 1000"},
		{"subject", "POST /subjects/" + strings.Repeat("s", 4097) + "/versions", schemaBody("AVRO", `"int"`), 422, "limit of 4096"},
	}
}

// check sends the request. One that is too large is only announced, since a
// client that sends it anyway may find the connection closed.
func (e excess) check(t testing.TB, c harness.Client) {
	t.Helper()
	if len(e.body) <= requestLimit {
		expect(t, c, e.request, e.body, e.status, e.limit)
	} else if status, text := announce(t, c, len(e.body)).answer(t); status != e.status || !strings.Contains(text, e.limit) {
		t.Errorf("got %d %s, want %d with %q", status, text, e.status, e.limit)
	}
}

func TestARefusalNamesItsLimit(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t)
	for _, e := range excesses() {
		t.Run(e.name, func(t *testing.T) { e.check(t, registry.Client) })
	}
	expect(t, registry.Client, "GET /subjects", nil, http.StatusOK, "[]")
}

func TestRatePerClient(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t, "--max-rate", "2")
	for range 1000 {
		if answer, _ := registry.Send(http.MethodGet, "/subjects", nil); answer.Status != http.StatusOK {
			if answer.Status != http.StatusTooManyRequests || answer.Header.Get("Retry-After") != "1" || !strings.Contains(answer.String(), "limit of 2 requests") {
				t.Errorf("got %v with %v", answer, answer.Header)
			}
			expect(t, registry.Client, "GET /health/ready", nil, http.StatusOK, "ready")
			return
		}
	}
	t.Error("no request was refused")
}

// sender is a client that sends its request by hand.
type sender struct{ net.Conn }

func dial(t testing.TB, c harness.Client) sender {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return sender{conn}
}

func announce(t testing.TB, c harness.Client, size int) sender {
	t.Helper()
	s := dial(t, c)
	fmt.Fprintf(s, "%s HTTP/1.1\r\nHost: registry\r\nContent-Length: %d\r\n\r\n", registering, size)
	return s
}

func (s sender) answer(t testing.TB) (status int, text string) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(s), nil)
	if err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestStalledSendersDelayNobody(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t, "--client-timeout", "1h")
	for range 100 {
		fmt.Fprint(announce(t, registry.Client, requestLimit), strings.Repeat(" ", 200_000))
		fmt.Fprint(announce(t, registry.Client, 60_000), "{")
	}
	var l ledger
	for _, size := range []int{1, 30_000, 1 << 20} {
		if answer, err := l.write(t, registry.Client, ":.:", "s", size); answer.Status != http.StatusOK {
			t.Errorf("a schema of %d bytes gives %.200v, %v", size, answer, err)
		}
	}
}

func TestStalledClientsAreCutOff(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t, "--client-timeout", "300ms")
	inHeaders, inBody, unread := dial(t, registry.Client), announce(t, registry.Client, 100), dial(t, registry.Client)
	fmt.Fprint(inHeaders, "GET /subjects HTTP/1.1\r\nHost:")
	fmt.Fprint(unread, "GET /subjects HTTP/1.1\r\nHost: registry\r\nContent-Length: 100\r\n\r\n")
	if status, text := inBody.answer(t); status != http.StatusRequestTimeout || !strings.Contains(text, "--client-timeout") {
		t.Errorf("got %d %s", status, text)
	}
	for _, s := range []sender{inHeaders, inBody, unread} {
		_, _ = io.Copy(io.Discard, s) // It ends only when the registry hangs up.
	}
}
