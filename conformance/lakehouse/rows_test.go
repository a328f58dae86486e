//go:build lakehouse

package lakehouse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// node is a column with those inside it, in the order in which an evolved table has them.
type node struct {
	column
	children []node
}

func tree(columns []column) []node {
	var nodes []node
	for len(columns) > 0 {
		end := 1
		for end < len(columns) && columns[end].Depth > columns[0].Depth {
			end++
		}
		nodes = append(nodes, node{column: columns[0], children: tree(columns[1:end])})
		columns = columns[end:]
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(a.ID, b.ID) })
	return nodes
}

// row is one that is written at some version. Every column has another value, so that mixed-up
// columns show. The column id holds the row's key.
type row struct {
	version int
	// sparse makes each optional column null.
	sparse bool
	// values holds the SQL for each primitive value that was written, by column id.
	values map[int]string
}

func (r row) key() string { return fmt.Sprintf("'%d %t'", r.version, r.sparse) }

// tuple is the row in a VALUES clause.
func (r row) tuple(columns []node) string { return "(" + r.list(columns) + ")" }

func (r row) list(columns []node) string {
	var values []string
	for _, c := range columns {
		values = append(values, r.value(c))
	}
	return strings.Join(values, ", ")
}

func (r row) value(c node) string {
	switch {
	case r.sparse && !c.Required:
		return "NULL"
	case c.Type == "struct":
		var fields []string
		for _, child := range c.children {
			fields = append(fields, fmt.Sprintf("%q, %s", child.Name, r.value(child)))
		}
		return "named_struct(" + strings.Join(fields, ", ") + ")"
	case c.Type == "list" || c.Type == "array":
		return "array(" + r.list(c.children) + ")"
	case c.Type == "map":
		return "map(" + r.list(c.children) + ")"
	case c.Path == "id":
		r.values[c.ID] = r.key()
	default:
		r.values[c.ID] = literal(c.Type, 100*c.ID+r.version)
	}
	return r.values[c.ID]
}

// literal is a value that stands for n, of a type as Iceberg or Delta names it.
func literal(typ string, n int) string {
	switch typ {
	case "boolean":
		return fmt.Sprint(n%2 == 0)
	case "long":
		return fmt.Sprint(n + 1<<40)
	case "date":
		return fmt.Sprintf("DATE '%04d-01-02'", 2000+n)
	case "timestamp", "timestamptz", "timestamp_ntz":
		return fmt.Sprintf("TIMESTAMP_NTZ '2024-01-02 03:04:05.%06d'", n)
	case "variant":
		return fmt.Sprintf("parse_json('%d')", n)
	}
	return fmt.Sprintf("CAST('%d' AS %s)", n, typ)
}

// wrongValues is a query that gives, for each row, the ids of the columns that do not hold what was written.
// A column that is younger than a row must be null in it.
func wrongValues(name string, columns []node, rows []row) string {
	var checks []string
	var visit func(c node, expression string)
	visit = func(c node, expression string) {
		for _, child := range c.children {
			switch {
			case c.Type == "struct":
				visit(child, expression+"."+quoted(child.Name))
			case c.Type == "map":
				visit(child, "get(map_"+child.Name+"s("+expression+"), 0)")
			default:
				visit(child, "get("+expression+", 0)")
			}
		}
		if len(c.children) > 0 {
			return
		}
		want := "CASE id"
		for _, r := range rows {
			want += " WHEN " + r.key() + " THEN " + cmp.Or(r.values[c.ID], "NULL")
		}
		want += " END"
		if c.Type == "variant" {
			expression, want = "to_json("+expression+")", "to_json("+want+")"
		}
		checks = append(checks, fmt.Sprintf("IF(%s <=> %s, NULL, '%d')", expression, want, c.ID))
	}
	for _, c := range columns {
		visit(c, quoted(c.Name))
	}
	return "SELECT concat_ws(' ', " + strings.Join(checks, ", ") + ") FROM " + name
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
