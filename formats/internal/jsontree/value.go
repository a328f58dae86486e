package jsontree

import (
	"iter"
	"strconv"
	"strings"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds of value. Absent is that of the zero Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String names the kind for the middle of a sentence, such as "an array".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// document holds the nodes of a text in source order, so a container's first
// child follows it, and a member's value follows its key.
type document struct {
	text  string
	nodes []node
	// decoded holds the strings that differ from their source.
	decoded []string
	// lastValue maps the first use of a repeated key to the value of its last.
	lastValue map[uint32]uint32
	// keys indexes the objects that are too large to scan.
	keys map[uint32]map[string]uint32
}

// node is a value or a key. It is packed into 16 bytes, since a large schema has millions
// of them.
type node struct {
	// start and end are byte offsets in the text.
	start, end uint32
	// next is the index of the following element or key, or 0 after the last.
	next uint32
	// bits holds, from the lowest up, the kind, the flags repeatedKey and shadowKey, and a
	// number: a container's length, or a string's index in decoded plus one.
	bits uint32
}

const (
	kindMask    = 1<<3 - 1
	repeatedKey = 1 << 3 // The first use of a key that comes again.
	shadowKey   = 1 << 4 // A later use.
	numberShift = 5
)

// str is the content of the string or key at node i.
func (d *document) str(i uint32) string {
	n := &d.nodes[i]
	if at := n.bits >> numberShift; at > 0 {
		return d.decoded[at-1]
	}
	return d.text[n.start+1 : n.end-1]
}

// valueOf is the value of the key at a node. For a repeated key that is the last value.
func (d *document) valueOf(key uint32) Value {
	if d.nodes[key].bits&repeatedKey != 0 {
		return Value{doc: d, at: d.lastValue[key]}
	}
	return Value{doc: d, at: key + 1}
}

// Value is a JSON value in its document. Two Values are == when they are the same node of
// the same document, so they can key a map.
type Value struct {
	doc *document
	at  uint32
}

// Kind is the value's JSON type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Absent
	}
	return Kind(v.doc.nodes[v.at].bits & kindMask)
}

// Exists reports whether v is not the zero Value.
func (v Value) Exists() bool { return v.doc != nil }

// Root is the top value of the document that v belongs to.
func (v Value) Root() Value { return Value{doc: v.doc} }

// Start is the offset of the value's first byte in the source text.
func (v Value) Start() int {
	if v.doc == nil {
		return 0
	}
	return int(v.doc.nodes[v.at].start)
}

// End is the offset after the value's last byte.
func (v Value) End() int {
	if v.doc == nil {
		return 0
	}
	return int(v.doc.nodes[v.at].end)
}

// Raw is the value's source text.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	return v.doc.text[v.Start():v.End()]
}

// Str is the content of a string, and empty for any other kind.
func (v Value) Str() string {
	if v.Kind() != String {
		return ""
	}
	return v.doc.str(v.at)
}

// True reports whether the value is the boolean true.
func (v Value) True() bool { return v.Raw() == "true" }

// IsInteger reports whether the value is a number written without a fraction or an
// exponent.
func (v Value) IsInteger() bool {
	return v.Kind() == Number && !strings.ContainsAny(v.Raw(), ".eE")
}

// Int is the value of an integer that fits the given number of bits, signed.
func (v Value) Int(bits int) (int64, bool) {
	if !v.IsInteger() {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Raw(), 10, bits)
	return n, err == nil
}

// Float is the float64 nearest to a number: an infinity for one too large.
func (v Value) Float() float64 {
	if v.Kind() != Number {
		return 0
	}
	f, _ := strconv.ParseFloat(v.Raw(), 64) // The only error is the range's.
	return f
}

// Len counts the elements of an array or the distinct keys of an object.
func (v Value) Len() int {
	if v.Kind() < Array {
		return 0
	}
	return int(v.doc.nodes[v.at].bits >> numberShift)
}

// first is the first child of a container of the given kind, or 0.
func (v Value) first(kind Kind) uint32 {
	if v.Kind() != kind || v.Len() == 0 {
		return 0
	}
	return v.at + 1
}

// Elements yields the elements of an array with their indexes.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		i := 0
		for at := v.first(Array); at != 0; at = v.doc.nodes[at].next {
			if !yield(i, Value{doc: v.doc, at: at}) {
				return
			}
			i++
		}
	}
}

// Index is an element of an array. It takes time in proportion to i.
func (v Value) Index(i int) Value {
	for j, element := range v.Elements() {
		if j == i {
			return element
		}
	}
	return Value{}
}

// Members yields the keys and values of an object in source order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for at := v.first(Object); at != 0; at = v.doc.nodes[at].next {
			if v.doc.nodes[at].bits&shadowKey != 0 {
				continue
			}
			if !yield(v.doc.str(at), v.doc.valueOf(at)) {
				return
			}
		}
	}
}

// Get is the value of an object's member. It takes constant time.
func (v Value) Get(key string) Value {
	if at := v.find(key); at != 0 {
		return v.doc.valueOf(at)
	}
	return Value{}
}

// Key is the key of an object's member as a string Value, for finding its position or
// replacing it.
func (v Value) Key(key string) Value {
	if at := v.find(key); at != 0 {
		return Value{doc: v.doc, at: at}
	}
	return Value{}
}

// find gives the node of the first use of a key in an object, or 0.
func (v Value) find(key string) uint32 {
	first := v.first(Object)
	if first == 0 {
		return 0
	}
	if v.doc.keys != nil {
		if index, ok := v.doc.keys[v.at]; ok {
			return index[key]
		}
	}
	for at := first; at != 0; at = v.doc.nodes[at].next {
		if v.doc.str(at) == key {
			return at
		}
	}
	return 0
}
