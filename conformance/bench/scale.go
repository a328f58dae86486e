package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// sized is a running registry of some size.
type sized struct {
	*target
	workload
	file string
	// ready is how long it took to start.
	ready time.Duration
	// peak stops watching its anonymous memory, and gives the most in MiB.
	peak func() float64
}

// scaleRows lists the rows of -scale. Most add a unique parameter to miss the cache of
// answers, which would hold all of a small registry and so distort the comparison.
func scaleRows(w workload) []row {
	ids := w.subjects * versionsEach
	uncached := func(name string, path func(n int) string) row {
		unique := func(n int) request { return get("%suncached=%d", path(n), n) }
		return row{name: name, warm: 1, load: endless(unique)}
	}
	return []row{
		w.byID(),
		uncached("By id, never cached", func(n int) string {
			return fmt.Sprintf("/schemas/ids/%d?", 1+scatter(ids/2+n, ids))
		}),
		uncached("A page of 100 subjects", func(int) string { return "/subjects?limit=100&" }),
		uncached("A prefix of 100 subjects", func(n int) string {
			return fmt.Sprintf("/subjects?subjectPrefix=events-%04d&", scatter(n, max(1, w.subjects/100)))
		}),
		w.registration(),
	}
}

// measureScale prints a table that compares a small registry with a large one.
func measureScale(ctx context.Context, l *lab) error {
	if l.url != "" {
		return errors.New("-scale restarts the registry, so it cannot be used with -url")
	}
	// With -data the registries hold the schemas of earlier runs, so start from a new number.
	unseen.Store(time.Now().UnixMicro() % 1e12)
	if err := l.measureEmpty(ctx); err != nil {
		return err
	}
	small, err := l.startSized(ctx, workload{format: avro, subjects: l.subjects, history: l.history})
	if err != nil {
		return err
	}
	defer small.stop()
	large, err := l.startSized(ctx, workload{format: avro, subjects: l.large, history: l.history})
	if err != nil {
		return err
	}
	defer large.stop()

	fmt.Printf("| | %d versions | %d versions | Ratio |\n|---|--:|--:|--:|\n", l.subjects*versionsEach, l.large*versionsEach)
	fmt.Printf("| From start to ready, ms | %.0f | %.0f | |\n", milliseconds(small.ready), milliseconds(large.ready))
	largeRows := scaleRows(large.workload)
	for i, r := range scaleRows(small.workload) {
		if !l.rows.MatchString(r.name) {
			continue
		}
		if err := errors.Join(small.pageIn(), large.pageIn()); err != nil {
			return err
		}
		both, err := l.alternate(ctx,
			trial{target: small.target, row: r},
			trial{target: large.target, row: largeRows[i]})
		if err != nil {
			return err
		}
		smallCPU, largeCPU := both[0].cpu, both[1].cpu
		fmt.Printf("| %s, CPU µs | %s | %s | %s |\n",
			r.name, microseconds(smallCPU), microseconds(largeCPU), ratio(largeCPU, smallCPU))
	}
	fmt.Printf("| Peak anonymous memory, MiB | %.0f | %.0f | |\n", small.peak(), large.peak())
	fmt.Printf("| Database file, MiB | %.0f | %.0f | |\n", mebibytes(small.file), mebibytes(large.file))
	return nil
}

// pageIn reads the database file into the page cache, so that no row measures the disk.
func (s sized) pageIn() error {
	file, err := os.Open(s.file)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func (l *lab) measureEmpty(ctx context.Context) error {
	empty, err := l.serve(ctx, []string{"empty"})
	if err != nil {
		return err
	}
	defer empty.stop()
	time.Sleep(l.duration)
	fmt.Printf("Binary: %.1f MiB. Idle and empty: %.1f MiB resident.\n\n", mebibytes(l.binary), empty.memory("VmRSS"))
	return nil
}

// mebibytes is the size of a file in MiB, or 0 if it cannot be read.
func mebibytes(path string) float64 {
	file, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(file.Size()) / (1 << 20)
}

// startSized seeds a registry if need be, and then restarts it to time its start-up.
func (l *lab) startSized(ctx context.Context, w workload) (sized, error) {
	data, err := filepath.Abs(filepath.Join(cmp.Or(l.data, l.dir), strconv.Itoa(w.subjects)))
	if err == nil {
		err = l.seedOnce(ctx, w, data)
	}
	if err != nil {
		return sized{}, err
	}
	began := time.Now()
	t, err := l.serve(ctx, []string{data})
	if err != nil {
		return sized{}, err
	}
	return sized{
		target:   t,
		workload: w,
		file:     filepath.Join(data, "registry.db"),
		ready:    time.Since(began),
		peak:     t.watchMemory(ctx),
	}, nil
}

// seedOnce seeds a data folder, unless it has the version that seeding registers last.
func (l *lab) seedOnce(ctx context.Context, w workload, data string) error {
	t, err := l.serve(ctx, []string{data})
	if err != nil {
		return err
	}
	defer t.stop()
	if _, err := t.fetch(ctx, 0, get("%s/versions/%d", subjectPath(w.subjects), w.history)); err == nil {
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
		for ctx.Err() == nil {
			peak = max(peak, t.memory("RssAnon"))
			time.Sleep(20 * time.Millisecond)
		}
	})
	return func() float64 {
		stop()
		sampling.Wait()
		return peak
	}
}
