package meaning

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// count checks a count against its range. noun is the end of the keyword, such as
// "Items" for minItems and maxItems.
func (v *visit) count(n int, allowed Range, noun string) {
	if n < allowed.Min {
		v.check(false, "min"+noun)
	}
	if n > allowed.Max {
		v.check(false, "max"+noun)
	}
}

// text checks the keywords for strings.
func (v *visit) text() {
	text := v.value.Text
	v.Spend(len(text) / 64)
	v.count(utf8.RuneCountInString(text), v.Length, "Length")
	v.check(v.Pattern == nil || v.Finds(v.Pattern, text), "pattern")
	conforms := jsonschema.Formats[v.Format]
	assertsFormat := v.Formats && conforms != nil
	if assertsFormat && v.Spend(10+len(text)) && !conforms(text) {
		v.Misformatted = true
		v.check(false, "format")
	}
}

// number checks the keywords for numbers.
func (v *visit) number() {
	if v.Types&Fraction == 0 && !v.value.plainInteger() && v.Site.Draft() == document.Draft4 {
		v.Checker.Unsure = true // Validators differ on whether 1.0 is an integer there.
	}
	for _, bound := range v.Bounds {
		x, limit := v.value.Rat(), bound.Value.Rat()
		if !v.Spend(10+(len(v.value.Text)+len(bound.Value.Text))/4) || x == nil || !bound.usable() {
			v.Checker.Unsure = true
			return
		}
		// Many validators work in floats, so a verdict counts only if they agree.
		a, _ := x.Float64()
		b, _ := limit.Float64()
		holds := bound.admits(x.Cmp(limit))
		inFloats := bound.admits(cmp.Compare(a, b))
		if bound.Keyword == "multipleOf" {
			holds = new(big.Rat).Quo(x, limit).IsInt()
			inFloats = a/b == math.Trunc(a/b)
		}
		if holds != inFloats && (!v.value.plainInteger() || !bound.Value.plainInteger()) {
			v.Checker.Unsure = true
		}
		v.check(holds, bound.Keyword)
	}
}

// usable reports whether a bound can be computed with: it is not huge, and a
// multipleOf is positive.
func (b Bound) usable() bool {
	return b.Value.expandable() && (b.Keyword != "multipleOf" || b.Value.Rat().Sign() > 0)
}

// admits reports whether a number meets the bound, given the result of comparing the
// two.
func (b Bound) admits(order int) bool {
	switch b.Keyword {
	case "minimum":
		return order >= 0
	case "maximum":
		return order <= 0
	case "exclusiveMinimum":
		return order > 0
	default:
		return order < 0
	}
}

// hopTo returns the hop to the value's i-th item or property. A position is formatted
// only when violations are collected, since only they show it.
func (v *visit) hopTo(i int, keyword string, s *Schema) Hop {
	hop := Hop{Keyword: keyword, Schema: s, Moves: true, InArray: v.value.Kind == jsontree.Array}
	if !hop.InArray {
		hop.Member = v.value.Names[i]
	} else if v.audit != nil {
		hop.Member = strconv.Itoa(i)
	}
	return hop
}

// member applies a schema, if there is one, to an item or a property.
func (v *visit) member(i int, keyword string, s *Schema) {
	if s == nil || v.canStop() {
		return
	}
	if !v.apply(v.hopTo(i, keyword, s), &v.value.Items[i], nil) {
		v.failed = true
	}
	if v.evaluated != nil {
		v.evaluated[i] = true
	}
}

// array checks the keywords for arrays.
func (v *visit) array() {
	items := v.value.Items
	v.count(len(items), v.ItemCount, "Items")
	for i := range items {
		v.member(i, "items", v.Item(i))
	}
	if v.Unique {
		seen := map[string]bool{}
		for i := 0; i < len(items) && v.Steps >= 0; i++ {
			key := items[i].Key()
			seen[key] = v.Spend(1 + len(key)/16)
		}
		v.check(len(seen) == len(items), "uniqueItems")
	}
	if v.Contains != nil {
		v.contains()
	}
}

// contains counts the items that match "contains", and checks that count.
func (v *visit) contains() {
	found := 0
	for i := range v.value.Items {
		if valid, _ := v.try(v.hopTo(i, "contains", v.Contains), &v.value.Items[i], nil); valid {
			found++
			// Whether contains evaluates an item depends on the draft and the validator.
			v.Checker.Unsure = v.Checker.Unsure || v.evaluated != nil && !v.evaluated[i]
		}
	}
	v.count(found, v.ContainsCount, "Contains")
}

// object checks the keywords for objects.
func (v *visit) object() {
	v.count(len(v.value.Names), v.PropertyCount, "Properties")
	v.require(Violation{Keyword: "required"}, v.Required)
	for i, name := range v.value.Names {
		property := v.Properties[name]
		declared := property != nil
		v.member(i, "properties", property)
		for _, pattern := range v.Patterns {
			if v.Finds(pattern.Regexp, name) {
				declared = true
				v.member(i, "patternProperties", pattern.Schema)
			}
		}
		if !declared {
			v.member(i, "additionalProperties", v.Additional)
		}
		if v.PropertyNames != nil && !v.apply(v.hopTo(i, "propertyNames", v.PropertyNames), new(Text(name)), nil) {
			v.failed = true
		}
		if v.canStop() {
			return
		}
	}
	for _, dependency := range v.Dependencies {
		if v.has(dependency.Name) {
			v.require(Violation{Keyword: "dependentRequired", On: dependency.Name}, dependency.Required)
			v.applyInPlace("dependentSchemas", dependency.Schema)
		}
	}
}

// has reports whether the object has a property, and charges for the scan.
func (v *visit) has(name string) bool {
	return v.Spend(1+len(v.value.Names)/32) && v.value.Has(name)
}

// require reports a copy of the given violation for each named property that the
// object lacks.
func (v *visit) require(missing Violation, names []string) {
	for _, name := range names {
		if v.canStop() {
			return
		}
		if !v.has(name) {
			missing.Name = name
			v.fail(missing)
		}
	}
}

// unevaluated applies unevaluatedProperties or unevaluatedItems to the members that no
// other keyword has applied to. It must run last.
func (v *visit) unevaluated() {
	keyword, s := "unevaluatedProperties", v.UnevaluatedProperties
	if v.value.Kind == jsontree.Array {
		keyword, s = "unevaluatedItems", v.UnevaluatedItems
	}
	for i, done := range v.evaluated {
		if !done {
			v.member(i, keyword, s)
		}
	}
}
