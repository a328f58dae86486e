package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// script collects the statements for one table in one dialect.
type script struct {
	dialect
	format Format
	// table is the quoted name.
	table      string
	statements []string
	// findings say why the statements must not be used, and notes where they
	// give less than the format's own schema.
	findings []compat.Finding
	notes    []string
}

func (s *script) quoted(name string) string {
	return s.quote + strings.ReplaceAll(name, s.quote, s.quote+s.quote) + s.quote
}

func (s *script) spells(name string) bool {
	return !strings.Contains(name, "\x00") && (s.unsafe == "" || !strings.Contains(name, s.unsafe))
}

func (s *script) name(c *column) string {
	if !s.spells(c.Name) {
		s.findings = append(s.findings, finding(badName, c, "has a name that no quoting keeps as text in this dialect."))
	}
	return s.quoted(c.Name)
}

func (s *script) note(c *column, format string, args ...any) {
	if len(s.notes) < maxFindings {
		s.notes = append(s.notes, finding(compat.Rule{}, c, format, args...).Message)
	}
}

// typeOf spells a column's type. enclosed is set inside a list or map.
func (s *script) typeOf(c *column, enclosed bool) string {
	switch c.Type.Kind {
	case list:
		return fmt.Sprintf(s.list, s.typeOf(c.Children[0], true))
	case mapping:
		return fmt.Sprintf(s.mapping, s.typeOf(c.Children[0], true), s.typeOf(c.Children[1], true))
	case record:
		fields := make([]string, len(c.Children))
		for i, child := range c.Children {
			fields[i] = fmt.Sprintf(s.field, s.name(child), s.typeOf(child, enclosed))
			if s.nested {
				fields[i] += s.notNull(child, enclosed) + s.comment(child)
			}
		}
		return fmt.Sprintf(s.record, strings.Join(fields, ", "))
	}
	name, exact := s.plainType(c.Type)
	if !exact {
		s.note(c, "is %s, which this engine lacks. It is declared as %s.", s.format.words(c.Type), name)
	}
	return name
}

func (s *script) plainType(t columnType) (name string, exact bool) {
	switch t = s.format.stored(t); {
	case t.Kind == decimal:
		return strings.ToUpper(t.String()), true
	case t.Kind == variant && !s.format.has(version3):
		return s.types[text], true
	case s.format.has(delta) && s.deltaTypes[t.Kind] != "":
		return s.deltaTypes[t.Kind], true
	case t.Nanos && s.nanos != nil:
		return s.nanos[t.Kind], true
	case s.types[t.Kind] == "":
		return s.types[long], false
	}
	return s.types[t.Kind], !t.Nanos
}

// notNull leaves out what Delta refuses inside a list or map.
func (s *script) notNull(c *column, enclosed bool) string {
	if !s.format.requires(c) || enclosed && s.format.has(delta) {
		return ""
	}
	return " NOT NULL"
}

func (s *script) comment(c *column) string {
	if c.doc == "" {
		return ""
	}
	return " COMMENT " + s.literal(c.doc)
}

func (s *script) create(t table) {
	columns := make([]string, len(t.root.Children))
	for i, c := range t.root.Children {
		columns[i] = "  " + s.name(c) + " " + s.typeOf(c, false) + s.notNull(c, false) + s.comment(c)
	}
	s.statements = append(s.statements, "CREATE TABLE "+s.table+" (\n"+strings.Join(columns, ",\n")+"\n)"+s.options(s.format))
}

func (s *script) alter(format string, args ...any) {
	s.statements = append(s.statements, "ALTER TABLE "+s.table+" "+fmt.Sprintf(format, args...))
}

// place is a struct or collection that statements reach into.
type place struct {
	// prefix is its quoted path with a dot, or empty for the table itself.
	prefix   string
	enclosed bool
}

// evolve writes the statements that turn one column's children into another's.
// It adds before it drops, since a struct may never be empty.
func (s *script) evolve(at place, before, after *column) {
	earlier, later := index(before, byID), index(after, byID)
	names := s.makeRoom(at, before, after)
	for _, c := range after.Children {
		if origin := earlier[c.id]; origin != nil && origin.Name != c.Name {
			s.alter("RENAME COLUMN %s TO %s", at.prefix+names(origin), s.name(c))
		}
	}
	for _, c := range after.Children {
		if earlier[c.id] == nil {
			s.addColumn(at, c)
		}
	}
	for _, c := range before.Children {
		if later[c.id] == nil {
			s.alter("DROP COLUMN %s", at.prefix+names(c))
		}
	}
	for _, c := range after.Children {
		if origin := earlier[c.id]; origin != nil {
			s.change(at, origin, c)
		}
	}
}

// makeRoom renames the columns whose names others are about to take, and tells
// what each earlier column is called then.
func (s *script) makeRoom(at place, before, after *column) func(*column) string {
	had, wanted, parked := index(before, byFoldedName), index(after, byFoldedName), map[*column]string{}
	for _, c := range before.Children {
		if taker := wanted[fold(c.Name)]; taker == nil || taker.id == c.id && taker.Name == c.Name {
			continue
		}
		spare := "_old_" + strconv.Itoa(c.id)
		for had[fold(spare)] != nil || wanted[fold(spare)] != nil {
			spare += "_"
		}
		parked[c] = s.quoted(spare)
		s.alter("RENAME COLUMN %s TO %s", at.prefix+s.name(c), parked[c])
	}
	return func(c *column) string {
		if spare, ok := parked[c]; ok {
			return spare
		}
		return s.name(c)
	}
}

func (s *script) addColumn(at place, c *column) {
	definition := at.prefix + s.name(c) + " " + s.typeOf(c, at.enclosed)
	if s.nested || at.prefix == "" {
		definition += s.comment(c)
	}
	s.alter(s.add, definition)
	if s.format.requires(c) {
		s.note(c, "is added as optional and without its default. Commit the Iceberg schema itself to get both.")
	}
}

// change writes the statements for a column that stays.
func (s *script) change(at place, before, after *column) {
	path := func() string { return at.prefix + s.name(after) }
	if s.format.stored(before.Type) != s.format.stored(after.Type) {
		if s.format.has(delta) && !s.widensDelta {
			s.findings = append(s.findings, finding(noStatement, after, "is widened, which this engine cannot do to a Delta table."))
		}
		s.alter(s.widen, path(), s.typeOf(after, at.enclosed))
	}
	switch {
	case !s.format.requires(before) || s.format.requires(after):
	case at.prefix == "" || s.nested && s.notNull(before, at.enclosed) != "":
		s.alter("ALTER COLUMN %s DROP NOT NULL", path())
	default:
		s.note(after, "becomes optional. It already is in a table that this dialect created; any other needs the change made in another way.")
	}
	if len(after.Children) > 0 {
		s.evolve(place{path() + ".", at.enclosed || after.collection()}, before, after)
	}
}

func (s *script) text() string {
	return strings.Join(append(slices.Clip(s.statements), ""), ";\n")
}
