package model

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// Or reads an optional setting.
func Or[T any](setting *T, unset T) T {
	if setting == nil {
		return unset
	}
	return *setting
}

// InForce is the config as it acts: with a level, and without empty texts.
func (c Config) InForce() Config {
	c.Level = cmp.Or(c.Level, DefaultLevel)
	for _, text := range []**string{&c.Alias, &c.AliasForDEKs, &c.Group} {
		if Or(*text, "") == "" {
			*text = nil
		}
	}
	return c
}

// Lenient reports whether the compatibility policy is LENIENT.
func (o Options) Lenient() bool { return Or(o.Policy, "") == "LENIENT" }

// SameGroup reports whether two schemas' metadata put them in one compatibility
// group. Without a group's property in the config, all are in one.
func (o Options) SameGroup(a, b *Metadata) bool {
	if o.Group == nil {
		return true
	}
	ours, weHave := a.Property(*o.Group)
	theirs, theyHave := b.Property(*o.Group)
	return ours == theirs && weHave == theyHave
}

// ShapesContracts reports whether the config adds metadata or rules to schemas.
func (o Options) ShapesContracts() bool {
	return o.DefaultMetadata != nil || o.OverrideMetadata != nil || o.DefaultRuleSet != nil || o.OverrideRuleSet != nil
}

// Patch is a member of an update: absent keeps a value, null clears it, and
// anything else replaces it. Tag it omitzero.
type Patch[T any] struct {
	Given bool
	Value *T
}

// Set is the patch that replaces a value, or with nil clears it.
func Set[T any](value *T) Patch[T] { return Patch[T]{Given: true, Value: value} }

// Over applies the patch to a value.
func (p Patch[T]) Over(old *T) *T {
	if p.Given {
		return p.Value
	}
	return old
}

// ValueType is T, for the description of the API.
func (Patch[T]) ValueType() reflect.Type { return reflect.TypeFor[T]() }

// UnmarshalJSONFrom notes that the member was given.
func (p *Patch[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*p = Patch[T]{Given: true}
	return json.UnmarshalDecode(decoder, &p.Value)
}

// MarshalJSONTo writes the value, or null.
func (p Patch[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, p.Value)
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
		if c.Level, err = compat.ParseLevel(*p.Level.Value); err != nil {
			return c, errcode.InvalidLevel.Errorf("%v.", err)
		}
	}
	if p.Policy.Value != nil {
		policy := strings.ToUpper(*p.Policy.Value)
		if policy != "STRICT" && policy != "LENIENT" {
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
