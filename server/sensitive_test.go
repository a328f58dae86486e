package server

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

// marking registers a version that marks the property "token" as sensitive.
func marking(subject string) string {
	return "POST /subjects/" + subject + "/versions " + schemaBody(`"int"`, `"metadata":{"sensitive":["token"]}`)
}

// summariesOf joins the summaries of all the edits of some changes.
func summariesOf(changes ...history.Change) string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, mapped(change.Edits, func(edit history.Edit) string { return edit.Summary })...)
	}
	return strings.Join(lines, "\n")
}

func TestAWideValueIsHiddenIfAnythingWithinItsScopeMarksIt(t *testing.T) {
	const markingConfig = ` {"overrideMetadata":{"sensitive":["token"]}}`
	for _, test := range []struct {
		name string
		// scope has the value, and hands it down to heir, which marks nothing.
		scope, heir string
		marks       []string
		hidden      bool
	}{
		{"a version", ":.eu:", ":.eu:b", []string{marking(":.eu:a")}, true},
		{"a subject's config", ":.eu:", ":.eu:b", []string{"PUT /config/:.eu:a" + markingConfig}, true},
		{"a soft-deleted subject", ":.eu:", ":.eu:b", []string{marking(":.eu:a"), "DELETE /subjects/:.eu:a"}, true},
		{"a wider config", ":.eu:", ":.eu:b", []string{"PUT /config/:.__GLOBAL:" + markingConfig}, true},
		{"in the default context", ":.:", "b", []string{marking("a")}, true},
		{"a version in any context", ":.__GLOBAL:", "b", []string{marking(":.us:a")}, true},
		{"any context's config", ":.__GLOBAL:", "b", []string{"PUT /config/:.us:" + markingConfig}, true},
		{"not in another context", ":.eu:", ":.eu:b", []string{marking("a"), marking(":.eu2:a"), "PUT /config/:.eu2:" + markingConfig}, false},
		{"not outside the default context", ":.:", "b", []string{marking(":.eu:a"), "PUT /config/:.eu:a" + markingConfig}, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := caller{t: t, server: start(t, Config{})}
			c.must(
				"PUT /config/"+test.scope+` {"compatibility":"FULL"}`,
				"PUT /config/"+test.scope+` {"defaultMetadata":{"properties":{"owner":"me","token":"hunter"}}}`,
			)
			c.must(test.marks...)

			listed := func(line string) string { return summariesOf(decoded[history.Page](t, c.must(line)).Changes...) }
			one := func(line string) string { return summariesOf(decoded[history.Change](t, c.must(line))) }
			_, refusal := c.do(undoing(1))
			settings := decoded[catalog.SubjectSettings](t, c.must("GET /ext/v1/subjects/"+test.heir+"/settings"))
			if slices.Contains(settings.Sensitive, "token") != test.hidden || slices.Contains(settings.Sensitive, "owner") {
				t.Errorf("the heir's sensitive properties are %q", settings.Sensitive)
			}

			want := `{"owner":"me","token":"hunter"}`
			if test.hidden {
				want = `{"owner":"me","token":"(sensitive)"}`
			}
			for _, shown := range []struct{ place, text string }{
				{"the whole history", listed("GET /ext/v1/changes")},
				{"the heir's history", listed("GET /ext/v1/changes?inherited=true&subject=" + test.heir)},
				{"the change", one("GET /ext/v1/changes/2")},
				{"a refused undo", strings.ReplaceAll(refusal, `\"`, `"`)},
				{"an undo's preview", one(undoing(2) + "?dryRun=true")},
				{"an undo", one(undoing(2))},
				{"the history once the value is gone", listed("GET /ext/v1/changes")},
			} {
				if !strings.Contains(shown.text, want) || test.hidden && strings.Contains(shown.text, "hunter") {
					t.Errorf("%s should show only %s:\n%s", shown.place, want, shown.text)
				}
			}
		})
	}
}

func TestASubjectsOwnValueIsHiddenByItsMarksAndWiderOnes(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		`PUT /config/:.__GLOBAL: {"defaultMetadata":{"sensitive":["wide"]}}`,
		`PUT /config/:.eu:a {"defaultMetadata":{"properties":{"token":"secret-1","wide":"secret-2"}}}`,
		`PUT /config/:.eu:b {"defaultMetadata":{"properties":{"token":"public"}}}`,
		marking(":.eu:a"),
	)
	got := summariesOf(decoded[history.Page](t, c.must("GET /ext/v1/changes")).Changes...)
	if !strings.Contains(got, `{"token":"(sensitive)","wide":"(sensitive)"}`) || !strings.Contains(got, `{"token":"public"}`) {
		t.Errorf("want the values of a hidden, and that of b shown:\n%s", got)
	}
}

func TestAMarkCountsForThoseWhoMayNotReadIt(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin ":*:*"`, "ann": `read "mine"`})})
	caller{t, s, "root"}.must(
		`PUT /config/theirs {"defaultMetadata":{"sensitive":["token","unrelated"]}}`,
		`PUT /config {"defaultMetadata":{"properties":{"token":"hunter"}}}`,
	)
	caller{t, s, "ann"}.expect("GET /ext/v1/subjects/mine/settings", 200, `"sensitive":["token"]`)
}
