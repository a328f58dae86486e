package table

type changeKind int

const (
	changeAdd changeKind = iota
	changeDrop
	changeRename
	changeType
	// changeUnit is a time that is now counted in another unit.
	changeUnit
	// changeRequired is an optional field that has become required.
	changeRequired
	// changeOptional is a required field, element or value that has become optional.
	changeOptional
	// changeHidden is a change that a sink sees too late, since the column around it becomes optional too.
	changeHidden
	// changeNameReuse is a field with the name that another column has or had.
	changeNameReuse
	// changeMove is a column that is dropped from one struct and added to another.
	changeMove
)

// change is a difference between two versions that some format may refuse.
type change struct {
	kind changeKind
	// before is nil for an added column, and after is nil for a dropped one.
	before, after *column
	// parent is the column of the new version that the change happens in.
	parent *column
}

func isMapKey(parent, c *column) bool {
	return parent.Type.Kind == mapping && parent.Children[0] == c
}
