package impact

import (
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

func TestAWindowShorterThanTheLagIsABlindSpot(t *testing.T) {
	for name, c := range map[string]struct {
		window, lag, age time.Duration
		blind            bool
	}{
		"seen before the window, but within the lag": {window: time.Minute, lag: usage.MaxLag, age: 5 * time.Minute, blind: true},
		"seen before both":                           {window: time.Minute, lag: usage.MaxLag, age: time.Hour},
		"known to be in use":                         {window: time.Hour, lag: usage.MaxLag, age: 5 * time.Minute},
		"a node on its own":                          {window: time.Minute, age: 5 * time.Minute},
	} {
		now := time.Now()
		why := unwatched(usage.Version{LastSeen: now.Add(-c.age)}, usage.Watch{}, now.Add(-c.window), c.lag)
		if (why != "") != c.blind {
			t.Errorf("%s: the blind spot is %q", name, why)
		}
	}
}
