package registry

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// Sensitive lists the metadata properties whose values are hidden wherever a subject or a
// wider scope is shown. They are those that
//
//   - the scope's latest version, its config or a wider config marks as sensitive, or that
//   - a context's or the registry's config hands down, and anything within it marks. All
//     its subjects get the same value, so hiding it under only one would hide nothing.
//
// Former has other configs of the scope that are being shown, such as both sides of an edit.
// A name may repeat. No permission is checked, so a mark counts whoever is looking.
func (v *View) Sensitive(subject Subject, former ...model.Config) []string {
	names := v.versionMarks(subject)
	for _, scope := range Scopes(subject) {
		own, _ := v.OwnConfig(scope)
		configs := []model.Config{own}
		if scope == subject {
			configs = append(configs, former...)
		}
		for _, config := range configs {
			names = append(names, config.Sensitive()...)
			if scope.Name() == "" {
				names = append(names, v.markedWithin(scope, config.PropertyNames())...)
			}
		}
	}
	return names
}

// versionMarks lists what a subject's latest version marks as sensitive. The soft-deleted
// versions after it count too, so that a delete or an undo reveals nothing.
func (v *View) versionMarks(subject Subject) []string {
	var names []string
	for record := range v.Records.NewestFirst(subject) {
		// In a view of the past, a version's marks may have been erased with its text.
		if version, err := v.Load(record); err == nil && version.Metadata != nil {
			names = append(names, version.Metadata.Sensitive...)
		}
		if !record.Deleted {
			break
		}
	}
	return names
}

// markedWithin picks the properties that a config or a subject marks as sensitive within a
// context, or within [Everywhere]. That reads every subject there, so a view does it only
// once, and only if it is asked about some property.
func (v *View) markedWithin(scope Subject, properties []string) []string {
	if len(properties) == 0 {
		return nil
	}
	marked, known := v.marks[scope]
	if !known {
		marked = v.collectMarks(scope)
		if v.marks == nil {
			v.marks = map[Subject]map[string]bool{}
		}
		v.marks[scope] = marked
	}
	return slices.DeleteFunc(properties, func(name string) bool { return !marked[name] })
}

func (v *View) collectMarks(within Subject) map[string]bool {
	prefix := Prefix(within)
	if within == Everywhere {
		prefix = AnyContext
	}
	marked := map[string]bool{}
	add := func(names []string) {
		for _, name := range names {
			marked[name] = true
		}
	}
	for scope := range v.scopesWith(storage.KindConfig, prefix) {
		config, _ := v.OwnConfig(scope)
		add(config.Sensitive())
	}
	for subject := range v.subjectsUnder(prefix) {
		add(v.versionMarks(subject))
	}
	return marked
}
