package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// Contracts lists how the references, metadata and rules of two schemas differ.
func Contracts(before, after model.Content) []Difference {
	var found list
	found.entries("reference", references(before), references(after))
	oldMetadata, newMetadata := metadata(before.Metadata), metadata(after.Metadata)
	hideSensitive(oldMetadata, newMetadata, slices.Concat(sensitive(before.Metadata), sensitive(after.Metadata)))
	found.entries("metadata", oldMetadata, newMetadata)
	found.entries("rule", rules(before.RuleSet), rules(after.RuleSet))
	return found.differences
}

// entries compares two sets of named values, in the order of their names.
func (l *list) entries(aspect string, before, after map[string]string) {
	// The dot lets an empty name match too, which an empty key would not.
	byName := by(func(name string) string { return "." + name })
	for b, a := range Match(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)), byName) {
		switch {
		case b == nil:
			l.add(Difference{Kind: Added, Path: clip(*a), Aspect: aspect, After: after[*a]})
		case a == nil:
			l.add(Difference{Kind: Removed, Path: clip(*b), Aspect: aspect, Before: before[*b]})
		case before[*b] != after[*a]:
			l.add(Difference{Kind: Changed, Path: clip(*a), Aspect: aspect, Before: before[*b], After: after[*a]})
		}
	}
}

// references gives the target of each reference by its name.
func references(c model.Content) map[string]string {
	entries := map[string]string{}
	for _, r := range c.References {
		entries[r.Name] = fmt.Sprintf("%s version %d", r.Subject, r.Version)
	}
	return entries
}

// metadata gives the properties, the tags and the list of sensitive properties by name.
func metadata(m *model.Metadata) map[string]string {
	entries := map[string]string{}
	if m == nil {
		return entries
	}
	for name, value := range m.Properties {
		entries["properties."+name] = value
	}
	for path, tags := range m.Tags {
		entries["tags."+path] = strings.Join(tags, ", ")
	}
	if len(m.Sensitive) > 0 {
		entries["sensitive"] = strings.Join(m.Sensitive, ", ")
	}
	return entries
}

// sensitive lists the names of the sensitive properties.
func sensitive(m *model.Metadata) []string {
	if m == nil {
		return nil
	}
	return m.Sensitive
}

// hideSensitive replaces the values of the named properties on both sides, since a diff ends
// up in pull requests and CI logs. Values that differed still differ afterwards.
func hideSensitive(before, after map[string]string, names []string) {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		key := "properties." + name
		oldValue, wasSet := before[key]
		newValue, isSet := after[key]
		if wasSet {
			before[key] = "(sensitive)"
		}
		switch {
		case wasSet && isSet && oldValue != newValue:
			after[key] = "(another sensitive value)"
		case isSet:
			after[key] = "(sensitive)"
		}
	}
}

// rules gives the JSON of each rule by its name.
func rules(set *model.RuleSet) map[string]string {
	entries := map[string]string{}
	for _, rule := range set.All() {
		name := rule.Name
		rule.Name = ""
		entries[name] = model.Encode(rule)
	}
	if set != nil && set.EnableAt != "" {
		entries["(enableAt)"] = string(set.EnableAt)
	}
	return entries
}
