package transport

import (
	"fmt"
	"testing"
)

func TestTheCacheStaysWithinItsBoundAndAtOneRevision(t *testing.T) {
	var c answerCache
	const asked = 100
	answer, ask := make([]byte, 1<<20), func(n int) cacheKey { return cacheKey{uri: fmt.Sprint(n)} }
	held := func(revision uint64) (count int) {
		for n := range asked {
			if _, ok := c.get(ask(n), revision); ok {
				count++
			}
		}
		return count
	}
	for n := range asked {
		c.put(ask(n), 1, answer)
		if _, kept := c.get(ask(n), 1); !kept || held(1)*len(answer) > cacheBytes || held(2) != 0 {
			t.Fatalf("answer %d is kept: %t, among %d, and %d of a later revision", n, kept, held(1), held(2))
		}
	}
	c.put(ask(0), 2, answer)
	if c.put(ask(1), 1, answer); held(1) != 0 || held(2) != 1 {
		t.Errorf("after a change it holds %d old and %d new answers", held(1), held(2))
	}
}
