package table

import (
	"fmt"
	"slices"
	"strings"
)

// Comparison says what a live table is compared with.
type Comparison struct {
	// Name is the parts of the live table's name.
	Name []string
	// Subject is the subject's table as a schema, with its names, in the format of [Live.FormatFor].
	Subject Table
	// Since, if it has columns, is the subject's table at the version whose names the live table has.
	// It counts only where a name has passed from one field to another, and the table has no ledger.
	Since Table
	// Pinned says that the user has named the version, so that later ones may exist.
	Pinned bool
	// Drop lets a column go if the subject has dropped its field.
	Drop bool
	// Strict makes drift of the differences that are otherwise [Harmless].
	Strict bool
	// Ignore lists the paths of extra columns that are meant to be there.
	Ignore []string
}

// Plan is a live table's drift, and what removes it.
type Plan struct {
	Drift Drift
	// Commit is set if an Iceberg table can be brought closer to the subject, or its ledger is out of date.
	Commit *IcebergCommit
	// Creation is set if there is no table yet.
	Creation *IcebergCreation
}

// Compare finds the drift of a live table, which is nil if an Iceberg catalog has none of that name.
func Compare(live *Live, with Comparison) (Plan, error) {
	wanted, err := with.Subject.tree()
	if err != nil {
		return Plan{}, err
	}
	c := &comparer{Comparison: with, live: live, fields: map[int]int{}, needed: map[changeKind]bool{}}
	c.drift = Drift{
		Subject:  with.Subject.Subject,
		Version:  with.Subject.Version,
		Table:    strings.Join(with.Name, "."),
		Warnings: with.Subject.Warnings,
		Notes:    with.Subject.Notes,
	}

	var plan Plan
	switch {
	case live == nil:
		plan.Creation = c.planCreation(wanted)
	case live.iceberg != nil:
		plan.Commit, err = c.planCommit(c.compareTables(wanted))
	default:
		err = c.planStatements(c.compareTables(wanted))
	}
	plan.Drift = c.drift
	plan.Drift.InStep = !slices.ContainsFunc(c.drift.Differences, func(d Difference) bool { return d.Status != Harmless })
	return plan, err
}

// comparer is the work of one call of [Compare]. It walks both tables, and builds a third: the live
// one as it will be once it is mended. In its methods, have is a column of the live table, want
// one of the subject's, and next one of the mended table, which has the live table's ids.
type comparer struct {
	Comparison
	live    *Live
	matcher matcher
	// numbers hands out the ids of new columns.
	numbers evolution
	// misspelt is a path to ignore that the table lacks. While there is one, nothing is dropped.
	misspelt string

	drift Drift
	// fields gives the subject's id for each of the live table's that has one.
	fields map[int]int
	// contested lists the live columns whose names alone do not tell their fields.
	contested []*column
	// needed has the kinds of change that mending takes.
	needed map[changeKind]bool
}

// compareTables lists the differences, and returns the mended table.
func (c *comparer) compareTables(wanted *column) *column {
	c.matcher = newMatcher(c.Subject, c.Since, c.live.ledgerOf(c.Subject.Subject))
	c.numbers.lastID = c.live.lastID
	c.misspelt = c.firstMisspelt()
	mended := &column{Type: wanted.Type}
	c.compareStructs(c.live.root, wanted, mended)
	c.checkPaths(mended)
	c.checkOwner()
	return mended
}

// report adds a difference about a column. The text continues [sentenceAbout].
func (c *comparer) report(d Difference, at *column, format string, args ...any) {
	d.Path = at.path
	d.Message = sentenceAbout(at, format, args...)
	if d.Status == Harmless && c.Strict {
		d.Status = Kept
	}
	c.drift.Differences = append(c.drift.Differences, d)
}

// mend reports a difference that a change of a live column removes, unless obstacle says why
// it cannot. It reports whether the change is to be made.
func (c *comparer) mend(d Difference, change changeKind, obstacle string, at *column, text string) bool {
	if obstacle != "" {
		d.Status = Blocked
		c.report(d, at, "%s It cannot be changed, since %s.", text, obstacle)
		return false
	}
	d.Status = Mendable
	d.Advice = ""
	c.report(d, at, "%s", text)
	c.needed[change] = true
	return true
}

// compareStructs gives next its fields. The live ones keep their order, and new ones follow,
// so that a writer which goes by position stays right.
func (c *comparer) compareStructs(have, want, next *column) {
	match := c.matcher.match(have, want)
	for _, unclear := range match.unclear {
		d := Difference{Kind: unclearColumn, Status: Blocked}
		d.Advice = "Say with --since N which version's names the table has, such as --since latest."
		c.report(d, unclear, "has a name that several of the subject's fields have had, and the table does not say which it holds.")
	}
	c.contested = append(c.contested, match.contested...)

	// New fields are numbered before anything inside the others, as they are in a replay.
	var added []*column
	for _, field := range want.Children {
		if match.columnOf[field.id] == nil {
			added = append(added, c.add(field, next))
		}
	}
	wanted := childrenBy(want, byID)
	for _, child := range have.Children {
		id := match.fieldOf[child]
		if id != 0 {
			c.fields[child.id] = id
		}
		if match.columnOf[id] == child {
			c.compareColumns(have, child, wanted[id], next)
		} else {
			c.compareExtra(child, id != 0, wanted[id], next)
		}
	}
	next.Children = append(next.Children, added...)
}

// compareColumns compares a live column with its field, and adds the mended column to parent.
func (c *comparer) compareColumns(haveParent, have, want, parent *column) {
	next := have.copyInto(parent)
	c.compareNames(have, want, next)
	next.path = joinPath(parent.path, next.Name)
	c.compareTypes(haveParent, have, want, next)
	c.compareNullability(haveParent, have, want, next)

	switch {
	case have.Type.Kind != want.Type.Kind:
		have.copyChildrenInto(next)
	case have.Type.Kind == record:
		c.compareStructs(have, want, next)
	default:
		for i, child := range have.Children {
			c.fields[child.id] = want.Children[i].id
			c.compareColumns(have, child, want.Children[i], next)
		}
	}
}

func (c *comparer) compareNames(have, want, next *column) {
	d := Difference{Kind: otherName, InTable: have.Name, InSubject: want.Name}
	switch {
	case have.Name == want.Name:
	case fold(have.Name) == fold(want.Name) && !c.matcher.spelledSo(want.id, have.Name):
		// Some engines create every table in lower case, and their users' queries rely on that.
		d.Status = Harmless
		c.report(d, want, "is spelled %.80q in the table.", have.Name)
	default:
		d.Advice = "Remove what depends on the column, or give the field its earlier name again."
		if c.mend(d, changeRename, have.forbids(changeRename), want, fmt.Sprintf("is still called %.80q in the table.", have.Name)) {
			next.Name = want.Name
		}
	}
}

func (c *comparer) compareTypes(haveParent, have, want, next *column) {
	d := Difference{Kind: otherType, InTable: writtenType(have), InSubject: writtenType(want)}
	text := fmt.Sprintf("is %.80s in the table and %s in the subject.", d.InTable, d.InSubject)
	switch {
	case have.Type == want.Type:
	case holds(have.Type, want.Type) || standsIn(have.Type, want.Type):
		d.Status = Harmless
		c.report(d, want, "%s", text)
	case !c.live.format.widens(haveParent, have, want):
		d.Advice = "Give the field another name in the subject, or rename or drop the column in the table. A new column is then added."
		c.mend(d, changeType, "the table's files cannot be read that way", want, text)
	default:
		d.Advice = "Remove what depends on the column."
		if c.mend(d, changeType, have.forbids(changeType), want, text) {
			next.Type = want.Type
		}
	}
}

// writtenType is a column's type in its schema's words. Iceberg puts a space into a decimal, and we do not.
func writtenType(c *column) string {
	return strings.ReplaceAll(c.written.typeName, ", ", ",")
}

func (c *comparer) compareNullability(haveParent, have, want, next *column) {
	d := Difference{Kind: otherNullability, InTable: nullability(have), InSubject: nullability(want)}
	text := fmt.Sprintf("is %s in the table and %s in the subject.", d.InTable, d.InSubject)
	switch {
	case have.Required == want.Required:
	case want.Required:
		d.Status = Harmless
		c.report(d, want, "%s", text)
	default:
		obstacle := have.forbids(changeOptional)
		if c.live.delta != nil && haveParent.isCollection() {
			obstacle = "Delta has no statement for that inside an array or a map"
		}
		d.Advice = "Keep the field required, or change the table by hand."
		if c.mend(d, changeOptional, obstacle, want, text) {
			next.Required = false
		}
	}
}

func nullability(c *column) string {
	if c.Required {
		return "required"
	}
	return "optional"
}

// add reports a field that has no column, and gives the new column.
func (c *comparer) add(want, parent *column) *column {
	d := Difference{Kind: missingColumn, InSubject: writtenType(want)}
	c.mend(d, changeAdd, "", want, "("+d.InSubject+") is missing from the table.")

	added := want.copyInto(&column{path: parent.path})
	want.copyChildrenInto(added)
	added.id = c.numbers.nextID()
	c.numbers.numberChildren(added)
	c.noteFields(added, want)

	// The rows that exist have no value for it, unless it has a default. Only Iceberg v3 has those.
	added.Required = want.Required && want.written.initialDefault != nil
	if c.live.delta != nil {
		for inner := range added.descendants() {
			inner.Required = false // Delta adds no NOT NULL at any depth.
		}
	}
	return added
}

// noteFields notes which fields a new column and those inside it stand for.
func (c *comparer) noteFields(added, want *column) {
	c.fields[added.id] = want.id
	for i, child := range added.Children {
		c.noteFields(child, want.Children[i])
	}
}

// copyInto adds a copy of a column, without its children, to parent.
func (c *column) copyInto(parent *column) *column {
	copied := *c
	copied.Children = nil
	copied.path = joinPath(parent.path, c.Name)
	parent.Children = append(parent.Children, &copied)
	return &copied
}

// copyChildrenInto copies all that is inside a column into another.
func (c *column) copyChildrenInto(other *column) {
	for _, child := range c.Children {
		child.copyChildrenInto(child.copyInto(other))
	}
}
