package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// wide is an Avro record with some optional fields, whose names start with a prefix.
func wide(name, prefix string, fields int) string {
	all := make([]string, fields)
	for i := range all {
		all[i] = fmt.Sprintf(`{"name":"%s_%d","type":["null","string"],"default":null}`, prefix, i)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(all, ","))
}

type desired struct {
	Name   string `json:"name"`
	Schema string `json:"schema"`
	Level  string `json:"compatibility,omitempty"`
}

func apply(b *testing.B, c harness.Client, count int, subject func(i int) desired) {
	subjects := make([]desired, count)
	for i := range subjects {
		subjects[i] = subject(i)
	}
	c.Call(b, http.MethodPost, "/ext/v1/apply", map[string][]desired{"subjects": subjects}, nil)
}

// BenchmarkSlowReaders has 64 clients ask for a large answer at once, wait, and only then read it.
func BenchmarkSlowReaders(b *testing.B) {
	shared := func(b *testing.B, c harness.Client) {
		text := wide("Wide", "field", 1300) // 80 KB
		for batch := range 10 {
			apply(b, c, 100, func(i int) desired { return desired{Name: fmt.Sprint(batch, "-", i), Schema: text} })
		}
	}
	configs := func(b *testing.B, c harness.Client) {
		metadata := fmt.Sprintf(`{"defaultMetadata":{"properties":{"p":%q}}}`, strings.Repeat("x", 100_000))
		c.Call(b, http.MethodPut, "/config/a", []byte(metadata), nil)
		for i := range 100 {
			c.Call(b, http.MethodPut, "/config/a", map[string]string{"compatibility": []string{"FULL", "NONE"}[i%2]}, nil)
		}
	}
	largest := func(b *testing.B, c harness.Client) {
		text := fmt.Sprintf(`{"type":"record","name":"R","doc":%q,"fields":[]}`, strings.Repeat("x", 4_000_000))
		for i := range 4 {
			c.Register(b, fmt.Sprint(i), harness.Schema{Text: text})
		}
	}
	for _, c := range []struct {
		name, path string
		fill       func(*testing.B, harness.Client)
	}{
		{"schemas", "/schemas", shared},
		{"export", "/ext/v1/export", shared},
		{"changes", "/ext/v1/changes", configs},
		{"largest-schemas", "/schemas", largest},
		{"largest-by-id", "/schemas/ids/1", largest},
	} {
		b.Run(c.name, func(b *testing.B) {
			registry := harness.Start(b)
			c.fill(b, registry.Client)
			registry.Restart() // The peak is to be that of the readers.
			for b.Loop() {
				var readers sync.WaitGroup
				for range clients {
					readers.Go(func() { readSlowly(b, registry.URL+c.path) })
				}
				readers.Wait()
			}
			peak := peakMemory(b, registry.PID())
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(cpuTime(b, registry.PID())/float64(b.N*clients), "cpu-ms/answer")
			if peak >= 400 {
				b.Errorf("the registry took %.0f MiB", peak)
			}
		})
	}
}

func readSlowly(b *testing.B, url string) {
	response, err := http.Get(url)
	if err != nil {
		b.Error(err)
		return
	}
	defer response.Body.Close()
	time.Sleep(time.Second)
	if size, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		b.Errorf("%s after %d bytes: %v", response.Status, size, err)
	}
}

// BenchmarkApply creates subjects in one apply, and in a second gives each a new version and level.
func BenchmarkApply(b *testing.B) {
	for _, count := range []int{2000, 20_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				registry := harness.Start(b)
				for round, level := range []string{"FULL", "BACKWARD", "NONE"} {
					before := cpuTime(b, registry.PID())
					apply(b, registry.Client, count, func(i int) desired {
						return desired{Name: fmt.Sprint("s", i), Schema: wide(fmt.Sprint("R", i), "field", 3+round%2), Level: level}
					})
					b.ReportMetric(cpuTime(b, registry.PID())-before, []string{"create-cpu-ms", "update-cpu-ms", "revert-cpu-ms"}[round])
				}
				b.ReportMetric(peakMemory(b, registry.PID()), "peak-MiB")
			}
		})
	}
}

// BenchmarkLongPolls times a write that concerns none of the waiting clients.
func BenchmarkLongPolls(b *testing.B) {
	for _, count := range []int{0, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			registry := harness.Start(b)
			for i := range count {
				url := fmt.Sprint(registry.URL, "/ext/v1/changes?wait=5m&subject=idle", i)
				request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, url, nil)
				go func() {
					if response, err := http.DefaultClient.Do(request); err == nil {
						response.Body.Close()
						b.Error("a poll has ended")
					}
				}()
			}
			before := cpuTimeOnceQuiet(b, registry.PID())
			for i := 0; b.Loop(); i++ {
				registry.Register(b, fmt.Sprint("s", i), harness.Schema{Text: `"int"`})
			}
			b.ReportMetric((cpuTime(b, registry.PID())-before)/float64(b.N), "cpu-ms/write")
		})
	}
}

// cpuTimeOnceQuiet waits until a process has done next to nothing for a second.
func cpuTimeOnceQuiet(b *testing.B, pid int) float64 {
	for {
		before := cpuTime(b, pid)
		time.Sleep(time.Second)
		if now := cpuTime(b, pid); now-before < 2 {
			return now
		}
	}
}

// BenchmarkTable derives the table of a subject in which each version replaces all ten fields.
func BenchmarkTable(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			registry := harness.Start(b)
			changes := make([]any, count)
			for i := range changes {
				version := map[string]any{"subject": "s", "version": i + 1, "id": i + 1, "schema": wide("R", fmt.Sprint("v", i), 10)}
				changes[i] = map[string]any{"after": map[string]any{"version": version}}
			}
			registry.Call(b, http.MethodPost, "/ext/v1/migration/changes", map[string]any{"source": "old", "changes": changes}, nil)
			before := cpuTime(b, registry.PID())
			for b.Loop() {
				registry.Call(b, http.MethodGet, "/ext/v1/subjects/s/table", nil, nil)
			}
			b.ReportMetric((cpuTime(b, registry.PID())-before)/float64(b.N), "cpu-ms/answer")
		})
	}
}
