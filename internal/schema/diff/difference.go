package diff

// Difference is one way in which two schemas, or their contracts, differ.
type Difference struct {
	Kind Kind `json:"kind"`
	// Path leads to a field, as in "lines[].price". It is empty for the root. In a
	// contract it is the name of the reference, the property or the rule.
	Path string `json:"path"`
	// Aspect is what differs there: field, message, struct, enum, extend, definition, name, type,
	// symbol, branch, default, optional, number, oneof, order, aliases, doc, tags, open,
	// attribute, format, reference, metadata or rule. It is text for a difference that has
	// no other description.
	Aspect string `json:"aspect"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Name says which attribute differs, such as "maxLength" or "reserved 4".
	Name string `json:"name,omitempty"`
	// Number is that of a numbered symbol which is added or removed.
	Number *int `json:"number,omitempty"`
	// Within names the branches that the path leads through, as in "oneOf 2". For the
	// aspect text it is the place in the normalized text: a JSON pointer or a line.
	Within string `json:"within,omitempty"`
	// AlsoAt lists the other paths to the same place, in a type that is used more than
	// once. MorePaths is set if it leaves some out.
	AlsoAt    []string `json:"alsoAt,omitempty"`
	MorePaths bool     `json:"morePaths,omitzero"`
}

// Kind says whether something was added, removed or changed.
type Kind string

// The kinds of difference. Truncated ends a list that may lack some: with the aspect
// schema if the schemas could not be compared in full, and otherwise because it is too long.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Truncated Kind = "truncated"
)

// maxDifferences is where a list is cut off with a [Truncated] entry.
const maxDifferences = 1000

// list collects differences, within bounds.
type list struct{ differences []Difference }

func (l *list) full() bool { return len(l.differences) > maxDifferences }

// add appends a difference, or ends the list if it is full. It reports whether there was room.
func (l *list) add(d Difference) bool {
	if len(l.differences) >= maxDifferences {
		l.differences = append(l.differences[:maxDifferences], Difference{Kind: Truncated})
		return false
	}
	d.Name = clip(d.Name)
	d.Before, d.After = clipBoth(d.Before, d.After)
	l.differences = append(l.differences, d)
	return true
}
