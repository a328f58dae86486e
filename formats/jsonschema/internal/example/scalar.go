package example

import (
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxEdges bounds the limits of one kind that candidates are made for.
const maxEdges = 12

// generator proposes candidate values for one combination of a place's schemas. Its
// methods that take yield return false once yield does.
type generator struct {
	*Search
	place
	// all holds the schemas that a value must satisfy. probes holds those that may apply
	// in the reader, and hints those that may apply on either side.
	all, probes, hints []*meaning.Schema
}

// sink receives a candidate, and reports whether more are wanted.
type sink = func(meaning.Value) bool

// candidates yields the values of an enum if there is one. Otherwise it yields values
// of the likely types, then of the other types, and then those that the schemas quote.
func (g *generator) candidates() iter.Seq[meaning.Value] {
	return func(yield sink) {
		types := meaning.Any
		for _, schema := range g.all {
			types &= schema.Types
			if schema.Enum != nil {
				each(schema.Enum, yield)
				return
			}
		}
		if len(g.route) > 0 {
			types &= meaning.Object | meaning.Array
		}
		g.Spend(len(g.hints))
		likely := g.likelyTypes()
		if !g.ofTypes(types&likely, yield) || !g.ofTypes(types&^likely, yield) {
			return
		}
		if len(g.route) == 0 {
			g.quoted(yield)
		}
	}
}

// likelyTypes returns the types to try first: object, if a schema has properties or
// requires some.
func (g *generator) likelyTypes() (types meaning.Types) {
	for _, schema := range g.all {
		if schema.Properties != nil || schema.Required != nil {
			types |= meaning.Object
		}
	}
	return types
}

// ofTypes yields candidates of each of the given types.
func (g *generator) ofTypes(types meaning.Types, yield sink) bool {
	literal := func(kind jsontree.Kind, text string) bool { return yield(meaning.Value{Kind: kind, Text: text}) }
	return (types&meaning.String == 0 || g.strings(yield)) &&
		(types&meaning.Number == 0 || g.numbers(types, yield)) &&
		(types&meaning.Boolean == 0 || literal(jsontree.Bool, "true") && literal(jsontree.Bool, "false")) &&
		(types&meaning.Object == 0 || g.objects(yield)) &&
		(types&meaning.Array == 0 || g.arrays(yield)) &&
		(types&meaning.Null == 0 || literal(jsontree.Null, "null"))
}

// each yields the values in turn.
func each(values []meaning.Value, yield sink) bool {
	return !slices.ContainsFunc(values, func(v meaning.Value) bool { return !yield(v) })
}

// quoted yields the values that the schemas contain: those of enums, defaults and
// first examples.
func (g *generator) quoted(yield sink) bool {
	for _, hint := range g.hints {
		if !each(hint.Enum[:min(len(hint.Enum), maxEdges)], yield) {
			return false
		}
		for _, v := range []jsontree.Value{hint.Site.Get("default"), hint.Site.Get("examples").Index(0)} {
			if v.Exists() && len(v.Raw()) < maxRecord && g.Spend(len(v.Raw())/8) && !yield(meaning.ValueOf(v)) {
				return false
			}
		}
	}
	return true
}

// sizes lists the lengths worth trying for a string, an array or an object: the least
// that is allowed, and those just outside each hint's range. The function of picks
// that range from a schema.
func (g *generator) sizes(limit int, of func(*meaning.Schema) meaning.Range) []int {
	allowed := meaning.Range{Max: meaning.Unbounded}
	for _, schema := range g.all {
		allowed = meaning.Range{Min: max(allowed.Min, of(schema).Min), Max: min(allowed.Max, of(schema).Max)}
	}
	var sizes []int
	add := func(n int) {
		switch {
		case n < allowed.Min || n > allowed.Max || slices.Contains(sizes, n):
		case n > limit || len(sizes) == maxEdges:
			g.Incomplete = true
		default:
			sizes = append(sizes, n)
		}
	}
	add(allowed.Min)
	for _, hint := range g.hints {
		add(of(hint).Min - 1)
		if of(hint).Max < meaning.Unbounded {
			add(of(hint).Max + 1)
		}
	}
	return sizes
}

// formatSamples holds a valid string for each format. A ~ marks where stretch may pad
// it.
var formatSamples = map[string]string{
	"date-time":             "2024-01-31T09:30:00Z",
	"date":                  "2024-01-31",
	"time":                  "09:30:00Z",
	"duration":              "P1D",
	"email":                 "a~@example.com",
	"idn-email":             "a~@example.com",
	"hostname":              "a~.example",
	"idn-hostname":          "a~.example",
	"ipv4":                  "192.0.2.1",
	"ip-address":            "192.0.2.1",
	"ipv6":                  "2001:db8::1",
	"uri":                   "https://example.com/~",
	"iri":                   "https://example.com/~",
	"uuid":                  "123e4567-e89b-42d3-a456-426614174000",
	"json-pointer":          "/a~",
	"relative-json-pointer": "0/a~",
}

// stretch pads a sample to a length, if it can.
func stretch(sample string, length int) string {
	return strings.Replace(sample, "~", strings.Repeat("a", max(length-len(sample)+1, 0)), 1)
}

// strings yields, for each length worth trying, a sample of each format and pattern
// and a run of one character.
func (g *generator) strings(yield sink) bool {
	const variants = 4
	lengths := g.sizes(maxRecord/2, func(s *meaning.Schema) meaning.Range { return s.Length })
	if len(lengths) > 0 && lengths[0] == 0 {
		lengths = append([]int{1}, lengths...) // "a" reads better than "".
	}
	seen := map[string]bool{}
	offer := func(text string) bool {
		repeat := seen[text]
		seen[text] = true
		return g.Spend(1+len(text)/16) && (repeat || yield(meaning.Text(text)))
	}
	samples, patterns := g.stringShapes()
	for variant := range variants {
		for _, length := range lengths {
			for _, sample := range samples {
				if !offer(stretch(sample, length)) {
					return false
				}
			}
			for _, pattern := range patterns {
				if !offer(g.sample(pattern, length, variant)) {
					return false
				}
			}
			if !offer(strings.Repeat("aZ1-"[variant:variant+1], length)) {
				return false
			}
		}
	}
	// An array with uniqueItems needs many different strings.
	for i := 0; g.many && i < maxMembers; i++ {
		if !offer("a" + strconv.Itoa(i)) {
			return false
		}
	}
	return offer("a b")
}

// sample proposes a string for a pattern, and charges the work.
func (g *generator) sample(pattern *javare.Regexp, length, variant int) string {
	text, steps := pattern.Sample(length, variant)
	g.Spend(steps / 4)
	return text
}

// stringShapes lists the formats and patterns, those that must hold first.
func (g *generator) stringShapes() (samples []string, patterns []*javare.Regexp) {
	for _, schema := range slices.Concat(g.all, g.hints) {
		if sample := formatSamples[schema.Format]; sample != "" && !slices.Contains(samples, sample) {
			samples = append(samples, sample)
		}
		if schema.Pattern != nil && len(patterns) < maxEdges && !slices.Contains(patterns, schema.Pattern) {
			patterns = append(patterns, schema.Pattern)
		}
	}
	return samples, patterns
}

// numbers yields multiples of the allowed step around 0 and around each bound, and
// then fractions near and between the bounds.
func (g *generator) numbers(types meaning.Types, yield sink) bool {
	step, edges := g.numberEdges()
	seen := map[string]bool{}
	offer := func(n *big.Rat) bool {
		digits, exact := n.FloatPrec()
		text := n.FloatString(digits)
		repeat := seen[text]
		seen[text] = true
		return g.Spend(10+len(text)) && (repeat || !exact || yield(meaning.Value{Kind: jsontree.Number, Text: text}))
	}
	offsets := []int64{1, 0, -1, 2, 3}
	for i := int64(4); g.many && i < maxMembers; i++ {
		offsets = append(offsets, i)
	}
	for _, edge := range edges {
		// floor times step is the greatest multiple of the step at or below the edge.
		quotient := new(big.Rat).Quo(edge, step)
		floor := new(big.Int).Div(quotient.Num(), quotient.Denom())
		for _, offset := range offsets {
			n := new(big.Rat).SetInt(new(big.Int).Add(floor, big.NewInt(offset)))
			if !offer(n.Mul(n, step)) {
				return false
			}
		}
	}
	for i := 0; i < len(edges) && types&meaning.Fraction != 0; i++ {
		// Try the midpoints between edges, and then numbers just beside this edge.
		half := big.NewRat(1, 2)
		for _, other := range append([]*big.Rat{new(big.Rat).Add(edges[i], big.NewRat(1, 1))}, edges[:i+1]...) {
			middle := new(big.Rat).Add(edges[i], other)
			if !offer(middle.Mul(middle, half)) {
				return false
			}
		}
		for _, offset := range []*big.Rat{big.NewRat(-1, 2), big.NewRat(1, 1024), big.NewRat(-1, 1024)} {
			if !offer(offset.Add(offset, edges[i])) {
				return false
			}
		}
	}
	return true
}

// numberEdges returns a step whose multiples meet every multipleOf that must hold, and
// the numbers to search around: 0 and the bounds of both sides.
func (g *generator) numberEdges() (step *big.Rat, edges []*big.Rat) {
	step = big.NewRat(1, 1)
	edges = []*big.Rat{new(big.Rat)}
	factors := 0
	for i, schema := range slices.Concat(g.all, g.hints) {
		for _, bound := range schema.Bounds {
			switch n := bound.Value.Rat(); {
			case n == nil || !g.Spend(10):
			case bound.Keyword != "multipleOf":
				if len(edges) < maxEdges && !slices.ContainsFunc(edges, func(e *big.Rat) bool { return e.Cmp(n) == 0 }) {
					edges = append(edges, n)
				}
			case i < len(g.all) && n.Sign() > 0 && factors < maxEdges:
				step.Mul(step, n)
				factors++
			}
		}
	}
	return step, edges
}
