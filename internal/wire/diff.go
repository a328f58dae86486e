package wire

// Diff sets two versions of a subject side by side.
type Diff struct {
	// From is absent if To is compared with nothing, as a first version is.
	From        *Schema      `json:"from,omitzero"`
	To          Schema       `json:"to"`
	Differences []Difference `json:"differences"`
}

// Difference is one way in which two schemas, or their contracts, differ.
type Difference struct {
	Kind DifferenceKind `json:"kind"`
	// Path leads to a field, as in "lines[].price". It is empty for the root, and
	// is the name of a reference, a property or a rule for those aspects.
	Path string `json:"path"`
	// Aspect is what differs there: field, message, name, type, symbol, branch,
	// default, optional, number, aliases, doc, tags, open, format, reference,
	// metadata or rule.
	Aspect string `json:"aspect"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// DifferenceKind says on which sides something exists.
type DifferenceKind string

// The kinds of difference. Truncated ends a list that would be too long.
const (
	DiffAdded     DifferenceKind = "added"
	DiffRemoved   DifferenceKind = "removed"
	DiffChanged   DifferenceKind = "changed"
	DiffTruncated DifferenceKind = "truncated"
)
