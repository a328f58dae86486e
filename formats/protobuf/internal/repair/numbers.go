package repair

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// keepNumbersAt looks at the old and the new field of a number, and gives either
// its old number back if it has been renumbered.
func (d *draft) keepNumbersAt(number int32) {
	if old := d.before.Wire.Get(number); old != nil {
		d.keepNumber(d.newNames[old.Name])
	}
	d.keepNumber(d.changed.Wire.Get(number))
}

// keepNumber goes on to the field that has taken the number, and so on.
func (d *draft) keepNumber(f *tree.Field) {
	for f != nil {
		old := d.oldNames[f.Name]
		if old == nil || old.Number == f.Number || !d.claim(f) {
			return
		}
		d.replace(f.NumberAt, strconv.Itoa(int(old.Number)))
		d.freedNumbers = append(d.freedNumbers, old.Number)
		d.undid("keep the number %d for %s", old.Number, d.name(f))
		if f = d.changed.Wire.Get(old.Number); f != nil && d.oldNames[f.Name] == nil {
			d.giveWay(f)
		}
	}
}

// setUnused gives a field a number that neither message uses. It returns zero
// if the field is taken or there is no such number.
func (d *draft) setUnused(f *tree.Field) int32 {
	if !d.claim(f) {
		return 0
	}
	number := d.unused()
	if number != 0 {
		d.replace(f.NumberAt, strconv.Itoa(int(number)))
	}
	return number
}

// giveWay moves a field from a number that another needs.
func (d *draft) giveWay(f *tree.Field) int32 {
	number := d.setUnused(f)
	if number != 0 {
		d.did("give %s the new number %d", d.name(f), number)
	}
	return number
}

// renumber moves a field to a new number, and reserves the one it had.
func (d *draft) renumber(f *tree.Field) {
	number := d.setUnused(f)
	if number == 0 {
		return
	}
	statement := f.Span
	if f.Oneof != nil {
		statement = f.Oneof.Span
	}
	d.after(statement, "reserved "+strconv.Itoa(int(f.Number))+";")
	d.did("give %s the new number %d and reserve %d", d.name(f), number, f.Number)
}

// unused starts above the highest number, since a gap may be a field that an
// earlier version had. Only when there is no room there does it take gaps.
func (d *draft) unused() int32 {
	if d.next == 0 {
		d.next = 1
		d.barred = tree.NewNumberSet(slices.Concat(d.before.Reserved, d.before.Extensions, d.changed.Reserved, d.changed.Extensions))
		for _, f := range slices.Concat(d.before.Declared(), d.changed.Declared()) {
			d.next = max(d.next, min(f.Number, tree.MaxNumber)+1)
		}
	}
	for wrapped := false; ; {
		if d.next > tree.MaxNumber {
			if wrapped {
				return 0
			}
			d.next, wrapped = 1, true
		}
		number := d.next
		if end, taken := d.taken(number); taken {
			d.next = min(end, tree.MaxNumber) + 1
			continue
		}
		d.next++
		return number
	}
}

// taken returns the end of the range that keeps a number from being used.
func (d *draft) taken(number int32) (end int32, taken bool) {
	if number >= int32(protowire.FirstReservedNumber) && number <= int32(protowire.LastReservedNumber) {
		return int32(protowire.LastReservedNumber), true
	}
	if end, found := d.barred.Find(number); found {
		return end, true
	}
	return number, d.before.Wire.Get(number) != nil || d.changed.Wire.Get(number) != nil
}

// unreserve takes what is in use again out of the reserved statements.
func (d *draft) unreserve() {
	slices.Sort(d.freedNumbers)
	for _, statement := range d.changed.Reserved {
		var items []tree.Range
		for _, item := range statement.Items {
			if item.Kind != tree.OneName {
				items = append(items, d.remains(item)...)
			} else if !d.freedNames[item.Name] {
				items = append(items, item)
			}
		}
		switch {
		case len(items) == 0:
			d.remove(statement.Span)
		case !slices.Equal(items, statement.Items):
			d.replace(statement.Span, text.PrintReserved(tree.Ranges{Items: items}))
		}
	}
}

// remains is what is left of a range without the freed numbers.
func (d *draft) remains(r tree.Range) (rest []tree.Range) {
	first, _ := slices.BinarySearch(d.freedNumbers, r.From)
	for _, number := range d.freedNumbers[first:] {
		if number > r.To || !d.budget.Spend(1) {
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
