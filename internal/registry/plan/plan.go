// Package plan brings a registry to the state that a manifest describes.
//
// [Make] and [Apply] run the same function, the one as a rehearsal and the other
// as a write, so a plan cannot pass where the apply fails for any reason but a
// later change or a missing grant. The function goes on past a refusal, to report
// on every subject; an apply then throws all of it away.
//
// A manifest says what the latest version should be, and leaves alone what it
// does not mention. Diffs and explanations are made after the view has ended.
package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// applyAction names an apply in the history, which is how drift is told from it.
const applyAction = "apply"

// Job is a manifest with the place where it is to be carried out.
type Job struct {
	Manifest
	Registry *registry.Registry
	// Context is that of the names that have none of their own.
	Context string
	Explain check.Options
}

// Make finds out what an apply would do. It needs only the permission to read, so
// that a pull request's job can hold a harmless key, and notes the grants that
// its caller would lack for the apply.
func Make(ctx context.Context, job Job) (Plan, error) {
	r := run{Job: job, caller: registry.CallerOf(ctx)}
	if r.caller.Grants != nil {
		ctx = registry.WithCaller(ctx, registry.Caller{Name: r.caller.Name, Grants: asIfGranted{r.caller.Grants}})
	}
	if _, err := job.Registry.DryRun(ctx, r.carryOut); err != nil {
		return Plan{}, err
	}
	plan := r.report(ctx)
	for i := range plan.Subjects {
		if s := &plan.Subjects[i]; s.Action == NewVersion {
			s.ID = nil
		}
	}
	return plan, ctx.Err()
}

// asIfGranted allows everything on what its grants let one read. It must never
// be used for a write.
type asIfGranted struct{ registry.Grants }

func (g asIfGranted) Allows(_ registry.Permission, subject registry.Subject) bool {
	return g.Grants.Allows(registry.Read, subject)
}

// Apply makes all that a plan shows as one change, or nothing. If a subject is
// refused the error is an [errcode.Conflict], and [Make] has the details.
func Apply(ctx context.Context, job Job) (Plan, error) {
	if err := history.CheckMessage(job.Message); err != nil {
		return Plan{}, err
	}
	r := run{Job: job, caller: registry.CallerOf(ctx)}
	intent := registry.Intent{Action: applyAction, Message: strings.TrimSpace(job.Message), Lane: applyAction}
	revision, err := job.Registry.Write(ctx, intent, func(tx *registry.Tx) error {
		if err := r.carryOut(tx); err != nil {
			return err
		}
		return r.objection()
	})
	if err != nil {
		return Plan{}, err
	}
	plan := r.report(ctx)
	plan.Revision = revision
	return plan, nil
}

// run is a job being carried out. Each call of carryOut starts it afresh.
type run struct {
	Job
	caller registry.Caller

	tx       *registry.Tx
	outcomes []*outcome
	listed   map[registry.Subject]*outcome
}

// outcome is what happened to one subject, with what it takes to explain it.
type outcome struct {
	PlannedSubject
	subject registry.Subject
	refusal error
	verdict *check.Verdict
	// previous is the latest version before the run and before its parse, if any.
	previous *registry.Version
	before   compat.Schema
}

func (r *run) carryOut(tx *registry.Tx) error {
	r.tx, r.outcomes, r.listed = tx, nil, make(map[registry.Subject]*outcome, len(r.Subjects))
	for _, desired := range r.Subjects {
		if err := r.list(desired.Name); err != nil {
			return err
		}
	}
	for i, desired := range r.Subjects {
		if err := r.outcomes[i].settle(r.converge(r.outcomes[i], desired)); err != nil {
			return err
		}
	}
	if err := r.prune(); err != nil {
		return err
	}
	r.findLeftBehind()
	return nil
}

func (r *run) list(name string) error {
	if name == "" {
		return errcode.Unprocessable.Errorf(`Subject %d of the manifest has no "name".`, len(r.outcomes)+1)
	}
	subject := registry.Qualify(r.Context, name)
	if _, live := r.tx.Records.Subject(subject); !live { // An alias may hide versions of its own, which an export lists.
		subject = r.tx.Resolve(string(subject))
	}
	if err := r.tx.Require(registry.Read, subject); err != nil {
		return err
	}
	if other := r.listed[subject]; other != nil {
		return errcode.Unprocessable.Errorf("The manifest lists %s twice, as %.300q and as %.300q. Keep one.", registry.Describe(subject), other.Name, name)
	}
	r.listed[subject] = &outcome{PlannedSubject: PlannedSubject{Name: name}, subject: subject}
	r.outcomes = append(r.outcomes, r.listed[subject])
	return nil
}

// settle takes a refusal as the subject's outcome, and passes any other error on.
func (o *outcome) settle(err error) error {
	if errcode.Of(err) == 0 {
		return err
	}
	o.Action, o.refusal = Refused, err
	return nil
}

// noteGrant says that the caller could not do what a plan has just rehearsed.
func (r *run) noteGrant(o *outcome, permission registry.Permission) {
	if !r.caller.Allows(permission, o.subject) {
		o.Notes = append(o.Notes, fmt.Sprintf("Applying this needs the grant %q, which %.80q lacks.", permission, r.caller.Name))
	}
}

// objection is why an apply must not be committed.
func (r *run) objection() error {
	for _, o := range r.outcomes {
		switch {
		case errcode.Of(o.refusal) == errcode.Forbidden:
			return o.refusal
		case o.refusal != nil:
			return errcode.Conflict.Errorf("Nothing was applied, because %s is refused: %.1000s A plan explains every refusal.",
				registry.Describe(o.subject), history.Reason(o.refusal))
		case r.FailOnDrift && len(o.Drift) > 0:
			return errcode.Conflict.Errorf("Nothing was applied, because %s has drifted: %s.", registry.Describe(o.subject), o.Drift[0])
		}
	}
	return nil
}

func (r *run) report(ctx context.Context) Plan {
	plan := Plan{Subjects: make([]PlannedSubject, len(r.outcomes))}
	for i, o := range r.outcomes {
		o.explain(ctx, r.Explain)
		plan.Subjects[i] = o.PlannedSubject
		plan.Changed = plan.Changed || o.Action != Unchanged && o.Action != Drifted
		plan.Refused = plan.Refused || o.refusal != nil
		plan.Drifted = plan.Drifted || len(o.Drift) > 0
	}
	return plan
}

func (o *outcome) explain(ctx context.Context, options check.Options) {
	if o.refusal != nil && (o.verdict == nil || o.verdict.Compatible()) {
		o.Reason, o.Line = o.refusal.Error(), faultyLine(o.refusal)
	}
	if o.verdict == nil {
		return
	}
	if report := o.verdict.Report(ctx, options); !report.Compatible || len(report.Warnings)+len(report.Notes) > 0 {
		o.Report = &report
	}
	if o.before != nil {
		o.Differences = append(diff.Schemas(o.before, o.verdict.Sent), diff.Contracts(o.previous.Content, o.verdict.Content)...)
	}
}

func faultyLine(err error) int {
	if fault, ok := errors.AsType[*compat.ParseError](err); ok && fault.Import == "" {
		return fault.Position.Line
	}
	return 0
}
