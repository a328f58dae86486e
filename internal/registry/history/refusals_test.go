package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed/observedtest"
)

func refuse(r *Refusals, subject, text string) {
	refusal := NewRefusal(registry.Subject(subject), "ada", model.Content{Text: text}, errcode.InvalidSchema.Errorf("No."))
	r.Note(refusal, "curl", time.Now())
}

func TestASubjectKeepsItsLatestRefusals(t *testing.T) {
	store := observedtest.New(t)
	r := NewRefusals(store)
	for i := range 25 {
		refuse(r, "s", fmt.Sprint(i))
		refuse(r, "s", "again")
		if i == 15 {
			if err := store.Flush(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
	kept, err := r.Of(t.Context(), "s")
	if len(kept) != refusalsPerSubject || kept[0].Text != "again" || kept[0].Count != 25 || kept[1].Text != "24" {
		t.Errorf("kept %+v, %v", kept, err)
	}
}

func TestRefusalsAreBoundedOverall(t *testing.T) {
	store := observedtest.New(t)
	r := NewRefusals(store)
	const subjects = 50
	for i := range subjects {
		refuse(r, fmt.Sprint(i), strings.Repeat("x", 2*maxRefusedContent))
		if i%10 == 9 {
			if err := store.Flush(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
	list, err := r.Under(t.Context(), registry.AnyContext)
	if kept := len(list.Refusals); err != nil || kept > refusalBytes/maxRefusedContent || kept+list.Dropped != subjects {
		t.Fatalf("%d are kept and %d dropped: %v", kept, list.Dropped, err)
	}
	if last := list.Refusals[0]; last.Subject != "49" || !last.Truncated || len(last.Text) != maxRefusedContent {
		t.Errorf("the newest is of %q and has %d bytes, truncated: %t", last.Subject, len(last.Text), last.Truncated)
	}
}
