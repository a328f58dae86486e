package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

func refuse(r *Refusals, subject, text string) {
	refusal := NewRefusal(registry.Subject(subject), "ada", model.Content{Text: text}, errcode.InvalidSchema.Errorf("No."))
	r.Note(refusal, "curl", time.Now())
}

func TestASubjectKeepsItsLatestRefusals(t *testing.T) {
	var r Refusals
	for i := range 25 {
		refuse(&r, "s", fmt.Sprint(i))
		refuse(&r, "s", "again")
	}
	kept := r.Of("s")
	if len(kept) != refusalsPerSubject || kept[0].Text != "again" || kept[0].Count != 25 || kept[1].Text != "24" {
		t.Errorf("kept %+v", kept)
	}
}

func TestRefusalsAreBoundedOverall(t *testing.T) {
	var r Refusals
	for i := range 100 {
		refuse(&r, fmt.Sprint(i), strings.Repeat("x", 2*maxRefusedContent))
	}
	if most := refusalBytes / maxRefusedContent; len(r.bySubject) > most || len(r.Of("0")) > 0 {
		t.Errorf("%d subjects are kept, want the newest %d at most", len(r.bySubject), most)
	}
	if last := r.Of("99")[0]; !last.Truncated || len(last.Text) != maxRefusedContent {
		t.Errorf("the newest has %d bytes, truncated: %t", len(last.Text), last.Truncated)
	}
}
