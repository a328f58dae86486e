package table

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// script collects the statements for one table in one dialect.
type script struct {
	dialect
	format Format
	// table is the table's name, already quoted.
	table      string
	statements []string
	// findings say why the statements must not be used.
	findings []compat.Finding
	// notes say where the statements express less than the format's own schema.
	notes []string
}

// newScript starts the script for a request that has been resolved.
func newScript(f Format, r Request) (*script, error) {
	return outputs[r.As].dialect.scriptFor(f, strings.Split(r.Name, "."))
}

// scriptFor starts the script for a table, given the parts of its name.
func (d *dialect) scriptFor(f Format, name []string) (*script, error) {
	var parts []string
	for _, part := range name {
		if part == "" || !d.canQuote(part) {
			return nil, errcode.BadRequest.Errorf(
				"%.80q cannot name a table. Use a name like orders or lake.sales.orders.", strings.Join(name, "."))
		}
		parts = append(parts, d.quoted(part))
	}
	return &script{dialect: *d, format: f, table: strings.Join(parts, ".")}, nil
}

// text is all statements, each ended by a semicolon.
func (s *script) text() string {
	var b strings.Builder
	for _, statement := range s.statements {
		b.WriteString(statement)
		b.WriteString(";\n")
	}
	return b.String()
}

// create writes the CREATE TABLE statement.
func (s *script) create(t state) {
	columns := make([]string, len(t.root.Children))
	for i, c := range t.root.Children {
		columns[i] = "  " + s.name(c) + " " + s.typeOf(c, false) + s.notNull(c, false) + s.comment(c)
	}
	statement := fmt.Sprintf("CREATE TABLE %s (\n%s\n)%s", s.table, strings.Join(columns, ",\n"), s.options(s.format))
	s.statements = append(s.statements, statement)
}

// name quotes a column's name, and adds a finding if that does not make it safe.
func (s *script) name(c *column) string {
	if !s.canQuote(c.Name) {
		s.findings = append(s.findings, finding(badName, c, "has a name that no quoting keeps as text in this dialect."))
	}
	return s.quoted(c.Name)
}

func (s *script) note(c *column, format string, args ...any) {
	if len(s.notes) < maxFindings {
		s.notes = append(s.notes, sentenceAbout(c, format, args...))
	}
}

// typeOf writes a column's type. inCollection is set anywhere inside a list or map.
func (s *script) typeOf(c *column, inCollection bool) string {
	switch c.Type.Kind {
	case list:
		return fmt.Sprintf(s.listPattern, s.typeOf(c.Children[0], true))
	case mapping:
		return fmt.Sprintf(s.mapPattern, s.typeOf(c.Children[0], true), s.typeOf(c.Children[1], true))
	case record:
		fields := make([]string, len(c.Children))
		for i, child := range c.Children {
			fields[i] = fmt.Sprintf(s.fieldPattern, s.name(child), s.typeOf(child, inCollection))
			if s.annotatesNested {
				fields[i] += s.notNull(child, inCollection) + s.comment(child)
			}
		}
		return fmt.Sprintf(s.structPattern, strings.Join(fields, ", "))
	}
	name, exact := s.primitiveType(c.Type)
	if !exact {
		s.note(c, "is %s, which this engine lacks. It is declared as %s.", s.format.displayName(c.Type), name)
	}
	return name
}

// primitiveType names a type without children. exact is false if the engine lacks
// the type, and the name is then that of the closest one.
func (s *script) primitiveType(t columnType) (name string, exact bool) {
	t = s.format.stored(t)
	switch {
	case t.Kind == decimal:
		return strings.ToUpper(t.String()), true
	case t.Kind == variant && !s.format.has(version3):
		return s.types[text], true
	case s.format.has(delta) && s.deltaTypes[t.Kind] != "":
		return s.deltaTypes[t.Kind], true
	case t.Nanos && s.nanoTypes != nil:
		return s.nanoTypes[t.Kind], true
	case s.types[t.Kind] == "":
		return s.types[long], false
	}
	return s.types[t.Kind], !t.Nanos
}

// notNull gives the constraint of a required column. Delta refuses one inside a
// list or map, so it is left out there.
func (s *script) notNull(c *column, inCollection bool) string {
	refused := inCollection && s.format.has(delta)
	if !s.format.requires(c) || refused {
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
