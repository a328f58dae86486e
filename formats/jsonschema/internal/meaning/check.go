package meaning

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// maxHops bounds how many schemas apply within each other, and with that ends a
// cycle of $refs that never moves on in the record.
const maxHops = 200

// Checker validates records. Once it is out of steps, all verdicts are unsure.
type Checker struct {
	// Steps is the work that is left, at some 100 ns each.
	Steps int
	// Unsure is set by a check whose verdict may be wrong. Callers reset it.
	Unsure bool
	// Formats makes "format" an assertion, and Misformatted is set when one fails.
	Formats, Misformatted bool

	// audit is set while violations are collected. The check then goes on after a failure,
	// so its steps also bound the library's work on the same record.
	audit *audit
	// route leads from the root to the schema that is being applied.
	route []Hop
}

// Hop is one step from a schema to a subschema, through a keyword. Some keywords, such
// as "properties", also move into a member of the value. Others, such as "allOf", stay
// with the same value.
type Hop struct {
	Keyword string
	// Member is the property or the position that the hop moves to, if it Moves.
	Member string
	Moves  bool
	// InArray tells a position from a property.
	InArray bool
	Schema  *Schema
}

// Violation is a keyword that a record fails.
type Violation struct {
	// Route leads from the root to the schema with the keyword.
	Route []Hop
	// Keyword has its name in 2020-12. It is "false" for the schema false.
	Keyword string
	// Name is the property that a required or a dependentRequired misses, and On
	// the one that the latter depends on.
	Name, On string
	// Value is the part of the record that fails.
	Value Value
	// Overlap marks a oneOf that more than one branch matches.
	Overlap bool
}

// Schema is the one with the keyword.
func (v Violation) Schema() *Schema { return v.Route[len(v.Route)-1].Schema }

// Location lists the hops that move within the record.
func (v Violation) Location() []Hop {
	return slices.DeleteFunc(slices.Clone(v.Route), func(hop Hop) bool { return !hop.Moves })
}

// audit records what a check has seen: its violations, and what an excerpt needs.
type audit struct {
	violations []Violation
	visited    map[*Schema]bool
	// matched has the texts in which each pattern was found.
	matched map[*javare.Regexp][]string
	// symbols has the values that were found in each long enum.
	symbols map[*Schema][]Value
}

// Spend takes steps, and reports whether there were enough.
func (c *Checker) Spend(steps int) bool {
	if c.Steps >= 0 {
		c.Steps -= steps
	}
	c.Unsure = c.Unsure || c.Steps < 0
	return c.Steps >= 0
}

// Allows reports whether a record is valid.
func (c *Checker) Allows(s *Schema, v Value) bool { return c.apply(Hop{Schema: s}, &v, nil) }

// Violations lists the keywords that a record fails. For a union it lists only the
// violations of the closest branch.
func (c *Checker) Violations(s *Schema, v Value) []Violation { return c.inspect(s, v).violations }

// inspect checks a record in full and returns the audit.
func (c *Checker) inspect(s *Schema, v Value) *audit {
	a := &audit{visited: map[*Schema]bool{}, matched: map[*javare.Regexp][]string{}, symbols: map[*Schema][]Value{}}
	c.audit = a
	c.Allows(s, v)
	c.audit = nil
	return a
}

// Finds reports whether a pattern is found in a text.
func (c *Checker) Finds(re *javare.Regexp, text string) bool {
	if c.Steps < 0 {
		return false
	}
	result := re.Find(text)
	c.Spend(1 + result.Steps/4)
	if !result.Decided {
		c.Unsure = true
	}
	if result.Found && c.audit != nil {
		c.audit.matched[re] = append(c.audit.matched[re], text)
	}
	return result.Found
}

// visit is the state of applying one schema to one value. Its methods each check a
// group of keywords, and set failed if the value does not meet one.
type visit struct {
	*Checker
	*Schema
	value *Value
	// evaluated marks the members that some keyword has applied to. It is nil
	// unless an unevaluated keyword will ask.
	evaluated []bool
	failed    bool
}

// apply reports whether a value is valid under the schema that a hop leads to. If it
// is, apply marks in evaluated the members that the schema applied to.
func (c *Checker) apply(hop Hop, value *Value, evaluated []bool) bool {
	s := hop.Schema
	if s == nil {
		return true
	}
	if len(c.route) == maxHops {
		c.Spend(c.Steps) // With no steps left, the whole check ends as unsure.
	}
	if !c.Spend(1 + len(value.Items)/8) {
		return false
	}
	c.Unsure = c.Unsure || s.Unsure
	if c.audit != nil {
		c.audit.visited[s] = true
	}
	v := visit{Checker: c, Schema: s, value: value}
	if evaluated != nil || s.UnevaluatedItems != nil || s.UnevaluatedProperties != nil {
		v.evaluated = make([]bool, len(value.Items))
	}
	c.route = append(c.route, hop)
	v.run()
	c.route = c.route[:len(c.route)-1]
	for i := range evaluated {
		evaluated[i] = evaluated[i] || v.evaluated[i] && !v.failed
	}
	return !v.failed
}

// run checks all the keywords of the schema. A value of the wrong type fails only
// that.
func (v *visit) run() {
	if v.Types == 0 {
		v.fail(Violation{Keyword: "false"})
		return
	}
	if v.Types&v.value.Type() == 0 {
		v.fail(Violation{Keyword: "type"})
		return
	}
	if v.Enum != nil {
		key := v.value.Key()
		v.Spend(len(key) / 16)
		listed := v.enumKeys[key]
		v.check(listed, "enum")
		if v.audit != nil && listed && len(v.Enum) > maxSymbols {
			v.audit.symbols[v.Schema] = append(v.audit.symbols[v.Schema], *v.value)
		}
	}
	switch v.value.Kind {
	case jsontree.String:
		v.text()
	case jsontree.Number:
		v.number()
	case jsontree.Array:
		v.array()
	case jsontree.Object:
		v.object()
	}
	if !v.canStop() {
		v.combine()
	}
	if !v.canStop() {
		v.unevaluated()
	}
}

// canStop reports whether the remaining keywords can be skipped: the value has failed
// and only the verdict is wanted, or the steps are spent.
func (v *visit) canStop() bool { return v.failed && v.audit == nil || v.Steps < 0 }

// check fails the visit for a keyword unless its condition holds.
func (v *visit) check(holds bool, keyword string) {
	if !holds {
		v.fail(Violation{Keyword: keyword})
	}
}

// fail marks the value as invalid, and records the violation if those are collected.
func (v *visit) fail(violation Violation) {
	v.failed = true
	if v.audit != nil && v.Spend(len(v.route)) {
		violation.Route = slices.Clone(v.route)
		violation.Value = *v.value
		v.audit.violations = append(v.audit.violations, violation)
	}
}

// applyInPlace applies another schema to the same value.
func (v *visit) applyInPlace(keyword string, s *Schema) {
	if !v.apply(Hop{Keyword: keyword, Schema: s}, v.value, v.evaluated) {
		v.failed = true
	}
}

// try applies a schema whose failure does not fail the visit, such as a branch or a
// condition. It returns that schema's violations instead of recording them.
func (v *visit) try(hop Hop, value *Value, evaluated []bool) (valid bool, violations []Violation) {
	if v.audit == nil {
		return v.apply(hop, value, evaluated), nil
	}
	outer := v.audit.violations
	v.audit.violations = nil
	valid = v.apply(hop, value, evaluated)
	violations = v.audit.violations
	v.audit.violations = outer
	return valid, violations
}

// combine checks the keywords that apply other schemas to the same value.
func (v *visit) combine() {
	if v.Ref != nil {
		v.applyInPlace("$ref", v.Ref)
	}
	for _, branch := range v.AllOf {
		v.applyInPlace("allOf", branch)
	}
	if len(v.AnyOf) > 0 {
		v.union("anyOf", v.AnyOf)
	}
	if len(v.OneOf) > 0 {
		v.union("oneOf", v.OneOf)
	}
	if v.Not != nil {
		excluded, _ := v.try(Hop{Keyword: "not", Schema: v.Not}, v.value, nil)
		v.check(!excluded, "not")
	}
	if v.If == nil {
		return
	}
	if holds, _ := v.try(Hop{Keyword: "if", Schema: v.If}, v.value, v.evaluated); holds {
		v.applyInPlace("then", v.Then)
	} else {
		v.applyInPlace("else", v.Else)
	}
}

// union checks an anyOf or a oneOf. If no branch matches, it reports the violations of
// the closest branch, which tell a user more than "no branch matches".
func (v *visit) union(keyword string, branches []*Schema) {
	matches := 0
	var closest []Violation
	for _, branch := range branches {
		valid, violations := v.try(Hop{Keyword: keyword, Schema: branch}, v.value, v.evaluated)
		if valid {
			matches++
		} else if closest == nil || v.distance(violations) < v.distance(closest) {
			closest = violations
		}
	}
	switch {
	case matches == 1 || matches > 1 && keyword == "anyOf": // The union holds.
	case matches == 0 && closest != nil && v.distance(closest) < otherType:
		v.failed = true
		v.audit.violations = append(v.audit.violations, closest...)
	default:
		v.fail(Violation{Keyword: keyword, Overlap: matches > 1})
	}
}

// otherType is the distance of a branch that is for another type of value.
const otherType = 1000

// distance scores the violations of a branch. The branch with the lowest score is
// probably the one that the record was meant to match.
func (v *visit) distance(violations []Violation) int {
	distance := 0
	for _, violation := range violations {
		here := !slices.ContainsFunc(violation.Route[len(v.route):], func(hop Hop) bool { return hop.Moves })
		switch {
		case here && (violation.Keyword == "type" || violation.Keyword == "false"):
			return otherType
		case violation.Keyword == "enum" && len(violation.Schema().Enum) == 1:
			distance += 10 // It may be a discriminator.
		default:
			distance++
		}
	}
	return min(distance, otherType-1)
}
