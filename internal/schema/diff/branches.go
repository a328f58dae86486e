package diff

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
)

// unions compares two types of which at least one is a union.
func (w *walk) unions(p *pair) {
	areBothUnions := p.before.Kind == p.after.Kind
	if areBothUnions {
		w.annotations(p)
		w.parts(p)
	}
	before, after := branchesOf(p.before), branchesOf(p.after)
	// A path is ambiguous if it could lead into more than one branch.
	isAmbiguous := countContainers(after) > 1
	// A change of type has shown both labels, and so all branches unless a label was cut short.
	areListed := p.retyped && !strings.Contains(label(p.before)+label(p.after), "…")
	for b, a := range w.matchParts(before, after) {
		switch {
		case b == nil:
			if !areListed || summary(a.Type) != label(a.Type) {
				w.report(p.itself(), Difference{Kind: Added, Aspect: "branch", After: summary(a.Type)})
			}
		case a == nil:
			if !areListed || summary(b.Type) != label(b.Type) {
				w.report(p.itself(), Difference{Kind: Removed, Aspect: "branch", Before: summary(b.Type)})
			}
		case !areBothUnions:
			w.visit(p.itself(), withinUnion(b.Type, p.before), withinUnion(a.Type, p.after), areListed)
		default:
			at := p.itself()
			if isAmbiguous {
				at.step = at.step.Within(cmp.Or(shortName(a.Type), a.String()))
			}
			w.visit(at, b.Type, a.Type, areListed)
		}
	}
}

// branchesOf treats any other type as a union with one branch, so that making a
// record nullable does not hide what changed inside it.
func branchesOf(t *compat.Type) []compat.Part {
	types := t.Branches
	if t.Kind != compat.KindUnion {
		types = []*compat.Type{t}
	}
	branches := make([]compat.Part, len(types))
	for i, branch := range types {
		branches[i] = compat.Part{Keyword: "branch", Index: i + 1, Type: branch}
	}
	return branches
}

// countContainers counts the branches that have other types inside.
func countContainers(branches []compat.Part) int {
	count := 0
	for _, branch := range branches {
		t := branch.Type
		if t.Kind == compat.KindRecord || t.Element != nil || len(t.Parts) > 0 {
			count++
		}
	}
	return count
}

// withinUnion returns a branch together with what its union says about all branches. When a
// JSON string with a maxLength becomes nullable, the bound moves to the union and has not changed.
func withinUnion(branch, union *compat.Type) *compat.Type {
	saysMore := union.Doc != "" || len(union.Tags)+len(union.Attributes)+len(union.Parts) > 0
	if branch == union || branch.Kind == compat.KindUnion || !saysMore {
		return branch
	}
	merged := *branch
	merged.Doc = cmp.Or(union.Doc, branch.Doc)
	merged.Tags = slices.Concat(union.Tags, branch.Tags)
	merged.Attributes = slices.Concat(union.Attributes, branch.Attributes)
	merged.Parts = slices.Concat(union.Parts, branch.Parts)
	return &merged
}

func (w *walk) parts(p *pair) {
	if len(p.before.Parts)+len(p.after.Parts) == 0 {
		return
	}
	for b, a := range w.matchParts(p.before.Parts, p.after.Parts) {
		switch {
		case b == nil:
			w.report(place{in: p, step: fieldpath.Into(*a)}, Difference{Kind: Added, Aspect: "branch", After: summary(a.Type)})
		case a == nil:
			w.report(place{in: p, step: fieldpath.Into(*b)}, Difference{Kind: Removed, Aspect: "branch", Before: summary(b.Type)})
		default:
			w.visit(place{in: p, step: fieldpath.Into(*a)}, b.Type, a.Type, false)
		}
	}
}

// fieldsPerStep is how many field names of the branches [walk.matchParts] may read for one step.
const fieldsPerStep = 8

// matchParts pairs the branches or parts under each keyword by what they hold and not by
// their places, so that inserting one leaves the others paired with themselves.
func (w *walk) matchParts(before, after []compat.Part) iter.Seq2[*compat.Part, *compat.Part] {
	for _, part := range slices.Concat(before, after) {
		w.steps += len(part.Type.Fields) / fieldsPerStep
	}
	same := func(key func(*compat.Type) string) MatchRule[compat.Part] {
		return by(func(part compat.Part) string {
			if text := key(part.Type); text != "" {
				return part.Keyword + "\x00" + text
			}
			return ""
		})
	}
	// A branch that has a field which only one earlier branch had is probably that one, edited.
	telling := tellingFields(before, after)
	byTellingField := MatchRule[compat.Part]{
		Before: func(part compat.Part) string { return telling[part.Type] },
		After:  fieldKeys,
	}
	return Match(before, after,
		same(func(t *compat.Type) string { return strconv.FormatUint(w.signatures.of(t, signatureDepth), 36) }),
		same(func(t *compat.Type) string { return t.Name }),
		same(shortName),
		same(constants),
		same(func(t *compat.Type) string { return strings.Join(fieldNames(t), "\x00") }),
		byTellingField,
		same(label),
		same(func(t *compat.Type) string { return string(t.Kind) }),
		by(keywordOutsideLists),
	)
}

// keywordOutsideLists is the key that pairs parts such as two "then", whatever they hold.
func keywordOutsideLists(part compat.Part) string {
	if part.Index != 0 {
		return ""
	}
	return part.Keyword
}

// constants lists a record's fields that have only one value, which is how JSON tells branches apart.
func constants(t *compat.Type) string {
	var list []string
	for _, f := range t.Fields {
		if text := constant(f); text != "" {
			list = append(list, text)
		}
	}
	return strings.Join(list, "\x00")
}

// fieldKeys has a key for each field of a part.
func fieldKeys(part compat.Part) []string {
	keys := fieldNames(part.Type)
	for i, name := range keys {
		keys[i] = part.Keyword + "\x00" + name
	}
	return keys
}

// tellingFields gives each earlier part the key of a field that it shares with just one later
// part and with no other earlier one, if it has such a field.
func tellingFields(before, after []compat.Part) map[*compat.Type]string {
	count := func(parts []compat.Part) map[string]int {
		counts := map[string]int{}
		for _, part := range parts {
			for _, key := range fieldKeys(part) {
				counts[key]++
			}
		}
		return counts
	}
	earlier, later := count(before), count(after)
	telling := map[*compat.Type]string{}
	for _, part := range before {
		keys := fieldKeys(part)
		if i := slices.IndexFunc(keys, func(key string) bool { return earlier[key] == 1 && later[key] == 1 }); i >= 0 {
			telling[part.Type] = keys[i]
		}
	}
	return telling
}
