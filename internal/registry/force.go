package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

const maxReasonBytes = 4 << 10

// Force asks for a deliberate break: a registration that passes although its verdict refuses
// it. It needs the permission to configure the subject, and the scope of each floor in the way.
type Force struct {
	// Reason goes into the history.
	Reason string
	// Digest, if set, limits the force to the proposal with that [check.Proposal.Digest].
	Digest string
}

// validateForce comes before the search for the schema, so that a caller who may not force
// learns so at once, and not on the day of a break. A force with a digest stays in its
// manifest after use, and so needs the permission only when it takes effect.
func (r *registration) validateForce() error {
	switch {
	case r.Force == nil:
		return nil
	case len(r.Force.Reason) > maxReasonBytes:
		return errcode.Unprocessable.Errorf(
			"The reason has %d bytes, over the limit of %d. Shorten it.", len(r.Force.Reason), maxReasonBytes)
	case r.Force.Digest == "":
		return r.tx.Require(Configure, r.subject)
	}
	return nil
}

// forced reports whether the request's force is for this proposal.
func (r *registration) forced() bool {
	return r.Force != nil && (r.Force.Digest == "" || r.Force.Digest == r.proposal.Digest())
}

// forceRefused lets a forced proposal past the verdict that refuses it, or returns the refusal.
func (r *registration) forceRefused() error {
	if !r.forced() || !r.verdict.Forcible() {
		return &Refusal{Subject: r.subject, Verdict: r.verdict}
	}
	return r.force(r.verdict.Breached, r.verdict.AllFindings())
}

// forceUnjudged lets a forced proposal past a comparison that failed, because it was too costly
// or an earlier version is invalid. The checks that need no comparison still apply.
func (r *registration) forceUnjudged(source *storedSubject, failure error) (err error) {
	floors := source.floors
	source.floors = nil
	source.config.Level = compat.None
	r.verdict, err = source.judge(r.proposal)
	if err != nil {
		return err
	}
	if !r.verdict.Forcible() {
		return &Refusal{Subject: r.subject, Verdict: r.verdict}
	}
	unchecked := compat.Finding{Message: "The schema could not be compared: " + failure.Error()}
	return r.force(floors, slices.Insert(r.verdict.AllFindings(), 0, unchecked))
}

// force checks that the caller may pass some floors, and notes the break for [registration.store].
func (r *registration) force(floors []model.ScopedFloor, findings []compat.Finding) error {
	if err := r.tx.Require(Configure, r.subject); err != nil {
		return err
	}
	for _, floor := range floors {
		if err := r.tx.RequireFloor(floor, "force a schema below it"); err != nil {
			return err
		}
	}
	record := breakRecord(r.tx, strings.TrimSpace(r.Force.Reason), r.config.InForce().Level, findings)
	r.broken = &record
	return nil
}

// MayForce reports whether a verdict refuses a schema, and the caller could register it as a deliberate break.
func (v *View) MayForce(subject Subject, verdict *check.Verdict) bool {
	refused := len(verdict.AllFindings()) > 0
	granted := v.Allows(Write, subject) && v.Allows(Configure, subject)
	binds := func(floor model.ScopedFloor) bool { return !v.Allows(Configure, Subject(floor.Scope)) }
	return refused && granted && verdict.Forcible() && !slices.ContainsFunc(verdict.Breached, binds) && v.RequireWritable(subject) == nil
}

// RequireFloor gives [errcode.Forbidden] unless the caller may configure a floor's scope.
// action says what was tried. Like every denial, the message starts with the words that ksqlDB knows.
func (v *View) RequireFloor(floor model.ScopedFloor, action string) error {
	if v.Allows(Configure, Subject(floor.Scope)) {
		return nil
	}
	return errcode.Forbidden.Errorf("User is denied operation %s on %.300q, whose policy sets the floor %s. "+
		"Only someone with that grant may %s.", Configure, floor.Scope, describeFloor(floor.Floor), action)
}

// describeFloor lists a floor's demands, as in "BACKWARD, time-unit-changed, iceberg".
func describeFloor(floor model.Floor) string {
	demands := slices.Concat(floor.Refuse, floor.Tables)
	if floor.Level != "" {
		demands = slices.Insert(demands, 0, string(floor.Level))
	}
	return fmt.Sprintf("%.300s", strings.Join(demands, ", "))
}

// WasForced reports whether a version was registered as a deliberate break.
func (v *View) WasForced(version storage.VersionKey) bool {
	_, ok := v.Records.Get(breakKey(version))
	return ok
}
