// Package taglist collects the tagged entities of a schema within a limit. Each
// path repeats names that the text spells once, so a small text could otherwise
// list gigabytes.
package taglist

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

const maxPathBytes = 32 << 20

// List is empty in its zero value.
type List struct {
	all   []compat.Tagged
	bytes int
}

// Add notes an entity if it has tags. It calls path only while there is room.
func (l *List) Add(record bool, tags []string, path func() string) {
	if len(tags) > 0 && l.bytes <= maxPathBytes {
		entity := compat.Tagged{Path: path(), Record: record, Tags: tags}
		l.all, l.bytes = append(l.all, entity), l.bytes+len(entity.Path)
	}
}

// All gives the entities in the order that they were added, and never just some.
func (l *List) All() ([]compat.Tagged, error) {
	if l.bytes > maxPathBytes {
		return nil, &compat.ParseError{Message: fmt.Sprintf(
			"the paths of the tagged entities add up to more than the limit of %d MiB; use shorter names", maxPathBytes>>20)}
	}
	return l.all, nil
}
