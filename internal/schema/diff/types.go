package diff

import (
	"iter"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
)

// enter compares what two types contain.
func (w *walk) enter(p *pair) {
	before, after := p.before, p.after
	if before.Kind == compat.KindUnion || after.Kind == compat.KindUnion {
		w.unions(p)
		return
	}
	// A type that becomes something else is told by its label, unless it was or is left open.
	isReplaced := before.Kind != after.Kind && before.Kind != compat.KindAny && after.Kind != compat.KindAny
	if isReplaced {
		if before.Name == after.Name {
			w.annotations(p)
		}
		return
	}
	// If the labels differ, visit has already shown the new name.
	if label(before) == label(after) && before.Name != "" && after.Name != "" {
		w.compare(p.itself(), "name", before.Name, after.Name)
	}
	w.annotations(p)
	if before.Kind == after.Kind {
		w.compare(p.itself(), "open", strconv.FormatBool(before.Open), strconv.FormatBool(after.Open))
	}
	w.symbols(p)
	w.fields(p)
	w.parts(p)
	if before.Element != nil && after.Element != nil {
		w.visit(place{in: p, step: fieldpath.Element()}, before.Element, after.Element, p.retyped)
	}
}

// annotations compares what a type of any kind may have.
func (w *walk) annotations(p *pair) {
	w.compare(p.itself(), "doc", p.before.Doc, p.after.Doc)
	w.compareLists(p.itself(), "tags", p.before.Tags, p.after.Tags)
	w.attributes(p.itself(), p.before.Attributes, p.after.Attributes)
}

func (w *walk) attributes(at place, before, after []compat.Attribute) {
	if slices.Equal(before, after) {
		return
	}
	whole := func(a compat.Attribute) string { return a.Name + "\x00" + a.Value }
	name := func(a compat.Attribute) string { return a.Name }
	for b, a := range Match(before, after, by(whole), by(name)) {
		switch {
		case b == nil:
			w.report(at, Difference{Kind: Added, Aspect: "attribute", Name: a.Name, After: a.Value})
		case a == nil:
			w.report(at, Difference{Kind: Removed, Aspect: "attribute", Name: b.Name, Before: b.Value})
		case b.Value != a.Value:
			w.report(at, Difference{Kind: Changed, Aspect: "attribute", Name: a.Name, Before: b.Value, After: a.Value})
		}
	}
}

// symbol is a symbol of an enum. Its value is nil in a format that does not number symbols.
type symbol struct {
	name  string
	value *compat.EnumValue
}

func symbolsOf(t *compat.Type) []symbol {
	symbols := make([]symbol, len(t.Symbols))
	for i, name := range t.Symbols {
		symbols[i].name = name
		if i < len(t.Values) {
			symbols[i].value = &t.Values[i]
		}
	}
	return symbols
}

func (s symbol) number() *int {
	if s.value == nil {
		return nil
	}
	return &s.value.Number
}

func (w *walk) symbols(p *pair) {
	// The dot lets an empty symbol match too, which an empty key would not.
	name := func(s symbol) string { return "." + s.name }
	for b, a := range Match(symbolsOf(p.before), symbolsOf(p.after), by(name)) {
		switch {
		case b == nil:
			w.report(p.itself(), Difference{Kind: Added, Aspect: "symbol", After: a.name, Number: a.number()})
		case a == nil:
			w.report(p.itself(), Difference{Kind: Removed, Aspect: "symbol", Before: b.name, Number: b.number()})
		case b.value != nil && a.value != nil:
			at := p.member(a.name)
			w.compare(at, "number", strconv.Itoa(b.value.Number), strconv.Itoa(a.value.Number))
			w.compare(at, "doc", b.value.Doc, a.value.Doc)
			w.compareLists(at, "tags", b.value.Tags, a.value.Tags)
			w.attributes(at, b.value.Attributes, a.value.Attributes)
		}
	}
	w.order(p, p.before.Symbols, p.after.Symbols)
}

// order reports if the names that two lists share have changed places, where that matters.
func (w *walk) order(p *pair, before, after []string) {
	if p.before.Ordered && p.after.Ordered && !slices.Equal(before, after) {
		w.compareLists(p.itself(), "order", shared(before, after), shared(after, before))
	}
}

// shared lists the names that others has too.
func shared(names, others []string) []string {
	isOther := map[string]bool{}
	for _, name := range others {
		isOther[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOther[name] })
}

func fieldNames(t *compat.Type) []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// matchFields pairs fields by their known origins, then by name, by number, and by an alias
// on either side. Names come before numbers so that a renumbered field shows as such, and
// not as a rename.
func matchFields(before, after []compat.Field, known origins) iter.Seq2[*compat.Field, *compat.Field] {
	// The dot lets an empty name match too, which an empty key would not.
	name := func(f compat.Field) string { return "." + f.Name }
	plainName := func(f compat.Field) string { return f.Name }
	// Both maps lead from the name of a later field to the names of earlier ones.
	originNames, aliasedBy := map[string][]string{}, map[string][]string{}
	isEarlier := map[*compat.Field]bool{}
	for i, f := range before {
		isEarlier[&before[i]] = true
		for _, alias := range f.Aliases {
			aliasedBy[alias] = append(aliasedBy[alias], f.Name)
		}
	}
	for i, f := range after {
		if origin := known[&after[i]]; isEarlier[origin] {
			originNames[f.Name] = []string{origin.Name}
		}
	}
	return Match(before, after,
		MatchRule[compat.Field]{Before: plainName, After: func(f compat.Field) []string { return originNames[f.Name] }},
		by(name),
		by(number),
		MatchRule[compat.Field]{Before: plainName, After: func(f compat.Field) []string { return f.Aliases }},
		MatchRule[compat.Field]{Before: plainName, After: func(f compat.Field) []string { return aliasedBy[f.Name] }},
	)
}

func (w *walk) fields(p *pair) {
	if len(p.before.Fields)+len(p.after.Fields) == 0 {
		return
	}
	for b, a := range matchFields(p.before.Fields, p.after.Fields, w.origins) {
		if a != nil {
			w.lineages = append(w.lineages, Lineage{Before: b, After: a})
		}
		switch {
		case b == nil:
			w.report(p.member(a.Name), Difference{Kind: Added, Aspect: "field", After: declaration(*a)})
		case a == nil:
			w.report(p.member(b.Name), Difference{Kind: Removed, Aspect: "field", Before: declaration(*b)})
		default:
			w.field(p.member(a.Name), *b, *a)
		}
	}
	w.order(p, fieldNames(p.before), fieldNames(p.after))
}

// field compares two versions of one field.
func (w *walk) field(at place, before, after compat.Field) {
	w.compare(at, "name", before.Name, after.Name)
	w.visit(at, before.Type, after.Type, false)
	w.compare(at, "number", number(before), number(after))
	w.compare(at, "optional", strconv.FormatBool(before.Optional), strconv.FormatBool(after.Optional))
	w.compare(at, "oneof", before.Oneof, after.Oneof)
	w.compare(at, "default", before.Default, after.Default)
	// The alias that comes with a rename is no change of its own.
	if before.Name == after.Name {
		w.compareLists(at, "aliases", before.Aliases, after.Aliases)
	}
	// A field may only repeat the doc and tags of its type, as in JSON Schema.
	// A change to those is reported once, for the type.
	hasOwnDoc := before.Doc != before.Type.Doc || after.Doc != after.Type.Doc
	if hasOwnDoc {
		w.compare(at, "doc", before.Doc, after.Doc)
	}
	hasOwnTags := !slices.Equal(before.Tags, before.Type.Tags) || !slices.Equal(after.Tags, after.Type.Tags)
	if hasOwnTags {
		w.compareLists(at, "tags", before.Tags, after.Tags)
	}
	w.attributes(at, before.Attributes, after.Attributes)
}
