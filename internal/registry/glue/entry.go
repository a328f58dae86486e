package glue

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Glue's bounds on descriptions and tags, in characters.
const (
	maxDescription = 2048
	maxTags        = 50
	maxTagKey      = 128
	maxTagValue    = 256
)

// EntryKind declares the records of what Glue knows about a registry or a schema.
var EntryKind = &registry.Kind{
	ID:        storage.KindGlueEntry,
	Name:      "glue",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadSettings,
	Describe:  describeEntry,
	Undo:      registry.Always(registry.UndoReverts),
	Revert:    revertEntry,
	Prefix:    entryKey,
	Migration: &registry.Migration{Noun: "Glue setting", Export: exportEntry},
}

// Labels are what people attach to a registry or a schema.
type Labels struct {
	Description string
	Tags        map[string]string
}

// entry is the stored value. Its times are in Unix milliseconds.
type entry struct {
	Description string            `json:"description,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	// Created is 0 for what was not created through Glue's API.
	Created int64 `json:"created,omitzero"`
	Updated int64 `json:"updated"`

	// Format is set for a schema that was created without a definition, and First is then the
	// number that was next. Such a schema exists without a version until it has had one.
	Format string `json:"format,omitempty"`
	First  int64  `json:"first,omitzero"`

	// Checkpoint is 0 until one is set.
	Checkpoint int32 `json:"checkpoint,omitzero"`
	Disabled   bool  `json:"disabled,omitzero"`
}

func entryKey(scope registry.Subject) storage.Key { return storage.KindGlueEntry.Key(string(scope)) }

// entryOf reads the entry of a registry or a schema. Without one it gives the zero value and false.
func entryOf(v *registry.View, scope registry.Subject) (entry, bool) {
	record, ok := v.Records.Get(entryKey(scope))
	return model.Decode[entry](record.Value), ok
}

// decodeEntry reads one side of an edit, which may be nil.
func decodeEntry(record *storage.Record) entry {
	return model.Decode[entry](model.Or(record, storage.Record{}).Value)
}

func (e entry) labels() Labels { return Labels{Description: e.Description, Tags: e.Tags} }

func (e entry) validate() error {
	if !isText(e.Description, maxDescription) {
		return errcode.Unprocessable.Errorf("A description may have %d characters of valid UTF-8. Shorten it.", maxDescription)
	}
	if len(e.Tags) > maxTags {
		return errcode.Unprocessable.Errorf("That makes %d tags, over the limit of %d. Remove some.", len(e.Tags), maxTags)
	}
	for key, value := range e.Tags {
		if key == "" || !isText(key, maxTagKey) || !isText(value, maxTagValue) {
			return errcode.Unprocessable.Errorf("The tag %.200q needs a key of 1 to %d characters, and a value of at most %d.",
				key, maxTagKey, maxTagValue)
		}
	}
	return nil
}

// putEntry replaces an entry. If that changes nothing, it needs no permission.
func putEntry(tx *registry.Tx, scope registry.Subject, after entry) error {
	before, _ := entryOf(tx.View, scope)
	if err := after.validate(); err != nil || model.Encode(after) == model.Encode(before) {
		return err
	}
	if err := checkEntryChange(tx, scope, before, after); err != nil {
		return err
	}
	after.Updated = tx.Records.Now().UnixMilli()
	tx.Records.Put(entryKey(scope), storage.Record{Value: model.Encode(after)})
	return nil
}

// checkEntryChange lets a writer label a schema. All else is a setting.
func checkEntryChange(tx *registry.Tx, scope registry.Subject, before, after entry) error {
	needed := registry.Write
	if scope.Name() == "" || before.Disabled != after.Disabled || before.Checkpoint != after.Checkpoint {
		needed = registry.Configure
	}
	return cmp.Or(tx.Require(needed, scope), tx.RequireWritable(scope))
}

func revertEntry(tx *registry.Tx, e registry.Edit) error {
	if err := checkEntryChange(tx, e.Scope(), decodeEntry(e.After), decodeEntry(e.Before)); err != nil {
		return err
	}
	putBack(tx, e)
	return nil
}

// putBack gives a record the value that it had before an edit.
func putBack(tx *registry.Tx, e registry.Edit) {
	if e.Before == nil {
		tx.Records.Delete(e.Key)
	} else {
		tx.Records.Put(e.Key, *e.Before)
	}
}

func describeEntry(_ *registry.View, e registry.Edit) registry.Description {
	before, after := decodeEntry(e.Before), decodeEntry(e.After)
	name := fmt.Sprintf("the Glue registry %q", RegistryName(e.Scope()))
	if e.Scope().Name() != "" {
		name = "the Glue schema of " + registry.Describe(e.Scope())
	}
	verb := "updated"
	switch {
	case e.After == nil && before.Created != 0:
		return registry.Description{Summary: "deleted " + name}
	case after.Created != before.Created:
		verb = "created"
	}
	var details []string
	if after.Description != before.Description {
		details = append(details, fmt.Sprintf("description: %q", after.Description))
	}
	if !maps.Equal(after.Tags, before.Tags) {
		details = append(details, "tags: "+model.Encode(after.Tags))
	}
	if after.Checkpoint != before.Checkpoint {
		details = append(details, fmt.Sprintf("checkpoint: version %d", max(after.Checkpoint, 1)))
	}
	if after.Disabled != before.Disabled {
		details = append(details, fmt.Sprintf("DISABLED: %t", after.Disabled))
	}
	return registry.Description{Summary: verb + " " + name, Details: details}
}

// timeOf reads a stored time, where 0 is the zero time.
func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// Tags reads the tags of a registry's scope or of a schema.
func Tags(v *registry.View, scope registry.Subject) (map[string]string, error) {
	e, err := existingEntry(v, scope)
	return e.Tags, err
}

// Retag adds or replaces some tags of a registry's scope or of a schema, and removes others.
func Retag(tx *registry.Tx, scope registry.Subject, add map[string]string, remove []string) error {
	e, err := existingEntry(tx.View, scope)
	if err != nil {
		return err
	}
	if e.Tags == nil {
		e.Tags = map[string]string{}
	}
	maps.Copy(e.Tags, add)
	for _, key := range remove {
		delete(e.Tags, key)
	}
	return putEntry(tx, scope, e)
}

// existingEntry reads the entry of a registry or a schema that exists and that the caller may read.
func existingEntry(v *registry.View, scope registry.Subject) (entry, error) {
	require := requireSchema
	if scope.Name() == "" {
		require = requireRegistry
	}
	if err := require(v, scope); err != nil {
		return entry{}, err
	}
	e, _ := entryOf(v, scope)
	return e, nil
}
