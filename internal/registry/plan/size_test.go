package plan

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Together, the subjects of these tests hold more than maxExcess.
const (
	largeSubjects = 9
	largeBytes    = 4_000_000
)

// everySubject is a job that gives all those subjects one schema.
func everySubject(r *registry.Registry, text string, references ...model.Reference) Job {
	j := job(r)
	for i := range largeSubjects {
		j.Subjects = append(j.Subjects, desire(fmt.Sprint("s", i), text, references...))
	}
	return j
}

func TestInheritedMetadataDoesNotMakeAManifestTooSmall(t *testing.T) {
	r := open(t)
	metadata := &model.Metadata{Properties: model.Properties{"terms": strings.Repeat("x", largeBytes)}}
	_, err := r.Write(t.Context(), registry.Intent{}, func(tx *registry.Tx) error {
		_, err := tx.UpdateConfig("", model.ConfigPatch{DefaultMetadata: model.Set(metadata)})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	succeed(t, Apply, everySubject(r, `"int"`))
	for text, want := range map[string]Action{`"int"`: Unchanged, `"long"`: NewVersion} {
		if got := actions(succeed(t, Make, everySubject(r, text))); !maps.Equal(got, map[Action]int{want: largeSubjects}) {
			t.Errorf("%s gives %v, want %s", text, got, want)
		}
	}
}

func TestALargeTypeCanMoveIntoAReference(t *testing.T) {
	r := open(t)
	large := fmt.Sprintf(`{"type":"record","name":"Large","doc":%q,"fields":[]}`, strings.Repeat("x", largeBytes))
	succeed(t, Apply, job(r, desire("large", large)))
	succeed(t, Apply, everySubject(r, record("Event", large)))
	moved := everySubject(r, record("Event", `"Large"`), model.Reference{Name: "Large", Subject: "large"})
	if got := actions(succeed(t, Make, moved)); !maps.Equal(got, map[Action]int{NewVersion: largeSubjects}) {
		t.Errorf("got %v", got)
	}
}
