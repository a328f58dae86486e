package diff

// Difference is one way in which two schemas, or their contracts, differ.
type Difference struct {
	Kind Kind `json:"kind"`
	// Path leads to a field, as in "lines[].price". It is empty for the root. In a
	// contract it is the name of the reference, the property or the rule.
	Path string `json:"path"`
	// Aspect is what differs there: field, message, name, type, symbol, branch,
	// default, optional, number, aliases, doc, tags, open, format, reference,
	// metadata or rule.
	Aspect string `json:"aspect"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Kind says whether something was added, removed or changed.
type Kind string

// The kinds of difference. Truncated ends a list that would be too long.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Truncated Kind = "truncated"
)
