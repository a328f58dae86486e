package admission

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOptionalWorkKeepsToItsShare(t *testing.T) {
	for takes, want := range map[time.Duration]int32{time.Millisecond: 2 + spareQueue, time.Hour: 2} {
		synctest.Test(t, func(t *testing.T) {
			spare := NewSpare(8)
			var running, done atomic.Int32
			work := func() {
				if running.Add(1) > 2 {
					t.Error("over a quarter of the processors are taken")
				}
				time.Sleep(takes)
				running.Add(-1)
				done.Add(1)
			}
			var crowd sync.WaitGroup
			for range 100 {
				crowd.Go(func() { spare.Try(t.Context(), work) })
			}
			crowd.Wait()
			if done.Load() != want || spare.Busy() {
				t.Errorf("work of %v was done %d times, want %d; still busy: %t", takes, done.Load(), want, spare.Busy())
			}
		})
	}
}
