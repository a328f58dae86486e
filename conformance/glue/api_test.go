//go:build glue

package glue

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// knownDifferences has the reason for each step of testdata/operations.py that moto answers otherwise.
var knownDifferences = map[string]string{
	"look up a missing definition": "moto says that the schema is not found, where Glue says so of the version",
	"register a break":             "moto checks no compatibility",
	"get a version of it by UUID":  "a delete is a soft delete",
	"create the deleted schema":    "the numbers of soft-deleted versions stay used",
}

// step is one call of boto3. An answer has the members that are in AWS's model of the API, or else "error".
type step struct {
	Name       string
	Ours, Moto map[string]any
}

func TestBoto3GetsTheAnswersOfMoto(t *testing.T) {
	t.Parallel()
	python := harness.Python(t, "boto3", "moto", "flask")
	r, e := start(t)
	var steps []step
	if err := json.Unmarshal([]byte(e.run(t, "", python, "testdata/operations.py")), &steps); err != nil || len(steps) == 0 {
		t.Fatalf("no steps were read: %v", err)
	}
	unseen := maps.Clone(knownDifferences)
	for _, s := range steps {
		differing := differingMembers(s.Ours, s.Moto)
		_, isKnown := knownDifferences[s.Name]
		delete(unseen, s.Name)
		if isKnown != (len(differing) > 0) {
			t.Errorf("%s: known to differ: %t, but differs in %v\nours: %v\nmoto: %v", s.Name, isKnown, differing, s.Ours, s.Moto)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no step has the names %v", slices.Sorted(maps.Keys(unseen)))
	}
	r.Stop()
}

// differingMembers lists the members of moto's answer that ours lacks or has with another value.
// Ours may have more, since moto leaves out some that Glue has.
func differingMembers(ours, moto map[string]any) (names []string) {
	if ours["error"] != moto["error"] {
		return []string{"error"}
	}
	for name, value := range moto {
		want, _ := json.Marshal(value)
		got, _ := json.Marshal(ours[name])
		if string(got) != string(want) {
			names = append(names, name)
		}
	}
	return names
}

func TestTheRecipeOfTheDocs(t *testing.T) {
	t.Parallel()
	python := harness.Python(t, "boto3")
	page, err := os.ReadFile("../../docs/glue.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := find(t, "(?s)```python\n(.*?)```\n\n```\n(.*?)```", string(page))
	_, e := start(t)
	if got := e.run(t, blocks[0], python, "-"); strings.TrimSpace(got) != strings.TrimSpace(blocks[1]) {
		t.Errorf("the recipe prints\n%s\nand the page shows\n%s", got, blocks[1])
	}
}
