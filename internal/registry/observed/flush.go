package observed

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// take implements [flusher]. A table that has not begun flushes even without notes, which starts its coverage.
func (t *Table[T]) take() *batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.unflushed
	if t.begun && len(taken.groups) == 0 && taken.lost == (loss{}) {
		return nil
	}
	t.unflushed = unflushed[T]{}
	t.begun = true
	return &batch{
		merge:   func(tx Tx) ([]Row, error) { return t.merge(tx, taken) },
		putBack: func() { t.putBack(taken) },
	}
}

func (t *Table[T]) putBack(taken unflushed[T]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	newer := t.unflushed
	t.unflushed = taken
	t.unflushed.lost.add(newer.lost)
	newer.each(t.add)
	t.begun = false
}

// merge returns the rows that add some notes to the stored values.
func (t *Table[T]) merge(tx Tx, taken unflushed[T]) ([]Row, error) {
	var keys []string
	taken.each(func(rowKey string, _ note[T]) { keys = append(keys, rowKey) })
	e, err := t.beginEdit(tx, keys, taken.began())
	if err != nil {
		return nil, err
	}
	e.state.Lost.add(taken.lost)
	taken.each(func(rowKey string, n note[T]) {
		if row, ok := e.before[rowKey]; ok {
			// A value that cannot be decoded is replaced.
			if kept, err := decode[T](row); err == nil {
				n = note[T]{value: t.spec.Merge(kept, n.value), noted: max(row.Noted, n.noted)}
			}
		}
		e.set(encodeRow(rowKey, n))
	})
	return t.finishEdit(tx, e)
}

// edit is what one update does to a table.
type edit struct {
	state state
	// before has the stored rows that the update set out to replace, and after those that it writes.
	before, after map[string]Row
}

// beginEdit reads the table's state and the rows of some keys. A table without a state begins at the given time.
func (t *Table[T]) beginEdit(tx Tx, keys []string, began time.Time) (*edit, error) {
	rows, err := tx.Read(append(keys, t.stateKey()))
	if err != nil {
		return nil, err
	}
	e := &edit{before: make(map[string]Row, len(rows)), after: make(map[string]Row, len(keys))}
	e.state, _ = t.stateAmong(rows, began)
	for _, row := range rows {
		e.before[row.Key] = row
	}
	return e, nil
}

// set writes one of the rows that the edit began with, or deletes it if it has no value.
func (e *edit) set(row Row) {
	if old, ok := e.before[row.Key]; ok {
		e.state.Bytes -= old.cost()
	}
	if row.Value != nil {
		e.state.Bytes += row.cost()
	}
	e.after[row.Key] = row
}

// drop deletes a row that [edit.list] has given.
func (e *edit) drop(row Row) {
	e.state.Bytes -= row.cost()
	e.after[row.Key] = Row{Key: row.Key}
}

// list gives the rows under some prefixes as they will be after the edit, the oldest first.
// The function under must report the same keys that the prefixes select.
func (e *edit) list(tx Tx, prefixes []string, under func(key string) bool) ([]Row, error) {
	rows, err := tx.List(prefixes)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool {
		_, replaced := e.after[row.Key]
		return replaced
	})
	for key, row := range e.after {
		if row.Value != nil && under(key) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Noted, b.Noted) })
	return rows, nil
}

// finishEdit enforces the table's bounds, and returns the rows to write.
func (t *Table[T]) finishEdit(tx Tx, e *edit) ([]Row, error) {
	if err := t.boundGroups(tx, e); err != nil {
		return nil, err
	}
	if err := t.boundBytes(tx, e); err != nil {
		return nil, err
	}
	stateRow := encodeRow(t.stateKey(), note[state]{value: e.state})
	return append(slices.Collect(maps.Values(e.after)), stateRow), nil
}

// boundGroups drops the oldest rows of each group that has grown too large.
func (t *Table[T]) boundGroups(tx Tx, e *edit) error {
	grown := map[string]bool{}
	for key := range e.after {
		if _, existed := e.before[key]; !existed {
			grown[groupOf(key)] = true
		}
	}
	if t.spec.MaxPerGroup == 0 || len(grown) == 0 {
		return nil
	}
	rows, err := e.list(tx, slices.Collect(maps.Keys(grown)), func(key string) bool { return grown[groupOf(key)] })
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, row := range slices.Backward(rows) {
		group := groupOf(row.Key)
		counts[group]++
		if counts[group] > t.spec.MaxPerGroup {
			e.drop(row)
		}
	}
	return nil
}

// boundBytes drops the oldest rows of a table that is too large. It frees an eighth of the
// table, because finding them reads all of it.
func (t *Table[T]) boundBytes(tx Tx, e *edit) error {
	if e.state.Bytes <= t.spec.MaxBytes {
		return nil
	}
	rows, err := e.list(tx, []string{t.prefix()}, func(string) bool { return true })
	if err != nil {
		return err
	}
	// The sum is made anew, in case someone has deleted rows by hand.
	e.state.Bytes = 0
	for _, row := range rows {
		e.state.Bytes += row.cost()
	}
	for _, row := range rows {
		if e.state.Bytes <= t.spec.MaxBytes-t.spec.MaxBytes/8 {
			break
		}
		e.drop(row)
		e.state.Lost.add(loss{Rows: 1, Until: row.Noted})
	}
	return nil
}
