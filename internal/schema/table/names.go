package table

// ColumnName is a name that a field of a struct has, or once had.
type ColumnName struct {
	ID int `json:"id"`
	// Parent is the id of the struct, or 0 at the top.
	Parent int    `json:"parent"`
	Name   string `json:"name"`
}

// nameLog collects the names in a table's versions, each once.
type nameLog struct {
	all  []ColumnName
	seen map[ColumnName]bool
}

// add notes the names of all fields below a column.
func (l *nameLog) add(parent *column) {
	if l.seen == nil {
		l.seen = map[ColumnName]bool{}
	}
	for _, c := range parent.Children {
		name := ColumnName{ID: c.id, Parent: parent.id, Name: c.Name}
		if parent.Type.Kind == record && !l.seen[name] {
			l.seen[name] = true
			l.all = append(l.all, name)
		}
		l.add(c)
	}
}
