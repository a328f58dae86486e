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
	return describeSettingValues(e, owner, plainValue(settingJSON(e.Before)), plainValue(settingJSON(e.After)))
}

func settingJSON(record *storage.Record) jsontext.Value {
	if record == nil {
		return nil
	}
	return jsontext.Value(record.Value)
}

// settingValue is a setting on one side of an edit: as it is, and as a summary may show it.
// Both are nil if it is unset.
type settingValue struct{ exact, shown jsontext.Value }

// plainValue is a value that has nothing to hide.
func plainValue(value jsontext.Value) settingValue { return settingValue{exact: value, shown: value} }

func describeSettingValues(e Edit, owner string, before, after settingValue) Description {
	change := abbreviateJSON(before.shown) + " -> " + abbreviateJSON(after.shown)
	if before.exact.Kind() == '{' || after.exact.Kind() == '{' {
		if members := changedMembers(before, after); len(members) > 0 {
			change = strings.Join(members, ", ")
		}
	}
	return Description{Summary: fmt.Sprintf("%s of %s: %s", e.Kind.Name, owner, change), Before: before.exact, After: after.exact}
}

// changedMembers lists the members that differ between two JSON objects, each as
// "name old -> new", sorted by name. Nil counts as an empty object.
func changedMembers(before, after settingValue) []string {
	oldMembers, oldShown := before.members()
	newMembers, newShown := after.members()
	names := slices.Collect(maps.Keys(oldMembers))
	names = slices.AppendSeq(names, maps.Keys(newMembers))
	slices.Sort(names)

	var changes []string
	for _, name := range slices.Compact(names) {
		was, is := oldShown[name], newShown[name]
		switch {
		case !slices.Equal(was, is):
			changes = append(changes, fmt.Sprintf("%s %s -> %s", name, abbreviateJSON(was), abbreviateJSON(is)))
		case !slices.Equal(oldMembers[name], newMembers[name]):
			changes = append(changes, name+" has another sensitive value")
		}
	}
	return changes
}

// members takes apart a value that is an object.
func (s settingValue) members() (exact, shown map[string]jsontext.Value) {
	exact = model.Decode[map[string]jsontext.Value](string(s.exact))
	if slices.Equal(s.exact, s.shown) {
		return exact, exact
	}
	return exact, model.Decode[map[string]jsontext.Value](string(s.shown))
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
