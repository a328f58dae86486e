package plan

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/storage"
)

// promoteAction names a promotion in the history.
const promoteAction = "promote"

// Promotion is versions from another context or registry, its source. It differs from a
// manifest in that it may need several versions of a subject, and in that it has no settings:
// the target's rules judge it.
type Promotion struct {
	// Versions must list a version before any that refers to it.
	Versions []PromotedVersion `json:"versions"`
	// FailOnDrift and Message are those of a [Manifest].
	FailOnDrift bool   `json:"failOnDrift,omitzero"`
	Message     string `json:"message,omitempty"`
}

// PromotedVersion is a version under its name in the target. Its number, and those in its
// references, are the source's.
type PromotedVersion struct {
	Name    string `json:"name"`
	Version int32  `json:"version"`
	model.Content
	// Source is the schema as its author wrote it, if that was kept.
	Source *sources.Source `json:"source,omitzero"`
	// OnlyReferenced is set if any live version of the target that has the schema will do.
	// Otherwise the schema becomes the latest.
	OnlyReferenced bool `json:"onlyReferenced,omitzero"`
}

// MakePromotion is [Make] for a promotion, which takes the place of the job's manifest.
func MakePromotion(ctx context.Context, job Job, p Promotion) (Plan, error) {
	job.Manifest = Manifest{FailOnDrift: p.FailOnDrift, Message: p.Message}
	return rehearse(ctx, job, p.task())
}

// Promote is [Apply] for a promotion, which takes the place of the job's manifest.
func Promote(ctx context.Context, job Job, p Promotion) (Plan, error) {
	job.Manifest = Manifest{FailOnDrift: p.FailOnDrift, Message: p.Message}
	return commit(ctx, job, p.task())
}

func (p Promotion) task() task { return task{action: promoteAction, execute: p.execute} }

// execute is [run.execute] for a promotion.
func (p Promotion) execute(r *run, tx *registry.Tx) error {
	r.tx = tx
	r.outcomes = nil
	r.listed = map[registry.Subject]*outcome{}
	promoted := promotedVersions{}
	for _, version := range p.Versions {
		key := storage.VersionKey{Subject: registry.Qualify(r.Context, version.Name), Number: version.Version}
		if key.Subject.Name() == "" || promoted[key] != nil {
			return errcode.Unprocessable.Errorf(`Entry %d of the promotion needs a "name" and a "version" that no other has.`,
				len(r.outcomes)+1)
		}
		o := &outcome{PlannedSubject: PlannedSubject{Name: version.Name}, subject: r.resolve(version.Name)}
		if err := tx.Require(registry.Read, o.subject); err != nil {
			return err
		}
		r.outcomes = append(r.outcomes, o)
		r.listed[o.subject] = o
		if err := o.recordRefusal(r.promote(o, version, promoted)); err != nil {
			return err
		}
		promoted[key] = o
	}
	r.findLeftBehind()
	return nil
}

// promote brings one version into the target.
func (r *run) promote(o *outcome, version PromotedVersion, promoted promotedVersions) (err error) {
	content := version.Canonical()
	content.References, err = promoted.translate(o, registry.Qualify(r.Context, version.Name).Context(), content.References)
	if err != nil || o.Action == Blocked {
		return err
	}
	content.Metadata = withoutStamp(content.Metadata)
	o.anyVersionWillDo = version.OnlyReferenced
	if err := r.converge(o, DesiredSubject{Name: version.Name, Content: content}); err != nil {
		return err
	}
	// A version of the target that is only referred to keeps its own comments.
	if version.Source == nil || version.OnlyReferenced && o.Action != NewVersion {
		return nil
	}
	return r.copySource(o, *version.Source)
}

// promotedVersions has the outcome of each version so far, by its number in the source.
type promotedVersions map[storage.VersionKey]*outcome

// translate points references at the versions that their targets have become. If one of
// those was refused, the outcome becomes [Blocked].
func (p promotedVersions) translate(o *outcome, context string, references []model.Reference) ([]model.Reference, error) {
	var translated []model.Reference
	for _, reference := range references {
		named := registry.Qualify(context, reference.Subject)
		target := p[storage.VersionKey{Subject: named, Number: reference.Version}]
		if target == nil {
			return nil, errcode.Unprocessable.Errorf("The reference %.200q names version %d of %s, which must be listed before it.",
				reference.Name, reference.Version, registry.Describe(named))
		}
		o.follow(target)
		reference.Version = target.Version
		if registry.Qualify(o.subject.Context(), reference.Subject) != target.subject { // The target has an alias for either.
			reference.Subject = fmt.Sprintf(":%s:%s", target.subject.Context(), target.subject.Name())
		}
		translated = append(translated, reference)
	}
	return translated, nil
}
