package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/storage"
)

var kindNames = map[storage.Kind]string{
	storage.KindVersion: "version", storage.KindContext: "context", storage.KindColumns: "columns",
	storage.KindConfig: "config", storage.KindMode: "mode", storage.KindPolicy: "policy",
	storage.KindAssociation: "association", storage.KindKEK: "kek", storage.KindDEK: "dek", storage.KindMigration: "migration",
}

// scopedKinds are those whose keys start with a subject or a scope.
var scopedKinds = []storage.Kind{storage.KindVersion, storage.KindConfig, storage.KindMode, storage.KindColumns}

// keysOf lists the prefixes of a subject's own records.
func keysOf(subject registry.Subject) []storage.Key {
	keys := []storage.Key{policy.Key(subject), association.SubjectPrefix(subject)}
	for _, kind := range scopedKinds {
		keys = append(keys, kind.Key(string(subject)))
	}
	return keys
}

// scopeOf is the subject or scope that an edit belongs to.
func scopeOf(e storage.Edit) registry.Subject {
	switch kind := e.Key.Kind(); {
	case slices.Contains(scopedKinds, kind):
		return registry.Subject(e.Key.Parts()[0])
	case kind == storage.KindPolicy:
		return policy.ScopeOf(e.Key)
	case kind == storage.KindContext:
		return storage.NewSubject(e.Key.Parts()[0], "")
	case kind == storage.KindAssociation:
		a, _ := association.Of(e.Key, *cmp.Or(e.After, e.Before))
		return registry.Subject(a.Subject)
	default:
		return registry.Everywhere
	}
}

func readable(v *registry.View, e storage.Edit) bool {
	switch e.Key.Kind() {
	case storage.KindConfig, storage.KindMode, storage.KindPolicy, storage.KindContext:
		return v.RequireSettings(scopeOf(e)) == nil
	default:
		return v.Allows(registry.Read, scopeOf(e))
	}
}

// routine reports whether an edit is only bookkeeping: a context's counter of
// ids, or a further copy of an association.
func routine(e storage.Edit) bool {
	if e.Key.Kind() == storage.KindAssociation {
		_, first := association.Of(e.Key, storage.Record{})
		return !first
	}
	return e.Key.Kind() == storage.KindContext && !deletesContext(e) && scopeOf(e) != registry.Everywhere
}

// deletesContext tells a deletion from the other edits of an unlisted context.
// A restore moves the counter of each, and of all contexts yet to come.
func deletesContext(e storage.Edit) bool {
	return e.Key.Kind() == storage.KindContext && e.Before != nil && e.Before.Context(e.Key).Listed &&
		(e.After == nil || !e.After.Context(e.Key).Listed)
}

func operation(e storage.Edit) Operation {
	switch {
	case e.Before == nil:
		return Created
	case e.After == nil || deletesContext(e):
		return Removed
	case e.Key.Kind() != storage.KindVersion:
		return Updated
	}
	switch was, is := e.Before.Version(e.Key).Deleted, e.After.Version(e.Key).Deleted; {
	case was == is:
		return Updated
	case is:
		return SoftDeleted
	default:
		return Restored
	}
}

// describe shows the values of settings only. Other records may hold secrets.
func describe(v *registry.View, revision uint64, e storage.Edit) Edit {
	scope := scopeOf(e)
	shown := Edit{Kind: kindNames[e.Key.Kind()], Operation: operation(e), Subject: string(scope)}
	switch e.Key.Kind() {
	case storage.KindVersion:
		describeVersion(v, revision, e, &shown)
	case storage.KindConfig, storage.KindMode, storage.KindPolicy:
		shown.Before, shown.After = setting(e.Key, e.Before), setting(e.Key, e.After)
		whose := registry.Describe(scope)
		if e.Key.Kind() == storage.KindPolicy {
			whose = policy.Describe(scope)
		}
		shown.Summary = fmt.Sprintf("%s of %s: %s", shown.Kind, whose, SettingChange(shown.Before, shown.After))
	case storage.KindContext:
		if shown.Summary = "moved the ids of all contexts ahead"; deletesContext(e) {
			shown.Summary = "deleted " + registry.Describe(scope)
		}
	case storage.KindAssociation:
		a, _ := association.Of(e.Key, *cmp.Or(e.After, e.Before))
		shown.Summary = fmt.Sprintf("%s the %s association of %s %.300q with %s", shown.Operation, a.Part, a.Type, a.Name, registry.Describe(scope))
	case storage.KindDEK:
		parts := e.Key.Parts()
		shown.Summary = fmt.Sprintf("%s a data key of subject %.300q under the KEK %q", shown.Operation, parts[1], parts[0])
	case storage.KindColumns:
		shown.Summary = fmt.Sprintf("%s the table column ids of %s", shown.Operation, registry.Describe(scope))
	default:
		shown.Summary = fmt.Sprintf("%s %s %.300q", shown.Operation, shown.Kind, strings.Join(e.Key.Parts(), "/"))
	}
	return shown
}

var versionVerbs = map[Operation]string{
	Created: "registered", Updated: "rewrote", Removed: "permanently deleted",
	SoftDeleted: "soft-deleted", Restored: "restored",
}

func describeVersion(v *registry.View, revision uint64, e storage.Edit, shown *Edit) {
	version := cmp.Or(e.After, e.Before).Version(e.Key)
	// Asked as of the change, a text that was erased and registered anew is still erased.
	then := v.Records
	if revision > 0 {
		then, _ = v.Records.AsOf(revision)
	}
	_, kept := then.Blob(version.Content)
	shown.Version, shown.ID, shown.Erased = version.Number, &version.ID, !kept
	shown.Summary = fmt.Sprintf("%s version %d of %s (id %d)", versionVerbs[shown.Operation], version.Number, registry.Describe(version.Subject), version.ID)
	if shown.Erased {
		shown.Summary += "; its text is erased"
	}
}

// setting is the value of a config, a mode or a policy as JSON.
func setting(key storage.Key, record *storage.Record) jsontext.Value {
	switch {
	case record == nil:
		return nil
	case key.Kind() == storage.KindMode:
		return jsontext.Value(model.Encode(record.Value))
	default:
		return jsontext.Value(record.Value)
	}
}

// SettingChange says in one line how a setting's JSON changed, member by member
// if it is an object. Nil is a setting that is not there.
func SettingChange(before, after jsontext.Value) string {
	if before.Kind() != '{' && after.Kind() != '{' {
		return brief(before) + " -> " + brief(after)
	}
	old := model.Decode[map[string]jsontext.Value](string(before))
	next := model.Decode[map[string]jsontext.Value](string(after))
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(next))
	slices.Sort(names)
	var changes []string
	for _, name := range slices.Compact(names) {
		if !slices.Equal(old[name], next[name]) {
			changes = append(changes, fmt.Sprintf("%s %s -> %s", name, brief(old[name]), brief(next[name])))
		}
	}
	if len(changes) == 0 {
		return brief(before) + " -> " + brief(after)
	}
	return strings.Join(changes, ", ")
}

func brief(value jsontext.Value) string {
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
