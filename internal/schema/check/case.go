package check

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// Case is a new schema with all that it is judged by.
type Case struct {
	// Schema is the parse of the text as its author wrote it.
	Schema compat.Schema
	// History holds the old versions. Its budget also limits the checks of the terms.
	History compat.History
	// Normalize is set when the normalized text would be stored.
	Normalize bool
	Terms
	// others are the cases that a fix must pass as well, where a subject has floors.
	others []Case
}

// rule finds a rule of the case's format or checks. An unknown id gives the zero rule.
func (c Case) rule(id string) compat.Rule {
	rules := slices.Concat(c.Schema.Format().Rules(), []compat.Rule{belowFloor})
	for _, one := range append([]Case{c}, c.others...) {
		for _, check := range one.Checks {
			rules = append(rules, check.Rules...)
		}
	}
	if i := slices.IndexFunc(rules, func(r compat.Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i]
	}
	return compat.Rule{}
}

// review gives the findings of the terms, and all warnings that the terms do not refuse.
func (c Case) review(ctx context.Context) (Result, error) { return c.run(ctx, true) }

// Objections gives the findings of the terms. It skips the work that can only give warnings.
func (c Case) Objections(ctx context.Context) (Result, error) { return c.run(ctx, false) }

// run applies the terms. Unless allWarnings is set, it searches only for the warnings
// that they refuse.
func (c Case) run(ctx context.Context, allWarnings bool) (Result, error) {
	var warnings []compat.Warning
	if allWarnings || c.refusesAny(c.Schema.Format().Rules()) {
		history := c.History
		history.Refused = c.Refuse
		var err error
		warnings, err = compat.Warnings(c.Schema, history, c.Normalize)
		if err != nil {
			return Result{}, err
		}
	}
	var all Result
	for _, check := range c.Checks {
		needed := !check.Advisory || allWarnings || c.refusesAny(check.Rules)
		if !needed {
			continue
		}
		result, err := check.Run(ctx, c.Schema, c.History.Budget)
		if err != nil {
			return Result{}, err
		}
		// Two checks may give the same finding, which is then listed once.
		ofEarlierChecks := all.Findings
		for _, f := range result.Findings {
			if !slices.Contains(ofEarlierChecks, f) {
				all.Findings = append(all.Findings, f)
			}
		}
		all.Repairs = append(all.Repairs, result.Repairs...)
		all.Notes = append(all.Notes, result.Notes...)
		warnings = merge(warnings, result.Warnings)
	}
	for _, warning := range warnings {
		if refused := c.refusedAmong(warning); len(refused) > 0 {
			all.Findings = append(all.Findings, refused...)
		} else {
			all.Warnings = append(all.Warnings, warning)
		}
	}
	return all, nil
}

// merge adds the warnings of a check to those found so far. A break or a reused number that
// already has a warning at its path is one cause, and is folded into that warning.
func merge(warnings, more []compat.Warning) []compat.Warning {
	known := len(warnings)
	for _, w := range more {
		i := -1
		if w.ID == breakAllowed.ID || w.ID == fieldNumberReused || w.ID == enumNumberReused {
			i = slices.IndexFunc(warnings[:known], func(other compat.Warning) bool {
				sameComparison := other.Version == w.Version && other.Direction != ""
				return other.Path == w.Path && (other.ID == w.ID || sameComparison)
			})
		}
		switch {
		case i < 0:
			warnings = append(warnings, w)
		case warnings[i].ID != w.ID:
			w.Folded = warnings[i].Folded
			warnings[i].Folded = &w
			warnings[i].Example = cmp.Or(warnings[i].Example, w.Example)
		}
	}
	return warnings
}

// refusedAmong lists the findings that the policy makes of a warning and of those folded into it.
func (c Case) refusedAmong(warning compat.Warning) []compat.Finding {
	var findings []compat.Finding
	for w := &warning; w != nil; w = w.Folded {
		if c.refuses(w.ID) {
			finding := asFinding(*w)
			finding.Direction = warning.Direction
			finding.Version = warning.Version
			findings = append(findings, finding)
		}
	}
	return findings
}

// asFinding turns a warning that the policy refuses into a finding.
func asFinding(w compat.Warning) compat.Finding {
	return compat.Finding{
		ErrorType: w.ID,
		Path:      w.Path,
		Field:     w.Path,
		Position:  w.Position,
		Example:   w.Example,
		Message:   fmt.Sprintf("%s The policy refuses %s.", w.Message, w.ID),
	}
}

// Fixes searches for fixes that pass both the history and the terms, and yields the best
// of each [compat.Safety], the safest first.
func (c Case) Fixes(ctx context.Context) iter.Seq2[compat.Repair, error] {
	return compat.Fixes(ctx, c.Schema, c.History, c.meetsTerms(ctx))
}

// Mend gives the first of [Case.Fixes]. It returns nil if there is none, or if the schema needs none.
func (c Case) Mend(ctx context.Context) (*compat.Repair, error) {
	return compat.Mend(ctx, c.Schema, c.History, c.meetsTerms(ctx))
}

// meetsTerms is the demand that the terms make of a fix.
func (c Case) meetsTerms(ctx context.Context) compat.Demand {
	return func(candidate compat.Schema) (bool, []compat.Repair, error) {
		proposed := c
		proposed.Schema = candidate
		result, err := proposed.Objections(ctx)
		if err != nil {
			return false, nil, err
		}
		if len(result.Findings) > 0 {
			return false, append(result.Repairs, proposed.fixWarnings(result.Findings)...), nil
		}
		if reused, err := c.numbersReusedBy(ctx, candidate); len(reused) > 0 || err != nil {
			return false, proposed.vacate(reused), err
		}
		passes, err := proposed.passesAsStored(ctx)
		if !passes || err != nil {
			return false, nil, err
		}
		return proposed.passesOthers(ctx)
	}
}

// passesOthers checks the schema by the other standards that its subject has.
func (c Case) passesOthers(ctx context.Context) (bool, []compat.Repair, error) {
	for _, other := range c.others {
		if findings, err := compat.Check(c.Schema, other.History); len(findings) > 0 || err != nil {
			return false, nil, err
		}
		if met, repairs, err := other.meetsTerms(ctx)(c.Schema); !met || err != nil {
			return false, repairs, err
		}
	}
	return true, nil, nil
}

// passesAsStored checks the normalized text too, if that is the one to be stored.
// Normalizing can change what a schema means, and with that its verdict.
func (c Case) passesAsStored(ctx context.Context) (bool, error) {
	if !c.Normalize {
		return true, nil
	}
	stored, err := normalized(ctx, c.Schema)
	if err != nil {
		// A fix that cannot be normalized just fails. Only cancellation ends the search.
		return false, ctx.Err()
	}
	findings, err := compat.Check(stored, c.History)
	return len(findings) == 0, err
}
