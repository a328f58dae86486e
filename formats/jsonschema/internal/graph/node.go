// Package graph reads a JSON Schema into the nodes that Confluent compares.
//
// A graph is not the meaning of a schema. It is what one of Confluent's two loaders
// makes of it, with that loader's losses: a keyword yields its kind of node with or
// without a type, formats and conditions are dropped, and the same text gives
// different graphs in draft 7 and in 2020-12. Verdicts have to agree with Confluent's,
// so all of that is kept. Package meaning has the semantics.
//
// Graphs are cached, so they hold only what a comparison needs, and no JSON tree.
package graph

import "strconv"

// Graph is a schema that has been read. It is immutable.
type Graph struct {
	Root *Node
	// Recursive is set if some $ref leads back to itself.
	Recursive bool
}

// Kind is the sort of a node.
type Kind uint8

// The kinds of node, in the order of their names in Confluent's tag paths. Combined is
// an allOf, an anyOf or a oneOf, and Conditional is an if with its branches. Empty is
// a schema without constraints, and True and False are the boolean schemas.
const (
	Array Kind = iota
	Boolean
	Combined
	Conditional
	Const
	Empty
	Enum
	False
	Not
	Null
	Number
	Object
	Ref
	String
	True
)

// Operator joins the branches of a Combined node.
type Operator uint8

// The three operators.
const (
	AllOf Operator = iota
	AnyOf
	OneOf
)

// String is the operator's keyword.
func (o Operator) String() string { return [...]string{"allOf", "anyOf", "oneOf"}[o] }

// Node is a schema, or one aspect of a schema that has several. For example,
// {"type":"string","enum":["a"]} is an allOf of a String node and an Enum node. Most
// fields apply to some kinds only.
type Node struct {
	Kind     Kind
	Operator Operator
	// Single marks a Combined that had one branch before duplicates were removed.
	Single bool
	// Integer belongs to a Number, and Unique to an Array.
	Integer, Unique bool
	// HasDefault is set if the schema has a default. Confluent lets a reader newly require
	// such a property.
	HasDefault bool
	// Bytes is Kafka Connect's "connect.type":"bytes".
	Bytes bool
	// Distinct marks a Ref that has an identity of its own in the check for recursion. Two
	// such Refs to one target count as different nodes.
	Distinct bool
	// implicit marks an allOf that the text does not have, in which the modern loader
	// joins the parts of one schema. typeList marks an anyOf that stands for a list of
	// types.
	implicit, typeList bool
	// Offset is where the JSON object starts in the schema's own text. It is -1
	// for a node from a reference.
	Offset int32
	// fingerprint is equal for nodes that are written alike, and finds duplicate branches.
	// Until the node is sealed, it covers only the keywords that have no field here.
	fingerprint uint64

	// Limits holds the numeric constraints, such as maxLength or minimum.
	Limits []Limit
	// Values holds the normalized texts of an Enum, sorted, or the one of a
	// Const, or the pattern of a String.
	Values []string
	// Branches belongs to a Combined, and has no repeats.
	Branches []*Node
	// Inner is the target of a Ref, the schema of a Not, or the element schema of
	// an Array.
	Inner *Node
	// Content belongs to an Object or an Array.
	*Content
}

// Content says what an object or an array may hold.
type Content struct {
	// Members holds an object's properties by name, or a tuple's items in order.
	Members []Member
	// Rest is the schema for undeclared members. It is nil if they may hold anything, and
	// a False node if they are forbidden.
	Rest        *Node
	Unevaluated *Node
	Patterns    []Pattern
	// Dependencies is sorted by name, lists before schemas.
	Dependencies []Dependency
}

// Member is a property, or a position in a tuple.
type Member struct {
	Name     string
	Schema   *Node
	Required bool
}

// Pattern is an entry of patternProperties.
type Pattern struct {
	// Regexp is known to compile.
	Regexp string
	Schema *Node
}

// Dependency is what the presence of a property asks for: either other
// properties, sorted, or a schema.
type Dependency struct {
	Name   string
	Names  []string
	Schema *Node
}

// Keyword names a numeric constraint. Upper bounds are even.
type Keyword uint8

// The numeric constraints.
const (
	MaxLength Keyword = iota
	MinLength
	Maximum
	Minimum
	ExclusiveMaximum
	ExclusiveMinimum
	MaxProperties
	MinProperties
	MaxItems
	MinItems
	MaxContains
	MinContains
	MultipleOf
)

var keywordNames = [...]string{
	"maxLength", "minLength", "maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum",
	"maxProperties", "minProperties", "maxItems", "minItems", "maxContains", "minContains", "multipleOf",
}

// String is the keyword's name in a schema.
func (k Keyword) String() string { return keywordNames[k] }

// Upper reports whether a bound is an upper one.
func (k Keyword) Upper() bool { return k%2 == 0 }

// Limit is a numeric constraint.
type Limit struct {
	Keyword Keyword
	Value   float64
	// Text is the number as it is stored.
	Text string
}

// Limit finds a constraint of the node, or gives nil.
func (n *Node) Limit(keyword Keyword) *Limit {
	for i := range n.Limits {
		if n.Limits[i].Keyword == keyword {
			return &n.Limits[i]
		}
	}
	return nil
}

// Member finds a property of an Object or a position of an Array, or gives nil.
func (n *Node) Member(name string) *Member {
	if n.Kind == Object {
		return n.Property(name)
	}
	if i, err := strconv.Atoi(name); err == nil && i < len(n.Members) {
		return &n.Members[i]
	}
	return nil
}

// Target is what a Ref points at, and any other node itself.
func (n *Node) Target() *Node {
	if n.Kind == Ref {
		return n.Inner
	}
	return n
}

// AllowsAll reports whether the node is Empty or True.
func (n *Node) AllowsAll() bool { return n.Kind == Empty || n.Kind == True }
