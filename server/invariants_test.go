package server

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// TestInvariantsHoldUnderRandomOperations checks, after each request, that an id
// never changes its meaning, that no reference dangles and that a refusal leaves
// no trace; and now and then that reopening the file changes no answer.
func TestInvariantsHoldUnderRandomOperations(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := walk{t: t, random: rand.New(rand.NewPCG(seed, 1)), server: start(t, Config{}), meanings: map[string]string{}}
			for step := range 400 {
				if w.step(); step%100 == 99 {
					w.reopen()
				}
			}
			if len(w.meanings) < 10 || w.references == 0 {
				t.Errorf("the walk saw only %d ids and %d references", len(w.meanings), w.references)
			}
		})
	}
}

type walk struct {
	t      *testing.T
	random *rand.Rand
	server *Server
	// meanings has the GUID of every id that was ever seen, and held those in use.
	meanings   map[string]string
	held       map[string]bool
	references int
}

var walkSubjects = []string{"a", "b", "c", ":.eu:a", ":.eu:d"}

func (w *walk) caller() caller { return caller{t: w.t, server: w.server} }

func (w *walk) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

func (w *walk) operation() string {
	subject, version := w.pick(walkSubjects...), w.pick("1", "2", "3", "4", "latest")
	var members []string
	for _, member := range []string{
		fmt.Sprintf(`"references":[{"name":"r","subject":%q,"version":%s}]`, w.pick(walkSubjects...), w.pick("1", "2", "-1")),
		`"metadata":{"properties":{"k":"` + w.pick("x", "y") + `"}}`,
		`"version":` + w.pick("-1", "1", "2", "3"),
		fmt.Sprintf(`"id":%d`, w.random.IntN(12)),
	} {
		if w.random.IntN(4) == 0 {
			members = append(members, member)
		}
	}
	register := "POST /subjects/" + subject + "/versions " + schemaBody(w.pick(`"int"`, `"long"`, `"double"`, `["double","string"]`), members...)
	return w.pick(register, register, register, register, register,
		"DELETE /subjects/"+subject+"/versions/"+version+w.pick("", "?permanent=true"),
		"DELETE /subjects/"+subject+w.pick("", "?permanent=true"),
		"PUT /config/"+subject+` {"compatibility":"`+w.pick("NONE", "NONE", "FULL_TRANSITIVE")+`"}`,
		"PUT /mode/"+subject+w.pick("", "?force=true")+` {"mode":"`+w.pick("IMPORT", "READONLY", "READWRITE", "READWRITE", "READWRITE")+`"}`,
		"DELETE /contexts/.eu",
	)
}

func (w *walk) step() {
	line := w.operation()
	before, _ := w.server.store.Revision(w.t.Context())
	status, body := w.caller().do(line)
	if after, _ := w.server.store.Revision(w.t.Context()); status >= http.StatusInternalServerError || status >= http.StatusBadRequest && after != before {
		w.t.Fatalf("%s: %d %s, and the revision went from %d to %d", line, status, body, before, after)
	}
	held := map[string]bool{}
	for _, version := range w.versions() {
		context := registry.Subject(version.Subject).Context()
		id := fmt.Sprintf("/schemas/ids/%d?subject=:%s:", *version.ID, context)
		reimported := strings.Contains(line, `"id":`) && !w.held[id]
		if meaning, seen := w.meanings[id]; seen && !reimported && (meaning != version.GUID || !w.held[id]) {
			w.t.Fatalf("after %s, %s is used again: %s, then %s", line, id, meaning, version.GUID)
		}
		w.meanings[id], held[id] = version.GUID, true
		w.caller().expect("GET "+id, http.StatusOK, version.GUID)
		for _, r := range version.References {
			w.references++
			target := registry.Qualify(context, r.Subject)
			w.caller().expect(fmt.Sprintf("GET /subjects/%s/versions/%d?deleted=true", target, r.Version), http.StatusOK, fmt.Sprintf(`{"subject":%q`, target))
		}
	}
	w.held = held
}

func (w *walk) versions() (all []api.Schema) {
	if err := api.Unmarshal([]byte(w.caller().must("GET /schemas?subjectPrefix=:*:&deleted=true")), &all); err != nil {
		w.t.Fatal(err)
	}
	return all
}

func (w *walk) answers() map[string]string {
	paths := []string{"/schemas?subjectPrefix=:*:&deleted=true", "/subjects", "/subjects?deletedOnly=true", "/contexts", "/v1/metadata/id"}
	for _, subject := range walkSubjects {
		paths = append(paths, "/config/"+subject, "/mode/"+subject, "/subjects/"+subject+"/versions/latest", "/subjects/"+subject+"/versions/1/referencedby")
	}
	for id, guid := range w.meanings {
		paths = append(paths, id+"&fetchMaxId=true", "/schemas/guids/"+guid+"/ids")
	}
	answers := map[string]string{}
	for _, path := range paths {
		_, answers[path] = w.caller().do("GET " + path)
	}
	return answers
}

func (w *walk) reopen() {
	before := w.answers()
	w.server.Close()
	w.server = start(w.t, Config{DataDir: w.server.config.DataDir})
	if after := w.answers(); !maps.Equal(before, after) {
		w.t.Fatalf("reopening changed the answers from\n%v\nto\n%v", before, after)
	}
}
