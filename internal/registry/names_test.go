package registry_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
)

func TestNames(t *testing.T) {
	longest := registry.Subject(strings.Repeat("a", 4096))
	tooLong := longest + "a"
	run(t, []rt.Case{
		{
			Name: "the longest name is taken",
			When: rt.Register(longest, first),
			Want: string(longest) + " v1 id1",
		},
		{
			Name:    "a longer one is refused by a registration",
			When:    rt.Register(tooLong, first),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "and by a check",
			When:    compatible(tooLong, first, registry.CheckOptions{}),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "and by a setting",
			When:    rt.SetLevel(tooLong, "NONE"),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:  "a longer one that a migration brought can still be checked",
			Given: steps{adopt(tooLong, first, 1)},
			When:  compatible(tooLong, breaking, registry.CheckOptions{}),
			Want:  false,
		},
		{
			Name:    "a control character is refused",
			When:    rt.Register("a\nb", first),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "a reserved name is refused",
			When:    rt.Register("__EMPTY", first),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "the wildcard context holds no subjects",
			When:    rt.Register(":*:orders", first),
			Refused: errcode.InvalidSubject,
		},
		{
			Name:    "nor does the context of global settings",
			When:    rt.Register(registry.Everywhere+"orders", first),
			Refused: errcode.InvalidSubject,
		},
	})
}

func TestQualify(t *testing.T) {
	for _, c := range []struct {
		context, text string
		want          registry.Subject
	}{
		{context: ".", text: "orders", want: "orders"},
		{context: ".eu", text: "orders", want: ":.eu:orders"},
		{context: ".eu", text: ":.us:orders", want: ":.us:orders"},
		{context: ".eu", text: ":.:orders", want: "orders"},
		{context: ".", text: ":.eu", want: ":.eu:"},
	} {
		if got := registry.Qualify(c.context, c.text); got != c.want {
			t.Errorf("Qualify(%q, %q) = %q, want %q", c.context, c.text, got, c.want)
		}
	}
}
