package check

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// DefaultSteps is the work budget of a check, and of each part of a report.
const DefaultSteps = 5_000_000

// Comparison is what comparing a schema with earlier versions found.
type Comparison struct {
	// History has the versions that the level covers, or the latest at level NONE.
	// Its budget is unset.
	History  compat.History
	Findings []compat.Finding
}

// Verdict is the judgement of a new schema.
type Verdict struct {
	Proposal
	Config model.Config
	// Reported is that of the [Source]. Without it, a demand can skip what only gives warnings.
	Reported bool
	// The findings in Comparison are the format's reasons to refuse the schema.
	Comparison
	// Terms are what the schema must pass beyond its format's rules, and
	// Objections are the findings that come from them.
	Terms      Terms
	Objections []compat.Finding
	// gaps are notes on the versions that the comparison or the search for warnings does not see.
	gaps []string
	// pastUnread is set if there are earlier versions and none was searched for reused numbers.
	pastUnread bool

	// Breached lists the floors that refuse the schema. Each has an objection that names it.
	Breached []model.ScopedFloor
	// A subject's own settings and each of its floors give a verdict. This is the one that
	// explains a refusal best, and others are the rest.
	others []*Verdict

	// demanded is the part of the terms that the source asked for, and older holds the versions
	// that the search for warnings has read. A route needs them to judge its later steps.
	demanded Terms
	older    []compat.Version
}

func (v *Verdict) addGap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(v.gaps, gap) {
		v.gaps = append(v.gaps, gap)
	}
}

// Compatible reports whether neither the format nor the terms have a finding.
func (v *Verdict) Compatible() bool { return len(v.Findings)+len(v.Objections) == 0 }

// newCase gives what the verdict was reached from, with a fresh work budget.
func (v *Verdict) newCase(ctx context.Context, steps int) Case {
	return v.caseWith(newBudget(ctx, steps))
}

func (v *Verdict) caseWith(budget *compat.Budget) Case {
	c := Case{Schema: v.Sent, History: v.History, Normalize: v.Normalized, Terms: v.Terms}
	c.History.Budget = budget
	for _, other := range v.others {
		c.others = append(c.others, other.caseWith(budget))
	}
	return c
}

func newBudget(ctx context.Context, steps int) *compat.Budget {
	return compat.NewBudget(ctx, cmp.Or(steps, DefaultSteps))
}

// Judge gives the verdict on a proposal for a subject. A refusal is a verdict and not an
// error. The error wraps [compat.ErrBudget] if the work exceeds steps, where 0 stands
// for [DefaultSteps].
func Judge(ctx context.Context, source Source, proposal Proposal, steps int) (*Verdict, error) {
	own := standard{config: source.Config(), demand: source.Demand, isOwn: true}
	if floored, ok := source.(Floored); ok {
		return judgeWithFloors(ctx, floored, own, proposal, steps)
	}
	return own.judge(ctx, source, proposal, steps)
}

// standard is what a proposal is held to: a subject's own settings, or one of its floors.
type standard struct {
	config model.Config
	demand func(*Verdict) error
	isOwn  bool
}

// judge applies the standard to the versions of a source.
func (s standard) judge(ctx context.Context, source Source, proposal Proposal, steps int) (*Verdict, error) {
	verdict := &Verdict{Proposal: proposal, Config: s.config.InForce(), Reported: source.Reported()}
	covered, err := Covered(verdict.Config, proposal.Metadata, source.Versions())
	if err != nil {
		return nil, err
	}
	if checkpointed, ok := source.(Checkpointed); ok && s.isOwn && len(covered) > 1 {
		covered = verdict.stopAt(checkpointed.Checkpoint(), covered)
	}

	key := verdict.key(source, covered)
	verdict.Comparison, err = remember(source, key, func() (Comparison, error) {
		return compare(proposal.Schema, covered, verdict.Config, newBudget(ctx, steps))
	})
	if err != nil {
		return nil, err
	}

	if err := verdict.gatherTerms(source, s.demand); err != nil {
		return nil, err
	}
	if !verdict.Terms.canRefuse() {
		return verdict, nil
	}
	objections, err := remember(source, slices.Concat(key, verdict.Terms.key()), func() (Comparison, error) {
		result, err := verdict.newCase(ctx, steps).Objections(ctx)
		return Comparison{Findings: result.Findings}, err
	})
	if err != nil {
		return nil, err
	}
	verdict.Objections = objections.Findings
	return verdict, nil
}

// stopAt leaves out the versions before a checkpoint, though never the newest, and says so in a note.
func (v *Verdict) stopAt(checkpoint int32, newestFirst []Earlier) []Earlier {
	for i, version := range newestFirst {
		if i > 0 && version.Number() < checkpoint {
			v.addGap("Version %d is the subject's checkpoint, so its level does not compare with those before it.", checkpoint)
			return newestFirst[:i]
		}
	}
	return newestFirst
}

// Covered picks the versions that a config compares a schema with: those in the
// schema's compatibility group, or only the newest of them unless the level is
// transitive.
func Covered(config model.Config, metadata *model.Metadata, newestFirst iter.Seq2[Earlier, error]) ([]Earlier, error) {
	var covered []Earlier
	for version, err := range inGroup(config, metadata, newestFirst) {
		if err != nil {
			return nil, err
		}
		covered = append(covered, version)
		if !config.Level.Transitive() {
			break
		}
	}
	return covered, nil
}

// inGroup leaves out the versions that are in another compatibility group than a schema
// with this metadata.
func inGroup(config model.Config, metadata *model.Metadata, versions iter.Seq2[Earlier, error]) iter.Seq2[Earlier, error] {
	if config.Group == nil {
		return versions
	}
	return func(yield func(Earlier, error) bool) {
		for version, err := range versions {
			var theirs *model.Metadata
			if err == nil {
				theirs, err = version.Metadata()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if config.SameGroup(metadata, theirs) && !yield(version, nil) {
				return
			}
		}
	}
}

// first is the first of some versions, or nil if there are none.
func first(versions iter.Seq2[Earlier, error]) (Earlier, error) {
	for version, err := range versions {
		return version, err
	}
	return nil, nil
}

// compare parses the covered versions and applies the format's rules. It is the expensive
// part of a verdict.
func compare(schema compat.Schema, covered []Earlier, config model.Config, budget *compat.Budget) (Comparison, error) {
	history := compat.History{Level: config.Level, Lenient: config.Lenient()}
	for _, version := range covered {
		old, err := version.Parse()
		unparsable := errcode.Of(err) != 0
		if unparsable && config.Level == compat.None {
			// NONE needs the version only for warnings, and must accept a schema whatever came before.
			continue
		}
		if err != nil {
			return Comparison{}, err
		}
		history.Versions = append(history.Versions, compat.Version{Number: int(version.Number()), Schema: old})
	}
	budgeted := history
	budgeted.Budget = budget
	findings, err := compat.Check(schema, budgeted)
	return Comparison{History: history, Findings: findings}, err
}

// gatherTerms collects the demands of the config, the policy and the contract.
func (v *Verdict) gatherTerms(source Source, demand func(*Verdict) error) error {
	if err := demand(v); err != nil {
		return err
	}
	v.demanded = Terms{Checks: slices.Clone(v.Terms.Checks), Refuse: v.Terms.Refuse}
	if model.Or(v.Config.ValidateFields, false) {
		reserved, err := reservedNames(v.Metadata, source.Versions())
		if err != nil {
			return err
		}
		v.Terms.Checks = slices.Insert(v.Terms.Checks, 0, reserved)
	}
	v.Terms.Checks = append(v.Terms.Checks, ruleChecks(v.RuleSet, v.History)...)
	return past{verdict: v, source: source}.gatherChecks()
}

// key lists all that the verdict's comparison depends on. It is nil unless the
// source is a [Memo].
func (v *Verdict) key(source Source, covered []Earlier) []string {
	memo, ok := source.(Memo)
	if !ok {
		return nil
	}
	parts := []string{
		string(v.Key[:]),
		string(v.Config.Level),
		strconv.FormatBool(v.Config.Lenient()),
		strconv.Itoa(len(covered)),
	}
	for _, version := range covered {
		key := memo.KeyOf(version)
		parts = append(parts, strconv.Itoa(int(version.Number())), string(key[:]))
	}
	return parts
}

// remember calls compute, through the source's cache if it has one.
func remember(source Source, key []string, compute func() (Comparison, error)) (Comparison, error) {
	if memo, ok := source.(Memo); ok {
		return memo.Remember(keyOf(key), compute)
	}
	return compute()
}
