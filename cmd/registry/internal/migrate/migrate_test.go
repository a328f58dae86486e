package migrate_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/server"
)

func TestSources(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	// Each path is refused once, so that no request runs out of attempts.
	once := func(status int) quirk {
		var seen sync.Map
		return answering(status, func(r *http.Request) bool {
			_, again := seen.LoadOrStore(r.URL.String(), true)
			return !again && requests.Add(1)%9 == 0
		})
	}
	cutOff := before(func(r *http.Request) {
		if query := r.URL.Query(); r.URL.Path == "/schemas" && query.Get("offset") == "0" {
			r.URL.RawQuery = "subjectPrefix=:*:&deleted=true&limit=2"
		} else if r.URL.Path == "/schemas" {
			r.URL.RawQuery = "offset=1000"
		}
	})
	old := []quirk{confluent, answering(http.StatusNotFound, under("/contexts", "/associations", "/dek-registry")), withoutKeys("guid", "ts", "deleted")}
	rich, plain := start(t).must(richData...), start(t).must(plainData...)
	for name, test := range map[string]struct {
		from   *node
		quirks []quirk
		ignore []string
	}{
		"ours":                   {from: rich},
		"Confluent's routes":     {from: rich, quirks: []quirk{confluent}},
		"small pages":            {from: rich, quirks: []quirk{confluent, setting("limit", "2")}},
		"no paging":              {from: rich, quirks: []quirk{confluent, setting("offset", "0")}},
		"a list that is cut off": {from: rich, quirks: []quirk{confluent, cutOff}},
		"no /schemas":            {from: rich, quirks: []quirk{confluent, noSchemas}},
		"a rate limit":           {from: rich, quirks: []quirk{confluent, once(http.StatusTooManyRequests)}},
		"a shaky gateway":        {from: rich, quirks: []quirk{confluent, once(http.StatusBadGateway)}},
		"a strict gateway":       {from: plain, quirks: []quirk{answering(http.StatusForbidden, under("/ext", "/dek-registry"))}},
		"old":                    {from: plain, quirks: old, ignore: []string{"ts"}},
		"old without /schemas":   {from: plain, quirks: append([]quirk{noSchemas}, old...), ignore: []string{"ts"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			to := start(t)
			source, target := test.from.source(test.quirks...), to.via()
			succeed(t, source, target)
			agree(t, test.from, to, test.ignore...)
			if again := succeed(t, source, target); len(again.Added)+len(again.Changed)+len(again.Removed) > 0 {
				t.Errorf("a second run changed something: %+v", again)
			}
			to.expect(register("next", fixed("Next")), `"id":11`)
		})
	}
}

func TestSettingsThatLookLikeDefaults(t *testing.T) {
	t.Parallel()
	for _, own := range [][]string{nil, {`PUT /config {"compatibility":"BACKWARD"}`, `PUT /mode {"mode":"READWRITE"}`}} {
		from, to := start(t).must(own...).must(`PUT /config/:.__GLOBAL: {"compatibility":"FULL"}`, `PUT /mode/:.__GLOBAL: {"mode":"READONLY"}`), start(t)
		mentions(t, succeed(t, from.source(confluent), to.via()).Notes, "Set it to READWRITE")
		for _, line := range []string{"GET /config/any?defaultToGlobal=true", "GET /mode/any?defaultToGlobal=true"} {
			_, want := from.do(line)
			to.expect(line, want)
		}
	}
}

func TestAliases(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(plainData...).must(`PUT /config/nick {"alias":"zone"}`, `PUT /config/copy {"alias":"zone"}`), start(t)
	_, err := migrate.Run(t.Context(), migrate.Options{Source: from.source(confluent, noSchemas), Target: to.via()})
	mentions(t, err, `the subject "copy" is hidden by its alias`)
	to.expect("GET /subjects", "[]")

	succeed(t, from.source(confluent), to.via())
	agree(t, from, to)
}

func TestAVersionFromAnotherContextIsNotTaken(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(richData...), start(t)
	// The version goes between being listed and being read, so the read falls through.
	vanish := sync.OnceFunc(func() { from.must(purge("/subjects/orders/versions/1")...) })
	succeed(t, from.source(confluent, noSchemas, before(func(r *http.Request) {
		if r.URL.Path == "/subjects/orders/versions/1" {
			vanish()
		}
	})), to.via())
	agree(t, from, to)
}

func TestTheTargetsRulesDoNotApply(t *testing.T) {
	t.Parallel()
	from := start(t).must(`PUT /config/s {"compatibility":"NONE"}`, register("s", `"int"`), register("s", `"string"`), "DELETE /config/s")
	to := start(t).must(`PUT /config {"compatibility":"FULL"}`, `PUT /mode {"mode":"READONLY"}`)
	mentions(t, succeed(t, from.source(), to.via()).Extra, "1 config, 1 mode")
	to.expect("GET /subjects/s/versions", "[1,2]")
}

func TestClashes(t *testing.T) {
	t.Parallel()
	from := start(t).must(richData...)
	for want, own := range map[string][]string{
		"The id 1 of the default context": {register("mine", fixed("Mine"))},
		`For version 1 of subject "zone"`: {`PUT /mode/zone {"mode":"IMPORT"}`, register("zone", fixed("Mine"), `"id":90`), "DELETE /mode/zone"},
		`version 1 of subject "orders"`:   {register("orders", fixed("A")), "DELETE /subjects/orders"},
		`the config of subject "orders"`:  {`PUT /config/orders {"compatibility":"NONE"}`},
		`the KEK "k"`:                     {`POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"other"}`},
	} {
		to := start(t).must(own...)
		readOnly := before(func(r *http.Request) {
			if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/copies") {
				t.Errorf("despite the clash, the target was sent %s %s", r.Method, r.URL)
			}
		})
		mentions(t, run(t, from.source(), to.via(readOnly)).Clashes, want)
		mentions(t, run(t, from.source(), to.via(readOnly, confluent)).Clashes, want)
	}
}

func TestRunningAgainCatchesUpButErasesNothing(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(plainData...), start(t)
	source, target := from.source(confluent), to.via()
	succeed(t, source, target)
	from.must(register("late", fixed("Late")), "DELETE /subjects/orders/versions/4", `PUT /config/orders {"compatibility":"NONE"}`, "DELETE /mode/zone")
	succeed(t, source, target)
	agree(t, from, to)

	from.must(purge("/subjects/late")...)
	mentions(t, succeed(t, source, target).Extra, "1 version")
	to.must(`PUT /config/orders {"compatibility":"FORWARD"}`)
	mentions(t, run(t, source, target).Clashes, `the config of subject "orders"`)
}

func TestResuming(t *testing.T) {
	t.Parallel()
	from := start(t).must(richData...)
	for name, test := range map[string]struct {
		quirks []quirk
		writes int64 // how many each run gets through
		ignore []string
	}{
		"ours":    {writes: 8},
		"another": {quirks: []quirk{confluent}, writes: 7, ignore: []string{"ts", "guid", "createTs", "updateTs"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Ours has to take the items in many small batches.
			to, runs := startWith(t, server.Config{Limits: server.Limits{RequestBytes: 900}}), 0
			var left atomic.Int64
			dying := answering(http.StatusServiceUnavailable, func(r *http.Request) bool { return r.Method != http.MethodGet && left.Add(-1) < 0 })
			o := migrate.Options{Source: from.source(), Target: to.via(append([]quirk{dying}, test.quirks...)...)}
			for done := false; !done; runs++ {
				left.Store(test.writes)
				report, err := migrate.Run(t.Context(), o)
				if done = err == nil; done && !report.OK() || runs == 40 {
					t.Fatalf("run %d: %+v, %v", runs, report, err)
				}
			}
			if runs < 2 {
				t.Error("the migration was never interrupted")
			}
			agree(t, from, to, test.ignore...)
		})
	}
}

func TestTheComparisonCanFail(t *testing.T) {
	t.Parallel()
	from := start(t).must(plainData...)
	altering := func(old, changed string) quirk {
		return before(func(r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			body = bytes.ReplaceAll(body, []byte(old), []byte(changed))
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		})
	}
	for want, fault := range map[string]quirk{
		`The target lacks version 1 of subject "zone"`: answering(http.StatusNoContent, under("/ext/v1/migration/changes")),
		`The id 5 of the default context`:              altering("int32", "int64"),
		`disagree on the time of version`:              altering(`"ts":1`, `"ts":2`),
		`the target has the last id 9`:                 altering(`"lastId":10`, `"lastId":1`),
	} {
		mentions(t, run(t, from.source(), start(t).via(fault)).Differences, want)
	}
}

func TestAStaleNodeProvesNothing(t *testing.T) {
	t.Parallel()
	// Only the list comes from such a node, as it may behind a load balancer.
	stale := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/schemas" {
				w.Header().Set("X-Registry-Stale", "true")
			}
			next.ServeHTTP(w, r)
		})
	}
	from, to := start(t).must(register("s", `"int"`)), start(t)
	for side, o := range map[string]migrate.Options{
		"source": {Source: from.source(stale), Target: to.via()},
		"target": {Source: from.source(), Target: to.via(stale)},
	} {
		_, err := migrate.Run(t.Context(), o)
		mentions(t, err, "cannot read the "+side)
		mentions(t, err, "may be out of date")
	}
}

func TestAnotherTarget(t *testing.T) {
	t.Parallel()
	from := start(t).must(richData...).must(`PUT /config/nick {"alias":"zone"}`, register(":.empty:s", `"int"`)).must(purge("/subjects/:.empty:s")...)
	to := start(t).must(`PUT /mode {"mode":"IMPORT"}`)
	report := succeed(t, from.source(), to.via(confluent))
	mentions(t, report.Notes, `No version is left in context ".empty"`)
	from.must("DELETE /contexts/.empty")
	agree(t, from, to, "ts", "guid", "createTs", "updateTs")
	to.expect("GET /schemas/guids/"+guidOf(from, ":.eu:orders"), "Europe")
	to.expect(register("next", fixed("Next")), `"id":11`)
}

func guidOf(n *node, subject string) string {
	_, body := n.do("GET /subjects/" + subject + "/versions/1")
	_, rest, _ := strings.Cut(body, `"guid":"`)
	return rest[:36]
}

func TestAnotherTargetRefusesWhatItCannotParse(t *testing.T) {
	t.Parallel()
	to := start(t)
	report := run(t, dump(t, schemaLine("bad", 1, 1, "{"), schemaLine("good", 1, 2, `"int"`)), to.via(confluent))
	mentions(t, report.Differences, `The target refused version 1 of subject "bad"`)
	to.expect("GET /subjects", `["good"]`)
	to.expect("GET /mode/bad", "40409")
}

func TestImportNeedsAdminOnEveryContextAffected(t *testing.T) {
	t.Parallel()
	access := filepath.Join(t.TempDir(), "access.yaml")
	must(t, os.WriteFile(access, fmt.Appendf(nil, `users: [{name: eu, secrets: ["sha256:%x"]}]
grants: [{users: [eu], allow: [admin], subjects: [":.eu:*"]}]`, sha256.Sum256([]byte("key"))), 0o600))
	target := startWith(t, server.Config{AccessFile: access}).via(before(func(r *http.Request) { r.SetBasicAuth("eu", "key") }))
	european := schemaLine(":.eu:s", 1, 1, `"int"`)
	_, err := migrate.Run(t.Context(), migrate.Options{Source: dump(t, european, schemaLine("s", 1, 1, `"int"`)), Target: target})
	mentions(t, err, "denied operation admin on the default context")
	mentions(t, succeed(t, dump(t, european), target).Added, "1 version, 1 context")
}

func TestBadBatches(t *testing.T) {
	t.Parallel()
	n := start(t).must(register("s", `"int"`), `PUT /mode/s {"mode":"READONLY"}`)
	const good = `{"after":{"mode":{"scope":"other","mode":"READONLY"}}}`
	for change, want := range map[string]string{
		`{}`:           `"error_code":422,`,
		`{"after":{}}`: "0 members",
		`{"after":{"version":{"subject":"t","version":0,"id":5}}}`:                  "start at 1",
		`{"after":{"version":{"subject":"t","version":1,"id":5,"guid":"x"}}}`:       "not a GUID",
		`{"after":{"version":{"subject":"t","version":1,"id":1,"schema":"?"}}}`:     "belongs to a different schema",
		`{"after":{"version":{"subject":"s","version":1,"id":5,"schema":"?"}}}`:     "40980",
		`{"before":{"version":{"subject":"s","version":1,"id":1,"schema":"?"}}}`:    "40980",
		`{"after":{"mode":{"scope":"s","mode":"IMPORT"}}}`:                          "40980",
		`{"after":{"config":{"scope":"s","compatibilityLevel":"SIDEWAYS"}}}`:        `"error_code":422,`,
		`{"after":{"context":{"name":"eu"}}}`:                                       "starts with a dot",
		`{"before":{"context":{"name":"."}}}`:                                       "cannot be removed",
		`{"after":{"dek":{"kekName":"k","algorithm":"AES256_GCM","version":-1}}}`:   "a version from 1",
		`{"after":{"kek":{"name":"` + strings.Repeat("k", 20000) + `"}}}`:           "too long",
		`{"after":{"kek":{"name":"k"}},"before":{"kek":{"name":"something else"}}}`: "the same item",
	} {
		n.expect(`POST /ext/v1/migration/changes {"source":"test","changes":[`+good+","+change+"]}", want)
	}
	n.expect("GET /mode/other", "40409")
}

// BenchmarkMigrate copies and compares 100,000 versions of about 600 bytes in
// 10,000 subjects, from a source that has only Confluent's routes.
func BenchmarkMigrate(b *testing.B) {
	lines := make([]string, 100_000)
	for i := range lines {
		fields := make([]string, 10)
		for f := range fields {
			fields[f] = fmt.Sprintf(`{"name":"field_%d","type":["null","string"],"default":null}`, f)
		}
		schema := fmt.Sprintf(`{"type":"record","name":"Event%d","fields":[%s]}`, i, strings.Join(fields, ","))
		lines[i] = schemaLine(fmt.Sprintf("topic-%d-value", i%10_000), i/10_000+1, i+1, schema)
	}
	from := start(b)
	succeed(b, dump(b, lines...), from.via())
	source := from.source(confluent)
	for b.Loop() {
		if got := succeed(b, source, start(b).via()).Added.String(); got != "100000 versions, 1 context" {
			b.Fatalf("copied %s", got)
		}
	}
}
