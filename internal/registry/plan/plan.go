// Package plan brings a registry to the state that a manifest describes.
//
// [Make] and [Apply] run the same function, the one as a dry run and the other
// as a write, so a plan cannot pass where the apply fails for any reason but a
// later change or a missing grant. The function goes on past a refusal, to report
// on every subject; an apply then throws all of it away.
//
// A manifest says what the latest version should be, and leaves alone what it
// does not mention. Diffs and explanations are made after the transaction has ended,
// so that they hold up no other write.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// applyAction names an apply in the history, and so tells its changes from drift.
const applyAction = "apply"

// Job is a manifest with the registry that it is for.
type Job struct {
	Manifest
	Registry *registry.Registry
	// Context is the context of the subjects whose names do not give one.
	Context string
	Explain check.Options
}

// Make finds out what an apply would do. It needs only the permission to read, so
// that a pull request's job can hold a harmless key, and notes the grants that
// its caller would lack for the apply.
func Make(ctx context.Context, job Job) (Plan, error) { return rehearse(ctx, job, manifestTask()) }

// task is the work of a job: that of its manifest, or a promotion.
type task struct {
	// action names the change in the history.
	action  string
	execute func(*run, *registry.Tx) error
}

func manifestTask() task { return task{action: applyAction, execute: (*run).execute} }

// rehearse carries a task out as a dry run.
func rehearse(ctx context.Context, job Job, work task) (Plan, error) {
	r := run{Job: job, task: work, caller: registry.CallerOf(ctx)}
	if r.caller.Grants != nil {
		grants := asIfGranted{Grants: r.caller.Grants}
		ctx = registry.WithCaller(ctx, registry.Caller{Name: r.caller.Name, Grants: grants})
	}
	if _, err := job.Registry.DryRun(ctx, func(tx *registry.Tx) error { return work.execute(&r, tx) }); err != nil {
		return Plan{}, err
	}
	plan := r.report(ctx)
	for i := range plan.Subjects {
		if s := &plan.Subjects[i]; s.Action == NewVersion {
			s.ID = nil // Another write may take this id before the apply does.
		}
	}
	return plan, ctx.Err()
}

// asIfGranted gives every permission on the subjects that the real grants allow reading.
// It is for dry runs, and must never be used for a write.
type asIfGranted struct{ registry.Grants }

func (g asIfGranted) Allows(_ registry.Permission, subject registry.Subject) bool {
	return g.Grants.Allows(registry.Read, subject)
}

// Apply makes all that a plan shows as one change, or nothing. If a subject is
// refused the error is an [errcode.Conflict], and [Make] has the details.
func Apply(ctx context.Context, job Job) (Plan, error) { return commit(ctx, job, manifestTask()) }

// commit carries a task out as one change, or not at all.
func commit(ctx context.Context, job Job, work task) (Plan, error) {
	if err := history.CheckMessage(job.Message); err != nil {
		return Plan{}, err
	}
	r := run{Job: job, task: work, caller: registry.CallerOf(ctx)}
	intent := registry.Intent{Action: work.action, Message: strings.TrimSpace(job.Message), Lane: applyAction}
	var next uint64 // the number that clients will know the change by
	revision, err := job.Registry.Write(ctx, intent, func(tx *registry.Tx) error {
		next = tx.Records.PublicRevision(tx.Records.Revision() + 1)
		if err := work.execute(&r, tx); err != nil {
			return err
		}
		return r.checkApplicable()
	})
	if err != nil {
		return Plan{}, err
	}
	plan := r.report(ctx)
	if revision != 0 {
		plan.Revision = next
	}
	return plan, nil
}

// run is the state of a job in progress. A write runs its function more than once, so
// each call of execute starts afresh.
type run struct {
	Job
	task   task
	caller registry.Caller

	tx *registry.Tx
	// outcomes has the manifest's subjects in its order, then those to delete.
	outcomes []*outcome
	// listed has the outcomes of the manifest's subjects.
	listed map[registry.Subject]*outcome
}

// outcome is what happened to one subject, with what it takes to explain it.
type outcome struct {
	PlannedSubject
	subject registry.Subject
	// anyVersionWillDo is set if the desired schema need not be the latest.
	anyVersionWillDo bool
	refusal          error
	// verdict is nil unless a new schema was checked.
	verdict *check.Verdict
	// previous is the latest version before the run, or nil. previousSchema is its
	// parsed schema, if that is needed for a diff and can be parsed.
	previous       *registry.Version
	previousSchema compat.Schema
}

// execute makes the manifest's changes in tx. It records a refusal in the subject's
// outcome and goes on; its own error is about the manifest as a whole.
func (r *run) execute(tx *registry.Tx) error {
	r.tx = tx
	r.outcomes = nil
	r.listed = make(map[registry.Subject]*outcome, len(r.Subjects))
	for _, desired := range r.Subjects {
		if err := r.addSubject(desired.Name); err != nil {
			return err
		}
	}
	allowance := maxExcess + r.manifestBytes()
	for i, desired := range r.Subjects {
		o := r.outcomes[i]
		if err := o.recordRefusal(r.carryOut(o, desired)); err != nil {
			return err
		}
		if o.verdict == nil && o.previous != nil {
			o.previous.Content = model.Content{} // Only the diff of a new schema needs it.
		}
		allowance -= r.storedBytes(o)
		if allowance < 0 {
			return errTooMuchToCompare
		}
	}
	if err := r.declareConsumers(); err != nil {
		return err
	}
	if err := r.prune(); err != nil {
		return err
	}
	r.findLeftBehind()
	return nil
}

// addSubject resolves a name of the manifest, and gives its subject an empty outcome.
func (r *run) addSubject(name string) error {
	if name == "" {
		return errcode.Unprocessable.Errorf(`Subject %d of the manifest has no "name".`, len(r.outcomes)+1)
	}
	subject := r.resolve(name)
	if err := r.tx.Require(registry.Read, subject); err != nil {
		return err
	}
	if other := r.listed[subject]; other != nil {
		return errcode.Unprocessable.Errorf(
			"The manifest lists %s twice, as %.300q and as %.300q. Keep one.", registry.Describe(subject), other.Name, name)
	}
	o := &outcome{PlannedSubject: PlannedSubject{Name: name}, subject: subject}
	r.listed[subject] = o
	r.outcomes = append(r.outcomes, o)
	return nil
}

// resolve is the subject that a name stands for. A subject with an alias may still have versions
// of its own, which an export lists. So the alias is followed only if there are none.
func (r *run) resolve(name string) registry.Subject {
	subject := registry.Qualify(r.Context, name)
	if _, live := r.tx.Records.Subject(subject); live {
		return subject
	}
	return r.tx.Resolve(string(subject))
}

// recordRefusal makes an error with an error code the subject's outcome. It returns any
// other error, such as a cancellation.
func (o *outcome) recordRefusal(err error) error {
	if errcode.Of(err) == 0 {
		return err
	}
	o.Action = Refused
	o.refusal = err
	return nil
}

// noteMissingGrant adds a note if the caller lacks a permission that the apply will need.
func (r *run) noteMissingGrant(o *outcome, permission registry.Permission) {
	if !r.caller.Allows(permission, o.subject) {
		o.Notes = append(o.Notes, fmt.Sprintf("Applying this needs the grant %q, which %.80q lacks.", permission, r.caller.Name))
	}
}

// checkApplicable returns the first reason why an apply must not be committed.
func (r *run) checkApplicable() error {
	for _, o := range r.outcomes {
		switch {
		case errcode.Of(o.refusal) == errcode.Forbidden:
			return o.refusal
		case o.refusal != nil:
			return errcode.Conflict.Errorf("Nothing was applied, because %s is refused: %.1000s A plan explains every refusal.",
				registry.Describe(o.subject), history.Reason(o.refusal))
		case r.FailOnDrift && len(o.Drift) > 0:
			return errcode.Conflict.Errorf("Nothing was applied, because %s has drifted: %s.",
				registry.Describe(o.subject), o.Drift[0])
		}
	}
	return nil
}

func (r *run) report(ctx context.Context) Plan {
	plan := Plan{Subjects: make([]PlannedSubject, len(r.outcomes))}
	for i, o := range r.outcomes {
		o.explain(ctx, r.Explain)
		plan.Subjects[i] = o.PlannedSubject
		staysAsItIs := o.Action == Unchanged || o.Action == Drifted
		plan.Changed = plan.Changed || !staysAsItIs
		plan.Refused = plan.Refused || o.refusal != nil
		plan.Drifted = plan.Drifted || len(o.Drift) > 0
	}
	return plan
}

// explain fills in the reason, the report and the differences.
func (o *outcome) explain(ctx context.Context, options check.Options) {
	incompatible := errors.Is(o.refusal, errcode.Incompatible) // The report explains that refusal.
	if o.refusal != nil && !incompatible {
		o.Reason = o.refusal.Error()
		o.Line = errorLine(o.refusal)
	}
	if o.verdict == nil {
		return
	}
	report := o.verdict.Report(ctx, options)
	if o.Accepted != "" {
		report.Accept()
	}
	if !report.Compatible || len(report.Warnings) > 0 || len(report.Notes) > 0 {
		o.Report = &report
	}
	if o.previousSchema != nil {
		o.Differences = diff.Schemas(o.previousSchema, o.verdict.Sent)
		before, after := o.previous.Content, o.verdict.Content
		before.Metadata = withoutStamp(before.Metadata)
		after.Metadata = withoutStamp(after.Metadata)
		contract := diff.Contracts(before, after)
		o.Differences = append(o.Differences, contract...)
		o.OnlyFollows = o.Action == NewVersion && before.Text == after.Text && onlyReferencesMove(contract)
	}
}

func onlyReferencesMove(contract []diff.Difference) bool {
	isOther := func(d diff.Difference) bool { return d.Aspect != "reference" || d.Kind != diff.Changed }
	return len(contract) > 0 && !slices.ContainsFunc(contract, isOther)
}

// errorLine is the line of a parse error in the subject's own file, or 0.
func errorLine(err error) int {
	if invalid, ok := errors.AsType[*compat.ParseError](err); ok && invalid.Import == "" {
		return invalid.Position.Line
	}
	return 0
}
