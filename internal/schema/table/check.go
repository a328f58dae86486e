package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// ApplyPolicy adds what a policy demands to the terms of a verdict: the warnings
// that it refuses, and the check that its tables can take the schema.
func ApplyPolicy(terms *check.Terms, policy model.Policy, history func() (History, error)) error {
	checks, err := checksFor(policy.Tables, history)
	terms.Refuse = append(terms.Refuse, policy.Refuse...)
	terms.Checks = append(terms.Checks, checks...)
	return err
}

// checksFor gives the check that a table of each named format, having followed the
// history, can take a new schema. Without names there is no check, and the history
// is not read. The check's key does not cover the history; the caller's must.
func checksFor(names []string, history func() (History, error)) ([]check.Check, error) {
	formats, err := ParseFormats(names...)
	if len(formats) == 0 {
		return nil, err
	}
	h, err := history()
	return []check.Check{checker{formats: formats, history: h}.asCheck()}, err
}

// checker judges new schemas for the tables of one subject.
type checker struct {
	formats []Format
	history History
}

func (c checker) asCheck() check.Check {
	return check.Check{Key: "tables " + strings.Join(Names(c.formats), " "), Rules: Rules(), Run: c.run, After: c.after}
}

// after is the check for tables that have followed one more version.
func (c checker) after(version compat.Version) check.Check {
	c.history = append(slices.Clip(c.history), Version{Number: version.Number, Schema: version.Schema})
	return c.asCheck()
}

// run reports each rule once per column, however many formats it is broken in.
// The fix is that of the first format that has one.
func (c checker) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (check.Result, error) {
	type findingKey struct{ rule, path string }
	seen := map[findingKey]bool{}
	var result check.Result
	for _, f := range c.formats {
		current, currentSchema, err := c.currentTable(f, budget)
		if err != nil {
			return check.Result{}, err
		}
		next := f.advance(current, Version{Schema: schema}, budget)
		for _, found := range next.findings {
			key := findingKey{rule: found.ErrorType, path: found.Path}
			if !seen[key] {
				seen[key] = true
				result.Findings = append(result.Findings, found)
			}
		}
		if len(result.Repairs) == 0 {
			result.Repairs = fixes(schema, currentSchema, next.refused)
		}
	}
	return result, budget.Err()
}

// currentTable replays the history. It returns the table at the end, and the schema
// of the last version that the table followed.
func (c checker) currentTable(f Format, budget *compat.Budget) (state, compat.Schema, error) {
	var followed compat.Schema
	current, err := f.replay(c.history, budget, func(s step) bool {
		if !s.after.exists() || c.history.deletedAndBlocked(s) {
			return false
		}
		followed = c.history[s.index].Schema
		return true
	})
	return current, followed, err
}

// fixes proposes one text that removes every refused change which an edit to a
// single field can remove.
func fixes(schema, old compat.Schema, refused []change) []compat.Repair {
	var revision check.Revision
	for _, c := range refused {
		edit, description := editFor(c)
		if description == "" {
			continue
		}
		revision.Add(edit, description, safetyOf(c))
	}
	return revision.Repairs(schema, old)
}

// safetyOf is the kind of fix that the edit for a change is.
func safetyOf(c change) compat.Safety {
	switch c.kind {
	case changeAdd:
		return compat.SafeFix
	case changeNameReuse:
		return compat.GuessFix // The name is invented.
	default:
		return compat.RevertFix
	}
}

// editFor gives the edit that removes a refused change. The description is empty
// if there is no such edit.
func editFor(c change) (edit compat.FieldEdit, description string) {
	switch c.kind {
	case changeAdd:
		edit.Optional = true
		description = fmt.Sprintf("make %.200s optional", c.after.path)
	case changeRequired:
		if c.parent.isCollection() {
			// Whether an element may be null is declared in the type of its field.
			edit.TypeFrom = c.before.position
		} else {
			edit.Optional = true
		}
		description = fmt.Sprintf("keep %.200s optional", c.after.path)
	case changeType, changeUnit, changeOptional:
		edit.TypeFrom = c.before.position
		description = fmt.Sprintf("keep the type of %.200s; a new type needs a new field", c.after.path)
	case changeRename:
		edit.Name = c.before.Name
		description = fmt.Sprintf("keep the name %.200s", c.before.path)
	case changeNameReuse:
		edit.Name = c.after.Name + "_" + string(c.after.Type.Kind)
		description = fmt.Sprintf("give %.200s a name of its own, such as %.200s", c.after.path, edit.Name)
	default:
		return compat.FieldEdit{}, ""
	}
	edit.At = c.after.position
	return edit, description
}
