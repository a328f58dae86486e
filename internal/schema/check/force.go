package check

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Forcible reports whether a forced registration can pass all that refuses the schema.
// It does not say who may force it: see [Verdict.Breached].
func (v *Verdict) Forcible() bool {
	for _, one := range v.all() {
		for _, check := range one.Terms.Checks {
			if check.Firm && slices.ContainsFunc(v.Objections, check.owns) {
				return false
			}
		}
	}
	return true
}

// owns reports whether a finding is for one of the check's rules.
func (c Check) owns(f compat.Finding) bool {
	return slices.ContainsFunc(c.Rules, func(r compat.Rule) bool { return r.ID == f.ErrorType })
}

// all lists the verdict and those by the subject's other standards.
func (v *Verdict) all() []*Verdict { return append([]*Verdict{v}, v.others...) }

// AllFindings lists every reason to refuse the schema: those of the floors, which must survive
// a cut of the list, then those of the format, and then the other objections.
func (v *Verdict) AllFindings() []compat.Finding {
	firstFloor := len(v.Objections) - len(v.Breached)
	findings := slices.Clone(v.Objections[firstFloor:])
	for _, one := range v.all() {
		findings = appendUnseen(findings, one.Findings)
	}
	return append(findings, v.Objections[:firstFloor]...)
}

// Digest identifies a proposal in a manifest: its stored text, metadata and rules, and the
// texts of all that it refers to. It leaves out layout, subjects and version numbers, so it is
// the same in a staging registry and in production.
func (p Proposal) Digest() string { return p.DigestWith(p.Schema.Source().Imports) }

// DigestWith is [Proposal.Digest] for a proposal that was parsed with files as its imports.
// It takes those imports with the texts that a registry stores for them.
func (p Proposal) DigestWith(imports []compat.Import) string {
	rules := cmp.Or(p.RuleSet, &model.RuleSet{})
	parts := []string{p.Type, p.Text, model.Encode(p.Metadata.Unstamped()), model.Encode(rules)}
	byName := func(a, b compat.Import) int { return cmp.Compare(a.Name, b.Name) }
	for _, imported := range slices.SortedFunc(slices.Values(imports), byName) {
		parts = append(parts, imported.Name, imported.Text)
	}
	key := keyOf(parts)
	return hex.EncodeToString(key[:])
}
