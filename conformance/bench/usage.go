package main

import (
	"context"
	"errors"
	"fmt"
)

// measureUsage prints a table that compares a registry that keeps usage with one that does not.
func measureUsage(ctx context.Context, l *lab) error {
	if l.url != "" {
		return errors.New("-usage starts two registries, so it cannot be used with -url")
	}
	w := workload{format: avro, subjects: l.subjects, history: l.history}
	with, err := l.serve(ctx, []string{"with"})
	if err != nil {
		return err
	}
	defer with.stop()
	without, err := l.serve(ctx, []string{"without"}, "--no-usage")
	if err != nil {
		return err
	}
	defer without.stop()
	if err := errors.Join(w.seed(ctx, with), w.seed(ctx, without)); err != nil {
		return err
	}

	fmt.Println("| Request | CPU µs | With `--no-usage` | Added |")
	fmt.Println("|---|--:|--:|--:|")
	for _, r := range []row{w.byID(), w.latest(), w.lookUp(), w.registerAgain()} {
		if !l.rows.MatchString(r.name) {
			continue
		}
		both, err := l.alternate(ctx, trial{target: with, row: r}, trial{target: without, row: r})
		if err != nil {
			return err
		}
		withCPU, withoutCPU := both[0].cpu, both[1].cpu
		added := 100 * (withCPU.Seconds()/withoutCPU.Seconds() - 1)
		fmt.Printf("| %s | %s | %s | %.1f%% |\n", r.name, microseconds(withCPU), microseconds(withoutCPU), added)
	}
	return nil
}
