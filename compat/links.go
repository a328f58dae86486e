package compat

// Linker is a [Format] that tells more than an [Outline] about the names in a text, so that
// they can be resolved among files.
type Linker interface {
	Links(text string) (Links, error)
}

// Naming says what the names mean by which the texts of a format refer to each other.
type Naming uint8

// The kinds of naming.
const (
	// TypeNames stand for whichever text defines them.
	TypeNames Naming = iota
	// ImportPaths are paths that start at an include root.
	ImportPaths
	// URIReferences are relative to the address of the text that holds them.
	URIReferences
)

// Links is an [Outline] with what it takes to find the files behind it.
type Links struct {
	Outline
	Naming Naming
	// Uses has the first use of each of Needs, and any later one that has another address.
	Uses []Use
	// Types has the full names of the top-level types, which stay the same if the text moves.
	Types []string
	// Home is the directory in which the text belongs, from an include root and with slashes:
	// "pay/v1" for the package pay.v1. It is empty if the text does not say.
	Home string
	// BesideFirst is set if an import path is tried from the text's own directory before any root.
	BesideFirst bool
}

// Use is a place where a text names something that it does not define.
type Use struct {
	// Name is one of [Outline.Needs].
	Name string
	// Address is another name that the target may define: a $ref after the $id around it has
	// been applied, or an Avro name without the enclosing namespace. It may equal Name.
	Address  string
	Position Position
	// Mistake says what is wrong if the name looks like a slip, such as a keyword in capitals.
	// It applies only if no text has the name.
	Mistake string
}

// Binder is a [Format] in which the import that a name reaches depends on where the name is used.
type Binder interface {
	// Bindings says where the names in a text lead, and those in the imports that they reach.
	Bindings(src Source) ([]Binding, error)
	// Localize lists, in order, the edits after which a text refers to itself without some names,
	// which all stand for that text. No edit changes the length of a line.
	Localize(text string, names []string) []Replacement
}

// Binding says which import a name in a text reaches.
type Binding struct {
	// From is the name of the import that uses Name, or empty for the schema's own text.
	From string
	Name string
	// To is the name of the import that is reached, or empty if there is none.
	To string
	// Wanted is the name of an import that would be reached.
	Wanted string
}

// Replacement says to put New in the place of Old, which starts at a byte offset of a text.
type Replacement struct {
	Offset   int
	Old, New string
}
