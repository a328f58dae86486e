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

	// audit is set while violations are collected. No part is skipped then, so the
	// steps also bound what another validator will do with the same record.
	audit *audit
	route []Hop
}

// Hop is a keyword that leads to another schema.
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
	// Keyword is spelled as in 2020-12. It is "false" for the schema false.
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
func (c *Checker) Allows(s *Schema, v Value) bool { return c.apply(Hop{Schema: s}, v, nil) }

// Violations lists what a record fails. Of a union it lists only what the
// closest branch objects to.
func (c *Checker) Violations(s *Schema, v Value) []Violation { return c.inspect(s, v).violations }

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
	c.Unsure = !c.Spend(1+result.Steps/4) || !result.Decided || c.Unsure
	if result.Found && c.audit != nil {
		c.audit.matched[re] = append(c.audit.matched[re], text)
	}
	return result.Found
}

// visit is one schema applied to one value.
type visit struct {
	*Checker
	*Schema
	value Value
	// evaluated marks the members that some keyword has applied to. It is nil
	// unless an unevaluated keyword will ask.
	evaluated []bool
	failed    bool
}

// apply adds to evaluated only if the value is valid.
func (c *Checker) apply(hop Hop, value Value, evaluated []bool) bool {
	s := hop.Schema
	if s == nil {
		return true
	}
	if len(c.route) == maxHops {
		c.Spend(c.Steps)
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

func (v *visit) run() {
	if v.Types&v.value.Type() == 0 {
		v.check(v.Types != 0, "false")
		v.check(v.Types == 0, "type")
		return
	}
	if v.Enum != nil {
		key := v.value.Key()
		v.Spend(len(key) / 16)
		if v.check(v.enumKeys[key], "enum"); v.audit != nil && v.enumKeys[key] && len(v.Enum) > maxSymbols {
			v.audit.symbols[v.Schema] = append(v.audit.symbols[v.Schema], v.value)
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
	if !v.settled() {
		v.combine()
	}
	if !v.settled() {
		v.unevaluated()
	}
}

func (v *visit) settled() bool { return v.failed && v.audit == nil || v.Steps < 0 }

func (v *visit) check(holds bool, keyword string) {
	if !holds {
		v.fail(Violation{Keyword: keyword})
	}
}

func (v *visit) fail(violation Violation) {
	if v.failed = true; v.audit != nil && v.Spend(len(v.route)) {
		violation.Route, violation.Value = slices.Clone(v.route), v.value
		v.audit.violations = append(v.audit.violations, violation)
	}
}

// also applies another schema to the same value.
func (v *visit) also(keyword string, s *Schema) {
	v.failed = !v.apply(Hop{Keyword: keyword, Schema: s}, v.value, v.evaluated) || v.failed
}

// ask applies a schema whose failure is not by itself the visit's.
func (v *visit) ask(hop Hop, value Value, evaluated []bool) (valid bool, objections []Violation) {
	if v.audit == nil {
		return v.apply(hop, value, evaluated), nil
	}
	outer := v.audit.violations
	v.audit.violations = nil
	valid = v.apply(hop, value, evaluated)
	objections, v.audit.violations = v.audit.violations, outer
	return valid, objections
}

func (v *visit) combine() {
	v.also("$ref", v.Ref)
	for _, branch := range v.AllOf {
		v.also("allOf", branch)
	}
	v.union("anyOf", v.AnyOf)
	v.union("oneOf", v.OneOf)
	if v.Not != nil {
		excluded, _ := v.ask(Hop{Keyword: "not", Schema: v.Not}, v.value, nil)
		v.check(!excluded, "not")
	}
	if v.If == nil {
		return
	}
	if holds, _ := v.ask(Hop{Keyword: "if", Schema: v.If}, v.value, v.evaluated); holds {
		v.also("then", v.Then)
	} else {
		v.also("else", v.Else)
	}
}

func (v *visit) union(keyword string, branches []*Schema) {
	matches := 0
	var closest []Violation
	for _, branch := range branches {
		valid, objections := v.ask(Hop{Keyword: keyword, Schema: branch}, v.value, v.evaluated)
		if valid {
			matches++
		} else if closest == nil || v.distance(objections) < v.distance(closest) {
			closest = objections
		}
	}
	switch {
	case len(branches) == 0 || matches == 1 || matches > 1 && keyword == "anyOf":
	case matches == 0 && closest != nil && v.distance(closest) < otherType:
		v.failed, v.audit.violations = true, append(v.audit.violations, closest...)
	default:
		v.fail(Violation{Keyword: keyword, Overlap: matches > 1})
	}
}

// otherType is the distance of a branch that is for another type of value.
const otherType = 1000

// distance guesses how far a branch is from being the one that a record means.
func (v *visit) distance(objections []Violation) int {
	distance := 0
	for _, objection := range objections {
		here := !slices.ContainsFunc(objection.Route[len(v.route):], func(hop Hop) bool { return hop.Moves })
		switch {
		case here && (objection.Keyword == "type" || objection.Keyword == "false"):
			return otherType
		case objection.Keyword == "enum" && len(objection.Schema().Enum) == 1:
			distance += 10 // It may be a discriminator.
		default:
			distance++
		}
	}
	return min(distance, otherType-1)
}
