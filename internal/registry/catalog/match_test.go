package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// places gives the paths of the matches in the subject s, with a ? after an unresolved one.
func places(page SearchPage) string {
	var paths []string
	for _, hit := range page.Hits {
		for _, match := range hit.Matches {
			if match.Unresolved {
				match.Path += "?"
			}
			if hit.Subject == "s" {
				paths = append(paths, match.Path)
			}
		}
	}
	return strings.Join(paths, " ")
}

func firstPage(t *testing.T, hidden registry.Subject, q Query, versions ...registry.Version) SearchPage {
	t.Helper()
	q.Limit = 50
	return read(hiding(t, hidden), t, filled(t, versions...), func(v *registry.View) (SearchPage, error) { return Search(v, q) })
}

func taggedPII(v registry.Version, patterns ...string) registry.Version {
	v.Metadata = &model.Metadata{Tags: map[string][]string{}}
	for _, pattern := range patterns {
		v.Metadata.Tags[pattern] = []string{"PII"}
	}
	return v
}

const envelope = `{"type":"record","name":"E","fields":[{"name":"before","type":["null","Row"]},{"name":"after","type":"Row"}]}`

func TestMatches(t *testing.T) {
	const tagged = `{"type":"string","confluent:tags":["PII"]}`
	pii, mail := Query{Text: "pii", Aspects: []Aspect{ByTag}}, Query{Text: "MAIL", Aspects: []Aspect{ByField}}
	json := func(text string, targets ...string) registry.Version {
		return typed("JSON", version("s", text, targets...))
	}
	proto := func(text string) registry.Version { return typed("PROTOBUF", version("s", `syntax = "proto3"; `+text)) }
	for name, c := range map[string]struct {
		query    Query
		versions []registry.Version
		want     string
	}{
		"each use, two references away": {mail, []registry.Version{
			version("s", `{"type":"array","items":"E"}`, "E"), version("E", envelope, "Row"), version("Row", avro("Row", "email")),
		}, "[].after.email [].before.email"},
		"whole names": {Query{Text: "MAIL", Aspects: []Aspect{ByField}, Exact: true},
			[]registry.Version{version("s", avro("R", "mail", "email"))}, "mail"},
		"the metadata of a reference": {pii, []registry.Version{
			version("s", envelope, "Row"), taggedPII(version("Row", avro("Row", "id", "ssn")), "Row.ssn", "gone"),
		}, "after.ssn before.ssn"},
		"the metadata of a JSON reference": {pii, []registry.Version{
			json(`{"properties":{"ssn":{},"to":{"$ref":"p.json"}}}`, "p.json"),
			taggedPII(typed("JSON", version("p.json", `{"properties":{"ssn":{}}}`)), "$.ssn"),
		}, "to.ssn"},
		"wildcards": {pii, []registry.Version{
			taggedPII(version("s", avro("a.b.R", "id", "ssn", "tel1", "zip")), "**.ssn", "a.*.R.tel?", "*.zip"),
		}, "*.zip? ssn tel1"},
		"branches, conditions and definitions": {pii, []registry.Version{json(`{"properties":{"a":{"items":` + tagged + `}},
			"oneOf":[{"properties":{"b":` + tagged + `}}],"if":{},"then":{"properties":{"b":` + tagged + `,"c":{"$ref":"#/$defs/T"}}},
			"$defs":{"T":` + tagged + `,"U":{"properties":{"d":` + tagged + `}}}}`)}, "U.d a[] b c"},
		"recursion":        {mail, []registry.Version{proto(`message M { M next = 1; string email = 2; }`)}, "email"},
		"a nested message": {mail, []registry.Version{proto(`message M { message N { string email = 1; } }`)}, "M.N.email"},
		"a built-in type": {Query{Text: "postal_code", Aspects: []Aspect{ByField}}, []registry.Version{
			proto(`import "google/type/postal_address.proto"; message M { google.type.PostalAddress to = 1; }`),
		}, "to.postal_code"},
		"an escaped name": {mail, []registry.Version{json(`{"properties":{"\u006dail":{}}}`)}, "mail"},
	} {
		t.Run(name, func(t *testing.T) {
			page := firstPage(t, "", c.query, c.versions...)
			if got := places(page); got != c.want || len(page.Gaps) > 0 {
				t.Errorf("got %q with the gaps %v, want %q", got, page.Gaps, c.want)
			}
		})
	}
}

func TestWhatCannotBeSearchedIsAGap(t *testing.T) {
	doubling := avro("T0", "email")
	for i := range 40 {
		doubling = fmt.Sprintf(`{"type":"record","name":"T%d","fields":[{"name":"l","type":%s},{"name":"r","type":"T%d"}]}`, i+1, doubling, i)
	}
	for _, c := range []struct {
		version registry.Version
		reason  string
		count   int
	}{
		{version("s", `{"email`), "cannot be read", 0},
		{version("s", doubling), "too many paths", maxPathsPerField},
		{version("s", envelope, "Row"), "may not read", 0},
	} {
		// The hidden text has the word or not, and the answer must not tell which.
		for _, hiddenField := range []string{"email", "other"} {
			page := firstPage(t, "Row", Query{Text: "email", Aspects: []Aspect{ByField}}, c.version, version("Row", avro("Row", hiddenField)))
			if len(page.Gaps) != 1 || !strings.Contains(page.Gaps[0].Reason, c.reason) || page.Count != c.count {
				t.Errorf("got %d matches and the gaps %v, want %d and %q", page.Count, page.Gaps, c.count, c.reason)
			}
		}
	}
}

func TestAllVersionsAreSearchedAcrossPages(t *testing.T) {
	numberedAs := func(subject string, number int32, field string) registry.Version {
		return with(version(subject, avro("R", field)), func(v *registry.Version) { v.Number = number })
	}
	r := filled(t, numberedAs("a", 1, "ssn"), with(numberedAs("a", 2, "ssn"), func(v *registry.Version) { v.Deleted = true }),
		numberedAs("a", 3, "ssn"), numberedAs("a", 4, "id"), numberedAs("b", 1, "ssn"))
	q := Query{Text: "ssn", Aspects: []Aspect{ByField}, AllVersions: true}
	for _, q.Limit = range []int{1, 2, 50} {
		if got, _ := searchAll(t.Context(), t, r, q); !slices.Equal(got, []string{"a@1 ssn", "a@3 ssn", "b@1 ssn"}) {
			t.Errorf("in pages of %d: got %q", q.Limit, got)
		}
	}
	q.After, q.AfterVersion = new(registry.Subject("a")), 1
	if got, _ := searchAll(hiding(t, "a"), t, r, q); !slices.Equal(got, []string{"b@1 ssn"}) {
		t.Errorf("a cursor into a hidden subject finds %q", got)
	}
}
