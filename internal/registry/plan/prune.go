package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// prune soft-deletes the subjects that the manifest owns and does not list.
func (r *run) prune() error {
	if r.MaxPrune <= 0 {
		return nil
	}
	var unwanted map[registry.Subject]bool
	if len(r.Owns) > 0 {
		unwanted = r.unlistedByPattern()
	} else {
		unwanted = r.unlistedByHistory()
	}
	subjects := slices.Sorted(maps.Keys(unwanted))
	if len(subjects) > int(r.MaxPrune) {
		return errcode.Unprocessable.Errorf("Pruning would delete %d subjects, starting with %.300q, and the limit is %d. "+
			`Narrow the manifest's "owns", or raise --max-prune.`, len(subjects), subjects[0], r.MaxPrune)
	}
	// A subject cannot be deleted while another refers to it, so its referrers go first.
	referrersFirst, _ := refs.Sort(subjects, func(subject registry.Subject) []registry.Subject {
		return r.referrersAmong(unwanted, subject)
	})
	for _, subject := range referrersFirst {
		if err := r.delete(subject); err != nil {
			return err
		}
	}
	return nil
}

// referrersAmong lists the candidates that refer to any version of a subject.
func (r *run) referrersAmong(candidates map[registry.Subject]bool, subject registry.Subject) []registry.Subject {
	var referrers []registry.Subject
	for _, version := range slices.Collect(r.tx.Records.Versions(subject)) {
		for referrer := range r.tx.Records.Referrers(version.VersionKey) {
			if candidates[referrer.Subject] {
				referrers = append(referrers, referrer.Subject)
			}
		}
	}
	return referrers
}

func (r *run) delete(subject registry.Subject) error {
	o := &outcome{PlannedSubject: PlannedSubject{Name: string(subject), Action: Delete}, subject: subject}
	r.outcomes = append(r.outcomes, o)
	r.noteMissingGrant(o, registry.Delete)
	for _, floor := range (policy.Floors{}).Of(r.tx.View, subject) {
		r.noteMissingFloorGrant(o, floor.Scope)
	}
	_, err := r.tx.DeleteSubject(subject)
	if errcode.RemedyOf(err) == errcode.RemoveAnyway {
		o.Notes = append(o.Notes, "Add --force to delete it anyway.")
	}
	return o.recordRefusal(err)
}

// unlistedByPattern finds the live subjects that match the manifest's "owns" and that it
// does not list.
func (r *run) unlistedByPattern() map[registry.Subject]bool {
	found := map[registry.Subject]bool{}
	for _, pattern := range r.Owns {
		start, isPrefix := strings.CutSuffix(pattern, "*")
		// A pattern for all contexts is narrowed if the manifest is applied to one context.
		// Otherwise it would prune the subjects that the manifest was exported from.
		name, anyContext := strings.CutPrefix(start, registry.AnyContext)
		if !anyContext || r.Context != storage.DefaultContext {
			start = string(registry.Qualify(r.Context, name))
		}
		for subject := range r.tx.Subjects(registry.Prefix(start), registry.LiveOnly) {
			isExact := string(subject) == start || registry.AnyContext+subject.Name() == start
			if (isPrefix || isExact) && r.listed[subject] == nil {
				found[subject] = true
			}
		}
	}
	return found
}

// unlistedByHistory serves a manifest without "owns". In the contexts of the manifest's
// subjects, it finds the unlisted live ones that only the caller's applies have written.
func (r *run) unlistedByHistory() map[registry.Subject]bool {
	contexts := map[registry.Subject]bool{}
	for subject := range r.listed {
		contexts[registry.ContextScope(subject)] = true
	}
	found := map[registry.Subject]bool{}
	byCaller := map[uint64]bool{}
	for context := range contexts {
		for subject := range r.tx.Subjects(registry.Prefix(context), registry.LiveOnly) {
			if r.listed[subject] == nil && r.appliedByCaller(subject, byCaller) {
				found[subject] = true
			}
		}
	}
	return found
}

// appliedByCaller reports whether nothing but the caller's applies and undos has touched
// a subject's versions. byCaller caches the answer for each revision.
func (r *run) appliedByCaller(subject registry.Subject, byCaller map[uint64]bool) bool {
	for _, revision := range r.tx.Records.Touched(storage.KindVersion.Key(string(subject))) {
		if _, cached := byCaller[revision]; !cached {
			change, _ := r.tx.Records.Change(revision)
			isApplyOrUndo := change.Action == applyAction || change.Action == history.UndoAction
			byCaller[revision] = isApplyOrUndo && change.Actor == r.caller.Name
		}
		if !byCaller[revision] {
			return false
		}
	}
	return true
}
