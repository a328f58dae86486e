package plan

import (
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func TestAFileThatGoesBackAndForthIsTheLatestEachTime(t *testing.T) {
	defaults := model.ConfigPatch{DefaultMetadata: model.Set(&model.Metadata{Properties: model.Properties{"site": "x"}})}
	for name, patch := range map[string]model.ConfigPatch{"plain": {}, "default metadata": defaults, "normalized": {Normalize: model.Set(new(true))}} {
		for format, texts := range map[string][2]string{
			"AVRO":     {record("R", `"int"`), record("R", `"int"`, `"int","default":0`)},
			"PROTOBUF": {"syntax='proto3'; message M {int32 b=2;int32 a=1;}", "syntax='proto3'; message M {int32 b=2;int32 a=1;int32 c=3;}"},
			"JSON":     {`{"type":"string","description":"a"}`, `{"type":"string","description":"b"}`},
		} {
			t.Run(name+" "+format, func(t *testing.T) {
				r := open(t)
				registrytest.Do(t, r, registrytest.Configure("", patch))
				s := DesiredSubject{Name: "s", Content: model.Content{Type: format}}
				if patch.DefaultMetadata.Given {
					s.Metadata = &model.Metadata{Properties: model.Properties{"owner": "me"}}
				}
				for i := range int32(5) {
					s.Text = texts[i%2]
					if done := succeed(t, Apply, job(r, s)); done.Drifted || done.Subjects[0].Version != i+1 {
						t.Fatalf("apply %d: %+v", i+1, done)
					}
					if again := succeed(t, Make, job(r, s)); again.Changed || again.Drifted {
						t.Fatalf("the plan after apply %d: %+v", i+1, again)
					}
				}
			})
		}
	}
}

func TestARevertedFileIsCheckedAsAnyOther(t *testing.T) {
	r := open(t)
	succeed(t, Apply, job(r, desire("s", `"int"`)))
	succeed(t, Apply, job(r, desire("s", `"long"`)))
	if s := succeed(t, Make, job(r, desire("s", `"int"`))).Subjects[0]; s.Action != Refused || s.Report == nil {
		t.Errorf("going back from long to int: %+v", s)
	}
}

func TestANewerVersionThatNoApplyMadeIsDriftThatAnApplyLeaves(t *testing.T) {
	r := open(t)
	succeed(t, Apply, job(r, desire("s", `"int"`)))
	registrytest.Do(t, r, registrytest.Register("s", `"long"`))
	done := succeed(t, Apply, job(r, desire("s", `"int"`)))
	if s := done.Subjects[0]; done.Revision != 0 || !done.Drifted || s.Action != Drifted || s.Drift[0].Change.Revision != 2 {
		t.Errorf("applying the older file: %+v", done)
	}
}
