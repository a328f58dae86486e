package glue

import (
	"cmp"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// Registry is a context as Glue shows it.
type Registry struct {
	Scope registry.Subject
	Labels
	// Created and Updated are zero if they are not known.
	Created, Updated time.Time
}

// registryExists is true of the default context, of one that was created as a registry and not
// deleted, and of any other while it has a schema.
func registryExists(v *registry.View, scope registry.Subject) bool {
	if scope == "" {
		return true
	}
	if !v.Records.Context(scope.Context()).Listed {
		return false
	}
	if _, ok := entryOf(v, scope); ok {
		return true
	}
	return len(schemasIn(v.For(registry.Caller{}), scope, "", 1)) > 0
}

func requireRegistry(v *registry.View, scope registry.Subject) error {
	if err := v.RequireSettings(scope); err != nil {
		return err
	}
	if !registryExists(v, scope) {
		return registryNotFound(scope)
	}
	return nil
}

// GetRegistry describes a registry.
func GetRegistry(v *registry.View, scope registry.Subject) (Registry, error) {
	e, err := existingEntry(v, scope)
	return e.registry(scope), err
}

func (e entry) registry(scope registry.Subject) Registry {
	return Registry{Scope: scope, Labels: e.labels(), Created: timeOf(e.Created), Updated: timeOf(e.Updated)}
}

// Registries lists up to limit registries that the caller may see, sorted by context. It starts
// after one context, or with an empty name at the first.
func Registries(v *registry.View, afterContext string, limit int) []Registry {
	wanted := func(context string) bool {
		return model.CompareText(context, afterContext) > 0 &&
			hasGlueName(storage.NewSubject(context, "any")) && registryExists(v, storage.NewSubject(context, ""))
	}
	var registries []Registry
	for _, context := range take(v.Contexts(""), wanted, limit) {
		scope := storage.NewSubject(context, "")
		e, _ := entryOf(v, scope)
		registries = append(registries, e.registry(scope))
	}
	return registries
}

// CreateRegistry makes an empty registry. The default one always exists, and can still be
// created once, since Glue's does not exist until then.
func CreateRegistry(tx *registry.Tx, scope registry.Subject, labels Labels) error {
	if err := tx.RequireSettings(scope); err != nil {
		return err
	}
	before, _ := entryOf(tx.View, scope)
	if registryExists(tx.View, scope) && (scope != "" || before.Created != 0) {
		return errcode.AlreadyExists.Errorf("Registry already exists. Update %q, or choose another name.", RegistryName(scope))
	}
	context := tx.Records.Context(scope.Context())
	context.Listed = true
	tx.Records.PutContext(context)
	return putEntry(tx, scope, entry{Description: labels.Description, Tags: labels.Tags, Created: tx.Records.Now().UnixMilli()})
}

// UpdateRegistry replaces a registry's description.
func UpdateRegistry(tx *registry.Tx, scope registry.Subject, description string) error {
	e, err := existingEntry(tx.View, scope)
	if err != nil {
		return err
	}
	e.Description = description
	return putEntry(tx, scope, e)
}

// DeleteRegistry deletes a registry with all its schemas, as [DeleteSchema] does.
func DeleteRegistry(tx *registry.Tx, scope registry.Subject) error {
	if err := cmp.Or(tx.Require(registry.Delete, scope), requireRegistry(tx.View, scope), tx.RequireWritable(scope)); err != nil {
		return err
	}
	subjects := schemasIn(tx.View, scope, "", -1)
	referrersFirst, _ := refs.Sort(subjects, func(subject registry.Subject) []registry.Subject {
		return referrersAmong(tx.View, subject, subjects)
	})
	for _, subject := range referrersFirst {
		if err := DeleteSchema(tx, subject); err != nil {
			return err
		}
	}
	tx.Records.Delete(entryKey(scope))
	return nil
}

// referrersAmong picks from some sorted subjects the others that refer to a version of one.
func referrersAmong(v *registry.View, subject registry.Subject, sorted []registry.Subject) []registry.Subject {
	var referrers []registry.Subject
	for version := range v.Records.Versions(subject) {
		for referrer := range v.Records.Referrers(version.VersionKey) {
			_, isAmong := slices.BinarySearchFunc(sorted, referrer.Subject, compareSubjects)
			if isAmong && !referrer.Deleted && referrer.Subject != subject {
				referrers = append(referrers, referrer.Subject)
			}
		}
	}
	return referrers
}
