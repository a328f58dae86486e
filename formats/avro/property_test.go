package avro

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// generator writes a schema from one seed. With a second seed it strays from it
// now and then, which gives another version of that schema.
type generator struct {
	strays  *rand.Rand
	defined []string
}

func generate(seed, version uint64) string {
	g := generator{}
	if version > 0 {
		g.strays = rand.New(rand.NewPCG(seed, version))
	}
	return g.record(g.dice(seed), 3)
}

// dice gives each part of a schema its own numbers, so that a change stays local.
type dice struct {
	*rand.Rand
	strays *rand.Rand
}

func (g *generator) dice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0)), g.strays} }

func (d dice) roll(n int) int {
	if usual := d.IntN(n); d.strays == nil || d.strays.IntN(25) > 0 {
		return usual
	}
	return d.strays.IntN(n)
}

func (d dice) oneOf(choices ...string) string { return choices[d.roll(len(choices))] }

func (g *generator) name(d dice) string {
	name := fmt.Sprintf("%s.T%d%s", d.oneOf("a", "a", "b.c"), d.IntN(10_000), d.oneOf("", "V2"))
	g.defined = append(g.defined, name)
	return name
}

func (g *generator) record(d dice, depth int) string {
	name, fields := g.name(d), make([]string, 1+d.roll(4))
	for i := range fields {
		d := g.dice(d.Uint64())
		extra := d.oneOf(`"doc":"d"`, `"z":{"b":1.0,"a":[]},"y":2`, fmt.Sprintf(`"aliases":["old%d"]`, i))
		name, defaulted := fmt.Sprint(d.oneOf("f", "g"), i), d.roll(3) == 0
		typ, value := g.typ(d, depth-1)
		if fields[i] = member(name, typ, extra); defaulted && value != "" {
			fields[i] = with(fields[i], `"default":`+value)
		}
	}
	return record(name, fields...)
}

// typ gives a type, and a default for it if it has a simple one.
func (g *generator) typ(d dice, depth int) (typ, value string) {
	if d.roll(3) > 0 {
		return g.single(d, depth)
	}
	first, value := g.single(g.dice(d.Uint64()), depth)
	switch d.roll(3) {
	case 0:
		return union(first, "boolean"), value
	case 1:
		return union("null", first, g.record(d, 0)), "null"
	default:
		return union("null", first), "null"
	}
}

func (g *generator) single(d dice, depth int) (typ, value string) {
	switch choice := d.roll(9); {
	case choice == 0:
		return enum(g.name(d), d.oneOf("A B", "A B C", "A", "B A OTHER")), `"A"`
	case choice == 1:
		return fixed(g.name(d), 1+d.roll(3)), ""
	case choice == 2 && depth > 0:
		return g.record(d, depth), ""
	case choice == 3 && depth > 0:
		items, _ := g.typ(d, depth-1)
		return array(items), "[]"
	case choice == 4:
		return `{"type":"map","values":"` + g.defined[d.IntN(len(g.defined))] + `"}`, "{}"
	case choice < 7:
		return d.oneOf("int", "long", "float", "double", annotated("int", "date"), annotated("long", "timestamp-millis")), "1"
	default:
		return d.oneOf("string", "bytes", decimal(9, 2), decimal(9, 3)), `"a"`
	}
}

// checkTexts holds a schema to what is true of all.
func checkTexts(t *testing.T, s *schema) {
	t.Helper()
	// Confluent stores a type without a namespace, or an alias without one, in a
	// way that can read back as another.
	if slices.ContainsFunc(s.types, func(n *node) bool { return n.name.namespace != "" }) &&
		slices.ContainsFunc(s.types, func(n *node) bool {
			return n.name.namespace == "" || slices.ContainsFunc(n.aliases, func(a name) bool { return a.namespace == "" })
		}) {
		if _, err := s.reparse(s.text); err != nil {
			t.Fatalf("the stored text %s is refused: %v", s.text, err)
		}
		return
	}
	if again, err := s.reparse(s.text); err != nil || again.text != s.text || again.fingerprint != s.fingerprint {
		t.Fatalf("the stored text %s does not parse to itself: %v", s.text, err)
	}
	normal, _ := s.Normalized()
	again, err := s.reparse(normal)
	if err != nil {
		t.Fatalf("the normalized text %s is refused: %v", normal, err)
	}
	// Each normalizing unescapes a property key once more.
	if twice, _ := again.Normalized(); twice != normal && !strings.Contains(s.text, `\\`) {
		t.Fatalf("normalized once %s\ntwice %s", normal, twice)
	}
	// A field's aliases may hit its own record twice, which has no error type.
	if findings, err := compat.Check(s, history(compat.Full, again)); err != nil || len(findings) > 0 && findings[0].ErrorType != "" {
		t.Fatalf("%s is not compatible with itself: %v, %v", s.text, findings, err)
	}
}

// checkEvolution holds explanations and repairs to their promises, and reports
// whether there were findings, a proven example and a fix.
func checkEvolution(t *testing.T, old, newer *schema, level compat.Level) (broken, shown, fixed bool) {
	t.Helper()
	h := history(level, old)
	h.Budget = compat.NewBudget(t.Context(), 1_000_000)
	findings, explainErr := compat.Explain(newer, h)
	_, warnErr := compat.Warnings(newer, h, true)
	fix, fixErr := compat.Mend(t.Context(), newer, h)
	if err := errors.Join(explainErr, warnErr, fixErr); err != nil && !errors.Is(err, compat.ErrBudget) {
		t.Fatal(err)
	}
	for _, f := range findings {
		if f.Cause == "" || f.Field == "" || f.Position.Line == 0 {
			t.Fatalf("%+v is not explained", f)
		}
		if f.Example == nil {
			continue
		}
		shown = true
		writer, _ := newAndOld(roles{forward: f.Direction == compat.OldReadsNew}, old, newer)
		if got, err := writer.Decode(f.Example.Bytes); err != nil || got != f.Example.JSON || f.Example.Rejection == "" {
			t.Fatalf("%+v decodes to %s, %v", f.Example, got, err)
		}
	}
	return len(findings) > 0, shown, fix != nil
}

func TestSeededProperties(t *testing.T) {
	var broken, shown, fixed int
	for seed := range uint64(500) {
		old, oldErr := parse(t.Context(), source(generate(seed, 0)))
		newer, newerErr := parse(t.Context(), source(generate(seed, 1)))
		if oldErr != nil || newerErr != nil {
			continue // Two types drew the same name.
		}
		checkTexts(t, newer)
		for _, level := range []compat.Level{compat.Backward, compat.Forward, compat.Full} {
			if b, s, f := checkEvolution(t, old, newer, level); b {
				broken, shown, fixed = broken+1, shown+count(s), fixed+count(f)
			}
		}
	}
	if broken < 300 || shown < broken*95/100 || fixed < broken*95/100 {
		t.Errorf("of %d breaking changes, %d have an example and %d a fix", broken, shown, fixed)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(generate(seed, 0), false)
	}
	for _, c := range warningCases {
		f.Add(c.harmful, true)
	}
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		s, err := parse(t.Context(), compat.Source{Text: text, Lenient: lenient})
		if _, refused := errors.AsType[*compat.ParseError](err); refused {
			return
		}
		checkTexts(t, s)
		s.Shape()
		s.Lint(compat.LintOptions{Normalize: true})
		tags, _ := s.Tags()
		if _, err := s.EditTags(nil, tags); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzEvolution(f *testing.F) {
	for _, c := range ruleCases {
		f.Add(c.old, c.breaks)
	}
	for _, c := range warningCases {
		f.Add(c.old, c.harmful)
	}
	f.Fuzz(func(t *testing.T, oldText, newerText string) {
		old, oldErr := parse(t.Context(), compat.Source{Text: oldText, Lenient: true})
		newer, newerErr := parse(t.Context(), source(newerText))
		if oldErr == nil && newerErr == nil {
			checkEvolution(t, old, newer, compat.Backward)
			checkEvolution(t, old, newer, compat.Full)
		}
	})
}
