package table

import (
	"fmt"
	"runtime"
	"testing"
)

// Each version drops a column and adds another, so the table has ever more former columns to remember.
func TestTheWorkOfATableIsLinearInItsVersions(t *testing.T) {
	allocated := func(versions int) uint64 {
		texts := make([]string, versions)
		for i := range texts {
			texts[i] = fmt.Sprintf(`{"type":"record","name":"R","fields":[{"name":"f%d","type":"int"}]}`, i)
		}
		h := history(t, texts...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		describe(t, Request{}, h)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(300), allocated(3000); many > 20*few {
		t.Errorf("ten times the versions allocate %d bytes in place of %d", many, few)
	}
}
