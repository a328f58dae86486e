package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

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

// setOptions gives the subject the settings that are not nil, and leaves its others alone.
func (r *run) setOptions(o *outcome, desired *model.Options) error {
	if desired == nil {
		return nil
	}
	// A patch has the keys of the options, and what it lacks stays as it is.
	patch := model.Decode[model.ConfigPatch](model.Encode(desired))
	before, _ := r.tx.OwnConfig(o.subject)
	after, err := patch.Apply(before)
	if err != nil {
		return err
	}
	changes := optionChanges(before.WithoutEmptyTexts().Options, after.WithoutEmptyTexts().Options)
	if len(changes) == 0 {
		return nil
	}
	for _, change := range changes {
		r.noteSettingChange(o, registry.ConfigKey(o.subject), change)
	}
	_, err = r.tx.UpdateConfig(o.subject, patch)
	return err
}

// optionChanges lists the settings that differ, by name.
func optionChanges(before, after model.Options) []SettingChange {
	exactBefore, exactAfter := members(before), members(after)
	// A plan ends up in pull requests.
	sensitive := slices.Concat(before.Sensitive(), after.Sensitive())
	shownBefore, shownAfter := members(before.Masked(sensitive)), members(after.Masked(sensitive))
	names := slices.AppendSeq(slices.Collect(maps.Keys(exactBefore)), maps.Keys(exactAfter))
	slices.Sort(names)
	var changes []SettingChange
	for _, name := range slices.Compact(names) {
		if exactBefore[name] != exactAfter[name] {
			changes = append(changes, SettingChange{Name: name, Before: shownBefore[name], After: cmp.Or(shownAfter[name], "unset")})
		}
	}
	return changes
}

// members gives the JSON of each setting that is set.
func members(options model.Options) map[string]string {
	texts := map[string]string{}
	for name, value := range model.Decode[map[string]jsontext.Value](model.Encode(options)) {
		texts[name] = string(value)
	}
	return texts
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
	if len(o.Settings) == 0 { // All settings need the same grant.
		r.noteMissingGrant(o, registry.Configure)
	}
	o.Settings = append(o.Settings, change)
	r.noteDrift(o, key, fmt.Sprintf("%s is %s, not %s", change.Name, cmp.Or(change.Before, "unset"), change.After))
}
