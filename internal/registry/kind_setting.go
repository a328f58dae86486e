package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// DescribeSetting describes an edit of a record that holds a setting as JSON, and shows
// both values. owner names the setting's scope, as [Describe] does.
func DescribeSetting(e Edit, owner string) Description {
	return describeSettingValues(e, owner, settingJSON(e.Before), settingJSON(e.After))
}

func settingJSON(record *storage.Record) jsontext.Value {
	if record == nil {
		return nil
	}
	return jsontext.Value(record.Value)
}

func describeSettingValues(e Edit, owner string, before, after jsontext.Value) Description {
	change := abbreviateJSON(before) + " -> " + abbreviateJSON(after)
	if before.Kind() == '{' || after.Kind() == '{' {
		if members := changedMembers(before, after); len(members) > 0 {
			change = strings.Join(members, ", ")
		}
	}
	return Description{Summary: fmt.Sprintf("%s of %s: %s", e.Kind.Name, owner, change), Before: before, After: after}
}

// changedMembers lists the members that differ between two JSON objects, each as
// "name old -> new", sorted by name. Nil counts as an empty object.
func changedMembers(before, after jsontext.Value) []string {
	oldMembers := model.Decode[map[string]jsontext.Value](string(before))
	newMembers := model.Decode[map[string]jsontext.Value](string(after))
	names := slices.Collect(maps.Keys(oldMembers))
	names = slices.AppendSeq(names, maps.Keys(newMembers))
	slices.Sort(names)

	var changes []string
	for _, name := range slices.Compact(names) {
		was, is := oldMembers[name], newMembers[name]
		if !slices.Equal(was, is) {
			changes = append(changes, fmt.Sprintf("%s %s -> %s", name, abbreviateJSON(was), abbreviateJSON(is)))
		}
	}
	return changes
}

// abbreviateJSON shortens a value to fit in a one-line summary.
func abbreviateJSON(value jsontext.Value) string {
	const longest = 120
	switch {
	case len(value) == 0:
		return "unset"
	case len(value) > longest:
		return fmt.Sprintf("%.*s…", longest, value)
	default:
		return strings.Trim(string(value), `"`)
	}
}
