package fix

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// restoreNumbersAt looks at the old and the new field with a number, and gives either its old
// number back if it has been renumbered.
func (m *messageEditor) restoreNumbersAt(number int32) {
	if old := m.before.Wire.Get(number); old != nil {
		m.restoreNumber(m.newNames[old.Name])
	}
	m.restoreNumber(m.changed.Wire.Get(number))
}

// restoreNumber gives a renumbered field its old number back. That may displace another field,
// which gets its own old number back in turn, or an unused one if it is new.
func (m *messageEditor) restoreNumber(f *tree.Field) {
	for f != nil {
		old := m.oldNames[f.Name]
		if old == nil || old.Number == f.Number || !m.claim(f) {
			return
		}
		m.replace(f.NumberAt, strconv.Itoa(int(old.Number)))
		m.freedNumbers = append(m.freedNumbers, old.Number)
		m.noteRevert("keep the number %d for %s", old.Number, m.name(f))
		f = m.changed.Wire.Get(old.Number)
		if f != nil && m.oldNames[f.Name] == nil {
			m.vacateNumber(f)
		}
	}
}

// assignUnusedNumber gives a field a number that neither message uses, and returns it. It
// returns zero if the field has been edited already or no number is left.
func (m *messageEditor) assignUnusedNumber(f *tree.Field) int32 {
	if !m.claim(f) {
		return 0
	}
	number := m.nextUnusedNumber()
	if number != 0 {
		m.replace(f.NumberAt, strconv.Itoa(int(number)))
	}
	return number
}

// vacateNumber moves a field off a number that another field needs, and returns its new number
// or zero.
func (m *messageEditor) vacateNumber(f *tree.Field) int32 {
	number := m.assignUnusedNumber(f)
	if number != 0 {
		m.noteGuess("give %s the new number %d", m.name(f), number)
	}
	return number
}

// renumber moves a field to a new number, and reserves the one it had. If that belonged to a
// field whose name is gone, it reserves the name too.
func (m *messageEditor) renumber(f *tree.Field) {
	number := m.assignUnusedNumber(f)
	if number == 0 {
		return
	}
	statement := f.Span
	if f.Oneof != nil {
		statement = f.Oneof.Span
	}
	m.insertAfter(statement, "reserved "+strconv.Itoa(int(f.Number))+";")
	old := m.before.Wire.Get(f.Number)
	if old != nil && m.newNames[old.Name] == nil && !tree.ReservedNames(m.changed.Reserved)[old.Name] {
		m.budget.Spend(len(m.changed.Reserved))
		m.insertAfter(statement, "reserved "+strconv.Quote(old.Name)+";")
	}
	note := m.noteGuess
	if old != nil && replacesField(old, f) {
		note = m.noteSafe
	}
	note("give %s the new number %d and reserve %d", m.name(f), number, f.Number)
}

// nextUnusedNumber returns a number that neither message uses or reserves, or zero. It starts
// above the highest number, since a gap may belong to a field of an earlier version, and takes
// gaps only when no higher number is left.
func (m *messageEditor) nextUnusedNumber() int32 {
	if m.next == 0 {
		m.next = 1
		statements := slices.Concat(m.before.Reserved, m.before.Extensions, m.changed.Reserved, m.changed.Extensions)
		m.barred = tree.NewNumberSet(statements)
		for _, f := range slices.Concat(m.before.Declared(), m.changed.Declared()) {
			m.next = max(m.next, min(f.Number, tree.MaxNumber)+1)
		}
	}
	for wrapped := false; ; {
		if m.next > tree.MaxNumber {
			if wrapped {
				return 0
			}
			m.next, wrapped = 1, true
		}
		number := m.next
		if end, taken := m.taken(number); taken {
			m.next = min(end, tree.MaxNumber) + 1
			continue
		}
		m.next++
		return number
	}
}

// taken reports whether a number is unavailable, and if so the last number of the range that
// holds it.
func (m *messageEditor) taken(number int32) (end int32, taken bool) {
	if number >= int32(protowire.FirstReservedNumber) && number <= int32(protowire.LastReservedNumber) {
		return int32(protowire.LastReservedNumber), true
	}
	if end, found := m.barred.Find(number); found {
		return end, true
	}
	return number, m.before.Wire.Get(number) != nil || m.changed.Wire.Get(number) != nil
}

// unreserve removes the numbers and names that are in use again from the reserved statements.
func (m *messageEditor) unreserve() {
	slices.Sort(m.freedNumbers)
	for _, statement := range m.changed.Reserved {
		var items []tree.Range
		for _, item := range statement.Items {
			if item.Kind != tree.OneName {
				items = append(items, m.withoutFreedNumbers(item)...)
			} else if !m.freedNames[item.Name] {
				items = append(items, item)
			}
		}
		switch {
		case len(items) == 0:
			m.remove(statement.Span)
		case !slices.Equal(items, statement.Items):
			m.replace(statement.Span, text.PrintReserved(tree.Ranges{Items: items}))
		}
	}
}

// withoutFreedNumbers returns what is left of a reserved range without the freed numbers,
// which must be sorted.
func (m *messageEditor) withoutFreedNumbers(r tree.Range) (rest []tree.Range) {
	first, _ := slices.BinarySearch(m.freedNumbers, r.From)
	for _, number := range m.freedNumbers[first:] {
		if number > r.To || !m.budget.Spend(1) {
			break
		}
		if r.From < number {
			rest = append(rest, tree.Numbers(r.From, number-1))
		}
		if number == r.To {
			return rest
		}
		r = tree.Numbers(number+1, r.To)
	}
	return append(rest, r)
}
