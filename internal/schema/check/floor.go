package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

var belowFloor = compat.Rule{
	ID:  "BELOW_FLOOR",
	Why: "A policy sets a floor, which no setting of the subject lowers.",
	Fix: "Make the change compatible, or ask whoever may configure the floor's scope to force it.",
}

// judgeWithFloors judges a proposal by the subject's own settings and by each floor apart.
// One level for all would refuse too much: BACKWARD_TRANSITIVE above a floor of FORWARD
// is less than FULL_TRANSITIVE.
func judgeWithFloors(ctx context.Context, source Floored, own standard, proposal Proposal, steps int) (*Verdict, error) {
	floors, err := source.Floors()
	if err != nil {
		return nil, err
	}
	if len(floors) == 0 {
		return own.judge(ctx, source, proposal, steps)
	}
	standards := []standard{own.refusing(floors)}
	for _, floor := range floors {
		standards = append(standards, floorStandard(source, floor.Floor))
	}
	verdicts := make([]*Verdict, len(standards))
	for i, s := range standards {
		verdicts[i], err = s.judge(ctx, source, proposal, steps)
		if err != nil {
			return nil, err
		}
	}
	return combine(verdicts, floors), nil
}

// refusing adds the warnings of some floors to those that a standard refuses. Its level may
// give warnings that a floor's does not.
func (s standard) refusing(floors []model.ScopedFloor) standard {
	demand := func(v *Verdict) error {
		for _, floor := range floors {
			v.Terms.Refuse = append(v.Terms.Refuse, floor.Refuse...)
		}
		return s.demand(v)
	}
	return standard{config: s.config, demand: demand, isOwn: s.isOwn}
}

// floorStandard takes nothing from the subject's config, so no setting there can weaken it.
func floorStandard(source Floored, floor model.Floor) standard {
	config := model.Config{Level: cmp.Or(floor.Level, compat.None)}
	if floor.Lenient {
		config.Policy = new("LENIENT")
	}
	demand := func(v *Verdict) error {
		return source.Enforce(model.Policy{Refuse: floor.Refuse, Tables: floor.Tables}, &v.Terms)
	}
	return standard{config: config, demand: demand}
}

// combine makes one verdict of the subject's own and those of its floors, in that order.
func combine(verdicts []*Verdict, floors []model.ScopedFloor) *Verdict {
	var objections []compat.Finding
	for _, v := range verdicts {
		objections = appendUnseen(objections, v.Objections)
	}
	var breached []model.ScopedFloor
	for i, floor := range floors {
		if v := verdicts[1+i]; !v.Compatible() {
			breached = append(breached, floor)
			objections = append(objections, floorObjection(floor, v))
		}
	}
	// The lead is the refusal that checks the most directions, since its fixes suit the others too.
	rank := func(v *Verdict) int { return min(len(v.Findings), 1) * len(v.Config.Level.Directions()) }
	lead := slices.MaxFunc(verdicts, func(a, b *Verdict) int { return cmp.Compare(rank(a), rank(b)) })
	lead.Objections = objections
	lead.Breached = breached
	lead.others = slices.DeleteFunc(verdicts, func(v *Verdict) bool { return v == lead })
	return lead
}

// appendUnseen adds the findings that a list does not have yet, in the same words at the same place.
func appendUnseen(list, more []compat.Finding) []compat.Finding {
	type key struct{ path, message string }
	seen := map[key]bool{}
	for _, f := range list {
		seen[key{path: f.Path, message: f.Message}] = true
	}
	for _, f := range more {
		if !seen[key{path: f.Path, message: f.Message}] {
			list = append(list, f)
		}
	}
	return list
}

// floorObjection names a floor, and the parts of it that its verdict refuses the schema by.
func floorObjection(floor model.ScopedFloor, v *Verdict) compat.Finding {
	var demands []string
	if len(v.Findings) > 0 {
		demands = append(demands, "demands the level "+string(floor.Level))
	}
	for _, objection := range v.Objections {
		demand := "refuses " + objection.ErrorType
		if !v.Terms.refuses(objection.ErrorType) {
			demand = "demands that tables in " + phrase.List(floor.Tables, "and") + " can take the schema"
		}
		if !slices.Contains(demands, demand) {
			demands = append(demands, demand)
		}
	}
	name := "The policy's floor"
	if floor.Scope != "" {
		name = fmt.Sprintf("The floor of the policy for %.300q", floor.Scope)
	}
	message := fmt.Sprintf("%s %s, whatever the subject's own settings are.", name, phrase.List(demands, "and"))
	return compat.Finding{ErrorType: belowFloor.ID, Message: message}
}
