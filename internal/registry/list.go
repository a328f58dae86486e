package registry

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// Prefix selects subjects by the start of their name: "or" in the default
// context, ":.eu:or" in another, and ":*:or" in every one.
type Prefix string

// Matches reports whether the prefix selects a subject.
func (p Prefix) Matches(subject Subject) bool {
	if start, ok := strings.CutPrefix(string(p), AnyContext); ok {
		return strings.HasPrefix(subject.Name(), start)
	}
	context, start := Subject(p).Split()
	return subject.Context() == context && strings.HasPrefix(subject.Name(), start)
}

// Subjects lists the selected subjects that the caller may read, sorted by
// qualified name.
func (v *View) Subjects(prefix Prefix, deletion Deletion) iter.Seq[Subject] {
	return v.admitted(v.subjectsUnder(prefix), deletion)
}

// SubjectsAfter lists the subjects of all contexts that sort after one. It seeks
// to that subject, so a late page costs no more than the first.
func (v *View) SubjectsAfter(subject Subject, deletion Deletion) iter.Seq[Subject] {
	return v.admitted(v.Records.SubjectsAfter(subject), deletion)
}

// admitted keeps the subjects that the deletion selects and the caller may read.
func (v *View) admitted(subjects iter.Seq2[Subject, bool], deletion Deletion) iter.Seq[Subject] {
	return func(yield func(Subject) bool) {
		for subject, live := range subjects {
			if deletion.Admits(!live) && v.Allows(Read, subject) && !yield(subject) {
				return
			}
		}
	}
}

// subjectsUnder lists the subjects that a prefix selects, each with whether it is live.
func (v *View) subjectsUnder(prefix Prefix) iter.Seq2[Subject, bool] {
	start, everywhere := strings.CutPrefix(string(prefix), AnyContext)
	switch {
	case !everywhere:
		return v.Records.Subjects(Subject(prefix).Split())
	case start == "":
		return v.Records.AllSubjects()
	}
	// The prefix selects one range of keys in each context. Reading the ranges in
	// the order of their first keys gives a sorted list.
	var starts []Subject
	for context := range v.Records.Contexts() {
		starts = append(starts, storage.NewSubject(context.Name, start))
	}
	slices.SortFunc(starts, compareSubjects)
	return func(yield func(Subject, bool) bool) {
		for _, start := range starts {
			for subject, live := range v.Records.Subjects(start.Split()) {
				if !yield(subject, live) {
					return
				}
			}
		}
	}
}

func compareSubjects(a, b Subject) int { return model.CompareText(string(a), string(b)) }

// scopesWith lists the selected scopes that have a setting of a kind.
func (v *View) scopesWith(kind storage.Kind, prefix Prefix) iter.Seq[Subject] {
	under := kind.Key()
	if !strings.HasPrefix(string(prefix), AnyContext) {
		under = under.Starting(string(ParseSubject(string(prefix))))
	}
	return func(yield func(Subject) bool) {
		for key := range v.Records.Scan(under) {
			if scope := Subject(key.Parts()[0]); prefix.Matches(scope) && !yield(scope) {
				return
			}
		}
	}
}

// SchemaQuery selects versions across subjects.
type SchemaQuery struct {
	Prefix Prefix
	// Deleted includes soft-deleted versions.
	Deleted bool
	// LatestOnly keeps the highest selected version of each subject.
	LatestOnly bool
	// RuleType keeps the versions with a rule of that type.
	RuleType string
	// Aliases adds the targets of the aliases that the prefix selects.
	Aliases bool
	// Keep, unless nil, picks among the subjects.
	Keep func(Subject) bool
}

// Listed names a version, with the selected aliases of its subject.
type Listed struct {
	storage.VersionKey
	Aliases []string
}

// Schemas lists the selected versions, sorted by subject and number.
func (v *View) Schemas(q SchemaQuery) iter.Seq[Listed] {
	subjects := v.Subjects(q.Prefix, LiveAndDeleted)
	var aliases map[Subject][]string
	if q.Aliases {
		aliases = v.aliases(q.Prefix)
		all := slices.AppendSeq(slices.Collect(subjects), maps.Keys(aliases))
		slices.SortFunc(all, compareSubjects)
		subjects = slices.Values(slices.Compact(all))
	}
	deletion := DeletionFor(q.Deleted)
	return func(yield func(Listed) bool) {
		for subject := range subjects {
			if q.Keep != nil && !q.Keep(subject) {
				continue
			}
			records := v.Records.Versions(subject)
			if q.LatestOnly {
				records = v.newestFirst(subject, deletion)
			}
			for record := range records {
				selected := deletion.Admits(record.Deleted) && v.hasRule(record, q.RuleType)
				if selected && !yield(Listed{VersionKey: record.VersionKey, Aliases: aliases[subject]}) {
					return
				}
				if q.LatestOnly {
					break
				}
			}
		}
	}
}

// hasRule reports whether a version has a rule of a type. The empty type selects every version.
func (v *View) hasRule(record storage.Version, ruleType string) bool {
	if ruleType == "" {
		return true
	}
	version, _ := v.Load(record) // An erased version has no rules.
	return slices.ContainsFunc(version.RuleSet.All(), func(r model.Rule) bool { return r.Type == ruleType })
}

// aliases maps targets to their selected aliases, ordered by context and name.
func (v *View) aliases(prefix Prefix) map[Subject][]string {
	names := slices.SortedFunc(v.scopesWith(storage.KindConfig, prefix), func(a, b Subject) int {
		return cmp.Or(model.CompareText(a.Context(), b.Context()), compareSubjects(a, b))
	})
	aliases := map[Subject][]string{}
	for _, name := range names {
		target := v.Resolve(string(name))
		if target != name && v.Allows(Read, name) && v.Allows(Read, target) {
			aliases[target] = append(aliases[target], string(name))
		}
	}
	return aliases
}
