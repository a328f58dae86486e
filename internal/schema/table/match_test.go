package table

import (
	"strings"
	"testing"
)

// Column ids follow from these pairs, so a changed row means renumbered tables.
func TestColumnsMatchByNumberOrNameThenAlias(t *testing.T) {
	numbered := []*column{{Name: "a", Number: 1}, {Name: "b", Number: 2}}
	named := []*column{{Name: "a"}, {Name: "b"}}
	for _, test := range []struct {
		name          string
		before, after []*column
		want          string
	}{
		{"a number wins over a name", numbered, []*column{{Name: "b", Number: 1}, {Name: "a", Number: 2}}, "a>b b>a"},
		{"a new number is a new column", numbered, []*column{{Name: "a", Number: 3}}, ""},
		{"names count where there were no numbers", named, []*column{{Name: "b", Number: 1}}, "b>b"},
		{"names and numbers claim in the order of the fields", numbered, []*column{{Name: "a"}, {Name: "x", Number: 1}}, "a>a"},
		{"a name wins over an alias", named, []*column{{Name: "x", Aliases: []string{"a", "b"}}, {Name: "a"}}, "b>x a>a"},
		{
			"a repeated number stands for its last field",
			[]*column{{Name: "a", Number: 1}, {Name: "b", Number: 1}},
			[]*column{{Name: "a", Number: 1}, {Name: "b", Number: 1}},
			"b>a",
		},
	} {
		origins := matchColumns(&column{Children: test.before}, &column{Children: test.after})
		var pairs []string
		for _, c := range test.after {
			if origin := origins[c]; origin != nil {
				pairs = append(pairs, origin.Name+">"+c.Name)
			}
		}
		if got := strings.Join(pairs, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
