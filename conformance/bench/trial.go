package main

import (
	"context"
	"slices"
	"time"
)

// trial is a row on a target.
type trial struct {
	target *target
	row
}

type result struct {
	perSecond float64
	p50, p99  time.Duration
	// cpu is the server's CPU time for one request.
	cpu time.Duration
}

// tally is what a trial has cost so far.
type tally struct {
	latencies          []time.Duration
	elapsed, cpuBefore time.Duration
}

// alternate drives each trial for the lab's duration. They take turns, since a shared
// machine's speed drifts by more than the differences that are being measured.
func (l *lab) alternate(ctx context.Context, trials ...trial) ([]result, error) {
	tallies := make([]tally, len(trials))
	for _, t := range trials {
		if err := t.warmUp(ctx); err != nil {
			return nil, err
		}
	}
	// A registry stores each client's first request for a version within two seconds. That is part of warming up.
	time.Sleep(min(l.duration, 3*time.Second))
	for i, t := range trials {
		tallies[i].cpuBefore = t.target.cpu()
	}
	for range l.rounds {
		for i, t := range trials {
			total := &tallies[i]
			alreadySent := t.warm + len(total.latencies)
			began := time.Now()
			latencies, err := t.target.drive(ctx, t.load, alreadySent, l.duration/time.Duration(l.rounds))
			if err != nil {
				return nil, err
			}
			total.latencies = append(total.latencies, latencies...)
			total.elapsed += time.Since(began)
		}
	}
	results := make([]result, len(trials))
	for i, total := range tallies {
		sorted := slices.Sorted(slices.Values(total.latencies))
		requests := len(sorted)
		cpu := trials[i].target.cpu() - total.cpuBefore
		results[i] = result{
			perSecond: float64(requests) / total.elapsed.Seconds(),
			p50:       sorted[requests/2],
			p99:       sorted[requests*99/100],
			cpu:       cpu / time.Duration(requests),
		}
	}
	return results, nil
}

func (t trial) warmUp(ctx context.Context) error {
	for _, url := range t.target.urls { // Each node has its own caches.
		node := target{urls: []string{url}, login: t.target.login}
		for n := 0; t.inTurn && n < t.warm; n++ {
			if _, err := node.fetch(ctx, 0, t.request(n)); err != nil {
				return err
			}
		}
		if err := node.finish(ctx, load{request: t.request, limit: t.warm}); err != nil {
			return err
		}
	}
	return nil
}
