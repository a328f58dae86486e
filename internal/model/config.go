package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// DefaultLevel applies where the config in force has no level.
const DefaultLevel = compat.Backward

// Config is the record of one scope. Nil and the empty level mean unset.
type Config struct {
	Level compat.Level `json:"compatibilityLevel,omitempty"`
	Options
}

// Options is a config apart from its level, whose key differs between routes.
type Options struct {
	Alias              *string   `json:"alias,omitzero"`
	AliasForDEKs       *string   `json:"aliasForDeks,omitzero"`
	Normalize          *bool     `json:"normalize,omitzero"`
	ValidateFields     *bool     `json:"validateFields,omitzero"`
	ValidateNewSchemas *bool     `json:"validateNewSchemas,omitzero"`
	ValidateRules      *bool     `json:"validateRules,omitzero"`
	Policy             *string   `json:"compatibilityPolicy,omitzero"`
	Group              *string   `json:"compatibilityGroup,omitzero"`
	DefaultMetadata    *Metadata `json:"defaultMetadata,omitzero"`
	OverrideMetadata   *Metadata `json:"overrideMetadata,omitzero"`
	DefaultRuleSet     *RuleSet  `json:"defaultRuleSet,omitzero"`
	OverrideRuleSet    *RuleSet  `json:"overrideRuleSet,omitzero"`
}

// Or reads an optional setting, and gives unset if it is nil.
func Or[T any](setting *T, unset T) T {
	if setting == nil {
		return unset
	}
	return *setting
}

// InForce is the config as it applies: an unset level becomes the default, and an
// empty alias or group becomes unset.
func (c Config) InForce() Config {
	c.Level = cmp.Or(c.Level, DefaultLevel)
	return c.WithoutEmptyTexts()
}

// WithoutEmptyTexts unsets an empty alias or group. Only the answer to the update that
// sent one shows it.
func (c Config) WithoutEmptyTexts() Config {
	for _, text := range []**string{&c.Alias, &c.AliasForDEKs, &c.Group} {
		if Or(*text, "") == "" {
			*text = nil
		}
	}
	return c
}

// Lenient reports whether the compatibility policy is LENIENT.
func (o Options) Lenient() bool { return Or(o.Policy, "") == "LENIENT" }

// Logical reports whether the compatibility policy is LOGICAL, which Confluent added after 8.3.1.
// Only a migration brings it here, where it acts as STRICT does.
func (o Options) Logical() bool { return Or(o.Policy, "") == "LOGICAL" }

// SameGroup reports whether two schemas' metadata put them in one compatibility
// group, by having the same value for the property that the config names. If it
// names none, all schemas are in one group.
func (o Options) SameGroup(a, b *Metadata) bool {
	if o.Group == nil {
		return true
	}
	valueA, inA := a.Property(*o.Group)
	valueB, inB := b.Property(*o.Group)
	return valueA == valueB && inA == inB
}

// ShapesContracts reports whether the config adds metadata or rules to schemas.
func (o Options) ShapesContracts() bool {
	return o.DefaultMetadata != nil || o.OverrideMetadata != nil || o.DefaultRuleSet != nil || o.OverrideRuleSet != nil
}

// Sensitive lists the properties that the config's default or override metadata marks as sensitive.
func (o Options) Sensitive() []string {
	return slices.Concat(Or(o.DefaultMetadata, Metadata{}).Sensitive, Or(o.OverrideMetadata, Metadata{}).Sensitive)
}

// PropertyNames lists the properties that the config's default or override metadata gives a value.
func (o Options) PropertyNames() []string {
	names := slices.Collect(maps.Keys(Or(o.DefaultMetadata, Metadata{}).Properties))
	return slices.AppendSeq(names, maps.Keys(Or(o.OverrideMetadata, Metadata{}).Properties))
}

// Masked returns a copy that is fit to show: it lacks the values of the named properties.
func (o Options) Masked(sensitive []string) Options {
	o.DefaultMetadata = o.DefaultMetadata.masked(sensitive)
	o.OverrideMetadata = o.OverrideMetadata.masked(sensitive)
	return o
}

// ConfigPatch is an update of a config.
type ConfigPatch struct {
	Level              Patch[string]   `json:"compatibility,omitzero"`
	Alias              Patch[string]   `json:"alias,omitzero"`
	AliasForDEKs       Patch[string]   `json:"aliasForDeks,omitzero"`
	Normalize          Patch[bool]     `json:"normalize,omitzero"`
	ValidateFields     Patch[bool]     `json:"validateFields,omitzero"`
	ValidateNewSchemas Patch[bool]     `json:"validateNewSchemas,omitzero"`
	ValidateRules      Patch[bool]     `json:"validateRules,omitzero"`
	Policy             Patch[string]   `json:"compatibilityPolicy,omitzero"`
	Group              Patch[string]   `json:"compatibilityGroup,omitzero"`
	DefaultMetadata    Patch[Metadata] `json:"defaultMetadata,omitzero"`
	OverrideMetadata   Patch[Metadata] `json:"overrideMetadata,omitzero"`
	DefaultRuleSet     Patch[RuleSet]  `json:"defaultRuleSet,omitzero"`
	OverrideRuleSet    Patch[RuleSet]  `json:"overrideRuleSet,omitzero"`
}

// Apply validates the patch and returns the patched config.
func (p ConfigPatch) Apply(c Config) (Config, error) {
	if p.Level.Given {
		c.Level = ""
	}
	if p.Level.Value != nil {
		var err error
		c.Level, err = compat.ParseLevel(*p.Level.Value)
		if err != nil {
			return c, errcode.InvalidLevel.Errorf("%v.", err)
		}
	}
	if p.Policy.Value != nil {
		policy := strings.ToUpper(*p.Policy.Value)
		staysLogical := policy == "LOGICAL" && c.Logical()
		if policy != "STRICT" && policy != "LENIENT" && !staysLogical {
			return c, errcode.Unprocessable.Errorf("%.80q is not a compatibility policy; use STRICT or LENIENT.", *p.Policy.Value)
		}
		p.Policy.Value = &policy
	}
	if err := cmp.Or(p.DefaultRuleSet.Value.Validate(), p.OverrideRuleSet.Value.Validate()); err != nil {
		return c, err
	}
	c.Options = Options{
		Alias:              p.Alias.Over(c.Alias),
		AliasForDEKs:       p.AliasForDEKs.Over(c.AliasForDEKs),
		Normalize:          p.Normalize.Over(c.Normalize),
		ValidateFields:     p.ValidateFields.Over(c.ValidateFields),
		ValidateNewSchemas: p.ValidateNewSchemas.Over(c.ValidateNewSchemas),
		ValidateRules:      p.ValidateRules.Over(c.ValidateRules),
		Policy:             p.Policy.Over(c.Policy),
		Group:              p.Group.Over(c.Group),
		DefaultMetadata:    p.DefaultMetadata.Over(c.DefaultMetadata).Canonical(),
		OverrideMetadata:   p.OverrideMetadata.Over(c.OverrideMetadata).Canonical(),
		DefaultRuleSet:     p.DefaultRuleSet.Over(c.DefaultRuleSet).Canonical(),
		OverrideRuleSet:    p.OverrideRuleSet.Over(c.OverrideRuleSet).Canonical(),
	}
	return c, nil
}
