package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// setup is a registry and the format that it is seeded with.
type setup struct {
	name   string
	format format
	start  func(context.Context) (*target, error)
	// leastTarget raises the targets of the rows that are below it.
	leastTarget float64
}

func (l *lab) setups() []setup {
	if l.url != "" {
		existing := func(context.Context) (*target, error) {
			return &target{urls: []string{l.url}, pids: []int{l.pid}, login: l.login}, nil
		}
		return []setup{{name: "Avro", format: avro, start: existing}}
	}
	var all []setup
	for _, f := range []format{avro, protobuf, jsonSchema} {
		oneNode := func(ctx context.Context) (*target, error) { return l.serve(ctx, []string{f.schemaType}) }
		all = append(all, setup{name: f.name, format: f, start: oneNode})
	}
	all = append(all, setup{name: "Avro, Basic login", format: avro, start: l.serveWithLogin})
	if l.postgres != "" {
		threeNodes := func(ctx context.Context) (*target, error) {
			return l.serve(ctx, []string{"node1", "node2", "node3"}, "--postgres", l.postgres)
		}
		all = append(all, setup{name: "Avro, three nodes", format: avro, start: threeNodes, leastTarget: 1.5})
	}
	return all
}

// measureTable prints the table of requests, with a row for each setup and kind of
// request.
func measureTable(ctx context.Context, l *lab) error {
	fmt.Println("| Setup | Request | Per second | p50 ms | p99 ms | CPU µs | Baseline µs | × baseline | Target |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range l.setups() {
		if err := l.measureSetup(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (l *lab) measureSetup(ctx context.Context, s setup) error {
	w := workload{format: s.format, subjects: l.subjects, history: l.history}
	rows := slices.DeleteFunc(w.rows(), func(r row) bool { return !l.rows.MatchString(s.name + " | " + r.name) })
	if len(rows) == 0 {
		return nil
	}
	t, err := s.start(ctx)
	if err != nil {
		return err
	}
	defer t.stop()
	if err := w.seed(ctx, t); err != nil {
		return err
	}
	for _, r := range rows {
		ours, bare, err := l.measureRow(ctx, t, r)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %.0f | %.1f | %.1f | %s | %s | %s | %g |\n", s.name, r.name, ours.perSecond,
			milliseconds(ours.p50), milliseconds(ours.p99),
			microseconds(ours.cpu), microseconds(bare.cpu), ratio(ours.cpu, bare.cpu), max(r.target, s.leastTarget))
	}
	return nil
}

// measureRow measures a row and its baseline.
func (l *lab) measureRow(ctx context.Context, t *target, r row) (ours, bare result, err error) {
	baseline, err := t.baselineFor(ctx, r)
	if err != nil {
		return ours, bare, err
	}
	defer baseline.stop()
	same := r.load
	same.limit = math.MaxInt
	results, err := l.alternate(ctx,
		trial{target: t, row: r},
		trial{target: baseline, row: row{load: same}})
	if err != nil {
		return ours, bare, err
	}
	return results[0], results[1], nil
}

// baselineFor starts a baseline server for a row. Its answer is the one of median size
// among the registry's first nine.
func (t *target) baselineFor(ctx context.Context, r row) (*target, error) {
	var answers [][]byte
	for n := range 9 {
		answer, err := t.fetch(ctx, 0, r.request(n))
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	slices.SortFunc(answers, func(a, b []byte) int { return len(a) - len(b) })
	return startBaseline(ctx, answers[len(answers)/2], t.login)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }

func microseconds(d time.Duration) string {
	if d == 0 {
		return "?"
	}
	return fmt.Sprintf("%.1f", d.Seconds()*1e6)
}

func ratio(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return "?"
	}
	return fmt.Sprintf("%.2f", float64(a)/float64(b))
}
