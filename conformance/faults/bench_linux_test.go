package faults_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// BenchmarkRefusal times a request past each limit.
func BenchmarkRefusal(b *testing.B) {
	for _, e := range excesses() {
		b.Run(e.name, func(b *testing.B) {
			registry := harness.Start(b)
			for b.Loop() {
				e.check(b, registry.Client)
			}
			b.ReportMetric(peakMemory(b, registry.PID()), "peak-MiB")
			b.ReportMetric(cpuTime(b, registry.PID())/float64(b.N), "cpu-ms/answer")
		})
	}
}

const clients = 64

var awaited = flag.Int("answers", clients, "after how many answers the rest of a crowd hangs up")

// stamp is where each client of a crowd puts its number, so that no cache helps.
const stamp = "client00"

// shapes are the costliest requests within the limits that we know of.
var shapes = []struct {
	name string
	body func() []byte
}{
	{"avro-fields", text("AVRO", `{"type":"record","name":"client00","fields":[`, `{"name":"f#","type":"int"}`, ",", "]}")},
	{"avro-values", text("AVRO", `{"type":"int","client00":[`, "0", ",", "]}")},
	{"avro-nesting", text("AVRO", `{"type":"int","client00":[`, nested("[", "", "]", 900), ",", "]}")},
	{"json-fields", text("JSON", `{"title":"client00","properties":{`, `"f#":{"type":"string"}`, ",", "}}")},
	{"json-values", text("JSON", `{"title":"client00","allOf":[`, "{}", ",", "]}")},
	{"json-nesting", text("JSON", `{"title":"client00","allOf":[`, nested(`{"not":`, "{}", "}", 900), ",", "]}")},
	{"protobuf-fields", text("PROTOBUF", "syntax = \"proto3\";\n\nmessage client00 {\n", "  int32 f# = #;\n", "", "}\n")},
	{"protobuf-values", text("PROTOBUF", "package client00;", "message M#{}", "", "")},
	{"protobuf-nesting", text("PROTOBUF", "package client00;", "message N#{"+nested("message M{", "", "}", 10)+"}", "", "")},
	{"body-values", func() []byte {
		return []byte(`{"schema":"\"client00\"","ruleSet":{"domainRules":[` + strings.Repeat("{},", valueLimit/2-10) + "{}]}}")
	}},
	{"body-text", func() []byte { return schemaBody("AVRO", stamp+strings.Repeat("x", requestLimit-100)) }},
}

func text(format, start, item, separator, end string) func() []byte {
	return func() []byte { return schemaBody(format, repeated(start, item, separator, end, schemaLimit)) }
}

// BenchmarkCrowd has 64 clients register at once, each with a body of the largest
// size. Meanwhile another client keeps looking a small schema up.
func BenchmarkCrowd(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			registry, body := harness.Start(b), shape.body()
			body = append(body, bytes.Repeat([]byte(" "), requestLimit-len(body))...)
			registry.Register(b, "small", harness.Schema{Text: `"int"`})
			var slowest time.Duration
			for b.Loop() {
				done := make(chan struct{})
				go func() { defer close(done); crowd(b, registry.URL, body) }()
				slowest = max(slowest, slowestLookup(b, registry.Client, done))
			}
			peak := peakMemory(b, registry.PID())
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(cpuTime(b, registry.PID())/float64(b.N*min(*awaited, clients)), "cpu-ms/answer")
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-small-ms")
			if peak >= 1024 {
				b.Errorf("the registry took %.0f MiB", peak)
			}
		})
	}
}

func crowd(b *testing.B, url string, body []byte) {
	before, after, _ := bytes.Cut(body, []byte(stamp))
	ctx, hangUp := context.WithCancel(b.Context())
	answers := make(chan string, clients)
	for i := range clients {
		name := fmt.Sprintf("client%02d", i)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+"/subjects/"+name+"/versions",
			io.MultiReader(bytes.NewReader(before), strings.NewReader(name), bytes.NewReader(after)))
		request.ContentLength = int64(len(body))
		go func() {
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				answers <- err.Error()
				return
			}
			defer response.Body.Close()
			text, _ := io.ReadAll(response.Body)
			answers <- fmt.Sprintf("%d %.120s", response.StatusCode, text)
		}()
	}
	defer hangUp()
	for i := range min(*awaited, clients) {
		if answer := <-answers; !strings.HasPrefix(answer, "200") && !strings.HasPrefix(answer, "422") {
			b.Error(answer)
		} else if i == 0 {
			b.Log(answer)
		}
	}
}

func slowestLookup(b *testing.B, c harness.Client, done <-chan struct{}) (slowest time.Duration) {
	for {
		select {
		case <-done:
			return slowest
		case <-time.After(100 * time.Millisecond):
		}
		started := time.Now()
		expect(b, c, "POST /subjects/small", schemaBody("AVRO", `"int"`), http.StatusOK, `"id":1`)
		slowest = max(slowest, time.Since(started))
	}
}

// peakMemory is the most that a process has had resident, in MiB.
func peakMemory(t testing.TB, pid int) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var kib float64
	if _, rest, _ := strings.Cut(string(status), "VmHWM:"); err == nil {
		_, err = fmt.Sscan(rest, &kib)
	}
	if err != nil {
		t.Fatal(err)
	}
	return kib / 1024
}

// cpuTime is what a process has used so far, in milliseconds.
func cpuTime(t testing.TB, pid int) float64 {
	t.Helper()
	const processClock = 2 // See clock_getcpuclockid(3).
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|processClock), &used); err != nil {
		t.Fatal(err)
	}
	return float64(used.Nano()) / 1e6
}
