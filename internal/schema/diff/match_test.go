package diff

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestFieldsMatchByNameThenNumberThenAlias(t *testing.T) {
	before := []compat.Field{{Name: "a", Number: 1}, {Name: "b", Number: 2}}
	for _, test := range []struct {
		name  string
		after []compat.Field
		want  string
	}{
		{"a name wins over a number", []compat.Field{{Name: "x", Number: 1}, {Name: "a", Number: 2}}, ">x a>a b>"},
		{"a number wins over an alias", []compat.Field{{Name: "x", Aliases: []string{"a"}}, {Name: "y", Number: 1}}, ">x a>y b>"},
		{"the first free alias wins", []compat.Field{{Name: "x", Aliases: []string{"c", "b", "a"}}}, "b>x a>"},
	} {
		var pairs []string
		for b, a := range matchFields(before, test.after, nil) {
			pairs = append(pairs, nameOf(b)+">"+nameOf(a))
		}
		if got := strings.Join(pairs, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func nameOf(f *compat.Field) string {
	if f == nil {
		return ""
	}
	return f.Name
}
