package table

import (
	"context"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// ApplyPolicy adds a policy's demands to the terms of a verdict: its refused
// warnings, and that its tables can take the schema.
func ApplyPolicy(terms *check.Terms, policy model.Policy, history func() (History, error)) error {
	checks, err := Checks(policy.Tables, history)
	terms.Refuse = append(terms.Refuse, policy.Refuse...)
	terms.Checks = append(terms.Checks, checks...)
	return err
}

// Checks gives the check that a table of each named format, having followed a
// history, can take the new schema. It gives none, and does not ask for the
// history, without a name. The check's key leaves the history out.
func Checks(names []string, history func() (History, error)) ([]check.Check, error) {
	formats, err := ParseFormats(names...)
	if len(formats) == 0 {
		return nil, err
	}
	h, err := history()
	c := checker{formats, h}
	return []check.Check{{Key: "tables " + strings.Join(Names(formats), " "), Rules: Rules(), Run: c.run}}, err
}

type checker struct {
	formats []Format
	history History
}

func (c checker) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (result check.Result, err error) {
	type fault struct{ rule, path string }
	seen := map[fault]bool{}
	for _, f := range c.formats {
		var followed compat.Schema
		t, err := f.replay(c.history, budget, func(s step) bool {
			takes := s.after.root != nil && !c.history.withdrawn(s)
			if takes {
				followed = c.history[s.at].Schema
			}
			return takes
		})
		if err != nil {
			return check.Result{}, err
		}
		s := f.advance(t, Version{Schema: schema}, budget)
		for _, found := range s.findings {
			if key := (fault{found.ErrorType, found.Path}); !seen[key] {
				seen[key] = true
				result.Findings = append(result.Findings, found)
			}
		}
		if len(result.Repairs) == 0 {
			result.Repairs = repairs(schema, followed, s.refused)
		}
	}
	return result, budget.Err()
}

// repairs proposes the text in which no refused change is left that an edit to
// one field can remove.
func repairs(schema, old compat.Schema, refused []change) []compat.Repair {
	var revision check.Revision
	for _, c := range refused {
		if edit, description := remedy(c); description != "" {
			revision.Add(edit, description, c.kind != added && c.kind != returned)
		}
	}
	return revision.Repairs(schema, old)
}

// remedy has no description for a change that it cannot help.
func remedy(c change) (edit compat.FieldEdit, description string) {
	switch c.kind {
	case added:
		return compat.FieldEdit{At: c.after.position, Optional: true}, fmt.Sprintf("make %.200s optional", c.after.path)
	case tightened:
		if edit = (compat.FieldEdit{At: c.after.position, Optional: true}); c.parent.collection() {
			edit.Optional, edit.TypeFrom = false, c.before.position // An element is declared in its field's type.
		}
		return edit, fmt.Sprintf("keep %.200s optional", c.after.path)
	case retyped, recounted:
		return compat.FieldEdit{At: c.after.position, TypeFrom: c.before.position},
			fmt.Sprintf("keep the type of %.200s; a new type needs a new field", c.after.path)
	case renamed:
		return compat.FieldEdit{At: c.after.position, Name: c.before.Name}, fmt.Sprintf("keep the name %.200s", c.before.path)
	case returned:
		name := c.after.Name + "_" + string(c.after.Type.Kind)
		return compat.FieldEdit{At: c.after.position, Name: name}, fmt.Sprintf("give %.200s a name of its own, such as %.200s", c.after.path, name)
	}
	return edit, ""
}
