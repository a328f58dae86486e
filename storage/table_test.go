package storage

import (
	"fmt"
	"iter"
	"maps"
	"testing"
)

// countedTable counts the reads of a table.
type countedTable struct {
	table
	reads int
}

func (c *countedTable) get(key Key) (entry, bool) {
	c.reads++
	return c.table.get(key)
}

func (c *countedTable) scan(s span, o order) iter.Seq2[Key, entry] {
	c.reads++
	return c.table.scan(s, o)
}

func TestALargeWriteLooksAtAnUnusedKindOnce(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	stored := KindPolicy.Key("stored")
	update(t, s, func(tx *Tx) { tx.Put(stored, Record{}) })
	view(t, s, func(snapshot *Snapshot) {
		file := &countedTable{table: snapshot.table}
		write := overlay{base: file}
		for i := range manyEdits {
			write.set(KindConfig.Key(fmt.Sprint(i)), &Record{})
		}
		finds := func(key Key, want bool) {
			t.Helper()
			scanned := maps.Collect(write.scan(under(key), ascending))
			if got := has(&write, key); got != want || (len(scanned) == 1) != want {
				t.Errorf("%v: a get finds it: %t, and a scan finds %d; want it found: %t", key, got, len(scanned), want)
			}
		}
		for i := range 100 {
			finds(KindBlock.Key(fmt.Sprint(i)), false)
		}
		if file.reads != 1 {
			t.Errorf("the file was read %d times, want once", file.reads)
		}

		finds(stored, true)
		finds(KindConfig.Key("0"), true)
		if all := maps.Collect(write.scan(span{from: KindBlock.Key(), to: under(stored).to}, ascending)); len(all) != manyEdits+1 {
			t.Errorf("a scan from the unused kind on finds %d entries, want %d", len(all), manyEdits+1)
		}
		write.set(KindBlock.Key("0"), &Record{})
		finds(KindBlock.Key("0"), true)
	})
}
