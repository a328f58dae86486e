package plan

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/storage"
)

// setLevel gives the subject its own compatibility level. An empty name leaves it alone.
func (r *run) setLevel(o *outcome, name string) error {
	if name == "" {
		return nil
	}
	config, _ := r.tx.OwnConfig(o.subject)
	if level, err := compat.ParseLevel(name); err == nil && level == config.Level {
		return nil
	}
	updated, err := r.tx.UpdateConfig(o.subject, model.ConfigPatch{Level: model.Set(&name)})
	if err != nil {
		return err
	}
	change := SettingChange{Name: "compatibility", Before: string(config.Level), After: string(updated.Level)}
	r.noteSettingChange(o, registry.ConfigKey(o.subject), change)
	return nil
}

// setPolicy gives the subject its own policy. Nil leaves it alone.
func (r *run) setPolicy(o *outcome, desired *model.Policy) error {
	if desired == nil {
		return nil
	}
	canonical, err := policy.Canonical(*desired)
	if err != nil {
		return err
	}
	change := SettingChange{Name: "policy", After: model.Encode(canonical)}
	if own, ok := policy.Own(r.tx.View, o.subject); ok {
		change.Before = model.Encode(own.Policy)
	}
	if change.Before == change.After {
		return nil
	}
	if _, err := policy.Set(r.tx, o.subject, canonical); err != nil {
		return err
	}
	r.noteSettingChange(o, policy.Key(o.subject), change)
	return nil
}

// noteSettingChange adds a change of the setting stored under key to the outcome.
func (r *run) noteSettingChange(o *outcome, key storage.Key, change SettingChange) {
	if len(o.Settings) == 0 { // Both settings need the same grant.
		r.noteMissingGrant(o, registry.Configure)
	}
	o.Settings = append(o.Settings, change)
	r.noteDrift(o, key, fmt.Sprintf("%s is %s, not %s", change.Name, cmp.Or(change.Before, "unset"), change.After))
}
