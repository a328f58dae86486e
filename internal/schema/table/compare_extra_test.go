package table

import (
	"strings"
	"testing"
)

func TestAColumnWithTheSubjectsValuesIsNotCalledForeign(t *testing.T) {
	first, second := row("k int"), row("k int", "a "+opt("int"))
	earlier := subjectTable(t, "", first)
	latest := subjectTable(t, "", first, second)
	synced := func() *catalogTable {
		table := createdAs(t, "", second)
		table.sync(t, Comparison{Subject: latest})
		return table
	}
	renamed := synced()
	renamed.Schemas[0].Fields[1].Name = "b"

	for _, c := range []struct {
		table *catalogTable
		with  Comparison
		want  string
		// advisesDrop is set if the column is nothing of the subject's.
		advisesDrop bool
	}{
		{table: createdAs(t, "", second), with: Comparison{Subject: earlier}, want: "never in the subject", advisesDrop: true},
		{table: createdAs(t, "", second), with: Comparison{Subject: earlier, Pinned: true}, want: "up to version 1"},
		{table: synced(), with: Comparison{Subject: earlier}, want: "up to version 1"},
		{table: renamed, with: Comparison{Subject: latest}, want: `the values of the field "a"`},
	} {
		differences := mustCompare(t, c.table.read(t), c.with).Drift.Differences
		extra := differences[len(differences)-1]
		if !strings.Contains(extra.Message, c.want) || strings.Contains(extra.Advice, "drop it") != c.advisesDrop {
			t.Errorf("got %+v, want %q", extra, c.want)
		}
	}
}
