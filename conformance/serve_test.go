package conformance_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestBusyPortIsOneLine(t *testing.T) {
	t.Parallel()
	address := strings.TrimPrefix(harness.Start(t).URL, "http://")
	result := harness.Run(t, "serve", "--listen", address, "--data", t.TempDir())
	if result.Code == 0 || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, address) || !strings.Contains(result.Stderr, "--listen") {
		t.Errorf("got %+v", result)
	}
}

func TestSignalLetsARequestFinish(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t)
	connection, err := net.Dial("tcp", strings.TrimPrefix(registry.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	answers := bufio.NewReader(connection)
	expect := func(status int) {
		t.Helper()
		if answer, err := http.ReadResponse(answers, nil); err != nil || answer.StatusCode != status {
			t.Fatalf("got %v %v, want %d", answer, err, status)
		}
	}
	const body = `{"schema":"\"int\""}`
	fmt.Fprintf(connection, "POST /subjects/s/versions HTTP/1.1\r\nHost: r\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	expect(http.StatusContinue)
	registry.Signal(syscall.SIGTERM)
	registry.AwaitLog("draining")
	fmt.Fprint(connection, body)
	expect(http.StatusOK)
	if code := registry.Wait(); code != 0 {
		t.Errorf("exit status %d", code)
	}
	registry.Restart()
	registry.Latest(t, "s")
}
