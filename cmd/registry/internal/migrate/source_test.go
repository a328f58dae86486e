package migrate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// replying answers the requests that it picks with a status and a body.
func replying(status int, body string, pick func(*http.Request) bool) quirk {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !pick(r) {
				next.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
}

// noneIfUnset answers as Apicurio does for a subject without a rule. One that does not exist is not found.
func noneIfUnset(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		if under("/config/plain", "/config/strict", "/config/lax")(r) && answer.Code == http.StatusNotFound {
			fmt.Fprint(w, `{"compatibilityLevel":"NONE"}`)
			return
		}
		w.WriteHeader(answer.Code)
		fmt.Fprint(w, answer.Body)
	})
}

func TestInheritedSettingsAreNotCopiedAsOwn(t *testing.T) {
	t.Parallel()
	const noConfig, noMode = "40408", "40409"
	apicurio := []quirk{
		replying(http.StatusOK, `[":.:"]`, under("/contexts")), answering(http.StatusNotFound, under("/mode")), noSchemas, noneIfUnset,
	}
	effective := before(func(r *http.Request) {
		if under("/mode/", "/config/")(r) {
			r.URL.RawQuery = "defaultToGlobal=true"
		}
	})
	for name, test := range map[string]struct {
		quirks  []quirk
		answers map[string]string
		note    string
	}{
		"a source that tells them apart": {
			answers: map[string]string{"/config/lax": "NONE", "/config/plain": noConfig, "/mode/lax": "READWRITE", "/mode/plain": noMode},
		},
		"Confluent 7 under READONLY_OVERRIDE": {
			quirks:  []quirk{replying(http.StatusOK, `{"mode":"READONLY_OVERRIDE"}`, under("/mode"))},
			answers: map[string]string{"/mode": "READONLY_OVERRIDE", "/mode/plain": noMode, "/mode/:.__GLOBAL:": "READWRITE"},
			note:    "hides the modes",
		},
		"a source that answers what is in force": {
			quirks:  []quirk{effective},
			answers: map[string]string{"/config/lax": "NONE", "/config/plain": noConfig, "/mode/strict": "READONLY", "/mode/plain": noMode},
		},
		"Karapace": {
			quirks: []quirk{
				replying(http.StatusOK, `{"mode":"READWRITE"}`, under("/mode/plain", "/mode/strict", "/mode/lax")),
				replying(http.StatusNotFound, `{"error_code":40401,"message":"Subject not found."}`, under("/mode/")),
			},
			answers: map[string]string{"/mode/plain": noMode, "/config/lax": "NONE"},
		},
		"Apicurio 3": {
			quirks:  apicurio,
			answers: map[string]string{"/config/plain": noConfig, "/config/lax": "NONE", "/contexts": `["."]`},
		},
		"Apicurio 2": {
			quirks:  append([]quirk{setting("defaultToGlobal", "false")}, apicurio...),
			answers: map[string]string{"/config/plain": noConfig, "/config/lax": noConfig},
			note:    "Apicurio says NONE both",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			from := start(t).must(
				register("plain", `"int"`), register("strict", `"int"`), register("lax", `"int"`),
				`PUT /config {"compatibility":"FORWARD"}`,
				`PUT /config/strict {"compatibility":"FULL"}`, `PUT /mode/strict {"mode":"READONLY"}`,
				`PUT /config/lax {"compatibility":"NONE"}`, `PUT /mode/lax {"mode":"READWRITE"}`,
			)
			to := start(t)
			source := from.source(append([]quirk{confluent}, test.quirks...)...)
			mentions(t, succeed(t, source, to.via()).Notes, test.note)
			to.expect("GET /config", "FORWARD")
			to.expect("GET /config/strict", "FULL")
			for path, want := range test.answers {
				to.expect("GET "+path, want)
			}
		})
	}
}

func TestTheConfigOfAListedSubjectWithoutVersionsIsCopied(t *testing.T) {
	t.Parallel()
	from := start(t).must(register("used", `"int"`), `PUT /config/planned {"compatibility":"FULL"}`)
	karapaceList := replying(http.StatusOK, `["used","planned"]`, func(r *http.Request) bool { return r.URL.Path == "/subjects" })
	to := start(t)
	succeed(t, from.source(confluent, karapaceList), to.via())
	to.expect("GET /config/planned", "FULL")
}

// confluent54 cannot list what is soft-deleted.
var confluent54 = []quirk{
	confluent, noSchemas, setting("deleted", "false"), withoutKeys("guid", "ts", "deleted"),
	answering(http.StatusNotFound, under("/contexts", "/associations", "/dek-registry")),
}

func TestIDsThatAreServedButNotListed(t *testing.T) {
	t.Parallel()
	from := start(t).must(
		register("gone", fixed("First")), register("kept", fixed("Kept")), register("third", fixed("Third")),
		register("gone-too", fixed("Last")),
		"DELETE /subjects/gone", "DELETE /subjects/third", "DELETE /subjects/gone-too",
	)
	for name, quirks := range map[string][]quirk{
		"with a counter":    confluent54,
		"without a counter": append([]quirk{withoutKeys("maxId")}, confluent54...),
	} {
		t.Run(name, func(t *testing.T) {
			to := start(t)
			mentions(t, succeed(t, from.source(quirks...), to.via()).Notes, "3 in all")
			to.expect("GET /schemas/ids/1", "First")
			to.expect("GET /schemas/ids/4", "Last")
			to.expect("GET /subjects", `["kept"]`)
			to.expect(register("next", `"int"`), `"id":5`)
		})
	}
}

func TestIDsThatWereNotSearchedAreALoss(t *testing.T) {
	t.Parallel()
	from := start(t).must(`PUT /mode {"mode":"IMPORT"}`, register("s", `"int"`, `"id":2000000000`))
	report := run(t, from.source(confluent54...), start(t).via())
	mentions(t, report.Losses, "were not searched")
	mentions(t, report.Added, "1 version")
}
