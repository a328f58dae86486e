package table

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A table's ledger is a few of its properties, which say what it follows and which of the subject's
// fields its columns hold. It is keyed by what a rename leaves alone, so it stays true whoever
// changes the table afterwards. Tables keep these properties, so their form must not change.
const (
	subjectProperty = "schema-registry.subject"
	versionProperty = "schema-registry.version"
	// columnsProperty, in Iceberg, has runs of the table's ids, each with the subject's id for the
	// first of them. In "1-3:1,4-4:7" the columns 1 to 3 are the subject's 1 to 3, and 4 is its 7.
	columnsProperty = "schema-registry.columns"
	// columnPrefix, in Delta, is followed by a column's physical path. The value is the subject's id.
	columnPrefix = "schema-registry.column."
)

// owner is the subject and the version that the table was last synced with, if any.
func (l *Live) owner() (subject string, version int) {
	version, _ = strconv.Atoi(l.properties[versionProperty])
	return l.properties[subjectProperty], version
}

// ledgerOf gives a function that looks up a column's field in a subject. That returns 0 for a
// column that the ledger lacks, and for all if the ledger is not the subject's.
func (l *Live) ledgerOf(subject string) func(*column) int {
	if owner, _ := l.owner(); owner == "" || owner != subject {
		return func(*column) int { return 0 }
	}
	if l.delta != nil {
		return func(c *column) int {
			field, _ := strconv.Atoi(l.properties[columnPrefix+c.written.physicalPath])
			return field
		}
	}
	runs := parseRuns(l.properties[columnsProperty])
	return func(c *column) int {
		for _, r := range runs {
			if r.first <= c.id && c.id <= r.last {
				return r.field + c.id - r.first
			}
		}
		return 0
	}
}

// run says that the columns first to last hold the fields from field on.
type run struct{ first, last, field int }

const runPattern = "%d-%d:%d"

// parseRuns leaves out what it cannot read. The columns concerned are then matched without a ledger.
func parseRuns(text string) []run {
	var runs []run
	for part := range strings.SplitSeq(text, ",") {
		var r run
		if _, err := fmt.Sscanf(part, runPattern, &r.first, &r.last, &r.field); err == nil {
			runs = append(runs, r)
		}
	}
	return runs
}

func formatRuns(fields map[int]int) string {
	var runs []run
	for _, id := range slices.Sorted(maps.Keys(fields)) {
		previous, found := fields[id-1]
		if found && fields[id] == previous+1 {
			runs[len(runs)-1].last = id
		} else {
			runs = append(runs, run{first: id, last: id, field: fields[id]})
		}
	}
	parts := make([]string, len(runs))
	for i, r := range runs {
		parts[i] = fmt.Sprintf(runPattern, r.first, r.last, r.field)
	}
	return strings.Join(parts, ",")
}

// icebergLedger gives the properties that an Iceberg table has once it is mended.
func (c *comparer) icebergLedger() map[string]string {
	return map[string]string{
		subjectProperty: c.Subject.Subject,
		versionProperty: strconv.Itoa(c.Subject.Version),
		columnsProperty: formatRuns(c.fields),
	}
}

// deltaLedger gives the properties that a Delta table lacks. People run its statements, so it
// gets a ledger only for the columns that need one.
func (c *comparer) deltaLedger() map[string]string {
	if c.Subject.Subject == "" || c.followsAnother() {
		return nil
	}
	ledger := map[string]string{}
	for _, have := range c.contested {
		if field := c.fields[have.id]; field != 0 && field != c.matcher.ledger(have) {
			ledger[columnPrefix+have.written.physicalPath] = strconv.Itoa(field)
			ledger[subjectProperty] = c.Subject.Subject
		}
	}
	return ledger
}
