package manifest

import (
	"math/rand/v2"
	"path"
	"slices"
	"testing"
	"testing/fstest"
)

func TestACoverMatchesExactlyTheWantedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 17))
	steps := []string{"", "", "a", "b", "[c]", "d{e,f}"}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 300 {
		folder := fstest.MapFS{}
		var wanted, others []string
		for i := range 12 {
			name := path.Join(pick(steps...), pick(steps...), pick("x.json", "y.json", "*.json", "x.test.json", "y.test.json"))
			switch {
			case folder[name] != nil:
			case i == 0 || random.IntN(3) > 0:
				wanted = append(wanted, name)
			default:
				others = append(others, name)
			}
			folder[name] = &fstest.MapFile{}
		}
		var got []string
		entries := cover(wanted, others, "*.json")
		for _, e := range entries {
			names, err := match(folder, e.Files, e.Exclude)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, names...)
		}
		slices.Sort(got)
		slices.Sort(wanted)
		if !slices.Equal(got, wanted) {
			t.Fatalf("%+v\nmatches %q\nwant    %q", entries, got, wanted)
		}
	}
}

func TestExamplesBesideTheirSchemasTakeOneExclusion(t *testing.T) {
	got := exclusions(".", []string{"a.schema.json", "b/c.schema.json"}, []string{"a.example.json", "b/c.example.json"})
	if !slices.Equal(got, []string{"**/*.example.json"}) {
		t.Errorf("exclusions = %q", got)
	}
}
