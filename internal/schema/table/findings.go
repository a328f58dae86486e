package table

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// finding makes a finding about a column. The text continues [sentenceAbout].
func finding(rule compat.Rule, at *column, format string, args ...any) compat.Finding {
	return compat.Finding{
		ErrorType: rule.ID,
		Path:      at.path,
		Field:     at.path,
		Position:  at.position,
		Message:   sentenceAbout(at, format, args...),
	}
}

// tableFinding makes a finding about the table as a whole.
func tableFinding(rule compat.Rule, format string, args ...any) compat.Finding {
	return finding(rule, &column{}, format, args...)
}

// sentenceAbout puts `The column "a.b"`, or "The table" for the root, before a text.
func sentenceAbout(c *column, format string, args ...any) string {
	subject := "The table "
	if c.path != "" {
		subject = fmt.Sprintf("The column %.200q ", c.path)
	}
	return subject + fmt.Sprintf(format, args...)
}

// badNames gives a finding for each column whose name the format does not allow.
func (f Format) badNames(outline *column) []compat.Finding {
	if f.has(columnIDs) {
		return nil
	}
	var findings []compat.Finding
	for c := range outline.descendants() {
		i := strings.IndexAny(c.Name, " \t\n,;{}()=")
		if i >= 0 && len(findings) < maxFindings {
			bad := finding(badName, c, "has %q in its name, which Delta allows only with column mapping.", c.Name[i])
			findings = append(findings, bad)
		}
	}
	return findings
}

// refuses reports whether the format refuses a change, and if so why.
func (f Format) refuses(c change) (compat.Finding, bool) {
	if f.has(sinkFed) {
		return f.sinkRefuses(c)
	}
	return f.tableRefuses(c)
}

// tableRefuses is [Format.refuses] for a table that is changed by statements.
func (f Format) tableRefuses(c change) (compat.Finding, bool) {
	before, after := c.before, c.after
	switch c.kind {
	case changeAdd:
		// A numbered field is absent from old records whatever it declares, and a repeated
		// one cannot be declared optional. So its column is made optional without a finding.
		if after.Required && after.Number == 0 && !f.requires(after) {
			return finding(requiredAdded, after,
				"is new and required, but older rows have no value for it. %s cannot add it.", f.title), true
		}
	case changeDrop:
		if !f.has(columnIDs) {
			// The field is not in the new text, so the finding points at its parent.
			gone := &column{path: before.path, position: c.parent.position}
			return finding(columnDropped, gone, "is gone. %s cannot drop it.", f.title), true
		}
	case changeRename:
		if !f.has(columnIDs) {
			return finding(columnRenamed, after, "was called %.80q. %s cannot rename it.", before.Name, f.title), true
		}
	case changeType:
		if !f.converts(c) {
			return finding(typeChanged, after, "changes from %s to %s. %s cannot read its old files that way%s.",
				f.displayName(before.Type), f.displayName(after.Type), f.title, f.upgradeHint(c)), true
		}
		if f.lacksInEngines(before, after) {
			return f.unsupportedChange(before, after), true
		}
	case changeUnit:
		if f.stored(before.Type) == f.stored(after.Type) {
			return finding(unitChanged, after, "keeps its type, but its numbers change from %s to %s.",
				unitNames[before.Digits], unitNames[after.Digits]), true
		}
	case changeRequired:
		return finding(madeRequired, after,
			"becomes required, but older rows may hold nulls. %s cannot rule them out.", f.title), true
	case changeMove:
		return finding(columnMoved, after,
			"takes the place of %.200q, whose values cannot move to another struct.", before.path), true
	case changeNameReuse:
		if was, is := f.firstTypeConflict(before, after); was != nil {
			return finding(nameReused, is, "is %s, but an earlier column of that name was %s.",
				f.displayName(is.Type), f.displayName(was.Type)), true
		}
	}
	return compat.Finding{}, false
}

func (f Format) unsupportedChange(before, after *column) compat.Finding {
	return finding(typeUnsupported, after, "changes from %s to %s, which Iceberg's Java library refuses, and so Spark does.",
		f.displayName(before.Type), f.displayName(after.Type))
}

// unitNames names the values of [column.Digits].
var unitNames = map[int]string{3: "milliseconds", 6: "microseconds", 9: "nanoseconds"}

// displayName names a type in a message.
func (f Format) displayName(t columnType) string {
	if t.Kind == variant && !f.has(version3) {
		return "JSON text"
	}
	return f.stored(t).String()
}

// upgradeHint names the first format that has all of f's features and can also make
// a change of type. It is the end of a sentence, or empty if there is no such format.
func (f Format) upgradeHint(c change) string {
	for _, other := range f.family() {
		isUpgrade := other.features&f.features == f.features
		if isUpgrade && other.converts(c) && !other.lacksInEngines(c.before, c.after) {
			return "; the format " + other.name + " can"
		}
	}
	return ""
}

// firstTypeConflict compares two columns, and then their children of equal names. It
// returns the first two that differ in type, or nils.
func (f Format) firstTypeConflict(before, after *column) (was, is *column) {
	if f.stored(before.Type) != f.stored(after.Type) {
		return before, after
	}
	earlier := childrenBy(before, byFoldedName)
	for _, child := range after.Children {
		name := fold(child.Name)
		namesake := cmp.Or(earlier[name], before.formerColumn(name))
		if namesake == nil {
			continue
		}
		if was, is = f.firstTypeConflict(namesake, child); was != nil {
			return was, is
		}
	}
	return nil, nil
}
