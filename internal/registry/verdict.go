package registry

import (
	"cmp"
	"errors"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// CheckOptions tunes [View.Check].
type CheckOptions struct {
	// Against is the only version to compare with: a number or [Latest]. With 0
	// the level decides, as it does for a registration.
	Against   int32
	Normalize bool
	// IgnoreNormalizeConfig is that of a [Request].
	IgnoreNormalizeConfig bool
}

// Check judges a schema without writing it. Unlike registration, it inherits no
// contract and judges a schema that is already there like any other.
func (v *View) Check(subject Subject, content model.Content, o CheckOptions) (*check.Verdict, error) {
	if err := cmp.Or(v.Require(Read, subject), v.RequireLength(subject)); err != nil {
		return nil, err
	}
	source := v.source(subject)
	if o.Against != 0 {
		var only []storage.Version
		if record, ok := v.find(subject, o.Against, LiveOnly); ok {
			only = append(only, record)
		} else if o.Against != Latest {
			return nil, versionNotFound(subject, o.Against)
		}
		source.records = slices.Values(only)
	}
	content = content.Canonical()
	how := parsingFor(source.config, o.Normalize, o.IgnoreNormalizeConfig)
	proposal, err := v.propose(subject.Context(), content, how)
	if err != nil {
		return nil, err
	}
	verdict, err := source.judge(proposal)
	if err != nil || len(verdict.Objections) == 0 {
		return verdict, err
	}

	// A registration applies no policy to an import or to a schema that is already
	// there. A check of those must agree, so it is repeated without the policy.
	present, err := v.lookupIn(subject, content, how, LiveOnly)
	if present == nil && !v.EffectiveMode(subject).Imports() {
		return verdict, err
	}
	source.dropPolicies()
	return source.judge(proposal)
}

// Recheck judges a stored version as if it were registered now, against those of
// the earlier live versions that the level covers and the filter picks. It checks
// no permission.
func (v *View) Recheck(record storage.Version, against func(earlier int32) bool) ([]compat.Finding, error) {
	version, err := v.Load(record)
	if err != nil {
		return nil, err
	}
	source := v.source(record.Subject)
	source.dropPolicies()
	source.skipGrants = true
	source.records = filter(source.records, func(r storage.Version) bool { return r.Number < record.Number })
	covered, err := check.Covered(source.config, version.Metadata, source.Versions())
	if err != nil {
		return nil, err
	}
	var picked []storage.Version
	for _, old := range covered {
		if against(old.Number()) {
			picked = append(picked, old.(earlier).record)
		}
	}
	if len(picked) == 0 {
		return nil, nil
	}
	source.records = slices.Values(picked)

	digest := source.digests.of(record)
	schema, err := v.parseStored(record, digest)
	if err != nil {
		return nil, err
	}
	proposal := check.Proposal{Content: version.Content, Sent: schema, Schema: schema, Key: check.Key(digest)}
	verdict, err := source.judge(proposal)
	if err != nil {
		return nil, err
	}
	return verdict.Findings, nil
}

// OverBudget turns the error of a spent budget into a refusal, and passes any
// other on.
func OverBudget(err error) error {
	if errors.Is(err, compat.ErrBudget) {
		return errcode.InvalidSchema.Errorf("The schema is too costly to compare: %v. "+
			"Simplify its unions, use a level that is not transitive, or raise --max-check-steps.", err)
	}
	return err
}
