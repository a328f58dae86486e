package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
)

// Check is one further demand on a schema. One path leads from the checks to the
// verdict, the report and the fix, so a new check needs to know none of them.
type Check struct {
	// Key names the check, and covers all that Run depends on but its arguments.
	Key string
	// Advisory is set if Run gives only warnings. A registration then skips it,
	// unless the terms refuse one of its Rules.
	Advisory bool
	// Rules is the catalogue of its findings and warnings.
	Rules []compat.Rule
	// Run judges the new schema, or a proposed fix of it. It is called after
	// the registry's view has ended, so it must not hold one.
	Run func(ctx context.Context, schema compat.Schema, budget *compat.Budget) (Result, error)
}

// Result is what checks say about a schema.
type Result struct {
	Findings []compat.Finding
	Warnings []compat.Warning
	// Repairs are unchecked texts that remove the findings, the best first.
	Repairs []compat.Repair
}

// Terms are the demands on a schema. The zero value makes none.
type Terms struct {
	Checks []Check
	// Refuse lists the ids of the warnings that count as findings.
	Refuse []string
}

// Binding reports whether the terms can refuse anything.
func (t Terms) Binding() bool {
	return len(t.Refuse) > 0 || slices.ContainsFunc(t.Checks, func(c Check) bool { return !c.Advisory })
}

// Key lists texts that are equal only for equal terms.
func (t Terms) Key() []string {
	key := append([]string{strconv.Itoa(len(t.Refuse))}, t.Refuse...)
	for _, check := range t.Checks {
		key = append(key, check.Key)
	}
	return key
}

func (t Terms) refusesAny(rules []compat.Rule) bool {
	return slices.ContainsFunc(rules, func(r compat.Rule) bool { return slices.Contains(t.Refuse, r.ID) })
}

// Case is a new schema with all that it is judged by.
type Case struct {
	// Schema is the parse of the text as its author wrote it.
	Schema compat.Schema
	// History's budget bounds the review too.
	History compat.History
	// Normalize is set when the normalized text would be stored.
	Normalize bool
	Terms
}

// Rule finds a rule of the case's format or checks. An unknown one is empty.
func (c Case) Rule(id string) compat.Rule {
	rules := c.Schema.Format().Rules()
	for _, check := range c.Checks {
		rules = slices.Concat(rules, check.Rules)
	}
	if i := slices.IndexFunc(rules, func(r compat.Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i]
	}
	return compat.Rule{}
}

// Review gives every finding of the terms, and every warning that remains.
func (c Case) Review(ctx context.Context) (Result, error) { return c.run(ctx, true) }

// Objections is [Case.Review] without the work that can only give warnings.
func (c Case) Objections(ctx context.Context) (Result, error) { return c.run(ctx, false) }

func (c Case) run(ctx context.Context, advisory bool) (all Result, err error) {
	var warnings []compat.Warning
	if advisory || c.refusesAny(c.Schema.Format().Rules()) {
		if warnings, err = compat.Warnings(c.Schema, c.History, c.Normalize); err != nil {
			return Result{}, err
		}
	}
	for _, check := range c.Checks {
		if check.Advisory && !advisory && !c.refusesAny(check.Rules) {
			continue
		}
		result, err := check.Run(ctx, c.Schema, c.History.Budget)
		if err != nil {
			return Result{}, err
		}
		earlier := all.Findings // Two checks may make one demand.
		for _, f := range result.Findings {
			if !slices.Contains(earlier, f) {
				all.Findings = append(all.Findings, f)
			}
		}
		all.Repairs = append(all.Repairs, result.Repairs...)
		warnings = slices.Concat(warnings, result.Warnings)
	}
	for _, warning := range warnings {
		if slices.Contains(c.Refuse, warning.ID) {
			all.Findings = append(all.Findings, refused(warning))
		} else {
			all.Warnings = append(all.Warnings, warning)
		}
	}
	return all, nil
}

func refused(w compat.Warning) compat.Finding {
	return compat.Finding{
		ErrorType: w.ID, Direction: w.Direction, Version: w.Version,
		Path: w.Path, Field: w.Path, Position: w.Position, Example: w.Example,
		Message: fmt.Sprintf("%s The policy refuses %s.", w.Message, w.ID),
	}
}

// Mend searches for a text that passes both the history and the terms. It
// returns nil if it finds none, or if the schema needs none.
func (c Case) Mend(ctx context.Context) (*compat.Repair, error) {
	return compat.Mend(ctx, c.Schema, c.History, func(candidate compat.Schema) (bool, []compat.Repair, error) {
		proposed := c
		proposed.Schema = candidate
		result, err := proposed.Objections(ctx)
		if err != nil || len(result.Findings) > 0 {
			return false, append(result.Repairs, proposed.fixWarnings(result.Findings)...), err
		}
		passes, err := proposed.passesAsStored(ctx)
		return passes, nil, err
	})
}

// passesAsStored checks the normalized text, which may mean something else.
func (c Case) passesAsStored(ctx context.Context) (bool, error) {
	if !c.Normalize {
		return true, nil
	}
	stored, err := normalized(ctx, c.Schema)
	if err != nil {
		return false, ctx.Err()
	}
	findings, err := compat.Check(stored, c.History)
	return len(findings) == 0, err
}
