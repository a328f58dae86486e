package sources

import (
	"maps"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// commenter is a format whose stored text loses the comments that document a schema.
type commenter interface {
	// Comments gives the comment of each type by its full name, and that of each field or
	// symbol by its type's name, a dot and its own.
	Comments(text string) map[string]string
}

// Comments collects the comments in the sources of a version and of all that it refers to, by
// full names such as "shop.Order.total". It leaves out what the caller may not read.
func Comments(v *registry.View, version registry.Version) map[string]string {
	format, ok := formatNamed(version.Type).(commenter)
	if !ok {
		return nil
	}
	all := map[string]string{}
	seen := map[storage.VersionKey]bool{}
	for queue := []registry.Version{version}; len(queue) > 0 && v.Context().Err() == nil; queue = queue[1:] {
		next := queue[0]
		if source, ok := load(v, next); ok {
			maps.Copy(all, format.Comments(source.Text))
		}
		for _, reference := range next.References {
			key := storage.VersionKey{Subject: registry.Qualify(next.Subject.Context(), reference.Subject), Number: reference.Version}
			if seen[key] {
				continue
			}
			seen[key] = true
			const includeDeleted = true
			if target, err := v.Version(key.Subject, key.Number, includeDeleted); err == nil {
				queue = append(queue, target)
			}
		}
	}
	return all
}
