package registry

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/storage"
)

// Verdict is the judgement of a new schema. It holds no snapshot, so it can be
// explained at leisure after its view has ended.
type Verdict struct {
	Subject Subject
	// Content is what would be stored, and Schema the parse of the text as sent.
	Content model.Content
	Schema  compat.Schema
	// Normalized is set if the text was normalized for the check.
	Normalized bool
	Config     model.Config
	// History has the versions that the level covers, or the latest at level
	// NONE. Its budget is unset.
	History compat.History
	// Key covers the schema, the history and the level, for [Remember].
	Key storage.Digest

	// Terms are what the schema must pass beyond its format's rules.
	Terms review.Terms

	// Findings are the format's reasons to refuse, and Objections those of the terms.
	Findings, Objections []compat.Finding
}

// Case is all that the verdict rests on.
func (v *Verdict) Case() review.Case {
	return review.Case{Schema: v.Schema, History: v.History, Normalize: v.Normalized, Terms: v.Terms}
}

// Compatible reports whether nothing speaks against the schema.
func (v *Verdict) Compatible() bool { return len(v.Findings)+len(v.Objections) == 0 }

// CheckOptions tunes [View.Check].
type CheckOptions struct {
	// Against is the only version to compare with: a number or [Latest]. With 0
	// the level decides, as it does for a registration.
	Against   int32
	Normalize bool
}

// Check judges a schema without writing it. Unlike registration, it inherits no
// contract and judges a schema that is already there like any other.
func (v *View) Check(subject Subject, content model.Content, o CheckOptions) (*Verdict, error) {
	if err := v.Require(Read, subject); err != nil {
		return nil, err
	}
	candidates := v.newestFirst(subject, false)
	if o.Against != 0 {
		var only []storage.Version
		if record, ok := v.find(subject, o.Against, false); ok {
			only = append(only, record)
		} else if o.Against != Latest {
			return nil, versionNotFound(subject, o.Against)
		}
		candidates = slices.Values(only)
	}
	config := v.EffectiveConfig(subject)
	content, how := content.Canonical(), parsingFor(config, o.Normalize)
	d, err := v.draft(subject.Context(), content, how)
	if err != nil {
		return nil, err
	}
	verdict, err := v.judge(subject, d, config, candidates, v.registry.hooks.Review)
	if err != nil || len(verdict.Objections) == 0 {
		return verdict, err
	}
	// The hooks must not fail in CI what they would let through in the deploy.
	if present, err := v.lookupIn(subject, content, how, false); present == nil && !v.EffectiveMode(subject).Imports() {
		return verdict, err
	}
	return v.judge(subject, d, config, candidates, nil)
}

// Recheck judges a stored version as if it were registered now, against those of
// the earlier live versions that the level covers and the filter picks. It checks
// no permission.
func (v *View) Recheck(record storage.Version, against func(earlier int32) bool) ([]compat.Finding, error) {
	version, err := v.Load(record)
	if err != nil {
		return nil, err
	}
	d, config := draft{Content: version.Content}, v.EffectiveConfig(record.Subject).InForce()
	records, err := v.covered(d, config, func(yield func(storage.Version) bool) {
		for earlier := range v.newestFirst(record.Subject, false) {
			if earlier.Number < record.Number && !yield(earlier) {
				return
			}
		}
	})
	records = slices.DeleteFunc(records, func(r storage.Version) bool { return !against(r.Number) })
	if err != nil || len(records) == 0 {
		return nil, err
	}
	d.key = (&signatures{records: v.Records}).of(record)
	if d.schema, err = v.parseStored(record, d.key); err != nil {
		return nil, err
	}
	verdict, err := v.compare(d, config, records)
	return verdict.Findings, err
}

// judge compares a draft with live versions, given newest first.
func (v *View) judge(subject Subject, d draft, config model.Config, live iter.Seq[storage.Version], hooks []Reviewer) (*Verdict, error) {
	config = config.InForce()
	records, err := v.covered(d, config, live)
	if err != nil {
		return nil, err
	}
	// Findings and examples show the fields of whatever the old versions refer to.
	if err := v.requireReferenced(records...); err != nil {
		if config.Level != compat.None {
			return nil, err
		}
		records = nil
	}
	verdict, err := v.compare(d, config, records)
	if err != nil {
		return nil, err
	}
	verdict.Subject, verdict.Content, verdict.Config = subject, d.Content, config
	verdict.Schema, verdict.Normalized = d.sent, d.normalized
	if model.Or(config.ValidateFields, false) {
		reserved, err := v.reservedNames(d, live)
		if err != nil {
			return nil, err
		}
		verdict.Terms.Checks = []review.Check{reserved}
	}
	for _, hook := range hooks {
		if err := hook(v, &verdict); err != nil {
			return nil, err
		}
	}
	if verdict.Terms.Binding() {
		verdict.Objections, err = v.object(&verdict)
	}
	return &verdict, err
}

// Tighten holds a verdict's schema to further terms, beyond those of the hooks.
func (v *View) Tighten(verdict *Verdict, further Reviewer) (err error) {
	checks := len(verdict.Terms.Checks)
	if err = further(v, verdict); err == nil && len(verdict.Terms.Checks) > checks {
		verdict.Objections, err = v.object(verdict)
	}
	return err
}

// object applies a verdict's terms.
func (v *View) object(verdict *Verdict) ([]compat.Finding, error) {
	key := append(storage.Blob{"objections", string(verdict.Key[:])}, verdict.Terms.Key()...)
	return Remember(v, key.Digest(), func() ([]compat.Finding, error) {
		c := verdict.Case()
		c.History.Budget = v.Budget()
		result, err := c.Objections(v.ctx)
		return result.Findings, OverBudget(err)
	})
}

// covered picks the versions in the draft's compatibility group that the level
// asks about.
func (v *View) covered(d draft, config model.Config, live iter.Seq[storage.Version]) ([]storage.Version, error) {
	var records []storage.Version
	for record := range live {
		if config.Group != nil {
			version, err := v.Load(record)
			if err != nil {
				return nil, err
			}
			if !config.SameGroup(d.Metadata, version.Metadata) {
				continue
			}
		}
		if records = append(records, record); !config.Level.Transitive() {
			break
		}
	}
	return records, nil
}

// compare is the expensive part of a verdict.
func (v *View) compare(d draft, config model.Config, records []storage.Version) (Verdict, error) {
	signer, signed := signatures{records: v.Records}, make([]storage.Digest, len(records))
	input := append(make([]byte, 0, 64+40*len(records)), d.key[:]...)
	input = strconv.AppendBool(append(input, config.Level...), config.Lenient())
	for i, record := range records {
		signed[i] = signer.of(record)
		input = append(append(input, storage.NumberPart(record.Number)...), signed[i][:]...)
	}
	key := storage.Digest(sha256.Sum256(input))
	return Remember(v, key, func() (Verdict, error) {
		history := compat.History{Level: config.Level, Lenient: config.Lenient(), Versions: make([]compat.Version, 0, len(records))}
		for i, record := range records {
			schema, err := v.parseStored(record, signed[i])
			if err == nil {
				history.Versions = append(history.Versions, compat.Version{Number: int(record.Number), Schema: schema})
			} else if config.Level != compat.None || errcode.Of(err) == 0 {
				return Verdict{}, err
			}
		}
		budgeted := history
		budgeted.Budget = v.Budget()
		findings, err := compat.Check(d.schema, budgeted)
		return Verdict{History: history, Key: key, Findings: findings}, OverBudget(err)
	})
}

// OverBudget turns the error of a spent budget into a refusal, and passes any
// other on.
func OverBudget(err error) error {
	if errors.Is(err, compat.ErrBudget) {
		return errcode.InvalidSchema.Errorf("The schema is too costly to compare: %v. Simplify its unions, use a level that is not transitive, or raise --max-check-steps.", err)
	}
	return err
}

// reservedNames objects to a field with a reserved name, and to giving up a
// name that the newest of the live versions reserved.
func (v *View) reservedNames(d draft, live iter.Seq[storage.Version]) (review.Check, error) {
	var givenUp []compat.Finding
	reserved := d.Metadata.ReservedNames()
	isReserved := func(name string) bool {
		_, ok := slices.BinarySearchFunc(reserved, name, model.CompareText)
		return ok
	}
	for record := range live {
		previous, err := v.Load(record)
		if err != nil {
			return review.Check{}, err
		}
		for _, name := range slices.DeleteFunc(previous.Metadata.ReservedNames(), isReserved) {
			givenUp = append(givenUp, compat.Finding{Message: fmt.Sprintf("Version %d reserves the name %q; keep it in confluent:reserved.", record.Number, name)})
		}
		break
	}
	run := func(_ context.Context, schema compat.Schema, _ *compat.Budget) (review.Result, error) {
		findings := slices.Clone(givenUp)
		for _, name := range schema.FieldNames() {
			if isReserved(name) {
				findings = append(findings, compat.Finding{Field: name, Message: fmt.Sprintf("The field %q has a name that confluent:reserved lists; choose another.", name)})
			}
		}
		return review.Result{Findings: findings}, nil
	}
	return review.Check{Key: fmt.Sprintf("reserved %q %v", reserved, givenUp), Run: run}, nil
}
