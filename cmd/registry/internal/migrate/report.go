package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// Report is the outcome of a migration that could read both sides.
type Report struct {
	// Source is what the source holds, and Extra what only the target does.
	Source, Extra Tally
	// Added, Changed and Removed are what was done, or in a dry run would be.
	Added, Changed, Removed Tally
	// Clashes stopped the migration before it wrote.
	Clashes []string
	// Differences are what the last comparison found.
	Differences []string
	// Losses are what the source has, or may have, that could not be copied. The rest was.
	Losses []string
	// Notes tell what else was left out, and what needs attention afterwards.
	Notes []string
}

func newReport() Report { return Report{Added: Tally{}, Changed: Tally{}, Removed: Tally{}} }

// OK reports whether there is no clash, no difference and no loss.
func (r Report) OK() bool { return r.agrees() && len(r.Losses) == 0 }

// agrees reports whether there is neither a clash nor a difference. A loss stops no copy.
func (r Report) agrees() bool { return len(r.Clashes)+len(r.Differences) == 0 }

func (r *Report) count(changes []change) {
	for _, c := range changes {
		kind := c.item().Key().Kind()
		switch {
		case c.isAddition():
			r.Added[kind]++
		case c.isRemoval():
			r.Removed[kind]++
		default:
			r.Changed[kind]++
		}
	}
}

// Tally counts items by their kind.
type Tally map[storage.Kind]int

// listedFirst are the kinds that users look for first. The others follow them.
var listedFirst = []storage.Kind{
	storage.KindVersion, storage.KindContext, storage.KindConfig, storage.KindMode, storage.KindAssociation,
}

// String is like "2 versions, 1 config", or "nothing".
func (t Tally) String() string {
	order := slices.Clone(listedFirst)
	for kind := range kinds.All() {
		if !slices.Contains(order, kind.ID) {
			order = append(order, kind.ID)
		}
	}
	var parts []string
	for _, id := range order {
		count := t[id]
		if count == 0 {
			continue
		}
		noun := kinds.Of(id).Migration.Noun
		if count > 1 {
			noun += "s"
		}
		parts = append(parts, fmt.Sprintf("%d %s", count, noun))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
