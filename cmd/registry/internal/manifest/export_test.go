package manifest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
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
	_, err := policy.Set(tx, "money", model.Policy{Refuse: policy.Warnings()})
	_, exempt := policy.Set(tx, "a", model.Policy{})
	for i, found := range []model.Content{{Text: "{not a schema"}, {Text: " \"int\"\r\n"}, {Type: "XML", Text: "<x/>"}, {Text: `"Gone"`, References: []model.Reference{{Name: "Gone", Subject: "gone", Version: 1}}}} {
		key := storage.VersionKey{Subject: registry.Subject(fmt.Sprint("migrated\n", i)), Number: 7}
		failures = append(failures, tx.Adopt(registry.Version{VersionKey: key, ID: int32(100 + i), Content: found}))
	}
	return errors.Join(append(failures, err, exempt, tx.SetMode(registry.Everywhere, new("READONLY"), false))...)
}

func TestAnExportPlansToNothing(t *testing.T) {
	r, exported := open(t), plan.Manifest{Owns: []string{":*:*"}}
	if _, err := r.Write(t.Context(), registry.Intent{}, seedOddities); err != nil {
		t.Fatal(err)
	}
	err := r.Read(t.Context(), func(v *registry.View) error {
		for subject := range v.Subjects(registry.AnyContext, registry.LiveOnly) {
			desired, err := plan.Export(v, subject, registry.AnyContext)
			if exported.Subjects = append(exported.Subjects, desired); err != nil {
				return err
			}
		}
		return nil
	})
	folder := t.TempDir()
	if err := errors.Join(err, Write(folder, exported, false)); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(filepath.Join(folder, FileName))
	if err != nil {
		t.Fatal(err)
	}
	loaded.MaxPrune = 1
	planned, err := plan.Make(t.Context(), plan.Job{Registry: r, Context: storage.DefaultContext, Manifest: loaded.Manifest})
	if err != nil || planned.Changed || planned.Drifted || len(planned.Subjects) != 30 {
		t.Errorf("the plan of an export is %+v, %v", planned, err)
	}
}
