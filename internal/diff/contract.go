package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
	"github.com/schemaregistry/schema-registry/storage"
)

// Versions lists how two versions differ in their fields, references, metadata
// and rules. A version that was migrated with an invalid text gives its error.
func Versions(v *registry.View, before, after registry.Version) ([]wire.Difference, error) {
	old, err := v.Parse(before)
	if err != nil {
		return nil, err
	}
	next, err := v.Parse(after)
	if err != nil {
		return nil, err
	}
	return append(Schemas(old, next), Contracts(before.Content, after.Content)...), nil
}

// Previous is the number of the highest live version below one, or 0.
func Previous(v *registry.View, key storage.VersionKey) int32 {
	for version := range v.Records.NewestFirst(key.Subject) {
		if version.Number < key.Number && !version.Deleted {
			return version.Number
		}
	}
	return 0
}

// Contracts lists how the references, metadata and rules of two schemas differ.
func Contracts(before, after model.Content) []wire.Difference {
	var w walk
	w.entries("reference", references(before), references(after))
	w.entries("metadata", metadata(before.Metadata), metadata(after.Metadata))
	w.entries("rule", rules(before.RuleSet), rules(after.RuleSet))
	return w.found
}

func (w *walk) entries(aspect string, before, after map[string]string) {
	for b, a := range match(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)), by(func(name string) string { return "." + name })) {
		switch {
		case b == nil:
			w.note(wire.DiffAdded, new(place).field(*a), aspect, "", after[*a])
		case a == nil:
			w.note(wire.DiffRemoved, new(place).field(*b), aspect, before[*b], "")
		default:
			w.compare(new(place).field(*a), aspect, before[*b], after[*a])
		}
	}
}

func references(c model.Content) map[string]string {
	entries := map[string]string{}
	for _, r := range c.References {
		entries[r.Name] = fmt.Sprintf("%s version %d", r.Subject, r.Version)
	}
	return entries
}

// metadata hides the values of the properties that are marked as sensitive,
// since a diff ends up in pull requests and CI logs.
func metadata(m *model.Metadata) map[string]string {
	entries := map[string]string{}
	if m == nil {
		return entries
	}
	for name, value := range m.Properties {
		if _, hidden := slices.BinarySearchFunc(m.Sensitive, name, model.CompareText); hidden {
			value = "(sensitive)"
		}
		entries["properties."+name] = value
	}
	for path, tags := range m.Tags {
		entries["tags."+path] = strings.Join(tags, ", ")
	}
	return entries
}

func rules(set *model.RuleSet) map[string]string {
	entries := map[string]string{}
	for _, rule := range set.All() {
		name := rule.Name
		rule.Name = ""
		entries[name] = registry.Encode(rule)
	}
	if set != nil && set.EnableAt != "" {
		entries["(enableAt)"] = string(set.EnableAt)
	}
	return entries
}
