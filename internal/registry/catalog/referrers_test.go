package catalog

import (
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// layered has a type whose latest version nobody uses, and a referrer that has moved on from it.
func layered(t *testing.T) *registry.Registry {
	t.Helper()
	second := func(v *registry.Version) { v.Number = 2 }
	return filled(t,
		version("base", `"int"`), with(version("base", `"long"`), second),
		version("moved", `"int"`, "base"), with(version("moved", `"long"`), second),
		version("stayed", `"int"`, "base"), with(version("stayed", `"long"`, "base"), second),
		version("top", `"int"`, "stayed"),
		with(version("unrelated", `"int"`, "moved"), func(v *registry.Version) { v.References[0].Version = 2 }),
	)
}

func TestReferrersOfEveryVersion(t *testing.T) {
	r := layered(t)
	for hidden, want := range map[registry.Subject]string{
		"":       "[{moved 2 [{1 1 false}]} {stayed 2 [{1 1 false} {2 1 false}]}]",
		"stayed": "[{moved 2 [{1 1 false}]}]",
	} {
		got := read(hiding(t, hidden), t, r, func(v *registry.View) ([]Referrer, error) { return Referrers(v, "base") })
		if fmt.Sprint(got) != want {
			t.Errorf("hiding %q: got %v, want %s", hidden, got, want)
		}
	}
}

func TestASubjectGraphFollowsOnlyTheVersionsThatLeadToIt(t *testing.T) {
	got := read(t.Context(), t, layered(t), func(v *registry.View) (ReferenceGraph, error) { return SubjectGraph(v, "base") })
	const want = "{[{{base 0} 0 false} {{moved 0} -1 false} {{stayed 0} -1 false} {{top 0} -2 false}] [{1 0} {2 0} {3 2}] false}"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
