package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// Way is how a [Step] leads from a pair of nodes to the next.
type Way uint8

// The ways down.
const (
	// Start leads to the roots.
	Start Way = iota
	Property
	// Item is a position in a tuple, and Element every item of an array.
	Item
	Element
	// Other is what an object or a tuple does not declare. The step's name is the
	// keyword.
	Other
	// Dependent, Branch and Negated stay with the same value.
	Dependent
	Branch
	Negated
)

// Step is a pair of nodes, before their Refs are followed, and how it was
// reached. Below a Negated step the two sides have changed places.
type Step struct {
	Way            Way
	Name           string
	Writer, Reader *graph.Node
}

// Finding is one place where the reader breaks a rule. Package jsonschema turns it into
// a compat.Finding.
type Finding struct {
	Rule *Rule
	// Trail leads from the roots to the two nodes that break the rule.
	Trail []Step
	// Writer and Reader are those nodes, with their Refs followed.
	Writer, Reader *graph.Node
	// Name is the property or the position concerned, if Member is set.
	Name   string
	Member bool
	// Unmatched holds the branches of a union that have no counterpart.
	Unmatched struct{ Writer, Reader []*graph.Node }
	// Causes holds the findings that this one hides or sums up, if they were asked
	// for.
	Causes []Finding

	// wrote and reads describe what the writer and the reader have, for the rule's
	// message.
	wrote, reads string
}

// Roots lists the innermost causes, or else the finding itself.
func (f *Finding) Roots() []*Finding {
	if len(f.Causes) == 0 {
		return []*Finding{f}
	}
	var roots []*Finding
	for i := range f.Causes {
		roots = append(roots, f.Causes[i].Roots()...)
	}
	return roots
}

// AddsToOpenObject reports whether the finding is about a property that only the reader
// declares, where the writer's object is open.
func (f *Finding) AddsToOpenObject() bool {
	return f.Rule == OptionalAddedToOpen || f.Rule == DefaultedAddedToOpen || f.Rule == RequiredAddedToOpen
}

// maxPath bounds a path, and maxQuote what a sentence quotes from a schema.
const (
	maxPath  = 1000
	maxQuote = 120
)

// Path is the place of the finding as Confluent writes it: unescaped, and through
// $refs as if they were inlined.
func (f *Finding) Path() string {
	var segments []string
	for _, step := range f.Trail {
		switch step.Way {
		case Property:
			segments = append(segments, "properties", step.Name)
		case Item:
			segments = append(segments, "items", step.Name)
		case Element:
			segments = append(segments, "items")
		case Other:
			segments = append(segments, step.Name)
		case Dependent:
			segments = append(segments, "dependencies", step.Name)
		}
	}
	segments = append(segments, f.ending()...)
	for i, segment := range segments {
		segments[i] = Clip(segment, maxPath)
	}
	return Clip("#/"+strings.Join(segments, "/"), maxPath)
}

// ending returns the last segments of the path, which name the member or the keyword.
func (f *Finding) ending() []string {
	switch {
	case f.Rule == RequiredAdded:
		return []string{"required", f.Name}
	case strings.HasPrefix(f.Rule.Keyword, "dependent"):
		return []string{"dependencies", f.Name}
	case f.Member && f.Reader.Kind == graph.Array:
		return []string{"items", f.Name}
	case f.Member:
		return []string{"properties", f.Name}
	case f.Reader.Kind == graph.Const && f.Rule == EnumChanged:
		return []string{"const"}
	case f.Rule.Keyword == "" || f.Rule == TypeNarrowed:
		return nil
	}
	return []string{f.Rule.Keyword}
}

// RootField is the field name of a whole record without a title.
const RootField = "$"

// Field is the place of the finding by name, such as "Order.lines[].sku".
func (f *Finding) Field(root string) string {
	if !f.Member {
		return FieldOf(root, f.Trail)
	}
	_, way := rulesOf(f.Reader)
	return FieldOf(root, append(slices.Clip(f.Trail), Step{Way: way, Name: f.Name}))
}

// FieldOf names the end of a trail. The root's name may be empty.
func FieldOf(root string, trail []Step) string {
	field := root
	for i := 0; i < len(trail) && len(field) <= maxPath; i++ {
		switch step := trail[i]; {
		case step.Way == Property:
			field += "." + Clip(step.Name, maxQuote)
		case step.Way == Item:
			field += "[" + step.Name + "]"
		case step.Way == Element || step.Way == Other && strings.HasSuffix(step.Name, "Items"):
			field += "[]"
		case step.Way == Other:
			field += ".*"
		}
	}
	// Without a root name, the field drops its leading dot or starts with RootField.
	if root != "" {
		return Clip(field, maxPath)
	}
	if field == "" || field[0] == '[' {
		return Clip(RootField+field, maxPath)
	}
	return Clip(field[1:], maxPath)
}

// Message states the finding as a clause, by filling in the placeholders of its rule's
// template. The arguments are names for the two schemas.
func (f *Finding) Message(writer, reader string) string {
	name := f.Name
	if f.Reader.Kind != graph.Array {
		name = fmt.Sprintf("%q", Clip(name, maxQuote))
	}
	values := map[string]string{"W": writer, "R": reader, "w": f.wrote, "r": f.reads, "name": name}
	var out strings.Builder
	for rest := f.Rule.template; ; {
		before, after, more := strings.Cut(rest, "{")
		out.WriteString(before)
		if !more {
			return out.String()
		}
		var placeholder string
		placeholder, rest, _ = strings.Cut(after, "}")
		out.WriteString(values[placeholder])
	}
}

// Clip shortens a text to about the given number of bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// describe names a node for the middle of a sentence.
func describe(n *graph.Node) string {
	switch n.Kind {
	case graph.Number:
		if n.Integer {
			return "an integer"
		}
	case graph.Const:
		return "the const " + listValues(n.Values)
	case graph.Enum:
		return "an enum of " + listValues(n.Values)
	case graph.Combined:
		return describeCombined(n)
	}
	return kindNames[n.Kind]
}

var kindNames = [...]string{
	graph.Array: "an array", graph.Boolean: "a boolean", graph.Combined: "a combination", graph.Conditional: "a condition",
	graph.Const: "a const", graph.Empty: "any value", graph.Enum: "an enum", graph.False: "no value at all",
	graph.Not: "a not", graph.Null: "null", graph.Number: "a number", graph.Object: "an object",
	graph.Ref: "a $ref to a $ref", graph.String: "a string", graph.True: "any value",
}

// describeCombined names an operator and its first branches, such as "anyOf(null, a
// string)".
func describeCombined(n *graph.Node) string {
	const most = 5
	var names []string
	for _, branch := range n.Branches[:min(len(n.Branches), most)] {
		branch = branch.Target()
		if branch.Kind == graph.Number {
			names = append(names, describe(branch))
		} else {
			names = append(names, kindNames[branch.Kind])
		}
	}
	if len(n.Branches) > most {
		names = append(names, "…")
	}
	return n.Operator.String() + "(" + strings.Join(names, ", ") + ")"
}

// listValues joins the values of an enum for a message, and clips a long list.
func listValues(values []string) string {
	if len(values) == 0 {
		return "no values"
	}
	var clipped []string
	for _, value := range values[:min(len(values), maxQuote/3)] {
		clipped = append(clipped, Clip(value, maxQuote))
	}
	return Clip(strings.Join(clipped, ", "), maxQuote)
}
