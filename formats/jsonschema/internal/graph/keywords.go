package graph

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// This file reads the keywords that both loaders treat alike.

// Family returns the kind of node that a keyword constrains in a draft, such as String
// for minLength.
func Family(keyword string, draft document.Draft) (kind Kind, known bool) {
	switch keyword {
	case "minLength", "maxLength", "pattern":
		return String, true
	case "format":
		return String, !draft.Modern()
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return Number, true
	case "items", "minItems", "maxItems", "uniqueItems":
		return Array, true
	case "contains":
		return Array, draft > document.Draft4
	case "additionalItems":
		return Array, !draft.Modern()
	case "prefixItems", "unevaluatedItems":
		return Array, draft.Modern()
	case "properties", "required", "minProperties", "maxProperties", "patternProperties", "additionalProperties":
		return Object, true
	case "propertyNames":
		return Object, draft > document.Draft4
	case "dependencies":
		return Object, !draft.Modern()
	case "dependentRequired", "dependentSchemas", "unevaluatedProperties":
		return Object, draft.Modern()
	}
	return Empty, false
}

// expect reports whether a keyword's value has the given kind, and fails the read if
// not.
func (o *object) expect(keyword string, v jsontree.Value, kind jsontree.Kind) bool {
	if v.Kind() != kind {
		o.fail(o.site, v, "%s must be %s, but is %s", keyword, kind, v.Kind())
	}
	return v.Kind() == kind
}

// constrain reads a keyword into the node of its [Family].
func (o *object) constrain(n *Node, keyword string, v jsontree.Value) {
	switch keyword {
	case "pattern":
		o.expect(keyword, v, jsontree.String)
		n.Values = []string{o.regexp(v)}
	case "format":
		o.expect(keyword, v, jsontree.String)
		n.addToFingerprint(keyword, hashValue(v))
	case "uniqueItems":
		n.Unique = o.expect(keyword, v, jsontree.Bool) && v.True()
	case "contains", "propertyNames":
		n.addToFingerprint(keyword, o.child(v).fingerprint)
	case "items":
		o.items(n, v)
	case "prefixItems":
		o.tuple(n, keyword, v)
	case "additionalItems", "additionalProperties":
		n.Rest = o.rest(v)
	case "unevaluatedItems", "unevaluatedProperties":
		n.Unevaluated = o.child(v)
	case "properties":
		o.properties(n, v)
	case "required":
		for _, name := range o.names(keyword, v) {
			n.addToFingerprint(keyword, hashText(name))
		}
	case "patternProperties":
		o.expect(keyword, v, jsontree.Object)
		for pattern, schema := range v.Members() {
			n.Patterns = append(n.Patterns, Pattern{Regexp: o.regexp(v.Key(pattern)), Schema: o.child(schema)})
		}
	case "dependencies", "dependentRequired", "dependentSchemas":
		o.dependencies(n, keyword, v)
	default:
		o.limit(n, Keyword(slices.Index(keywordNames[:], keyword)), v)
	}
}

// regexp returns the text of a pattern, and fails the read if Java would refuse it.
func (o *object) regexp(v jsontree.Value) string {
	if _, err := javare.Compile(v.Str()); err != nil {
		o.fail(o.site, v, "the pattern must be a Java regular expression, but %v", err)
	}
	return v.Str()
}

// limit reads a numeric constraint. In draft 4 the exclusive keywords are booleans,
// which Confluent never compares.
func (o *object) limit(n *Node, keyword Keyword, v jsontree.Value) {
	draft := o.site.Draft()
	if draft == document.Draft4 && (keyword == ExclusiveMaximum || keyword == ExclusiveMinimum) {
		o.expect(keyword.String(), v, jsontree.Bool)
		n.addToFingerprint(keyword.String(), hashValue(v))
		return
	}
	if !o.expect(keyword.String(), v, jsontree.Number) {
		return
	}
	limit := Limit{Keyword: keyword, Value: v.Float(), Text: v.Raw()}
	number := decimal.Parse(v.Raw())
	if !v.IsInteger() || number.IsZero() {
		limit.Text = number.String()
	}
	switch keyword {
	case MultipleOf:
		if number.IsZero() && !draft.Modern() {
			o.fail(o.site, v, "multipleOf must not be 0")
		}
	case Maximum, Minimum, ExclusiveMaximum, ExclusiveMinimum:
	default:
		// The other limits are counts. Where Confluent does not refuse one that is no int32,
		// it casts it.
		if _, err := strconv.ParseInt(limit.Text, 10, 32); err != nil {
			if !draft.Modern() && keyword < MaxContains {
				o.fail(o.site, v, "%s must be an integer that fits 32 bits, written without a point or an exponent", keyword)
			}
			count := int(number.Int32())
			limit.Value = float64(count)
			limit.Text = strconv.Itoa(count)
		}
	}
	n.Limits = append(n.Limits, limit)
}

// rest reads the schema for undeclared members. It returns nil for true. See
// [Content.Rest].
func (o *object) rest(v jsontree.Value) *Node {
	if v.True() {
		return nil
	}
	return o.child(v)
}

// items reads the items keyword, which by draft and form is a tuple, the schema for
// what follows a tuple, or the schema for every item.
func (o *object) items(n *Node, v jsontree.Value) {
	switch draft := o.site.Draft(); {
	case v.Kind() == jsontree.Array && draft.Modern():
		o.fail(o.site, v, "items must be one schema in this draft; write a tuple as prefixItems")
	case v.Kind() == jsontree.Array:
		o.tuple(n, "items", v)
	case v.Kind() == jsontree.Bool && draft == document.Draft4:
		o.fail(o.site, v, "items must be an object or an array in draft 4")
	case draft.Modern() && (v.Kind() == jsontree.Bool || o.site.Get("prefixItems").Len() > 0):
		n.Rest = o.rest(v)
	default:
		n.Inner = o.child(v)
	}
}

// tuple reads a list of item schemas. Each becomes a member named by its position.
func (o *object) tuple(n *Node, keyword string, v jsontree.Value) {
	o.expect(keyword, v, jsontree.Array)
	n.Members = make([]Member, 0, v.Len())
	for i, item := range v.Elements() {
		n.Members = append(n.Members, Member{Name: strconv.Itoa(i), Schema: o.child(item)})
	}
}

// properties reads an object's properties and sorts them by name.
func (o *object) properties(n *Node, v jsontree.Value) {
	o.expect("properties", v, jsontree.Object)
	n.Members = make([]Member, 0, v.Len())
	draft := o.site.Draft()
	for name, schema := range v.Members() {
		// The classic loader skips a property named like the id keyword, unless it is an
		// object.
		skipped := !draft.Modern() && name == draft.IDKeyword() && schema.Kind() != jsontree.Object
		if !skipped {
			n.Members = append(n.Members, Member{Name: name, Schema: o.child(schema)})
		}
	}
	slices.SortFunc(n.Members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
}

// require marks the properties that the object's required list names.
func (o *object) require(n *Node) {
	for _, name := range o.site.Get("required").Elements() {
		if member := n.Property(name.Str()); member != nil {
			member.Required = true
		}
	}
}

// Property finds a property of an Object, or gives nil.
func (c *Content) Property(name string) *Member {
	i, found := slices.BinarySearchFunc(c.Members, name, func(m Member, name string) int {
		return strings.Compare(m.Name, name)
	})
	if !found {
		return nil
	}
	return &c.Members[i]
}

// names reads a list of strings as a sorted set.
func (o *object) names(keyword string, v jsontree.Value) []string {
	o.expect(keyword, v, jsontree.Array)
	names := make([]string, 0, v.Len())
	for _, name := range v.Elements() {
		if name.Kind() != jsontree.String {
			o.fail(o.site, name, "%s must list names of properties, but holds %s", keyword, name.Kind())
		}
		names = append(names, name.Str())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// dependencies reads dependencies, dependentRequired or dependentSchemas. It drops an
// empty list.
func (o *object) dependencies(n *Node, keyword string, v jsontree.Value) {
	o.expect(keyword, v, jsontree.Object)
	for name, needs := range v.Members() {
		isSchema := keyword == "dependentSchemas" || keyword == "dependencies" && needs.Kind() != jsontree.Array
		if isSchema {
			n.Dependencies = append(n.Dependencies, Dependency{Name: name, Schema: o.child(needs)})
		} else if names := o.names(keyword, needs); len(names) > 0 {
			n.Dependencies = append(n.Dependencies, Dependency{Name: name, Names: names})
		}
	}
	slices.SortFunc(n.Dependencies, CompareDependencies)
}

// CompareDependencies is the order of [Content.Dependencies].
func CompareDependencies(a, b Dependency) int {
	listsFirst := min(len(b.Names), 1) - min(len(a.Names), 1)
	return cmp.Or(listsFirst, strings.Compare(a.Name, b.Name))
}

// standalone reads a keyword that makes a node of its own, and gives nil for
// any other. The node is not sealed.
func (o *object) standalone(keyword string, v jsontree.Value) *Node {
	switch keyword {
	case "enum":
		return o.enum(v)
	case "const":
		if o.site.Draft() == document.Draft4 {
			return nil
		}
		n := o.newPart(Const)
		n.Values = []string{document.Normalized(v)}
		return n
	case "not":
		n := o.newPart(Not)
		n.Inner = o.child(v)
		return n
	case "allOf":
		return o.combined(AllOf, v)
	case "anyOf":
		return o.combined(AnyOf, v)
	case "oneOf":
		return o.combined(OneOf, v)
	}
	return nil
}

// enum reads an enum. Its values are sorted, so that two enums compare in one pass.
func (o *object) enum(v jsontree.Value) *Node {
	o.expect("enum", v, jsontree.Array)
	n := o.newPart(Enum)
	n.Values = make([]string, 0, v.Len())
	for _, value := range v.Elements() {
		n.Values = append(n.Values, document.Normalized(value))
	}
	slices.Sort(n.Values)
	n.Values = slices.Compact(n.Values)
	return n
}

// combined reads an allOf, an anyOf or a oneOf. A branch that is an implicit allOf is
// replaced by its parts. Confluent does that under every operator, although it changes
// the meaning of an anyOf or a oneOf.
func (o *object) combined(operator Operator, v jsontree.Value) *Node {
	o.expect(operator.String(), v, jsontree.Array)
	n := o.newPart(Combined)
	n.Operator, n.Branches = operator, make([]*Node, 0, v.Len())
	for _, element := range v.Elements() {
		if branch := o.child(element); branch.implicit {
			n.Branches = append(n.Branches, branch.Branches...)
		} else {
			n.Branches = append(n.Branches, branch)
		}
	}
	return n
}

// conditional reads if, then and else. They are checked and fingerprinted, but never
// compared.
func (o *object) conditional() *Node {
	n := o.newPart(Conditional)
	for _, keyword := range [...]string{"if", "then", "else"} {
		if v := o.site.Get(keyword); v.Exists() {
			n.addToFingerprint(keyword, o.child(v).fingerprint)
		}
	}
	return n
}

// typed reads one name in a type keyword.
func (o *object) typed(name jsontree.Value) (kind Kind, integer bool) {
	switch name.Str() {
	case "null":
		return Null, false
	case "boolean":
		return Boolean, false
	case "string":
		return String, false
	case "number", "integer":
		return Number, name.Str() == "integer"
	case "array":
		return Array, false
	case "object":
		return Object, false
	}
	o.fail(o.site, name, "%.60s is not a type; use null, boolean, string, integer, number, array or object", name)
	return Empty, false
}

// checkID refuses an id that is no URI reference.
func (o *object) checkID(keyword string, v jsontree.Value) {
	if problem := document.URIProblem(v.Str()); problem != "" {
		o.fail(o.site, v, "%s must be a URI reference, but %s", keyword, problem)
	}
}

// connectBytes reports whether Kafka Connect's annotation marks the schema as bytes.
func (o *object) connectBytes() bool { return o.site.Get("connect.type").Str() == "bytes" }
