package faults_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// TestFormerTextsAreStillFound serves a file in which the first release stored schemas that
// are printed differently today. Lookups and registrations of what was sent then must get
// the answers that the release gave, so no text, GUID or id changes and no version is added.
func TestFormerTextsAreStillFound(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(harness.Root(t), "conformance", "faults", "testdata", "former-texts")
	data := t.TempDir()
	unpack(t, filepath.Join(dir, "registry.db.gz"), filepath.Join(data, "registry.db"))
	registry := harness.StartIn(t, data)
	writes, questions := script(t, dir)
	answers := lines(string(read(t, filepath.Join(dir, "answers.txt"))))
	askAll := func(when string) {
		for i, question := range questions {
			var got, want any
			answer := ask(t, registry.Client, question)
			err := errors.Join(json.Unmarshal(answer.Body, &got), json.Unmarshal([]byte(answers[i]), &want))
			if err != nil || !covers(got, want) {
				t.Errorf("%s: %s\n got %v\nwant %s", when, question, answer, answers[i])
			}
		}
	}
	askAll("after the upgrade")

	// In new subjects the same requests store today's texts, which must not displace the former ones.
	for _, write := range writes {
		if strings.HasPrefix(write, "POST /subjects/") {
			write = strings.Replace(write, "/versions", "-copy/versions", 1)
			if answer := ask(t, registry.Client, write); answer.Status != http.StatusOK {
				t.Fatalf("%s: %v", write, answer)
			}
		}
	}
	for _, subject := range []string{"badge-normalized", ":.owned:badge", "parcel", ":.owned:parcel", "staff"} {
		if former := registry.Latest(t, subject); former.Text == registry.Latest(t, subject+"-copy").Text {
			t.Errorf("%s has today's text, so it proves nothing: %s", subject, former.Text)
		}
	}
	askAll("beside today's texts")
}
