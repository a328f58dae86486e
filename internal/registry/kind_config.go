package registry

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// ConfigKind declares the records of configs.
var ConfigKind = &Kind{
	ID:        storage.KindConfig,
	Name:      "config",
	Scope:     ScopeInKey,
	MayRead:   MayReadSettings,
	Describe:  describeConfigEdit,
	Undo:      Always(UndoReverts),
	Prefix:    ConfigKey,
	Wider:     widerScopes(ConfigKey),
	Migration: &Migration{Noun: "config", Export: exportConfig, InStatus: true},
}

func describeConfigEdit(v *View, e Edit) Description {
	whole := func(record *storage.Record) jsontext.Value {
		if record == nil {
			return nil
		}
		return jsontext.Value(v.configJSON(*record))
	}
	before, after := whole(e.Before), whole(e.After)
	oldConfig := model.Decode[model.Config](string(before))
	newConfig := model.Decode[model.Config](string(after))

	// A summary ends up in chats and logs. A property that was marked only later is hidden too.
	sensitive := v.Sensitive(e.Scope(), oldConfig, newConfig)
	masked := func(value jsontext.Value, config model.Config) jsontext.Value {
		if value == nil || len(sensitive) == 0 {
			return value
		}
		config.Options = config.Masked(sensitive)
		return jsontext.Value(model.Encode(config))
	}
	return describeSettingValues(e, Describe(e.Scope()),
		settingValue{exact: before, shown: masked(before, oldConfig)},
		settingValue{exact: after, shown: masked(after, newConfig)})
}

// ConfigItem is the config of a subject or a context as an [Item].
type ConfigItem struct {
	Scope string `json:"scope"`
	model.Config
}

func exportConfig(v *View, key storage.Key, record storage.Record) (Item, error) {
	return &ConfigItem{Scope: key.Parts()[0], Config: v.decodeConfig(record)}, nil
}

// Key implements [Item].
func (it *ConfigItem) Key() storage.Key { return ConfigKey(it.Owner()) }

// Owner implements [Item].
func (it *ConfigItem) Owner() Subject { return Subject(it.Scope) }

// Describe implements [Item].
func (it *ConfigItem) Describe() string { return "the config of " + Describe(it.Owner()) }

// Outline implements [Item].
func (it *ConfigItem) Outline() string { return fmt.Sprintf("%.200s", model.Encode(it.Config)) }

// Canonicalize implements [Item].
func (it *ConfigItem) Canonicalize() error {
	it.Scope = string(ParseSubject(it.Scope))
	// Setting the level and the policy to themselves validates them as an update would.
	patch := model.ConfigPatch{Policy: model.Set(it.Policy)}
	if it.Level != "" {
		patch.Level = model.Set(new(string(it.Level)))
	}
	config, err := patch.Apply(it.Config)
	if err != nil {
		return err
	}
	it.Config = config
	return nil
}

// Same implements [Item]. It compares the configs as they act, since Confluent's routes
// report the default level for a config that has none.
func (it *ConfigItem) Same(other Item) bool {
	return model.Encode(it.InForce()) == model.Encode(other.(*ConfigItem).InForce())
}

// Import implements [Item].
func (it *ConfigItem) Import(tx *Tx) error {
	tx.putConfig(it.Owner(), model.Encode(it.Config))
	return nil
}

// Remove implements [Item].
func (it *ConfigItem) Remove(tx *Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}
