package registry

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// ModeKind declares the records of modes.
var ModeKind = &Kind{
	ID:      storage.KindMode,
	Name:    "mode",
	Scope:   ScopeInKey,
	MayRead: MayReadSettings,
	Describe: func(_ *View, e Edit) Description {
		return describeSettingValues(e, Describe(e.Scope()), plainValue(modeJSON(e.Before)), plainValue(modeJSON(e.After)))
	},
	Undo:      Always(UndoReverts),
	Prefix:    ModeKey,
	Wider:     widerScopes(ModeKey),
	Revert:    revertMode,
	Migration: &Migration{Noun: "mode", Export: exportMode, InStatus: true},
}

// modeJSON is a mode as a JSON string. The record holds the bare name.
func modeJSON(record *storage.Record) jsontext.Value {
	if record == nil {
		return nil
	}
	return jsontext.Value(model.Encode(record.Value))
}

// revertMode sets the earlier mode. Unlike other settings, a mode can be changed in a
// read-only scope. The change is forced, so that a return to IMPORT purges nothing.
func revertMode(tx *Tx, e Edit) error {
	const force = true
	var name *string
	if e.Before != nil {
		name = &e.Before.Value
	}
	return tx.SetMode(e.Scope(), name, force)
}

// ModeItem is the mode of a subject or a context as an [Item].
type ModeItem struct {
	Scope string     `json:"scope"`
	Mode  model.Mode `json:"mode"`
}

func exportMode(_ *View, key storage.Key, record storage.Record) (Item, error) {
	return &ModeItem{Scope: key.Parts()[0], Mode: model.Mode(record.Value)}, nil
}

// Key implements [Item].
func (it *ModeItem) Key() storage.Key { return ModeKey(it.Owner()) }

// Owner implements [Item].
func (it *ModeItem) Owner() Subject { return Subject(it.Scope) }

// Describe implements [Item].
func (it *ModeItem) Describe() string { return "the mode of " + Describe(it.Owner()) }

// Outline implements [Item].
func (it *ModeItem) Outline() string { return string(it.Mode) }

// Canonicalize implements [Item].
func (it *ModeItem) Canonicalize() error {
	mode, err := model.ParseMode(string(it.Mode))
	if err != nil {
		return err
	}
	it.Scope = string(ParseSubject(it.Scope))
	it.Mode = mode
	return nil
}

// Same implements [Item].
func (it *ModeItem) Same(other Item) bool { return it.Mode == other.(*ModeItem).Mode }

// Import implements [Item].
func (it *ModeItem) Import(tx *Tx) error {
	tx.Records.Put(it.Key(), storage.Record{Value: string(it.Mode)})
	return nil
}

// Remove implements [Item].
func (it *ModeItem) Remove(tx *Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}
