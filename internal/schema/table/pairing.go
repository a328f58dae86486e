package table

import "slices"

// matcher pairs a live table's columns with a subject's fields. Anybody may have numbered the
// table, so it goes by names: all that a field has ever had, in any letter case.
//
// That fails only for a contested name, which a rename has passed from one field to another.
// A table with the columns a and b looks the same before and after the two swap names. There the
// table's ledger decides, or else the version that the user names. The matcher never guesses.
type matcher struct {
	// holders lists the fields that have had a name, oldest first.
	holders map[nameInStruct][]int
	// spellings lists the names that each field has had.
	spellings map[int][]string
	// since has the field of each name in the version that the user names.
	since map[nameInStruct]int
	// ledger gives the field that the table records for a column, or 0.
	ledger func(*column) int
}

// nameInStruct is a folded name, with the subject's id of the struct that has it.
type nameInStruct struct {
	parent int
	name   string
}

func newMatcher(subject, since Table, ledger func(*column) int) matcher {
	m := matcher{holders: map[nameInStruct][]int{}, spellings: map[int][]string{}, since: map[nameInStruct]int{}, ledger: ledger}
	parents := map[int]int{}
	for _, n := range subject.Names {
		key := nameInStruct{parent: n.Parent, name: fold(n.Name)}
		if !slices.Contains(m.holders[key], n.ID) {
			m.holders[key] = append(m.holders[key], n.ID)
		}
		m.spellings[n.ID] = append(m.spellings[n.ID], n.Name)
		parents[n.ID] = n.Parent
	}
	for _, c := range since.Columns {
		if parent, isField := parents[c.ID]; isField {
			m.since[nameInStruct{parent: parent, name: fold(c.Name)}] = c.ID
		}
	}
	return m
}

// knows reports whether a struct of the subject has ever had a field of some name.
func (m matcher) knows(parent int, name string) bool { return len(m.holdersOf(parent, name)) > 0 }

func (m matcher) holdersOf(parent int, name string) []int {
	return m.holders[nameInStruct{parent: parent, name: fold(name)}]
}

// spelledSo reports whether a field has had a name, letter for letter.
func (m matcher) spelledSo(field int, name string) bool {
	return slices.Contains(m.spellings[field], name)
}

// isContested reports whether it matters which of a name's holders a column belongs to. It does
// not if the name was only dropped and added again: the column then serves the latest field.
func (m matcher) isContested(holders []int) bool {
	wasRenamed := func(field int) bool { return len(m.spellings[field]) > 1 }
	return len(holders) > 1 && slices.ContainsFunc(holders, wasRenamed)
}

// pairing is how the columns of one struct belong to its fields, which it gives by the subject's ids.
type pairing struct {
	// fieldOf has the field whose values a column holds. That may be one that the subject has dropped.
	fieldOf map[*column]int
	// columnOf has the column that a present field writes to.
	columnOf map[int]*column
	// contested lists the columns with a contested name, and unclear those of them that nothing settles.
	contested, unclear []*column
}

// match pairs the columns of a live struct with the fields of the subject's.
func (m matcher) match(have, want *column) pairing {
	p := pairing{fieldOf: map[*column]int{}, columnOf: map[int]*column{}}
	present := childrenBy(want, byFoldedName)
	for _, c := range have.Children {
		holders := m.holdersOf(want.id, c.Name)
		switch field := present[fold(c.Name)]; {
		case m.isContested(holders):
			p.contested = append(p.contested, c)
		case field != nil:
			p.fieldOf[c] = field.id
		case len(holders) > 0:
			p.fieldOf[c] = holders[len(holders)-1]
		}
	}
	m.settle(&p, want)
	p.choose(have, want)
	return p
}

// settle finds the fields of the columns with contested names.
func (m matcher) settle(p *pairing, want *column) {
	var open []*column
	for _, c := range p.contested {
		// The ledger comes first, or a second sync with the same --since would swap two names back.
		holders := m.holdersOf(want.id, c.Name)
		claims := []int{m.ledger(c), m.since[nameInStruct{parent: want.id, name: fold(c.Name)}]}
		if i := slices.IndexFunc(claims, func(field int) bool { return slices.Contains(holders, field) }); i >= 0 {
			p.fieldOf[c] = claims[i]
		} else {
			open = append(open, c)
		}
	}
	if len(open) == 0 {
		return
	}

	// A field that has a column already is not the one.
	hasColumn := map[int]bool{}
	for _, field := range p.fieldOf {
		hasColumn[field] = true
	}
	wanted := childrenBy(want, byID)
	present := childrenBy(want, byFoldedName)
	for _, c := range open {
		left := slices.DeleteFunc(slices.Clone(m.holdersOf(want.id, c.Name)), func(field int) bool { return hasColumn[field] })
		isPresent := func(field int) bool { return wanted[field] != nil }
		if len(left) > 1 && slices.ContainsFunc(left, isPresent) {
			// Nothing is mended then. Taking the column for what it is called keeps the report short.
			p.unclear = append(p.unclear, c)
			if field := present[fold(c.Name)]; field != nil {
				left = []int{field.id}
			}
		}
		if len(left) > 0 {
			p.fieldOf[c] = left[len(left)-1]
		}
	}
}

// choose gives each present field its column. It may have two, since a sink that goes by
// names adds a column after a rename. The one with its present name is then in use.
func (p *pairing) choose(have, want *column) {
	wanted := childrenBy(want, byID)
	for _, c := range have.Children {
		field := wanted[p.fieldOf[c]]
		if field == nil {
			continue
		}
		rival := p.columnOf[field.id]
		if rival == nil || nameScore(c.Name, field.Name) > nameScore(rival.Name, field.Name) {
			p.columnOf[field.id] = c
		}
	}

	// A field without a column takes over one of its name that no other field writes to.
	present := childrenBy(want, byFoldedName)
	for _, c := range have.Children {
		field := present[fold(c.Name)]
		isFree := p.columnOf[p.fieldOf[c]] != c
		if field != nil && isFree && p.columnOf[field.id] == nil {
			p.fieldOf[c] = field.id
			p.columnOf[field.id] = c
		}
	}
}

// nameScore is 2 for equal names, 1 for names that differ only in case, and otherwise 0.
func nameScore(a, b string) int {
	switch {
	case a == b:
		return 2
	case fold(a) == fold(b):
		return 1
	}
	return 0
}
