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
	longHistory  = 200
)

// workload is a seeded registry: subjects of ten versions, and after them one
// with a long history.
type workload struct {
	format   format
	subjects int
}

// unseen numbers the schemas that no registry has met. It starts above every
// seeded version.
var unseen atomic.Int64

func unseenVersion() int { return longHistory + int(unseen.Add(1)) }

func subjectPath(subject int) string { return fmt.Sprintf("/subjects/events-%06d-value", subject) }

// scatter maps a counter onto 0 to size-1 in an order that defeats locality.
func scatter(n, size int) int { return int(uint64(n) * 2654435761 % uint64(size)) }

func (w workload) register(subject, version int) request {
	return post(subjectPath(subject)+"/versions", w.format.body(subject, version))
}

func (w workload) seed(ctx context.Context, t *target) error {
	for version := 1; version <= versionsEach; version++ {
		if err := t.finish(ctx, load{func(n int) request { return w.register(scatter(n, w.subjects), version) }, w.subjects}); err != nil {
			return err
		}
	}
	transitive := request{
		method: http.MethodPut, path: strings.Replace(subjectPath(w.subjects), "subjects", "config", 1),
		body: []byte(`{"compatibility":"BACKWARD_TRANSITIVE"}`),
	}
	_, err := t.fetch(ctx, 0, transitive)
	for version := 1; version <= longHistory && err == nil; version++ {
		_, err = t.fetch(ctx, 0, w.register(w.subjects, version))
	}
	return err
}

// row is one kind of request.
type row struct {
	name string
	// target is the most CPU that it should take, in baselines.
	target float64
	load
	// warm is how many requests are sent before the clock starts.
	warm int
}

func (w workload) byID() row {
	ids := w.subjects * versionsEach
	return row{"By id", 1.25, endless(func(n int) request { return get("/schemas/ids/%d", 1+scatter(n, ids)) }), min(ids, 100_000)}
}

// known sends every seeded schema to a route under its subject.
func (w workload) known(name, route string) row {
	all := make([]request, w.subjects*versionsEach)
	for i := range all {
		all[i] = post(subjectPath(i%w.subjects)+route, w.format.body(i%w.subjects, 1+i/w.subjects))
	}
	return row{name, 1.5, endless(func(n int) request { return all[scatter(n, len(all))] }), 2 * len(all)}
}

func (w workload) check(subject int, route string) request {
	r := post("/compatibility"+subjectPath(subject)+route, w.format.body(subject, unseenVersion()))
	r.want = "true"
	return r
}

// registration grows the subjects, so it comes last and is bounded.
func (w workload) registration() row {
	return row{"Register a new version durably", 12, load{
		func(n int) request { return w.register(scatter(n, w.subjects), unseenVersion()) }, min(w.subjects*versionsEach, 10_000),
	}, 1}
}

func (w workload) rows() []row {
	return []row{
		w.byID(),
		{"Latest", 1.25, endless(func(n int) request { return get("%s/versions/latest", subjectPath(scatter(n, w.subjects))) }), w.subjects},
		w.known("Look up a known schema", ""),
		w.known("Register a known schema again", "/versions"),
		{"List the subjects", 3, endless(func(int) request { return get("/subjects") }), 1},
		{"Check a new schema against latest", 5, endless(func(n int) request { return w.check(scatter(n, w.subjects), "/versions/latest") }), w.subjects},
		{"The same, transitive over 200 versions", 25, endless(func(int) request { return w.check(w.subjects, "/versions") }), 1},
		w.registration(),
	}
}
