// Package taglist collects the tagged entities of a schema within a limit. Each
// path repeats names that the text spells once, so a small text could otherwise
// list gigabytes.
package taglist

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxPathBytes bounds the total length of the paths in a list.
const maxPathBytes = 32 << 20

// List collects tagged entities. The zero value is an empty list.
type List struct {
	all   []compat.Tagged
	bytes int
}

// Add adds a record or a field if it has tags. It calls path only while the list is within
// its limit, so that no more long paths are built after that.
func (l *List) Add(record bool, tags []string, path func() string) {
	if len(tags) > 0 && l.bytes <= maxPathBytes {
		entity := compat.Tagged{Path: path(), Record: record, Tags: tags}
		l.all = append(l.all, entity)
		l.bytes += len(entity.Path)
	}
}

// All gives the entities in the order that they were added. Over the limit it gives an
// error instead of a partial list.
func (l *List) All() ([]compat.Tagged, error) {
	if l.bytes > maxPathBytes {
		return nil, &compat.ParseError{Message: fmt.Sprintf(
			"the paths of the tagged entities add up to more than the limit of %d MiB; use shorter names", maxPathBytes>>20)}
	}
	return l.all, nil
}
