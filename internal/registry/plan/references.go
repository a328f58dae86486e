package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// pinReferences gives a version number to each reference that follows its subject. If the
// manifest lists that subject and it was refused, the outcome becomes [Blocked].
func (r *run) pinReferences(o *outcome, references []model.Reference) ([]model.Reference, error) {
	context := o.subject.Context()
	pinned := slices.Clone(references)
	for i, reference := range references {
		if reference.Version > 0 {
			continue
		}
		target := registry.Qualify(context, reference.Subject)
		if err := r.tx.Require(registry.Read, target); err != nil {
			return nil, err
		}
		switch followed := r.listed[target]; {
		case followed == nil:
			// If the target has no version, the registration reports the missing "latest".
			latest, _ := r.tx.LatestRecord(target)
			pinned[i].Version = cmp.Or(latest.Number, registry.Latest)
		case followed.Action == "": // It has not had its turn yet.
			return nil, errcode.Unprocessable.Errorf("The reference %.200q follows %s, which must be listed before it. "+
				"Reorder them, or give the reference a version.", reference.Name, registry.Describe(target))
		default:
			pinned[i].Version = followed.Version
			o.follow(followed)
		}
	}
	// References that differ only in order or spelling are no reason for a new version.
	if o.previous != nil && sameReferences(context, pinned, o.previous.References) {
		return o.previous.References, nil
	}
	return pinned, nil
}

// follow notes in both outcomes that a reference of o follows another subject.
func (o *outcome) follow(followed *outcome) {
	blocked := followed.Action == Refused || followed.Action == Blocked
	if blocked {
		o.Action = Blocked
		o.Reason = fmt.Sprintf("It refers to %s, which is %s, so it was not checked.",
			registry.Describe(followed.subject), followed.Action)
	}
	if !blocked && followed.Action != NewVersion {
		return
	}
	// A subject's references are pinned together, so a repeat can only be the last entry.
	count := len(followed.Affects)
	if count == 0 || followed.Affects[count-1] != o.Name {
		followed.Affects = append(followed.Affects, o.Name)
	}
}

func sameReferences(context string, a, b []model.Reference) bool {
	return slices.Equal(canonicalReferences(context, a), canonicalReferences(context, b))
}

// canonicalReferences qualifies the subjects of references, and sorts them by name.
func canonicalReferences(context string, references []model.Reference) []model.Reference {
	references = slices.Clone(references)
	for i := range references {
		references[i].Subject = string(registry.Qualify(context, references[i].Subject))
	}
	slices.SortStableFunc(references, func(a, b model.Reference) int { return cmp.Compare(a.Name, b.Name) })
	return references
}

// findLeftBehind lists, for each new version, the subjects whose latest version still
// refers to the previous one.
func (r *run) findLeftBehind() {
	for _, o := range r.outcomes {
		if o.Action != NewVersion || o.previous == nil {
			continue
		}
		for referrer := range r.tx.Records.Referrers(o.previous.VersionKey) {
			if r.failed(referrer.Subject) {
				continue // The plan reports that subject already.
			}
			latest, _ := r.tx.LatestRecord(referrer.Subject)
			if latest.Number == referrer.Number && r.tx.Allows(registry.Read, referrer.Subject) {
				o.LeftBehind = append(o.LeftBehind, string(referrer.Subject))
			}
		}
		slices.Sort(o.LeftBehind)
	}
}

// failed reports whether the manifest lists a subject that was refused or blocked.
func (r *run) failed(subject registry.Subject) bool {
	o := r.listed[subject]
	return o != nil && (o.refusal != nil || o.Action == Blocked)
}
