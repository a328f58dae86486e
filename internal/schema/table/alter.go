package table

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
)

// bytesPerStep is how much SQL counts as one step, so that a budget bounds a script's length.
const bytesPerStep = 8

// migrate writes the statements for each version after the one at index start. Going
// one version at a time makes the engine hand out the same ids as a replay does.
func (s *script) migrate(h History, start int, budget *compat.Budget, answer *Table) error {
	_, err := s.format.replay(h, budget, func(next step) bool {
		version := h[next.index]
		isLast := next.index == len(h)-1
		switch {
		case next.index == start:
			if !next.after.exists() {
				noStart := tableFinding(noTable,
					"cannot be derived from version %d, so nothing leads on from it.", version.Number)
				answer.Findings = appendFindings(answer.Findings, version, noStart)
			}
		case !isLast && h.deletedAndBlocked(next):
			return false
		case next.index < start || len(answer.Findings) > 0:
			// The script has not started yet, or has already failed.
		case next.blocked():
			answer.Findings = appendFindings(answer.Findings, version, next.findings...)
		case next.after.exists():
			answer.Warnings = appendFindings(answer.Warnings, version, next.findings...)
			written := len(s.statements)
			s.enableFeatures(next.before.root, next.after.root)
			s.alterChildren(scope{}, next.before.root, next.after.root)
			for _, statement := range s.statements[written:] {
				budget.Spend(len(statement) / bytesPerStep)
			}
		}
		return true
	})
	return err
}

func (s *script) alter(format string, args ...any) {
	s.statements = append(s.statements, "ALTER TABLE "+s.table+" "+fmt.Sprintf(format, args...))
}

// enableFeatures switches on what a Delta table needs for its next columns. Only CREATE TABLE does so by itself.
func (s *script) enableFeatures(before, after *column) {
	isFirst := hasLocalTimestamp(after) && !hasLocalTimestamp(before)
	if isFirst && s.format.has(delta) && s.enableLocalTimestamps != "" {
		s.alter("%s", s.enableLocalTimestamps)
	}
}

func hasLocalTimestamp(c *column) bool {
	return c.Type.Kind == timestamp || slices.ContainsFunc(c.Children, hasLocalTimestamp)
}

// checkNested adds a finding if the engine cannot add, drop or rename a column in a scope.
func (s *script) checkNested(at scope, c *column, action string) {
	if !at.isTopLevel() && s.format.has(delta) && !s.altersNestedDelta {
		unsupported := finding(noStatement, c, "is %s inside another column, which this engine cannot do in a Delta table.", action)
		s.findings = append(s.findings, unsupported)
	}
}

// scope is the struct, list or map whose children a statement alters. The zero value
// is the table itself.
type scope struct {
	// prefix is the quoted path, followed by a dot.
	prefix string
	// inCollection is set anywhere inside a list or map.
	inCollection bool
}

func (at scope) isTopLevel() bool { return at.prefix == "" }

// alterChildren writes the statements that turn one column's children into another's.
// It adds before it drops, since a struct may never be empty.
func (s *script) alterChildren(at scope, before, after *column) {
	earlier := childrenBy(before, byID)
	later := childrenBy(after, byID)
	temporary := s.freeNames(at, before, after)
	currentName := func(c *column) string {
		if name, ok := temporary[c]; ok {
			return name
		}
		return s.name(c)
	}
	for _, c := range after.Children {
		if origin := earlier[c.id]; origin != nil && origin.Name != c.Name {
			s.checkNested(at, c, "renamed")
			s.alter("RENAME COLUMN %s TO %s", at.prefix+currentName(origin), s.name(c))
		}
	}
	for _, c := range after.Children {
		if earlier[c.id] == nil {
			s.checkNested(at, c, "added")
			s.addColumn(at, c)
		}
	}
	for _, c := range before.Children {
		if later[c.id] == nil {
			s.checkNested(at, c, "dropped")
			s.alter("DROP COLUMN %s", at.prefix+currentName(c))
		}
	}
	for _, c := range after.Children {
		if origin := earlier[c.id]; origin != nil {
			s.alterColumn(at, origin, c)
		}
	}
}

// freeNames renames the columns whose names are about to be taken, as when two fields
// swap names. It returns their temporary names, quoted.
func (s *script) freeNames(at scope, before, after *column) map[*column]string {
	oldNames := childrenBy(before, byFoldedName)
	newNames := childrenBy(after, byFoldedName)
	temporary := map[*column]string{}
	for _, c := range before.Children {
		taker := newNames[fold(c.Name)]
		if taker == nil {
			continue
		}
		keepsName := taker.id == c.id && taker.Name == c.Name
		if keepsName {
			continue
		}
		name := "_old_" + strconv.Itoa(c.id)
		for oldNames[fold(name)] != nil || newNames[fold(name)] != nil {
			name += "_"
		}
		temporary[c] = s.quoted(name)
		s.alter("RENAME COLUMN %s TO %s", at.prefix+s.name(c), temporary[c])
	}
	return temporary
}

func (s *script) addColumn(at scope, c *column) {
	definition := at.prefix + s.name(c) + " " + s.typeOf(c, at.inCollection)
	if s.annotatesNested || at.isTopLevel() {
		definition += s.comment(c)
	}
	s.alter(s.addPattern, definition)
	if s.format.requires(c) {
		s.note(c, "is added as optional and without its default. Commit the Iceberg schema itself to get both.")
	}
}

// alterColumn writes the statements for a column that keeps its id.
func (s *script) alterColumn(at scope, before, after *column) {
	// The name is quoted only when a statement needs it, since quoting can add a finding.
	path := func() string { return at.prefix + s.name(after) }
	if s.format.stored(before.Type) != s.format.stored(after.Type) {
		if s.format.has(delta) && !s.widensDelta {
			unsupported := finding(noStatement, after, "is widened, which this engine cannot do to a Delta table.")
			s.findings = append(s.findings, unsupported)
		}
		if s.format.lacksInEngines(before, after) {
			s.findings = append(s.findings, s.format.unsupportedChange(before, after))
		}
		s.alter(s.widenPattern, path(), s.typeOf(after, at.inCollection))
	}
	becomesOptional := s.format.requires(before) && !s.format.requires(after)
	if becomesOptional {
		nestedNotNull := s.annotatesNested && s.notNull(before, at.inCollection) != ""
		isKnownNotNull := before.written != nil
		if at.isTopLevel() || nestedNotNull || isKnownNotNull {
			s.alter("ALTER COLUMN %s DROP NOT NULL", path())
		} else {
			s.note(after, "becomes optional. It already is in a table that this dialect created; "+
				"any other needs the change made in another way.")
		}
	}
	if len(after.Children) > 0 {
		inside := scope{prefix: path() + ".", inCollection: at.inCollection || after.isCollection()}
		s.alterChildren(inside, before, after)
	}
}
