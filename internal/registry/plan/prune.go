package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// prune soft-deletes the subjects that the manifest owns and does not list.
func (r *run) prune() error {
	if r.MaxPrune <= 0 {
		return nil
	}
	doomed := r.owned()
	maps.DeleteFunc(doomed, func(subject registry.Subject, _ bool) bool { return r.listed[subject] != nil })
	subjects := slices.Sorted(maps.Keys(doomed))
	if len(subjects) > int(r.MaxPrune) {
		return errcode.Unprocessable.Errorf(`Pruning would delete %d subjects, starting with %.300q, and the limit is %d. Narrow the manifest's "owns", or raise --max-prune.`,
			len(subjects), subjects[0], r.MaxPrune)
	}
	// A subject is deleted after those of them that refer to it.
	ordered, _ := refs.Sort(subjects, func(subject registry.Subject) (referrers []registry.Subject) {
		for _, version := range slices.Collect(r.tx.Records.Versions(subject)) {
			for referrer := range r.tx.Records.Referrers(version.VersionKey) {
				if doomed[referrer.Subject] {
					referrers = append(referrers, referrer.Subject)
				}
			}
		}
		return referrers
	})
	for _, subject := range ordered {
		if err := r.delete(subject); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) delete(subject registry.Subject) error {
	o := &outcome{PlannedSubject: PlannedSubject{Name: string(subject), Action: Delete}, subject: subject}
	r.outcomes = append(r.outcomes, o)
	r.noteGrant(o, registry.Delete)
	_, err := r.tx.DeleteSubject(subject)
	return o.settle(err)
}

// owned is the live subjects that the manifest claims. One that claims none by
// name owns only what its caller's applies alone have made, in its own contexts.
func (r *run) owned() map[registry.Subject]bool {
	owned := map[registry.Subject]bool{}
	for _, pattern := range r.Owns {
		start, open := strings.CutSuffix(pattern, "*")
		// A manifest that is moved into a context no longer lists the subjects
		// that it was exported from, and must not prune them.
		if rest, everywhere := strings.CutPrefix(start, registry.AnyContext); !everywhere || r.Context != storage.DefaultContext {
			start = string(registry.Qualify(r.Context, rest))
		}
		for subject := range r.tx.Subjects(registry.Prefix(start), registry.LiveOnly) {
			if open || string(subject) == start || registry.AnyContext+subject.Name() == start {
				owned[subject] = true
			}
		}
	}
	if len(r.Owns) > 0 {
		return owned
	}
	contexts, ours := map[registry.Subject]bool{}, map[uint64]bool{}
	for subject := range r.listed {
		contexts[registry.ContextScope(subject)] = true
	}
	for context := range contexts {
		for subject := range r.tx.Subjects(registry.Prefix(context), registry.LiveOnly) {
			if r.listed[subject] == nil && r.appliedByCaller(subject, ours) {
				owned[subject] = true
			}
		}
	}
	return owned
}

// appliedByCaller reports whether nothing but the caller's applies and undos has
// touched a subject's versions. It remembers its verdict on each revision in ours.
func (r *run) appliedByCaller(subject registry.Subject, ours map[uint64]bool) bool {
	for _, revision := range r.tx.Records.Touched(storage.KindVersion.Key(string(subject))) {
		if _, known := ours[revision]; !known {
			change, _ := r.tx.Records.Change(revision)
			ours[revision] = change.Actor == r.caller.Name && (change.Action == applyAction || change.Action == history.UndoAction)
		}
		if !ours[revision] {
			return false
		}
	}
	return true
}
