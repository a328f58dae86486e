package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// softMemoryLimit has the collector work harder while large requests crowd in.
	softMemoryLimit = 640 << 20
	// leastGarbage is how much may pile up between two collections.
	leastGarbage = 32 << 20
	// leastPercent is how far a large heap may grow between two.
	leastPercent = 50
	// mostPercent keeps the runtime's smallest goal, 4 MiB times this, at leastGarbage.
	mostPercent = 800
)

// tuneCollector fits Go's collector to a server whose data lies outside the
// heap, unless the operator has. By default it lets the heap double, which is
// hundreds of collections a second for a small heap and much memory for full caches.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		afterEachCollection(func() {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			percent := 100 * leastGarbage / max(live[0].Value.Uint64(), 1)
			debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
		})
	}
}

func afterEachCollection(fn func()) {
	garbage := new(*byte) // It holds a pointer, so it shares its block with nothing that lives on.
	runtime.AddCleanup(garbage, func(struct{}) {
		fn()
		afterEachCollection(fn)
	}, struct{}{})
}
