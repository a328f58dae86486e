package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/storage"
)

// backUp saves a backup in a folder and returns its path.
func (c caller) backUp(dir string) string {
	c.t.Helper()
	file, err := os.CreateTemp(dir, "*.backup")
	if err != nil {
		c.t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(c.must("GET /ext/v1/backup")); err != nil {
		c.t.Fatal(err)
	}
	return file.Name()
}

func restored(t *testing.T, backup string, options storage.RestoreOptions) caller {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "data")
	if _, err := storage.Restore(t.Context(), backup, dir, options); err != nil {
		t.Fatal(err)
	}
	return caller{t: t, server: start(t, Config{DataDir: dir})}
}

// numbered is a schema that differs for each number.
func numbered(n int) string { return fmt.Sprintf(`{"type":"fixed","name":"F","size":%d}`, n) }

// twins are two properties that add the same bytes to a GUID's MD5.
var twins = []string{`"metadata":{"properties":{"ab":"c"}}`, `"metadata":{"properties":{"a":"bc"}}`}

func purging(subject string) []string {
	return []string{"DELETE /subjects/" + subject, "DELETE /subjects/" + subject + "?permanent=true"}
}

// TestNoCopyGivesAnIDASecondMeaning registers, deletes, backs up and restores at random.
// Whatever any copy answered for an id, a GUID or a revision, every later copy must answer
// the same or 404.
func TestNoCopyGivesAnIDASecondMeaning(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			l := lineage{
				t:        t,
				random:   rand.New(rand.NewPCG(seed, 2)),
				current:  caller{t: t, server: start(t, Config{})},
				dir:      t.TempDir(),
				meanings: map[string]string{},
			}
			l.current.must(`PUT /config/:.__GLOBAL: {"compatibility":"NONE"}`)
			// No restore can tell of a subject in a named context, or of an MD5, that its backup
			// has never seen. docs/ids.md says so.
			for _, subject := range lineageSubjects {
				l.register(subject, numbered(1), twins[0])
			}
			l.backups = append(l.backups, l.current.backUp(l.dir))
			for range 80 {
				l.step()
			}
			l.askAll()
			if l.restores < 3 || l.lost == 0 {
				t.Errorf("the walk made only %d restores and lost %d answers", l.restores, l.lost)
			}
		})
	}
}

// lineage is a registry and all the copies that were restored from it, one after another.
type lineage struct {
	t       *testing.T
	random  *rand.Rand
	current caller
	dir     string
	backups []string

	// questions are all requests worth asking, and meanings their first answers.
	questions []string
	meanings  map[string]string

	schemas, restores, lost int
	burstEnd                int32 // the last id of the latest burst
}

var lineageSubjects = []string{"a", "b", ":.eu:a", ":.eu:late", ":.us:a", ":.us:b"}

func (l *lineage) step() {
	const plain = `"metadata":{}` // Without it, a version would inherit a twin.
	subject := lineageSubjects[l.random.IntN(len(lineageSubjects))]
	l.schemas++
	unique := numbered(100 + l.schemas)
	switch l.random.IntN(12) {
	case 0:
		l.backups = append(l.backups, l.current.backUp(l.dir))
	case 1, 2:
		l.askAll()
		l.current = restored(l.t, l.backups[l.random.IntN(len(l.backups))], storage.RestoreOptions{})
		l.restores++
		l.askAll()
	case 3:
		for _, line := range purging(subject) {
			l.current.do(line) // The subject may be gone already.
		}
		l.askAll()
	case 4:
		l.register(subject, numbered(1), twins[l.random.IntN(2)])
	case 5:
		l.register("late", unique, plain)
	case 6:
		l.register(":.new:only", unique, plain)
	case 7, 8:
		l.register(subject, numbered(2+l.random.IntN(3)), plain)
	case 9:
		l.burst(unique, plain)
	default:
		l.register(subject, unique, plain)
	}
}

// burst stands for more registrations than the clock allows for between two restores.
func (l *lineage) burst(text, metadata string) {
	id := l.register("a", text, metadata)
	if id <= l.burstEnd {
		l.t.Fatalf("after %d restores, a new schema gets the id %d, but ids up to %d are in use", l.restores, id, l.burstEnd)
	}
	l.burstEnd = id + 50_000
	counter := fmt.Sprintf(`{"context":{"name":".","listed":true,"lastId":%d}}`, l.burstEnd)
	l.current.must(`POST /ext/v1/migration/changes {"source":"test","changes":[{"after":` + counter + `}]}`)
}

func (l *lineage) register(subject, text, metadata string) (id int32) {
	answer := decoded[api.Schema](l.t, l.current.must(registering(subject, text, metadata)))
	context, name := registry.Subject(subject).Split()
	byID := fmt.Sprintf("/schemas/ids/%d?subject=", *answer.ID)
	// As on Confluent, a registration may change what a search by the bare name finds.
	delete(l.meanings, byID+name)

	// The answer to a registration is itself a statement about an id and a GUID.
	for _, question := range []string{byID + ":" + context + ":", "/schemas/guids/" + answer.GUID} {
		l.ask(question)
		if l.meanings[question] != meaningOf(answer) {
			l.t.Fatalf("%s means %s, but was registered as %s", question, l.meanings[question], meaningOf(answer))
		}
	}
	for _, bare := range []string{"a", "b", "late"} {
		l.ask(byID + bare)
	}
	newest := decoded[history.Page](l.t, l.current.must("GET /ext/v1/changes?limit=1"))
	l.ask(fmt.Sprint("/subjects?asOf=", newest.Changes[0].Revision))
	return *answer.ID
}

func meaningOf(schema api.Schema) string {
	metadata, _ := api.Marshal(schema.Metadata)
	return schema.Text + string(metadata)
}

func (l *lineage) askAll() {
	for _, question := range l.questions {
		l.ask(question)
	}
}

func (l *lineage) ask(question string) {
	if !slices.Contains(l.questions, question) {
		l.questions = append(l.questions, question)
	}
	known, answered := l.meanings[question]
	status, meaning := l.current.do("GET " + question)
	if status == http.StatusNotFound {
		if answered {
			l.lost++
		}
		return
	}
	if strings.HasPrefix(question, "/schemas/") {
		meaning = meaningOf(decoded[api.Schema](l.t, meaning))
	}
	if status != http.StatusOK || answered && meaning != known {
		l.t.Fatalf("after %d restores, %s gives %d %s, and before gave %s", l.restores, question, status, meaning, known)
	}
	l.meanings[question] = meaning
}

func TestALostIDDoesNotFallThrough(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		registering("orders", numbered(1)),
		registering(":.eu:refunds", numbered(11)),
		registering(":.eu:orders", numbered(12)),
		registering(":.eu:invoices", numbered(13)),
	)
	backup := c.backUp(t.TempDir())

	guarded, trusting := restored(t, backup, storage.RestoreOptions{}), restored(t, backup, storage.RestoreOptions{KeepFallThrough: true})
	for _, c := range []caller{guarded, trusting} {
		for _, route := range []string{"", "/schema", "/subjects", "/versions"} {
			c.expect("GET /schemas/ids/2"+route+"?subject=orders", http.StatusNotFound, "restored from a backup")
			c.must("GET /schemas/ids/2"+route+"?subject=:.eu:orders", "GET /schemas/ids/1"+route+"?subject=refunds")
		}
		c.expect("POST /subjects/orders "+schemaBody(numbered(12)), http.StatusNotFound, "40403")
		c.expect("GET /schemas/ids/1?subject=refunds", http.StatusOK, `"subject":":.eu:refunds"`)

		fresh := decoded[api.Schema](t, c.must(registering(":.us:orders", numbered(21))))
		c.expect(fmt.Sprintf("GET /schemas/ids/%d?subject=orders", *fresh.ID), http.StatusOK, `"subject":":.us:orders"`)
	}
	guarded.expect("GET /subjects/invoices/versions/1", http.StatusNotFound, "40401")
	for _, read := range []string{
		"GET /schemas/ids/3?subject=invoices", "GET /subjects/invoices/versions/1", "POST /subjects/invoices " + schemaBody(numbered(13)),
	} {
		guarded.expect(read, http.StatusNotFound, "restored from a backup")
		trusting.expect(read, http.StatusOK, `"subject":":.eu:invoices"`)
	}
	guarded.must(`PUT /config/invoices {"alias":":.eu:invoices"}`, "GET /schemas/ids/3?subject=invoices")
}

func TestEverySpellingOfASubjectFindsTheSameID(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		registering("orders", numbered(1)), registering("copy", numbered(1)),
		`PUT /config/:.eu:orders {"compatibility":"NONE"}`,
		registering(":.eu:orders", numbered(11)), registering(":.eu:orders", numbered(12)),
		`PUT /config/old-name {"alias":"orders"}`,
	)
	for _, subject := range []string{"orders", ":.:orders", "old-name"} {
		c.expect("GET /schemas/ids/1?subject="+subject, http.StatusOK, `"subject":"orders"`)
		// A consumer must find the schema under the id that a producer's lookup gives.
		c.expect("POST /subjects/"+subject+" "+schemaBody(numbered(12)), http.StatusOK, `"id":2,`)
		c.expect("GET /schemas/ids/2?subject="+subject, http.StatusOK, `"subject":":.eu:orders"`)
	}
	c.expect("GET /schemas/ids/2?subject=:.:", http.StatusNotFound, "40403")
}

func TestAPurgedIDFallsThroughOnlyToTheSameSchema(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(
		registering("moved", numbered(1)), registering(":.eu:moved", numbered(1)),
		registering("gone", numbered(2)), registering(":.eu:gone", numbered(12)),
	)
	c.must(slices.Concat(purging("moved"), purging("gone"))...)
	c.expect("GET /schemas/ids/1?subject=moved", http.StatusOK, `"subject":":.eu:moved"`)
	c.expect("GET /schemas/ids/2?subject=gone", http.StatusNotFound, "permanent delete")
}

func TestAGUIDKeepsItsFirstMeaning(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	first := decoded[api.Schema](t, c.must(registering(":.us:first", `"int"`, twins[0])))
	second := decoded[api.Schema](t, c.must(registering("second", `"int"`, twins[1])))
	c.expect("GET /schemas/guids/"+second.GUID, http.StatusOK, `"a":"bc"`)
	c.expect(registering("again", `"int"`, twins[1]), http.StatusOK, fmt.Sprintf(`"id":%d,"guid":%q`, *second.ID, second.GUID))

	// A migration keeps the shared GUID, as the first release did for a registration.
	migrated := schemaBody(`"int"`, twins[1], `"subject":":.eu:migrated","version":1,"id":7`)
	c.must(`POST /ext/v1/migration/changes {"source":"test","changes":[{"after":{"version":` + migrated + `}}]}`)
	c.expect(registering(":.eu:again", `"int"`, twins[1]), http.StatusOK, `"id":7,`)
	c.expect("GET /schemas/guids/"+first.GUID, http.StatusOK, `"ab":"c"`)
	c.expect("GET /schemas/guids/"+first.GUID+"/ids", http.StatusOK, `[{"context":".us","id":1}]`)

	c.must(purging(":.us:first")...)
	c.expect("GET /schemas/guids/"+first.GUID, http.StatusNotFound, "40403")
	c.must(registering("back", `"int"`, twins[0]))
	c.expect("GET /schemas/guids/"+first.GUID, http.StatusOK, `"ab":"c"`)
}

func TestARevisionFromBeforeARestoreIsRefused(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(registering("kept", numbered(1)))
	c = restored(t, c.backUp(t.TempDir()), storage.RestoreOptions{})
	c.must(registering("a", numbered(2)), registering("b", numbered(3)))
	for _, lost := range []string{
		"GET /ext/v1/changes?after=3", "GET /ext/v1/changes?after=2&wait=1s", "GET /ext/v1/changes?before=3",
		"GET /ext/v1/changes/3", "GET /subjects?asOf=3", "POST /ext/v1/changes/3/undo",
	} {
		c.expect(lost, http.StatusNotFound, "a backup that ended at revision 1,")
	}

	page := decoded[history.Page](t, c.must("GET /ext/v1/changes?after=1&order=oldest"))
	last := page.Cursor
	if got := revisionsOf(page); !slices.Equal(got, []uint64{last - 2, last - 1, last}) {
		t.Fatalf("the changes since the backup are %v, and the cursor is %d", got, last)
	}
	c.expect(fmt.Sprint("GET /ext/v1/changes?before=", last-2), http.StatusOK, `"changes":[{"revision":1,`)
	c.expect(fmt.Sprint("GET /ext/v1/changes?wait=1ms&after=", last), http.StatusOK, fmt.Sprintf(`[],"cursor":%d,`, last))
	c.expect(fmt.Sprint("GET /subjects?asOf=", last-1), http.StatusOK, `["a","kept"]`)
	c.expect(fmt.Sprint("GET /subjects?asOf=", last+1), http.StatusNotFound, fmt.Sprint("the latest is ", last))
	c.expect("GET /ext/v1/export", http.StatusOK, fmt.Sprintf(`"revision":%d`, last))
	c.expect(fmt.Sprintf("POST /ext/v1/changes/%d/undo", last), http.StatusOK, fmt.Sprintf(`"revision":%d`, last+1))
	c.expect("GET /subjects", http.StatusOK, `["a","kept"]`)
}
