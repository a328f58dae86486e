package compat

// Recognizer is a [Format] that can tell its schemas from other texts.
type Recognizer interface {
	// Recognize reports whether a text is meant as a schema of this format. It need not be valid.
	Recognize(text string) bool
}

// Translator is a [Format] whose schemas are also written in languages that a registry
// does not take, as Avro's are in Avro IDL.
type Translator interface {
	Languages() []Language
}

// Language is another way to write the schemas of a format.
type Language struct {
	// Title is the name that people use, such as "Avro IDL".
	Title string
	// Extensions lists the usual file endings in lower case, with the dot.
	Extensions []string
	// Recognize reports whether a text is meant as a schema in this language.
	Recognize func(text string) bool
	// Read lists the schemas that a document declares, in their order. It gets all other
	// documents from open. A refused text gives a [*ParseError], whose Import is the path
	// of the document at fault.
	Read func(doc Document, open Opener) ([]Entry, error)
}

// Document is a text as its author wrote it.
type Document struct {
	Path string
	Text string
}

// Opener returns the document that another one imports by a name. It must give one document
// the same path every time, so that it is read only once.
type Opener func(importerPath, name string) (Document, error)

// Entry is one schema in a document.
type Entry struct {
	// Name is the full name of the type, or empty if it has none.
	Name string
	// Main marks the schema that the document as a whole stands for. There is at most one.
	Main bool
	// Nested marks a type that another schema of the document uses.
	Nested bool
	// Imported marks a type that is defined in an imported document.
	Imported bool
	// Translate writes the schema out, with all that it uses from imported documents.
	Translate func() (Translation, error)
}

// Translation is a schema in the text that [Format.Parse] takes.
type Translation struct {
	Text string
	// Origin finds where the author wrote what is at a position of Text. The column may be 0.
	Origin func(Position) Origin
}

// Origin is a place in a document.
type Origin struct {
	Path     string
	Position Position
}
