package table

import (
	"fmt"
	"slices"
	"strings"
)

const ignoreIt = "If it is meant to stay, name it with --ignore."

// compareExtra handles a live column that no field writes to, and adds it to parent if it stays.
// wasField is set if the column held one of the subject's fields, and successor if that field
// still exists and has another column.
func (c *comparer) compareExtra(have *column, wasField bool, successor, parent *column) {
	at := &column{path: joinPath(parent.path, have.Name)}
	d := Difference{Kind: extraColumn, Status: Kept, InTable: writtenType(have)}
	switch obstacle := c.keepsFromDropping(have); {
	case c.ignores(have.path) || c.ignores(at.path):
	case !wasField:
		c.reportUnknown(d, at, have)
	case successor != nil:
		d.Advice = "Copy its values over and drop it by hand. " + ignoreIt
		c.report(d, at, "(%.80s) has an earlier name of %.200q, which has a column of its own.", d.InTable, successor.path)
	case obstacle != "":
		d.Advice = ignoreIt
		c.report(d, at, "(%.80s) is no longer in the subject. It cannot be dropped, since %s.", d.InTable, obstacle)
	case !c.Drop:
		d.Advice = "Add --drop to give up its values. " + ignoreIt
		c.report(d, at, "(%.80s) is no longer in the subject.", d.InTable)
	default:
		c.mend(d, changeDrop, "", at, fmt.Sprintf("(%.80s) is no longer in the subject.", d.InTable))
		delete(c.fields, have.id)
		return
	}

	next := have.copyInto(parent)
	have.copyChildrenInto(next)
	// Whoever added a column that the subject never had also fills it.
	if wasField && have.Required {
		relaxation := Difference{Kind: otherNullability, InTable: nullability(have)}
		relaxation.Advice = "Bring the field back, or change the table by hand."
		const text = "is required in the table, but new records have no value for it."
		next.Required = !c.mend(relaxation, changeOptional, have.forbids(changeOptional), at, text)
	}
}

// reportUnknown reports a column whose name no field has had. It may hold the subject's values
// all the same, and then nobody must be advised to drop it.
func (c *comparer) reportUnknown(d Difference, at, have *column) {
	switch names := c.matcher.spellings[c.matcher.ledger(have)]; {
	case c.Pinned || c.followsLater():
		d.Advice = "A later version may have it, so compare with the latest. " + ignoreIt
		c.report(d, at, "(%.80s) is in the table, and was not in the subject up to version %d.", d.InTable, c.Subject.Version)
	case len(names) > 0:
		d.Advice = "To keep those values in use, rename it back before a sync. " + ignoreIt
		c.report(d, at, "(%.80s) holds the values of the field %.80q, and was renamed in the table alone.", d.InTable, names[len(names)-1])
	default:
		d.Advice = ignoreIt + " Otherwise drop it by hand: --drop takes only what the subject has dropped."
		c.report(d, at, "(%.80s) is in the table, and was never in the subject.", d.InTable)
	}
}

func (c *comparer) ignores(path string) bool {
	return slices.ContainsFunc(c.Ignore, func(ignored string) bool { return strings.EqualFold(ignored, path) })
}

// keepsFromDropping gives the reason why a column must stay, or an empty text.
func (c *comparer) keepsFromDropping(have *column) string {
	for inner := range have.descendants() {
		if c.ignores(inner.path) {
			return fmt.Sprintf("it holds %.200q, which is meant to stay", inner.path)
		}
	}
	if c.Drop && c.misspelt != "" {
		return fmt.Sprintf("--ignore names %.200q, which the table lacks and which may be meant for it", c.misspelt)
	}
	return have.forbids(changeDrop)
}

// firstMisspelt gives a path to ignore that no live column has, or an empty text.
func (c *comparer) firstMisspelt() string {
	paths := map[string]bool{}
	for have := range c.live.root.descendants() {
		paths[fold(have.path)] = true
	}
	for _, ignored := range c.Ignore {
		if !paths[fold(ignored)] {
			return ignored
		}
	}
	return ""
}

// checkPaths refuses a new or renamed column whose path is also that of another.
func (c *comparer) checkPaths(mended *column) {
	before := pathsByID(c.live.root)
	seen := map[string]*column{}
	for next := range mended.descendants() {
		other := seen[fold(next.path)]
		seen[fold(next.path)] = next
		if other == nil {
			continue
		}
		wasSoBefore := before[next.id] == next.path && before[other.id] == other.path
		if !wasSoBefore {
			d := Difference{Kind: takenName, Status: Blocked}
			d.Advice = "Rename or drop the column that is in the way. If the subject has dropped it, --drop does so."
			c.report(d, next, "would be in the table twice, since a column that stays has that name.")
		}
	}
}

func pathsByID(root *column) map[int]string {
	paths := map[int]string{}
	for c := range root.descendants() {
		paths[c.id] = c.path
	}
	return paths
}

// checkOwner refuses to change a table that does not seem to be this version's.
func (c *comparer) checkOwner() {
	if !c.drift.Has(Mendable) {
		return
	}
	d := Difference{Kind: foreignTable, Status: Blocked}
	owner, version := c.live.owner()
	switch {
	case c.followsAnother():
		d.Advice = "Check the table's name. To hand it over, remove its property " + subjectProperty + "."
		c.report(d, &column{}, "follows the subject %.200q.", owner)
	case c.followsLater():
		d.Advice = "A new version goes on from there. To go back instead, remove the table's property " + versionProperty + "."
		c.report(d, &column{}, "already follows version %d.", version)
	case c.isUnrelated():
		d.Advice = "Check the table's name. If it is right, name its columns with --ignore."
		c.report(d, &column{}, "has no column in common with the subject.")
	}
}

// followsAnother reports whether the table's ledger is another subject's.
func (c *comparer) followsAnother() bool {
	owner, _ := c.live.owner()
	return c.Subject.Subject != "" && owner != "" && owner != c.Subject.Subject
}

// followsLater reports whether the table was synced with a later version of the subject. Its
// columns may then have names of which this version knows nothing.
func (c *comparer) followsLater() bool {
	owner, version := c.live.owner()
	return owner != "" && owner == c.Subject.Subject && version > c.Subject.Version
}

func (c *comparer) isUnrelated() bool {
	isExpected := func(have *column) bool { return c.ignores(have.path) }
	isField := func(have *column) bool { return c.matcher.knows(0, have.Name) }
	columns := slices.DeleteFunc(slices.Clone(c.live.root.Children), isExpected)
	return len(columns) > 0 && !slices.ContainsFunc(columns, isField)
}
