package server

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

// undoStatuses lists the status of each change, the oldest first.
func undoStatuses(c caller) string {
	page := decoded[history.Page](c.t, c.must("GET /ext/v1/changes?order=oldest&undoStatus=true"))
	return fmt.Sprint(mapped(page.Changes, func(change history.Change) history.UndoStatus { return *change.UndoStatus }))
}

func TestAChangeIsUndoneWhileItsUndoStands(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	for _, step := range []struct{ line, want string }{
		{`PUT /config/s {"compatibility":"FULL"}`, "[{0 true}]"},
		{undoing(1) + "?message=why", "[{2 false} {0 true}]"},
		{undoing(2), "[{0 true} {3 false} {0 true}]"},
		{undoing(3), "[{2 false} {0 true} {4 false} {0 true}]"},
		{`PUT /config/s {"compatibility":"NONE"}`, "[{2 true} {0 true} {4 true} {0 true} {0 true}]"},
	} {
		c.must(step.line)
		if got := undoStatuses(c); got != step.want {
			t.Errorf("after %s: got %s, want %s", step.line, got, step.want)
		}
	}
	if body := c.must("GET /ext/v1/changes"); strings.Contains(body, "undoStatus") {
		t.Errorf("the status was not asked for: %s", body)
	}
}

func TestAnUndoIsAllowedExactlyWhereItIsNotDenied(t *testing.T) {
	grants := map[string]string{"root": `admin ":*:*"`}
	for _, permission := range []string{"read", "write", "delete", "configure"} {
		grants[permission] = "read," + permission + ` "*"`
	}
	s := start(t, Config{AccessFile: accessFile(t, grants)})
	caller{t, s, "root"}.must(
		registering("kept", `"int"`), registering("gone", `"int"`), "DELETE /subjects/gone",
		`PUT /config/kept {"compatibility":"FULL"}`, `PUT /mode/kept {"mode":"READWRITE"}`,
		`PUT /ext/v1/policies/k* {"refuse":["open-object"]}`,
		registering("old", `"int"`), `PUT /ext/v1/subjects/old/deprecation {"message":"bye"}`,
		registering("read", `"int"`), `PUT /ext/v1/subjects/read/consumers/app {"version":1}`,
		registering("purged", `"int"`), "DELETE /subjects/purged", "DELETE /subjects/purged?permanent=true",
	)
	for user := range grants {
		c := caller{t, s, user}
		for _, change := range decoded[history.Page](t, c.must("GET /ext/v1/changes?undoStatus=true")).Changes {
			status, body := c.do(undoing(int(change.Revision)) + "?dryRun=true")
			if allowed := change.UndoStatus.Allowed; allowed && status == 403 || !allowed && status == 200 {
				t.Errorf("%s, revision %d: allowed is %t, but the undo answers %d %s", user, change.Revision, allowed, status, body)
			}
		}
	}
}

func TestASubjectsHistoryWithWhatItInherits(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		registering(":.eu:orders", `"int"`),
		`PUT /config/:.eu: {"compatibility":"FULL"}`,
		`PUT /mode/:.__GLOBAL: {"mode":"READWRITE"}`,
		`PUT /ext/v1/policies/:.eu:ord* {"refuse":["open-object"]}`,
		"DELETE /ext/v1/policies/:.eu:ord*",
		`PUT /ext/v1/policies/:.eu:other* {"refuse":["open-object"]}`,
		`PUT /config {"compatibility":"NONE"}`,
		registering(":.eu:", `"int"`),
	)
	for query, want := range map[string][]uint64{"": {1}, "&inherited=true": {5, 4, 3, 2, 1}} {
		if got := revisionsOf(decoded[history.Page](t, c.must("GET /ext/v1/changes?subject=:.eu:orders"+query))); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", query, got, want)
		}
	}
	c.expect("GET /ext/v1/changes?inherited=true", 400, "Add subject")
	c.expect("GET /ext/v1/changes?inherited=true&subject=s&wait=1s", 400, "leave out wait")
}

func TestNoSummaryShowsASensitiveValue(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		`PUT /config/s {"defaultMetadata":{"properties":{"key":"secret-1","owner":"me"}}}`,
		`PUT /config/s {"overrideMetadata":{"sensitive":["key"]}}`,
		`PUT /config/s {"defaultMetadata":{"properties":{"key":"secret-2","owner":"me"}}}`,
	)
	page := decoded[history.Page](t, c.must("GET /ext/v1/changes?order=oldest"))
	got := mapped(page.Changes, func(change history.Change) string { return change.Edits[0].Summary })
	want := []string{
		`config of subject "s": defaultMetadata unset -> {"properties":{"key":"(sensitive)","owner":"me"}}`,
		`config of subject "s": overrideMetadata unset -> {"sensitive":["key"]}`,
		`config of subject "s": defaultMetadata has another sensitive value`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARegistrationThatMustFollowAVersion(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	following := func(latest int, text string) string {
		return fmt.Sprintf("POST /subjects/s/versions?ifLatest=%d %s", latest, schemaBody(text))
	}
	c.must(following(0, `"int"`), following(1, `"long"`), following(1, `"long"`))
	c.expect(following(0, `"double"`), 409, "40980")
	c.expect(following(1, `"double"`), 409, "have changed since")
	c.expect("GET /ext/v1/subjects/s/refusals", 200, "[]")
	if body := c.must(following(2, `"double"`)); strings.Contains(body, "metadata") {
		t.Errorf("the version was stamped: %s", body)
	}
}

func TestASettingThatMustFollowThoseSeen(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	digest := func() string {
		return decoded[catalog.SubjectSettings](t, c.must("GET /ext/v1/subjects/s/settings")).Digest
	}
	stale := digest()
	c.must(`PUT /config {"compatibility":"FULL"}`) // What the subject inherits counts too.
	for _, line := range []string{
		`PUT /config/s?ifSettings=%s {"normalize":true}`,
		`DELETE /config/s?ifSettings=%s`,
		`PUT /mode/s?ifSettings=%s {"mode":"READONLY"}`,
		`DELETE /mode/s?ifSettings=%s`,
		`PUT /ext/v1/policies/s?ifSettings=%s {"notice":"30d"}`,
		`DELETE /ext/v1/policies/s?ifSettings=%s`,
	} {
		current := digest()
		c.expect(fmt.Sprintf(line, stale), 409, "40980")
		if digest() != current {
			t.Errorf("%s was refused, and changed a setting", line)
		}
		c.must(fmt.Sprintf(line, current))
		stale = current
	}
}
