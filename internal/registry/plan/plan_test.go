package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

func open(t testing.TB) *registry.Registry {
	t.Helper()
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	hooks := registry.Hooks{Demands: []registry.Demand{policy.Demand}}
	return registry.New(registry.Config{Store: store, Formats: formats.All(), Hooks: hooks})
}

func job(r *registry.Registry, subjects ...DesiredSubject) Job {
	return Job{Registry: r, Context: storage.DefaultContext, Manifest: Manifest{Subjects: subjects}}
}

func desire(name, text string, references ...model.Reference) DesiredSubject {
	return DesiredSubject{Name: name, Content: model.Content{Text: text, References: references}}
}

func succeed(t testing.TB, fn func(context.Context, Job) (Plan, error), j Job) Plan {
	t.Helper()
	plan, err := fn(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func record(name string, fields ...string) string {
	for i, field := range fields {
		fields[i] = fmt.Sprintf(`{"name":"f%d","type":%s}`, i, field)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

// actions counts what a plan does to its subjects.
func actions(plan Plan) map[Action]int {
	counts := map[Action]int{}
	for _, s := range plan.Subjects {
		counts[s.Action]++
	}
	return counts
}

func TestRacingAppliesLandWholeOrNotAtAll(t *testing.T) {
	r := open(t)
	const subjects = 20
	for round := range 10 {
		// Each would pass alone, and is incompatible with the other in its last subject only.
		var jobs [2]Job
		for side, last := range []string{`"int"`, `"string"`} {
			jobs[side] = job(r)
			for i := range subjects {
				jobs[side].Subjects = append(jobs[side].Subjects, desire(fmt.Sprintf("%d/%d/%d", round, side, i), `"int"`))
			}
			jobs[side].Subjects = append(jobs[side].Subjects, desire(fmt.Sprint("contested ", round), last))
		}
		var failures [2]error
		var racers sync.WaitGroup
		for side := range jobs {
			racers.Go(func() { _, failures[side] = Apply(t.Context(), jobs[side]) })
		}
		racers.Wait()
		winner := slices.Index(failures[:], nil)
		if winner < 0 || !errors.Is(failures[1-winner], errcode.Conflict) {
			t.Fatalf("want one winner and one conflict, got %v", failures)
		}
		if won := succeed(t, Make, jobs[winner]); won.Changed {
			t.Errorf("the winner is not whole: %v", actions(won))
		}
		if lost := actions(succeed(t, Make, jobs[1-winner])); !maps.Equal(lost, map[Action]int{Refused: 1, NewVersion: subjects}) {
			t.Errorf("the loser left something: %v", lost)
		}
	}
}

func TestAPlanRightAfterAnApplyIsEmpty(t *testing.T) {
	r := open(t)
	_, err := r.Write(t.Context(), registry.Intent{}, func(tx *registry.Tx) error {
		_, err := tx.UpdateConfig("", model.ConfigPatch{DefaultMetadata: model.Set(&model.Metadata{Properties: model.Properties{"site": "x"}})})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	s := DesiredSubject{Name: "s", Content: model.Content{Type: "PROTOBUF", Text: "syntax = \"proto3\";\r\n// Hello.\r\nmessage M {int32 b=2;int32 a=1;}"}}
	for i, edit := range []func(){
		func() {},
		func() { s.Metadata = (&model.Metadata{Properties: model.Properties{"owner": "me"}}).Stamped(9) },
		func() { s.Normalize = true },
		func() { s.Metadata, s.Compatibility = nil, "full" },
		func() { s.Policy = &model.Policy{} },
	} {
		edit()
		succeed(t, Apply, job(r, s))
		if plan := succeed(t, Make, job(r, s)); plan.Changed || plan.Drifted {
			t.Errorf("after edit %d: %+v", i, plan)
		}
	}
}

func TestSubjectsOutsideTheManifestAreLeftBehind(t *testing.T) {
	r := open(t)
	succeed(t, Apply, job(r, desire("money", record("Money", `"int"`)), desire("theirs", `["Money"]`, model.Reference{Name: "Money", Subject: "money"})))
	next := job(r, desire("money", record("Money", `"long"`)))
	if got := succeed(t, Make, next).Subjects[0].LeftBehind; !slices.Equal(got, []string{"theirs"}) {
		t.Errorf("left behind: %v", got)
	}
	next = job(r, desire("theirs", `"int"`))
	next.Subjects[0].Compatibility, next.MaxPrune = "NONE", 1
	if plan := succeed(t, Make, next); !plan.Refused || !strings.Contains(plan.Subjects[1].Reason, "is referenced") {
		t.Errorf("pruning what an older version refers to: %+v", plan)
	}
}

// readsPublic may read the subjects that start with "public", and nothing more.
type readsPublic struct{}

func (readsPublic) Sees(string) bool { return true }
func (readsPublic) Allows(p registry.Permission, s registry.Subject) bool {
	return p == registry.Read && strings.HasPrefix(string(s), "public")
}

func TestAReaderCanPlanButNotApply(t *testing.T) {
	r := open(t)
	succeed(t, Apply, job(r, desire("private", record("Secret")), desire("public-old", `"int"`)))
	ctx, j := registry.WithCaller(t.Context(), registry.Caller{Name: "ci", Grants: readsPublic{}}), job(r, desire("public", `"int"`))
	j.Owns, j.MaxPrune = []string{"*"}, 10
	plan, err := Make(ctx, j)
	if err != nil || !maps.Equal(actions(plan), map[Action]int{NewVersion: 1, Delete: 1}) || !strings.Contains(plan.Subjects[0].Notes[0], `grant "write"`) {
		t.Errorf("got %+v, %v", plan, err)
	}
	if _, err := Apply(ctx, j); !errors.Is(err, errcode.Forbidden) {
		t.Errorf("a reader's apply gives %v", err)
	}
	if _, err := Make(ctx, job(r, desire("private", `"int"`))); !errors.Is(err, errcode.Forbidden) {
		t.Errorf("a plan of what one may not read gives %v", err)
	}
}
