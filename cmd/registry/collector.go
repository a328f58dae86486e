package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// softMemoryLimit makes the collector work harder when many large requests arrive at once.
	softMemoryLimit = 640 << 20
	// minGarbage is how many bytes may be allocated between two collections, however small the heap.
	minGarbage = 32 << 20
	// minPercent is how far a large heap may grow between two collections.
	minPercent = 50
	// maxPercent caps GOGC, by which the runtime also scales its minimum heap of 4 MiB.
	// At 800 that minimum equals minGarbage.
	maxPercent = 800
)

// tuneCollector fits Go's garbage collector to a server whose data lies outside the heap,
// unless the operator has set GOMEMLIMIT or GOGC. By default the heap may double between
// collections. That means hundreds of them a second for a small heap, and much memory
// for full caches, so GOGC is set anew from the size of the live heap.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(maxPercent) // The heap is still small.
		afterEachCollection(func() {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			percent := 100 * minGarbage / max(live[0].Value.Uint64(), 1)
			debug.SetGCPercent(int(min(max(percent, minPercent), maxPercent)))
		})
	}
}

// afterEachCollection calls fn whenever a collection has run. It attaches fn to an
// unreachable object, which the next collection frees.
func afterEachCollection(fn func()) {
	garbage := new(*byte) // The runtime may pack a tiny object without pointers together with live ones.
	runtime.AddCleanup(garbage, func(struct{}) {
		fn()
		afterEachCollection(fn)
	}, struct{}{})
}
