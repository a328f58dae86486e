package plan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/formats"
	"github.com/schemaregistry/schema-registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/policy"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
	"github.com/schemaregistry/schema-registry/storage"
)

func open(t testing.TB) *registry.Registry {
	t.Helper()
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	hooks := registry.Hooks{Review: []registry.Reviewer{policy.Review}}
	return registry.New(registry.Config{Store: store, Formats: formats.All(), Hooks: hooks})
}

func job(r *registry.Registry, subjects ...wire.DesiredSubject) Job {
	return Job{Registry: r, Context: storage.DefaultContext, Manifest: wire.Manifest{Subjects: subjects}}
}

func desire(name, text string, references ...model.Reference) wire.DesiredSubject {
	return wire.DesiredSubject{Name: name, Content: model.Content{Text: text, References: references}}
}

func succeed(t testing.TB, fn func(context.Context, Job) (wire.Plan, error), j Job) wire.Plan {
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

// seedOddities fills a registry with what an export could get wrong.
func seedOddities(tx *registry.Tx) error {
	var failures []error
	register := func(subject string, request registry.Request) {
		_, err := tx.Register(registry.ParseSubject(subject), request)
		failures = append(failures, err)
	}
	plain := func(subject, text string, references ...model.Reference) {
		register(subject, registry.Request{Content: model.Content{Text: text, References: references}})
	}
	configure := func(scope registry.Subject, patch model.ConfigPatch) {
		_, err := tx.UpdateConfig(scope, patch)
		failures = append(failures, err)
	}
	for _, name := range []string{"a", "A", "../../up", "/root", "con", "x y#: \"z\"", "😀", "null", "true", "1e3", "<<", "~", ":.eu:a", ":.EU:a", ":...:a"} {
		plain(name, `"int"`)
	}
	plain("money", record("Money", `"int"`))
	plain("older", record("Older", `"Money"`), model.Reference{Name: "Money", Subject: "money", Version: 1})
	plain("money", record("Money", `"long"`))
	plain(":.eu:misnamed", record("Misnamed", `"Money"`), model.Reference{Name: "any name", Subject: ":.:money", Version: 2})
	plain("indirect", record("Indirect", `"Older"`, `"Money"`), model.Reference{Name: "Older", Subject: "older", Version: 1})
	plain("self", record("Self"))
	plain("self", record("Self"))
	configure("self", model.ConfigPatch{Level: model.Set(new("NONE"))})
	plain("self", record("Outer", `"Self"`), model.Reference{Name: "Self", Subject: "self", Version: 1})

	const object = `{"type":"object","title":"\u00e9\u2028","properties":{"b":{"maximum":1.50e2},"a":{}}}`
	register("normalized", registry.Request{Content: model.Content{Type: "JSON", Text: object}, Normalize: true})
	register("normalized-later", registry.Request{Content: model.Content{Type: "JSON", Text: object}})
	configure("normalized-later", model.ConfigPatch{Normalize: model.Set(new(true))})
	register("proto", registry.Request{Content: model.Content{Type: "PROTOBUF", Text: `syntax = "proto3"; import "google/type/date.proto"; message M { google.type.Date d = 1; }`}})
	register("stamped", registry.Request{Content: model.Content{Text: `"int"`}, Version: 1})
	register("empty-contract", registry.Request{Content: model.Content{Text: `"int"`, Metadata: &model.Metadata{}, RuleSet: &model.RuleSet{}}})
	plain("contract", `"int"`)
	register("contract", registry.Request{Version: 2, Content: model.Content{
		Metadata: &model.Metadata{Tags: map[string][]string{"**.x": {"PII"}}, Properties: model.Properties{"": "", "<<": " two\n\tlines\n", "n": "007"}, Sensitive: []string{"n"}},
		RuleSet:  &model.RuleSet{DomainRules: []model.Rule{{Name: "r", Type: "ENCRYPT", Disabled: true, Params: model.Properties{"encrypt.kms.key.id": "k"}}}},
	}})
	configure("contract", model.ConfigPatch{OverrideMetadata: model.Set(&model.Metadata{Properties: model.Properties{"n": "1"}})})
	configure("A", model.ConfigPatch{Alias: model.Set(new("a"))})
	_, err := policy.Set(tx, "money", wire.Policy{Refuse: policy.Warnings()})
	_, exempt := policy.Set(tx, "a", wire.Policy{})
	for i, found := range []model.Content{{Text: "{not a schema"}, {Text: " \"int\"\r\n"}, {Type: "XML", Text: "<x/>"}, {Text: `"Gone"`, References: []model.Reference{{Name: "Gone", Subject: "gone", Version: 1}}}} {
		key := storage.VersionKey{Subject: registry.Subject(fmt.Sprint("migrated\n", i)), Number: 7}
		failures = append(failures, tx.Adopt(registry.Version{VersionKey: key, ID: int32(100 + i), Content: found}))
	}
	return errors.Join(append(failures, err, exempt, tx.SetMode(registry.Everywhere, new("READONLY"), false))...)
}

func TestAnExportPlansToNothing(t *testing.T) {
	r, exported := open(t), wire.Manifest{Owns: []string{":*:*"}}
	if _, err := r.Write(t.Context(), registry.Intent{}, seedOddities); err != nil {
		t.Fatal(err)
	}
	err := r.Read(t.Context(), func(v *registry.View) error {
		for subject := range v.Subjects(registry.AnyContext, registry.LiveOnly) {
			desired, err := Export(v, subject, registry.AnyContext)
			if exported.Subjects = append(exported.Subjects, desired); err != nil {
				return err
			}
		}
		return nil
	})
	folder := t.TempDir()
	if err := errors.Join(err, manifest.Write(folder, exported, false)); err != nil {
		t.Fatal(err)
	}
	loaded, err := manifest.Load(filepath.Join(folder, manifest.FileName))
	if err != nil {
		t.Fatal(err)
	}
	loaded.MaxPrune = 1
	plan := succeed(t, Make, Job{Registry: r, Context: storage.DefaultContext, Manifest: loaded.Manifest})
	if plan.Changed || plan.Drifted || len(plan.Subjects) != 30 {
		t.Errorf("the plan of an export is\n%s", Page{Plan: plan}.Text(false))
	}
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
			t.Errorf("the winner is not whole: %s", Page{Plan: won}.Summary())
		}
		if lost := (Page{Plan: succeed(t, Make, jobs[1-winner])}).Summary(); lost != "Plan: 1 refused, 20 new versions." {
			t.Errorf("the loser left something: %s", lost)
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
	s := wire.DesiredSubject{Name: "s", Content: model.Content{Type: "PROTOBUF", Text: "syntax = \"proto3\";\r\n// Hello.\r\nmessage M {int32 b=2;int32 a=1;}"}}
	for i, edit := range []func(){
		func() {},
		func() { s.Metadata = (&model.Metadata{Properties: model.Properties{"owner": "me"}}).Stamped(9) },
		func() { s.Normalize = true },
		func() { s.Metadata, s.Compatibility = nil, "full" },
		func() { s.Policy = &wire.Policy{} },
	} {
		edit()
		succeed(t, Apply, job(r, s))
		if plan := succeed(t, Make, job(r, s)); plan.Changed || plan.Drifted {
			t.Errorf("after edit %d: %s", i, Page{Plan: plan}.Text(false))
		}
	}
}

func TestARevertedFileIsDriftThatAnApplyLeaves(t *testing.T) {
	r := open(t)
	for _, text := range []string{`"int"`, `"long"`} {
		succeed(t, Apply, job(r, desire("s", text)))
	}
	done := succeed(t, Apply, job(r, desire("s", `"int"`)))
	if s := done.Subjects[0]; done.Revision != 0 || !done.Drifted || s.Action != wire.PlanDrifted || s.Drift[0].Change.Revision != 2 {
		t.Errorf("applying the older file: %+v", done)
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
		t.Errorf("pruning what an older version refers to: %s", Page{Plan: plan}.Text(false))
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
	if text := (Page{Plan: plan}).Text(false); err != nil || !strings.Contains(text, `grant "write"`) || !strings.Contains(text, "1 new version, 1 deletion.") {
		t.Errorf("%v\n%s", err, text)
	}
	if _, err := Apply(ctx, j); !errors.Is(err, errcode.Forbidden) {
		t.Errorf("a reader's apply gives %v", err)
	}
	if _, err := Make(ctx, job(r, desire("private", `"int"`))); !errors.Is(err, errcode.Forbidden) {
		t.Errorf("a plan of what one may not read gives %v", err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "x\n::error::\x1b[2J\n```\n<img>"
	page := Page{Plan: wire.Plan{Changed: true, Subjects: []wire.PlannedSubject{{
		Name: hostile, File: hostile, Action: wire.PlanRefused, Reason: hostile, Affects: []string{hostile}, Drift: []wire.Drift{{Change: wire.Change{Actor: hostile}}},
	}}}}
	for _, text := range []string{page.Text(false), page.Markdown(), page.GitHub()} {
		if strings.Contains(text, "\n::error::") || strings.Contains(text, "\x1b") || strings.Contains(text, "\n```\n") {
			t.Errorf("not escaped:\n%s", text)
		}
	}
}
