package table

import (
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestSafetyOfFixes(t *testing.T) {
	object := func(more string) string { return `{"type":"object","properties":{"a":{"type":"string"}` + more + `}` }
	for _, c := range []struct {
		versions []string
		want     compat.Safety
	}{
		{[]string{row("a long"), row("a long", "b long")}, compat.SafeFix},
		{[]string{object("}"), object(`,"b":{"type":"string"}},"required":["b"]`)}, compat.GuessFix},
		{[]string{row("a long"), row("a double")}, compat.RevertFix},
	} {
		fix, err := caseOf(t, history(t, c.versions...), compat.None, "iceberg-v2").Mend(t.Context())
		if fix == nil || fix.Safety() != c.want {
			t.Errorf("%s: got %+v, %v, want %s", c.versions, fix, err, c.want)
		}
	}
}
