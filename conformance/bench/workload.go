package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
)

const (
	versionsEach = 10
	// longHistory is the default of -history, and its upper bound.
	longHistory = 200
)

// workload is a seeded registry: subjects of ten versions, and after them one
// with a long history.
type workload struct {
	format   format
	subjects int
	// history is the number of versions in the long history.
	history int
}

// unseen counts the schemas that were made up to be new to the registry.
var unseen atomic.Int64

// unseenVersion returns a version number above all seeded ones, and a new one each time.
func unseenVersion() int { return longHistory + int(unseen.Add(1)) }

func subjectPath(subject int) string { return fmt.Sprintf("/subjects/events-%06d-value", subject) }

// scatter maps a counter onto 0 to size-1 by multiplicative hashing, so that consecutive
// requests touch unrelated parts of the registry.
func scatter(n, size int) int { return int(uint64(n) * 2654435761 % uint64(size)) }

func (w workload) register(subject, version int) request {
	return post(subjectPath(subject)+"/versions", w.format.body(subject, version))
}

// seed registers the workload's schemas in an empty registry.
func (w workload) seed(ctx context.Context, t *target) error {
	for version := 1; version <= versionsEach; version++ {
		register := func(n int) request { return w.register(scatter(n, w.subjects), version) }
		if err := t.finish(ctx, load{request: register, limit: w.subjects}); err != nil {
			return err
		}
	}
	transitive := request{
		method: http.MethodPut,
		path:   strings.Replace(subjectPath(w.subjects), "subjects", "config", 1),
		body:   []byte(`{"compatibility":"BACKWARD_TRANSITIVE"}`),
	}
	_, err := t.fetch(ctx, 0, transitive)
	for version := 1; version <= w.history && err == nil; version++ {
		_, err = t.fetch(ctx, 0, w.register(w.subjects, version))
	}
	return err
}

// row is one kind of request.
type row struct {
	name string
	// target is the most CPU that it should take, as a multiple of the baseline's.
	target float64
	load
	// warm is how many requests are sent before the clock starts.
	warm int
	// inTurn sends those one at a time, so that the registry is never too busy to explain a refusal.
	inTurn bool
}

func (w workload) byID() row {
	ids := w.subjects * versionsEach
	return row{
		name:   "By id",
		target: 1.25,
		load:   endless(func(n int) request { return get("/schemas/ids/%d", 1+scatter(n, ids)) }),
		warm:   min(ids, 100_000),
	}
}

func (w workload) latest() row {
	latest := func(n int) request { return get("%s/versions/latest", subjectPath(scatter(n, w.subjects))) }
	return row{name: "Latest", target: 1.25, load: endless(latest), warm: w.subjects}
}

func (w workload) lookUp() row { return w.known("Look up a known schema", "") }

func (w workload) registerAgain() row { return w.known("Register a known schema again", "/versions") }

// known sends every seeded schema to a route under its subject.
func (w workload) known(name, route string) row {
	all := make([]request, w.subjects*versionsEach)
	for i := range all {
		subject := i % w.subjects
		version := 1 + i/w.subjects
		all[i] = post(subjectPath(subject)+route, w.format.body(subject, version))
	}
	return row{
		name:   name,
		target: 1.5,
		load:   endless(func(n int) request { return all[scatter(n, len(all))] }),
		warm:   2 * len(all),
	}
}

// whileWriting is a row during which other subjects get new versions at a steady rate.
func (w workload) whileWriting(r row, perSecond int, target float64) row {
	const otherSubjects = 100
	r.name = fmt.Sprintf("%s, with %d writes a second", r.name, perSecond)
	r.target = target
	r.perSecond = perSecond
	r.elsewhere = func() request {
		version := unseenVersion()
		return w.register(w.subjects+1+version%otherSubjects, version)
	}
	return r
}

// refused is a crowd of producers, each of which sends its subject the same bad schema
// again and again.
func (w workload) refused(route string, status int, code string) row {
	all := make([]request, min(w.subjects, 500))
	for subject := range all {
		all[subject] = post(subjectPath(subject)+route, w.format.breakingBody(subject))
		all[subject].status = status
		all[subject].want = code
	}
	return row{
		name:   "A repeated " + code,
		target: 2,
		load:   endless(func(n int) request { return all[scatter(n, len(all))] }),
		warm:   len(all),
		inTurn: true,
	}
}

// check asks whether a new schema is compatible with a subject, and expects that it is.
func (w workload) check(subject int, route string) request {
	r := post("/compatibility"+subjectPath(subject)+route, w.format.body(subject, unseenVersion()))
	r.want = "true"
	return r
}

// registration grows the subjects, so it comes last and is bounded.
func (w workload) registration() row {
	register := func(n int) request { return w.register(scatter(n, w.subjects), unseenVersion()) }
	return row{
		name:   "Register a new version durably",
		target: 10,
		load:   load{request: register, limit: min(w.subjects*versionsEach, 10_000)},
		warm:   1,
	}
}

func (w workload) rows() []row {
	list := func(int) request { return get("/subjects") }
	checkLatest := func(n int) request { return w.check(scatter(n, w.subjects), "/versions/latest") }
	checkLongHistory := func(int) request { return w.check(w.subjects, "/versions") }
	byID := w.byID()
	getLatest := w.latest()
	lookUp := w.lookUp()
	registerAgain := w.registerAgain()
	transitive := fmt.Sprintf("The same, transitive over %d versions", w.history)
	return []row{
		byID,
		getLatest,
		lookUp,
		registerAgain,
		{name: "List the subjects", target: 3, load: endless(list), warm: 1},
		w.whileWriting(byID, 100, 1.3),
		w.whileWriting(getLatest, 100, 1.3),
		w.whileWriting(lookUp, 20, 1.5),
		w.whileWriting(registerAgain, 20, 1.5),
		w.refused("/versions", http.StatusConflict, "40901"),
		w.refused("", http.StatusNotFound, "40403"),
		{name: "Check a new schema against latest", target: w.format.checkTarget, load: endless(checkLatest), warm: w.subjects},
		{name: transitive, target: 25, load: endless(checkLongHistory), warm: 1},
		w.registration(),
	}
}
