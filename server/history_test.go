package server

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

func registering(subject, text string, members ...string) string {
	return "POST /subjects/" + subject + "/versions " + schemaBody(text, members...)
}

func undoing(revision int) string { return fmt.Sprintf("POST /ext/v1/changes/%d/undo", revision) }

func decoded[T any](t testing.TB, body string) (value T) {
	t.Helper()
	if err := api.Unmarshal([]byte(body), &value); err != nil {
		t.Fatalf("%v: %s", err, body)
	}
	return value
}

func revisionsOf(page history.Page) []uint64 {
	return mapped(page.Changes, func(c history.Change) uint64 { return c.Revision })
}

func TestEveryAsOfReadEqualsTheAnswerGivenThen(t *testing.T) {
	subjects := []string{"a", "b", ":.eu:a", "alias"}
	reads := []string{"/subjects?", "/subjects?deleted=true&", "/config?", "/mode?"}
	for _, s := range subjects {
		for _, read := range []string{
			"/subjects/%s/versions?", "/subjects/%s/versions?deleted=true&", "/subjects/%s/versions/latest?", "/subjects/%s/versions/1/referencedby?",
			"/subjects/%s/versions/1?deleted=true&", "/subjects/%s/versions/2/schema?", "/subjects/%s/metadata?key=k&value=v&",
			"/config/%s?", "/config/%s?defaultToGlobal=true&", "/mode/%s?defaultToGlobal=true&",
		} {
			reads = append(reads, fmt.Sprintf(read, s))
		}
	}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 7))
		s := start(t, Config{})
		c := caller{t: t, server: s}
		answers, lastPurge := map[uint64][]string{}, uint64(0)
		for range 120 {
			revision, _ := s.store.Revision(t.Context())
			if answers[revision] == nil {
				answers[revision] = mapped(reads, func(read string) string { return fmt.Sprint(c.do("GET " + read)) })
			}
			line := randomWrite(random, subjects, int(revision))
			if status, body := c.do(line); status >= http.StatusInternalServerError {
				t.Fatalf("seed %d: %s: %d %s", seed, line, status, body)
			} else if status == http.StatusOK && strings.Contains(line, "permanent") {
				lastPurge = revision + 1
			}
		}
		compared := 0
		for revision, then := range answers {
			for i, read := range reads {
				status, body := c.do(fmt.Sprintf("GET %sasOf=%d", read, revision))
				if status == http.StatusGone && revision < lastPurge {
					continue
				}
				if compared++; fmt.Sprint(status, body) != then[i] {
					t.Fatalf("seed %d: %s as of %d is %d %s, but was %s", seed, read, revision, status, body, then[i])
				}
			}
		}
		if compared < 30*len(reads) {
			t.Errorf("seed %d compared only %d answers", seed, compared)
		}
	}
}

func randomWrite(random *rand.Rand, subjects []string, revision int) string {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	subject := pick(subjects...)
	switch random.IntN(12) {
	case 0, 1, 2:
		return registering(subject, pick(`"int"`, `"long"`, `"double"`, `{"type":"fixed","name":"F","size":1}`), pick(`"version":0`, `"metadata":{"properties":{"k":"v"}}`))
	case 3:
		return registering(subject, `["null","int"]`, `"references":[{"name":"F","subject":"b","version":-1}]`)
	case 4, 5:
		return "DELETE /subjects/" + subject + pick("", "/versions/1", "/versions/latest") + pick("", "", "?permanent=true")
	case 6, 7:
		return "PUT /config" + pick("", "/"+subject) + ` {"compatibility":"` + pick("NONE", "BACKWARD", "FULL") + `"}`
	case 8:
		return pick(`PUT /config/alias {"alias":"a"}`, "DELETE /config/"+subject)
	case 9:
		return pick("PUT /mode/"+subject+` {"mode":"READONLY"}`, "DELETE /mode/"+subject, "DELETE /mode/"+subject)
	default:
		return undoing(max(1, revision-random.IntN(4)))
	}
}

func TestAsOfATime(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(registering("s", `"int"`))
	first := decoded[history.Change](t, c.must("GET /ext/v1/changes/1")).Time
	const future = "GET /subjects/s/versions?asOf=2999-01-01T00:00:00Z"
	c.expect(future, 200, "[1]")
	for !time.Now().After(first.Add(time.Millisecond)) {
		time.Sleep(time.Millisecond)
	}
	c.must(registering("s", `"long"`))
	c.expect(future, 200, "[1,2]")
	c.expect("GET /subjects/s/versions?asOf="+first.In(time.FixedZone("", 3600)).Format(time.RFC3339Nano), 200, "[1]")
	c.expect("GET /subjects?asOf="+first.Add(-time.Millisecond).Format(time.RFC3339Nano), 200, "[]")
	c.expect("GET /subjects?asOf=3", 404, "40480")
	c.expect("GET /subjects?asOf=-1", 400, "neither a revision")
}

func TestOurRoutesRefuseWhatTheyWouldIgnore(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(registering("s", `"int"`), "GET /subjects?unknown=1", "POST /ext/v1/changes/1/undo?dryRun=TRUE")
	for _, query := range []string{
		"changes?limit=ten", "policies?offset=x", "search?by=colour", "policies/s?effective=1", "subjects/s/table?as=csv", "subjects/s/table?table=hudi",
	} {
		c.expect("GET /ext/v1/"+query, 400, `"error_code":400,`)
	}
	c.expect("POST /ext/v1/changes/1/undo?dryRun", 400, "Use true or false.")
	c.expect("POST /ext/v1/changes/1/undo?dryrun=true", 400, "It takes message, dryRun.")
	c.expect("GET /ext/v1/policies?asOf=1", 400, "no parameter")
	c.expect(`POST /ext/v1/apply?dryRun=true {"subjects":[],"owns":["*"],"maxPrune":1}`, 400, "It takes none.")
	c.expect(`POST /ext/v1/apply {"owns":["*"],"maxPrune":1}`, 400, "needs")
	c.expect(`POST /ext/v1/apply {"subjects":[{"name":"s","schema":"\"long\"","compatLevel":"FULL"}]}`, 400, "compatLevel")
	c.expect("GET /subjects/s/versions", 200, "[1]")
}

func TestAnErasedTextStaysErased(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	const secret = `{"type":"fixed","name":"secret","size":1}`
	c.must(registering("s", secret), "GET /subjects/s/versions/1?asOf=1", "GET /ext/v1/subjects/s/diff?from=1")
	c.expect(registering("s", `"int"`), 409, "secret")
	c.must("DELETE /subjects/s", "DELETE /subjects/s?permanent=true", registering("s", secret))
	c.expect("GET /subjects/s/versions/1?asOf=1", 410, "41001")
	c.expect("GET /ext/v1/subjects/s/diff?from=1&asOf=1", 410, "41001")
	c.expect("GET /ext/v1/changes/1", 200, `"erased":true`)
	if body := c.must("GET /ext/v1/subjects/s/refusals"); strings.Contains(body, "size") || !strings.Contains(body, "40901") {
		t.Errorf("the refusal should be kept without the old text: %s", body)
	}
}

func TestPagesCoverTheHistoryOnce(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	for i := range 9 {
		c.must(fmt.Sprintf(`PUT /config/s%d {"compatibilityGroup":"%d"}`, i%2, i))
	}
	for query, want := range map[string][]uint64{
		"limit=4&before=":                              {9, 8, 7, 6, 5, 4, 3, 2, 1},
		"limit=2&subject=s1&before=":                   {8, 6, 4, 2},
		"limit=2&subjectPrefix=s0&after=3&before=":     {9, 7, 5},
		"limit=3&order=oldest&subject=s0&after=":       {1, 3, 5, 7, 9},
		"limit=1&order=oldest&before=4&after=":         {1, 2, 3},
		"action=register&before=":                      nil,
		"actor=someone&order=oldest&subject=s0&after=": nil,
	} {
		var got []uint64
		for page, cursor := (history.Page{More: true}), ""; page.More; cursor = fmt.Sprint(page.Cursor) {
			page = decoded[history.Page](t, c.must("GET /ext/v1/changes?"+query+cursor))
			got = append(got, revisionsOf(page)...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", query, got, want)
		}
	}
	c.expect("GET /ext/v1/changes?after=10", 404, "40480")
	c.expect("GET /ext/v1/changes?wait=soon", 400, "30s")
	c.expect("GET /ext/v1/changes?wait=1ms&after=9", 200, `{"changes":[],"cursor":9,"more":false}`)
}

func TestWaitingEndsWithAMatchingChangeOrAShutdown(t *testing.T) {
	s := start(t, Config{})
	c, arrived := caller{t: t, server: s}, make(chan struct{})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		s.ServeHTTP(w, r)
	}))
	defer web.Close()
	follow := func(after string) <-chan string {
		answer := make(chan string, 1)
		go func() {
			defer close(answer)
			if response, err := http.Get(web.URL + "/ext/v1/changes?wait=5m&subject=wanted&after=" + after); err == nil {
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				answer <- string(body)
			}
		}()
		<-arrived
		return answer
	}
	answer := follow("0")
	c.must(registering("other", `"int"`), registering("wanted", `"int"`))
	if got := revisionsOf(decoded[history.Page](t, <-answer)); !slices.Equal(got, []uint64{2}) {
		t.Errorf("the follower got %v, want revision 2", got)
	}
	answer = follow("2")
	if err := web.Config.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	if page := decoded[history.Page](t, <-answer); len(page.Changes) > 0 || page.Cursor != 2 {
		t.Errorf("at a shutdown the follower got %+v", page)
	}
}

func TestUndo(t *testing.T) {
	const fixed, usesFixed = `{"type":"fixed","name":"F","size":1}`, `"references":[{"name":"F","subject":"f","version":1}]`
	const topic = `POST /associations {"resourceName":"t","resourceNamespace":"n","resourceId":"1","associations":[{"subject":"s"}]}`
	one, two := registering("s", `"int"`), registering("s", `"long"`)
	for _, test := range []struct {
		name string
		// The last line is the one under test.
		lines  []string
		status int
		part   string
	}{
		{"the previous version is latest again", []string{one, two, undoing(2), "GET /subjects/s/versions/latest"}, 200, `"version":1`},
		{"no id or number is reused", []string{one, two, undoing(2), registering("s", `"double"`)}, 200, `"version":3,"id":3`},
		{"an undone id is still served", []string{one, undoing(1), "GET /schemas/ids/1"}, 200, "int"},
		{"an undo can be undone", []string{one, two, undoing(2), undoing(3), "GET /subjects/s/versions"}, 200, "[1,2]"},
		{"not twice", []string{one, undoing(1), undoing(1)}, 409, "reversed already, by revision 2"},
		{"a later version depends on it", []string{one, two, undoing(1)}, 409, "revision 2 by anonymous (registered version 2"},
		{"newest first works", []string{one, two, undoing(2), undoing(1), "GET /subjects"}, 200, "[]"},
		{"a referrer depends on it", []string{registering("f", fixed), registering("s", `["F"]`, usesFixed), undoing(1)}, 409, "revision 2 by"},
		{"a reference must be live", []string{
			registering("f", fixed), registering("s", `["F"]`, usesFixed), "DELETE /subjects/s", "DELETE /subjects/f", undoing(3),
		}, 409, "revision 4 by anonymous (soft-deleted version 1"},
		{"only what that delete took returns", []string{one, two, "DELETE /subjects/s/versions/1", "DELETE /subjects/s", undoing(4), "GET /subjects/s/versions"}, 200, "[2]"},
		{"a compatible newcomer may stay", []string{one, "DELETE /subjects/s", two, undoing(2), "GET /subjects/s/versions"}, 200, "[1,2]"},
		{"an incompatible newcomer is named", []string{two, "DELETE /subjects/s", one, undoing(2)}, 409, "revision 3 by anonymous (registered version 2"},
		{"so is an older one that came back", []string{two, "DELETE /subjects/s", one, "DELETE /subjects/s", undoing(2), undoing(4)}, 409, "revision 5 by"},
		{"old neighbours are not judged again", []string{one, two, "DELETE /subjects/s", `PUT /config {"compatibility":"FULL"}`, undoing(3)}, 200, "restored"},
		{"a producer revived the schema", []string{one, two, "DELETE /subjects/s", two, undoing(3)}, 409, "revision 4 by"},
		{"and that is undone first", []string{one, two, "DELETE /subjects/s", two, undoing(4), undoing(3), two}, 200, `"version":2,"id":2`},
		{"a purge is for ever", []string{one, "DELETE /subjects/s", "DELETE /subjects/s?permanent=true", undoing(3)}, 409, "permanently"},
		{"a config reverts", []string{`PUT /config/s {"compatibility":"FULL"}`, `PUT /config/s {"normalize":true}`, undoing(2), "GET /config/s"}, 200, `{"compatibilityLevel":"FULL"}`},
		{"to nothing", []string{`PUT /config/s {"compatibility":"FULL"}`, undoing(1), "GET /config/s"}, 404, "40408"},
		{"unless it changed again", []string{`PUT /config {"compatibility":"FULL"}`, `PUT /config {"compatibility":"NONE"}`, undoing(1)}, 409, "FULL -> NONE"},
		{"a mode reverts", []string{`PUT /mode {"mode":"READONLY"}`, undoing(1), one}, 200, `"id":1`},
		{"a return to IMPORT purges nothing", []string{
			`PUT /mode {"mode":"IMPORT"}`, `PUT /mode {"mode":"READWRITE"}`, one, "DELETE /subjects/s", undoing(2), "GET /subjects?deleted=true",
		}, 200, `["s"]`},
		{"the mode holds", []string{one, "DELETE /subjects/s", `PUT /mode/s {"mode":"READONLY"}`, undoing(2)}, 422, "READONLY"},
		{"an association holds", []string{one, topic, undoing(1)}, 409, "association"},
		{"an association has its own routes", []string{one, topic, undoing(2)}, 409, "created the value association"},
		{"a rehearsal writes nothing", []string{one, undoing(1) + "?dryRun=true", "GET /subjects"}, 200, `["s"]`},
		{"nor does a misspelt one", []string{one, undoing(1) + "?dryRun=yes"}, 400, "true or false"},
		{"the message is kept", []string{one, undoing(1) + "?message=" + url.QueryEscape("a b"), "GET /ext/v1/changes/2"}, 200, "Undo revision 1: a b"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, last := caller{t: t, server: start(t, Config{})}, len(test.lines)-1
			c.must(test.lines[:last]...)
			c.expect(test.lines[last], test.status, test.part)
		})
	}
}

func TestHistoryObeysGrants(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin ":*:*"`, "writer": `write "pay-*"`, "owner": `admin "pay-*"`})})
	root, writer, owner := caller{t, s, "root"}, caller{t, s, "writer"}, caller{t, s, "owner"}
	writer.must(registering("pay-a", `{"type":"fixed","name":"F","size":1}`))
	root.must(registering("hr", `["F"]`, `"references":[{"name":"F","subject":"pay-a","version":1}]`), `PUT /config {"compatibility":"FULL"}`)
	if got := revisionsOf(decoded[history.Page](t, writer.must("GET /ext/v1/changes"))); !slices.Equal(got, []uint64{3, 1}) {
		t.Errorf("the writer sees the revisions %v", got)
	}
	owner.expect(undoing(1), 409, "revision 2 changed something that only others may read")
	owner.expect(undoing(2), 403, "revision 2")
	owner.expect(undoing(3), 403, "configure")
	root.must(undoing(2))
	writer.expect(undoing(1), 403, "delete")
	owner.expect(undoing(1), 200, `"actor":"owner"`)
	writer.expect(registering("hr", `"int"`), 403, "denied")
	root.expect("GET /ext/v1/subjects/hr/refusals", 200, "[]")
}
