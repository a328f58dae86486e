package table

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// leftOutFields names the fields that only a part of a type declares, such as a oneOf or a then
// beside an object's own properties. Columns for them would renumber users' tables, so they have none.
func leftOutFields(root *column, budget *compat.Budget) []compat.Finding {
	search := partSearch{budget: budget, visited: map[partVisit]bool{}, reported: map[string]bool{}}
	for _, c := range slices.AppendSeq([]*column{root}, root.descendants()) {
		for _, shape := range c.shapes {
			search.visitParts(c, shape, "")
		}
	}
	return search.findings
}

// partSearch compares the parts of types with the columns that they describe.
type partSearch struct {
	budget  *compat.Budget
	visited map[partVisit]bool
	// reported holds the paths of the findings.
	reported map[string]bool
	findings []compat.Finding
}

type partVisit struct {
	column *column
	shape  *compat.Type
}

// visitParts visits those parts of a type that describe a column's own values or its elements.
// under names the outermost part on the way here, if there is one.
func (s *partSearch) visitParts(c *column, t *compat.Type, under string) {
	for _, part := range t.Parts {
		name := cmp.Or(under, part.String())
		switch {
		case !s.budget.Spend(1):
			return
		case part.Keyword == "not" || part.Keyword == "contentSchema" || part.Keyword == "propertyNames":
			// These describe no value of the record.
		case !part.Inner:
			s.visit(c, part.Type, name)
		default:
			s.visitElements(c, part.Type, name)
		}
	}
}

// visit reports the fields of a type that a column has no place for.
func (s *partSearch) visit(c *column, t *compat.Type, under string) {
	key := partVisit{column: c, shape: t}
	if s.visited[key] || len(s.findings) >= maxFindings || !s.budget.Spend(1+len(t.Fields)+len(t.Branches)+len(c.Children)) {
		return
	}
	s.visited[key] = true
	s.visitParts(c, t, under)
	for _, branch := range t.Branches {
		s.visit(c, branch, under)
	}
	if t.Element != nil {
		s.visitElements(c, t.Element, under)
	}
	if len(t.Fields) > 0 {
		s.visitFields(c, t.Fields, under)
	}
}

func (s *partSearch) visitElements(c *column, element *compat.Type, under string) {
	for _, holder := range c.alternatives() {
		if holder.isCollection() {
			s.visit(holder.Children[len(holder.Children)-1], element, under)
		}
	}
}

func (s *partSearch) visitFields(c *column, fields []compat.Field, under string) {
	for _, holder := range c.alternatives() {
		columns := childrenBy(holder, byName)
		for _, f := range fields {
			switch {
			case !s.budget.Spend(1):
				return
			case holder.Type.Kind == mapping:
				s.visit(holder.Children[1], f.Type, under)
			case holder.Type.Kind != record || f.Type.Kind == compat.KindNull:
				// A variant holds every property, and other types have none.
			case columns[f.Name] != nil:
				s.visit(columns[f.Name], f.Type, under)
			default:
				s.report(joinPath(holder.path, f.Name), under)
			}
		}
	}
}

func (s *partSearch) report(path, under string) {
	if !s.reported[path] {
		s.reported[path] = true
		missing := finding(fieldLeftOut, &column{path: path}, "is left out, since its property is declared only under %.80s.", under)
		s.findings = append(s.findings, missing)
	}
}

// alternatives lists the columns of which one holds a column's value: those of a union's branches, or else itself.
func (c *column) alternatives() []*column {
	if c.ofBranches {
		return c.Children
	}
	return []*column{c}
}
