package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// footprint is what one size of registry costs.
type footprint struct {
	ready time.Duration
	// rows is in the order of scaleRows.
	rows []result
	// anonymous is the peak under load, and file the database's size, in MiB.
	anonymous, file float64
}

func scaleRows(w workload) []row {
	return []row{
		w.byID(),
		{name: "A page of 100 subjects", warm: 1, load: endless(func(n int) request { return get("/subjects?limit=100&uncached=%d", n) })},
		{name: "A prefix of 100 subjects", warm: 1, load: endless(func(n int) request {
			return get("/subjects?subjectPrefix=events-%04d&uncached=%d", scatter(n, max(1, w.subjects/100)), n)
		})},
		w.registration(),
	}
}

func measureScale(ctx context.Context, l *lab) error {
	if l.url != "" {
		return errors.New("-scale restarts the registry, so it cannot be used with -url")
	}
	unseen.Store(time.Now().UnixMicro() % 1e12) // Kept data has met the schemas of earlier runs.
	empty, err := l.serve(ctx, []string{"empty"})
	if err != nil {
		return err
	}
	time.Sleep(l.duration)
	idle := empty.memory("VmRSS")
	empty.stop()
	binary, err := os.Stat(l.binary)
	if err != nil {
		return err
	}
	small, err := l.footprint(ctx, workload{avro, l.subjects})
	if err != nil {
		return err
	}
	large, err := l.footprint(ctx, workload{avro, l.large})
	if err != nil {
		return err
	}
	fmt.Printf("Binary: %.1f MiB. Idle and empty: %.1f MiB resident.\n\n", float64(binary.Size())/(1<<20), idle)
	fmt.Printf("| | %d versions | %d versions | Ratio |\n|---|--:|--:|--:|\n", l.subjects*versionsEach, l.large*versionsEach)
	fmt.Printf("| From start to ready, ms | %.0f | %.0f | |\n", milliseconds(small.ready), milliseconds(large.ready))
	for i, r := range scaleRows(workload{avro, 1}) {
		before, after := small.rows[i].cpu, large.rows[i].cpu
		fmt.Printf("| %s, CPU µs | %s | %s | %s |\n", r.name, microseconds(before), microseconds(after), ratio(after, before))
	}
	fmt.Printf("| Peak anonymous memory, MiB | %.0f | %.0f | |\n", small.anonymous, large.anonymous)
	fmt.Printf("| Database file, MiB | %.0f | %.0f | |\n", small.file, large.file)
	return nil
}

// footprint seeds a registry unless it has been, restarts it and loads it.
func (l *lab) footprint(ctx context.Context, w workload) (f footprint, err error) {
	data, err := filepath.Abs(filepath.Join(cmp.Or(l.data, l.dir), strconv.Itoa(w.subjects)))
	if err == nil {
		err = l.seedOnce(ctx, w, data)
	}
	if err != nil {
		return f, err
	}
	began := time.Now()
	t, err := l.serve(ctx, []string{data})
	if err != nil {
		return f, err
	}
	defer t.stop()
	f.ready = time.Since(began)
	peak := t.watchMemory(ctx)
	for _, r := range scaleRows(w) {
		measured, err := l.measure(ctx, t, r)
		if err != nil {
			return f, err
		}
		f.rows = append(f.rows, measured)
	}
	f.anonymous = peak()
	file, err := os.Stat(filepath.Join(data, "registry.db"))
	if err == nil {
		f.file = float64(file.Size()) / (1 << 20)
	}
	return f, err
}

func (l *lab) seedOnce(ctx context.Context, w workload, data string) error {
	t, err := l.serve(ctx, []string{data})
	if err != nil {
		return err
	}
	defer t.stop()
	if _, err := t.fetch(ctx, 0, get("%s/versions/%d", subjectPath(w.subjects), longHistory)); err == nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "seeding %d versions\n", w.subjects*versionsEach)
	return w.seed(ctx, t)
}

// watchMemory samples anonymous memory until the function that it returns is
// called for the peak.
func (t *target) watchMemory(ctx context.Context) func() float64 {
	ctx, stop := context.WithCancel(ctx)
	var peak float64
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			peak = max(peak, t.memory("RssAnon"))
		}
	})
	return func() float64 {
		stop()
		sampling.Wait()
		return peak
	}
}
