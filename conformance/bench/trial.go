package main

import (
	"context"
	"slices"
	"time"
)

// rounds is how many turns each trial gets.
const rounds = 10

// trial is a row on a target.
type trial struct {
	target *target
	row
}

type result struct {
	perSecond float64
	p50, p99  time.Duration
	// cpu is the server's for one request.
	cpu time.Duration
}

// tally is what a trial has cost so far.
type tally struct {
	latencies          []time.Duration
	elapsed, cpuBefore time.Duration
}

// alternate drives each trial for the given time. They take turns, since a shared
// machine's speed drifts by more than the differences that are being measured.
func alternate(ctx context.Context, duration time.Duration, trials ...trial) ([]result, error) {
	tallies := make([]tally, len(trials))
	for i, t := range trials {
		if err := t.warmUp(ctx); err != nil {
			return nil, err
		}
		tallies[i].cpuBefore = t.target.cpu()
	}
	for range rounds {
		for i, t := range trials {
			so, began := &tallies[i], time.Now()
			latencies, err := t.target.drive(ctx, t.load, t.warm+len(so.latencies), duration/rounds)
			if err != nil {
				return nil, err
			}
			so.latencies, so.elapsed = append(so.latencies, latencies...), so.elapsed+time.Since(began)
		}
	}
	results := make([]result, len(trials))
	for i, so := range tallies {
		all, cpu := slices.Sorted(slices.Values(so.latencies)), trials[i].target.cpu()-so.cpuBefore
		results[i] = result{float64(len(all)) / so.elapsed.Seconds(), all[len(all)/2], all[len(all)*99/100], cpu / time.Duration(len(all))}
	}
	return results, nil
}

func (t trial) warmUp(ctx context.Context) error {
	for _, url := range t.target.urls { // Each node has its own caches.
		node := target{urls: []string{url}, login: t.target.login}
		if err := node.finish(ctx, load{t.request, t.warm}); err != nil {
			return err
		}
	}
	return nil
}
