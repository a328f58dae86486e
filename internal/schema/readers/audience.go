package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// notePrefix starts each note on whom a break reaches.
const notePrefix = "Reach: "

// maxPerConsumer is how many warnings of one kind a consumer gets.
const maxPerConsumer = 3

// Audience is all that is known to depend on a subject.
type Audience struct {
	Latest  compat.Version
	Lenient bool
	// Consumers are the declared ones.
	Consumers []Consumer
	// Written is sorted with the oldest version first.
	Written []Written
	// Unseen is sorted with the newest version first.
	Unseen []Unseen
	// Unchecked has a sentence for each consumer or version that could not be parsed.
	Unchecked []string

	// Refused has the findings of the subject's level. A version among them needs no warning.
	Refused []compat.Finding
	// Unenforced is set if the level does not compare with the latest version.
	Unenforced bool
	// Undeclared names the clients that have lately fetched a version and whose schemas are unknown.
	Undeclared string
	// Watched says in sentences since when, and how far, traffic and topics were looked at.
	Watched string
}

// Consumer is a declared consumer.
type Consumer struct {
	// Label names it in a sentence.
	Label  string
	Schema compat.Schema
}

// Check makes the check of a new schema against the audience. The key must cover all of that.
func (a Audience) Check(key string) check.Check {
	rules := []compat.Rule{consumerBroken, fieldLost, ProducedUnreadable, RetainedUnreadable, Unchecked}
	return check.Check{Key: "audience " + key, Advisory: true, Rules: rules, Run: a.run}
}

func (a Audience) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (check.Result, error) {
	var result check.Result
	for _, c := range a.Consumers {
		warnings, err := a.consumerWarnings(c, schema, budget)
		if err != nil {
			return result, err
		}
		result.Warnings = append(result.Warnings, warnings...)
	}
	for _, written := range a.Written {
		if a.isRefused(written.Number) {
			result.Notes = append(result.Notes, written.note())
			continue
		}
		findings, err := Unreadable(schema, written.Version, a.Lenient, budget)
		if err != nil {
			return result, err
		}
		if len(findings) == 0 {
			continue
		}
		result.Warnings = append(result.Warnings, written.warnings(findings)...)
		if written.Producers == "" && written.Registrant != "" {
			result.Notes = append(result.Notes, written.registrantNote())
		}
	}
	unseen, err := a.unseenResult(schema, budget)
	if err != nil {
		return result, err
	}
	result.Warnings = append(result.Warnings, unseen.Warnings...)
	result.Notes = append(result.Notes, unseen.Notes...)
	for _, message := range a.Unchecked {
		result.Warnings = append(result.Warnings, compat.Warning{ID: Unchecked.ID, Message: message})
	}
	isBreak, err := a.isBreak(schema, budget)
	if isBreak {
		result.Notes = append(result.Notes, a.reach(len(result.Warnings)+len(result.Notes) > 0))
	}
	return result, cmp.Or(err, budget.Err())
}

func (a Audience) isRefused(version int) bool {
	return slices.ContainsFunc(a.Refused, func(f compat.Finding) bool {
		return f.Version == version && f.Direction == compat.NewReadsOld
	})
}

// isBreak reports whether the level refuses the schema, or would if it were enforced.
func (a Audience) isBreak(schema compat.Schema, budget *compat.Budget) (bool, error) {
	if len(a.Refused) > 0 || !a.Unenforced || a.Latest.Schema == nil {
		return len(a.Refused) > 0, nil
	}
	history := compat.History{Level: compat.Backward, Versions: []compat.Version{a.Latest}, Lenient: a.Lenient, Budget: budget}
	findings, err := compat.Check(schema, history)
	return len(findings) > 0, err
}

// reach is the note on who else a break may reach, and how far that is known.
func (a Audience) reach(namedAny bool) string {
	switch {
	case a.Undeclared != "":
		return fmt.Sprintf("%sthe break may reach consumers whose schemas are not declared: %s. %s", notePrefix, a.Undeclared, a.Watched)
	case namedAny:
		return notePrefix + "the break reaches nobody else who is known. " + a.Watched
	case len(a.Written) > 0:
		return a.Written[len(a.Written)-1].note() + " None of its consumers is known. " + a.Watched
	default:
		return notePrefix + "the break reaches nobody known. " + a.Watched
	}
}

// provenFirst sorts the findings with an example to the front.
func provenFirst(findings []compat.Finding) []compat.Finding {
	unproven := func(f compat.Finding) int {
		if f.Example == nil {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b compat.Finding) int { return unproven(a) - unproven(b) })
}

func fromFinding(rule compat.Rule, lead string, f compat.Finding) compat.Warning {
	return compat.Warning{
		ID:       rule.ID,
		Path:     cmp.Or(f.Field, f.Path),
		Position: f.Position,
		Example:  f.Example,
		Message:  lead + " " + cmp.Or(f.Cause, f.Message),
	}
}

func (a Audience) consumerWarnings(c Consumer, schema compat.Schema, budget *compat.Budget) ([]compat.Warning, error) {
	lead := fmt.Sprintf("The %s cannot read the new schema.", c.Label)
	if reads, written := c.Schema.Format().Name(), schema.Format().Name(); reads != written {
		return []compat.Warning{{ID: consumerBroken.ID, Message: fmt.Sprintf("%s It reads %s, not %s.", lead, reads, written)}}, nil
	}
	findings, err := breaks(schema, compat.Version{Schema: c.Schema}, compat.Forward, a.Lenient, budget)
	if err != nil {
		return nil, err
	}
	findings = ForConsumer(findings)
	var warnings []compat.Warning
	for _, f := range provenFirst(findings)[:min(len(findings), maxPerConsumer)] {
		warnings = append(warnings, fromFinding(consumerBroken, lead, f))
	}
	lost, complete := a.lostFields(c, schema, budget)
	if !complete {
		message := fmt.Sprintf("The schema of the %s is too large to tell whether it loses a field.", c.Label)
		warnings = append(warnings, compat.Warning{ID: Unchecked.ID, Message: message})
	}
	if len(lost) == 0 {
		return warnings, nil
	}
	loss, err := a.lossWarning(c, schema, lost, budget)
	// A field without a default is both lost and unreadable. Each rule can be refused by itself.
	if i := slices.IndexFunc(warnings, func(w compat.Warning) bool { return len(lost) == 1 && w.Path == loss.Path }); i >= 0 {
		warnings[i].Folded = &loss
		return warnings, err
	}
	return append(warnings, loss), err
}

// lostFields lists the fields of a consumer that the latest version writes and a schema does not.
func (a Audience) lostFields(c Consumer, schema compat.Schema, budget *compat.Budget) (lost []diff.FieldPair, complete bool) {
	reader := compat.Describe(c.Schema)
	lost, complete = unwritten(reader, compat.Describe(schema), budget)
	if len(lost) == 0 || a.Latest.Schema == nil {
		return lost, complete
	}
	pairs, _ := diff.Fields(reader, compat.Describe(a.Latest.Schema), budget)
	received := map[*compat.Field]bool{}
	for _, pair := range pairs {
		if read := pair.Before.Field; read != nil && pair.After.Field != nil && receives(read, pair.After.Field) {
			received[read] = true
		}
	}
	return slices.DeleteFunc(lost, func(pair diff.FieldPair) bool { return !received[pair.Before.Field] }), complete
}

// lossWarning names a consumer's lost fields, and shows what it gets for the first.
func (a Audience) lossWarning(c Consumer, schema compat.Schema, lost []diff.FieldPair, budget *compat.Budget) (compat.Warning, error) {
	paths := make([]string, len(lost))
	for i, pair := range lost {
		paths[i] = pair.Path()
	}
	warning := compat.Warning{
		ID:      fieldLost.ID,
		Path:    paths[0],
		Message: fmt.Sprintf("The %s reads %s, which the new schema no longer writes.", c.Label, phrase.Clip(phrase.List(paths, "and"), 500)),
	}
	if fallback := lost[0].Before.Default; fallback != "" {
		warning.Message += fmt.Sprintf(" It will get the default %.200s for %s in every new record.", fallback, paths[0])
	}
	explainer, ok := schema.(compat.Explainer)
	if !ok {
		return warning, nil
	}
	risks, err := explainer.Warn(compat.Comparison{Old: c.Schema, Direction: compat.OldReadsNew, Lenient: a.Lenient, Budget: budget})
	for _, risk := range risks {
		if risk.Example != nil && slices.Contains(paths, risk.Path) {
			warning.Example = risk.Example
			break
		}
	}
	return warning, err
}

// Warnings runs the checks of this package that a verdict has. It is for a registration that
// has passed, which makes no report.
func Warnings(ctx context.Context, verdict *check.Verdict, steps int) []compat.Warning {
	var warnings []compat.Warning
	for _, c := range verdict.Terms.Checks {
		if !slices.Contains(c.Rules, Unchecked) {
			continue
		}
		result, err := c.Run(ctx, verdict.Sent, compat.NewBudget(ctx, steps))
		warnings = append(warnings, result.Warnings...)
		if err != nil {
			message := fmt.Sprintf("The search for users whom the schema breaks was given up: %v.", err)
			warnings = append(warnings, compat.Warning{ID: Unchecked.ID, Message: message})
		}
	}
	return warnings
}
