package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// searchAll follows the cursors to the end. It gives each hit as a line, and
// counts the requests.
func searchAll(ctx context.Context, t testing.TB, r *registry.Registry, q Query) (lines []string, requests int) {
	t.Helper()
	for {
		page := read(ctx, t, r, func(v *registry.View) (SearchPage, error) { return Search(v, q) })
		if len(page.Hits) > q.Limit {
			t.Fatalf("a page has %d hits, over the limit of %d", len(page.Hits), q.Limit)
		}
		for _, hit := range page.Hits {
			words := slices.Concat([]string{fmt.Sprintf("%s@%d", hit.Subject, hit.Version)}, hit.Fields, hit.Tags)
			if hit.Deleted {
				words = append(words, "(deleted)")
			}
			lines = append(lines, strings.Join(words, " "))
		}
		if requests++; !page.More {
			return lines, requests
		}
		q.After = new(registry.Subject(page.Cursor))
		q.AfterVersion = page.CursorVersion
	}
}

func TestSearch(t *testing.T) {
	const guid = "5f0c6b1e-7a52-4c0b-9d55-0123456789ab"
	shared := func(v *registry.Version) { v.ID, v.GUID = 70, storage.GUID(uuid.MustParse(guid)) }
	r := filled(t,
		version("Address", `{"type":"record","name":"Address","fields":[{"name":"postCode","type":"string","confluent:tags":["PII"]}]}`),
		version("orders", avro("Order", "dropped")),
		with(version("orders", `{"type":"record","name":"Order","doc":"No postcode.","fields":[{"name":"to","type":"Address"}]}`, "Address"),
			func(v *registry.Version) { v.Number = 2 }),
		with(version("orders", avro("Order", "withdrawn")), func(v *registry.Version) { v.Number, v.Deleted = 3, true }),
		with(version("old-orders", avro("Old", "postcode")), func(v *registry.Version) { v.Deleted = true }),
		with(typed("JSON", version(":.eu:orders", `{"properties":{"POSTCODE":{},"Gr\u00f6\u00dfe":{},"a\"b":{}}}`)), func(v *registry.Version) { v.ID = 1 }),
		with(typed("PROTOBUF", version("pay", `syntax = "proto3"; message Pay { string post_code = 1; }`)),
			func(v *registry.Version) {
				v.Metadata = &model.Metadata{Tags: map[string][]string{"Pay.post_code": {"pii"}}}
			}),
		version("wide", avro("Wide", numbered("col%d", 9)...)),
		version("broken", `{"postcode`),
		with(version("twin-a", `"int"`), shared), with(version("twin-b", `"int"`), shared), with(version(":.eu:twin", `"int"`), shared),
	)
	for name, c := range map[string]struct {
		text     string
		by       []Aspect
		deletion registry.Deletion
		hidden   registry.Subject
		want     string
	}{
		"names in every context":        {text: " ORDER ", by: []Aspect{BySubject}, want: ":.eu:orders@1, orders@2"},
		"a context":                     {text: ":.EU:", by: []Aspect{BySubject}, want: ":.eu:orders@1, :.eu:twin@1"},
		"soft-deleted subjects too":     {text: "order", by: []Aspect{BySubject}, deletion: registry.LiveAndDeleted, want: ":.eu:orders@1, old-orders@1 (deleted), orders@2"},
		"fields, behind references too": {text: "postcode", by: []Aspect{ByField}, want: ":.eu:orders@1 POSTCODE, Address@1 postCode, orders@2 postCode"},
		"not docs":                      {text: "no post", by: []Aspect{ByField}},
		"a Protobuf field":              {text: "post_", by: []Aspect{ByField}, want: "pay@1 post_code"},
		"an escaped letter":             {text: "GRÖ", by: []Aspect{ByField}, want: ":.eu:orders@1 Größe"},
		"an escaped quote":              {text: `a"b`, by: []Aspect{ByField}, want: `:.eu:orders@1 a"b`},
		"not an older version":          {text: "dropped", by: []Aspect{ByField}},
		"not a soft-deleted version":    {text: "withdrawn", by: []Aspect{ByField}},
		"the first few matches":         {text: "col", by: []Aspect{ByField}, want: "wide@1 col0 col1 col2 col3 col4"},
		"tags in the text and metadata": {text: "Pii", by: []Aspect{ByTag}, want: "Address@1 PII, orders@2 PII, pay@1 pii"},
		"a tag is no field":             {text: "pii", by: []Aspect{BySubject, ByField}},
		"an id in every context":        {text: "1", by: []Aspect{ByID}, want: ":.eu:orders@1, Address@1"},
		"the id of a deleted version":   {text: "4", by: []Aspect{ByID}, want: "orders@3 (deleted)"},
		"a GUID":                        {text: strings.ToUpper(guid), by: []Aspect{ByID}, want: ":.eu:twin@1, twin-a@1, twin-b@1"},
		"no id":                         {text: "99999999999", by: []Aspect{ByID}},
		"a name that may not be read":   {text: "order", by: []Aspect{BySubject}, hidden: "orders", want: ":.eu:orders@1"},
		"a field that may not be read":  {text: "postcode", by: []Aspect{ByField}, hidden: "Address", want: ":.eu:orders@1 POSTCODE"},
		"a holder that may not be read": {text: "70", by: []Aspect{ByID}, hidden: "twin-a", want: ":.eu:twin@1, twin-b@1"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, limit := range []int{1, 2, 50} {
				got, _ := searchAll(hiding(t, c.hidden), t, r, Query{Text: c.text, Aspects: c.by, Deletion: c.deletion, Limit: limit})
				if strings.Join(got, ", ") != c.want {
					t.Errorf("in pages of %d: got %q, want %q", limit, got, c.want)
				}
			}
		})
	}
}

func TestAnIDIsSearchedAlone(t *testing.T) {
	err := filled(t).Read(t.Context(), func(v *registry.View) error {
		_, err := Search(v, Query{Text: "1", Aspects: []Aspect{ByID, BySubject}, Limit: 1})
		return err
	})
	if errcode.Of(err) != errcode.BadRequest {
		t.Errorf("got %v, want a bad request", err)
	}
}

func TestACursorResumesAfterAnyName(t *testing.T) {
	names := []string{"", "A", "a", "a b", "a-", "ab", "😀", "\uFF21"} // in UTF-16 order
	var versions []registry.Version
	var all []string
	for _, name := range names {
		versions, all = append(versions, version(name, `"int"`)), append(all, name+"@1")
	}
	r := filled(t, versions...)
	cursors := map[string]int{"\x00": 1, "a\x01": 3, "aa": 5, "\uFFFD": len(names)}
	for i, name := range names {
		cursors[name] = i + 1
	}
	for cursor, passed := range cursors {
		got, _ := searchAll(t.Context(), t, r, Query{Aspects: []Aspect{BySubject}, After: new(registry.Subject(cursor)), Limit: 1})
		if !slices.Equal(got, all[passed:]) {
			t.Errorf("after %q: got %q, want %q", cursor, got, all[passed:])
		}
	}
}

// asked counts the subjects that a search comes across.
type asked struct {
	allBut
	count *int
}

func (a asked) Allows(registry.Permission, registry.Subject) bool {
	*a.count++
	return true
}

func TestALatePageLooksAtNoEarlierSubject(t *testing.T) {
	var versions []registry.Version
	for _, name := range numbered("s%03d", 200) {
		versions = append(versions, version(name, `"int"`))
	}
	grants := asked{count: new(int)}
	got, _ := searchAll(registry.WithCaller(t.Context(), registry.Caller{Grants: grants}), t, filled(t, versions...),
		Query{Aspects: []Aspect{BySubject}, After: new(registry.Subject("s196")), Limit: 50})
	if len(got) != 3 || *grants.count != 3 {
		t.Errorf("found %q by looking at %d subjects, want 3 of each", got, *grants.count)
	}
}

func TestALongSearchIsSplitIntoRequests(t *testing.T) {
	long := fmt.Sprintf(`{"type":"string","doc":%q}`, strings.Repeat("x", workPerSearch/4))
	versions := []registry.Version{version("z", avro("Z", "needle"))}
	for _, name := range numbered("long-%d", 8) {
		versions = append(versions, with(version(name, long), func(v *registry.Version) { v.ID = 2 }))
	}
	got, requests := searchAll(t.Context(), t, filled(t, versions...), Query{Text: "needle", Aspects: []Aspect{ByField}, Limit: 50})
	if !slices.Equal(got, []string{"z@1 needle"}) || requests != 3 {
		t.Errorf("got %q in %d requests, want the last subject in 3", got, requests)
	}
}

func BenchmarkSearchFindsNothing(b *testing.B) {
	var versions []registry.Version
	for i, name := range numbered("topic-%06d-value", 100_000) {
		versions = append(versions, version(name, avro(fmt.Sprint("Event", i), numbered("field%d", 10)...)))
	}
	r := filled(b, versions...)
	for _, aspect := range []Aspect{BySubject, ByField} {
		b.Run(string(aspect), func(b *testing.B) {
			for b.Loop() {
				_, requests := searchAll(b.Context(), b, r, Query{Text: "absent", Aspects: []Aspect{aspect}, Limit: 50})
				b.ReportMetric(float64(requests), "requests")
			}
		})
	}
}
