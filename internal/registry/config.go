package registry

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// ConfigKey is the key of a scope's config, a [model.Config] in JSON: see [ValueKind].
func ConfigKey(scope Subject) storage.Key { return storage.KindConfig.Key(string(scope)) }

// Scopes lists where a subject's settings are looked for, narrowest first. The
// first record found is used whole; records are never merged.
func Scopes(subject Subject) [3]Subject {
	return [...]Subject{subject, ContextScope(subject), Everywhere}
}

// hasDefault reports whether a scope answers with the defaults when it has no
// record. These are the two scopes that clients call global: the default context
// and [Everywhere].
func hasDefault(scope Subject) bool { return scope == "" || scope == Everywhere }

// OwnConfig is the record of exactly one scope. It checks no permission.
func (v *View) OwnConfig(scope Subject) (model.Config, bool) {
	record, ok := v.Records.Get(ConfigKey(scope))
	return v.decodeConfig(record), ok
}

// AliasIn is the alias in a config's record. It is empty if there is none, or the record is nil.
func (v *View) AliasIn(config *storage.Record) string {
	return model.Or(v.decodeConfig(model.Or(config, storage.Record{})).Alias, "")
}

// EffectiveConfig is the record that applies to a subject, or an empty one. It
// checks no permission.
func (v *View) EffectiveConfig(subject Subject) model.Config {
	for _, scope := range Scopes(subject) {
		if config, ok := v.OwnConfig(scope); ok {
			return config
		}
	}
	return model.Config{}
}

// InForce is a config as it applies in this registry, whose default fills an unset level.
func (v *View) InForce(config model.Config) model.Config {
	config.Level = cmp.Or(config.Level, v.registry.conduct.DefaultLevel)
	return config.InForce()
}

// Config reads a scope's own config, or with effective the one that applies.
func (v *View) Config(scope Subject, effective bool) (model.Config, error) {
	if err := v.RequireSettings(scope); err != nil {
		return model.Config{}, err
	}
	if effective {
		return v.InForce(v.EffectiveConfig(scope)), nil
	}
	config, ok := v.OwnConfig(scope)
	if !ok && !hasDefault(scope) {
		return config, errcode.SeeEffectiveSetting.For(errcode.ConfigNotSet.Errorf(
			"No config is set for %s.", Describe(scope)))
	}
	return v.InForce(config), nil
}

// UpdateConfig patches a scope's config and returns the whole record.
func (tx *Tx) UpdateConfig(scope Subject, patch model.ConfigPatch) (model.Config, error) {
	config, _ := tx.OwnConfig(scope)
	config, patchErr := patch.Apply(config.WithoutEmptyTexts())
	// The order decides which refusal a request with several faults gets.
	if err := cmp.Or(tx.Require(Configure, scope), patchErr, ValidateScope(scope), tx.RequireWritable(scope)); err != nil {
		return model.Config{}, err
	}
	encoded := model.Encode(config)
	if limit := tx.registry.limits.SchemaBytes; len(encoded) > limit {
		return model.Config{}, errcode.SchemaTooLarge.Errorf(
			"The config has %d bytes, over the limit of %d. Shorten its metadata and rules.", len(encoded), limit)
	}
	tx.putConfig(scope, encoded)
	return config, nil
}

// SetLevel gives a subject a level of its own. A subject's config replaces its context's whole,
// so the other settings that applied to the subject are copied into it.
func (tx *Tx) SetLevel(subject Subject, level compat.Level) error {
	if err := cmp.Or(tx.Require(Configure, subject), ValidateScope(subject), tx.RequireWritable(subject)); err != nil {
		return err
	}
	config, isOwn := tx.OwnConfig(subject)
	if !isOwn {
		config = tx.EffectiveConfig(subject)
		config.Alias = nil
		config.AliasForDEKs = nil
	}
	config.Level = level
	tx.putConfig(subject, model.Encode(config))
	return nil
}

// DeleteConfig removes a scope's config and returns what it was.
func (tx *Tx) DeleteConfig(scope Subject) (model.Config, error) {
	if err := tx.Require(Configure, scope); err != nil {
		return model.Config{}, err
	}
	config, ok := tx.OwnConfig(scope)
	if !ok && !hasDefault(scope) {
		return config, errcode.SubjectNotFound.Errorf("No config is set for %s, so there is none to delete.", Describe(scope))
	}
	if err := tx.RequireWritable(scope); err != nil {
		return config, err
	}
	tx.Records.Delete(ConfigKey(scope))
	return tx.InForce(config), nil
}
