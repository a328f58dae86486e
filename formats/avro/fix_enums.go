package avro

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// catchAlls are the symbols that people use for a value that is none of the others.
var catchAlls = []string{"UNKNOWN", "UNSPECIFIED", "UNRECOGNIZED", "UNDEFINED", "OTHER"}

// catchAll finds an enum's symbol for unknown values, and is empty if there is none.
func catchAll(enum *node) string {
	for _, word := range catchAlls {
		for _, symbol := range enum.symbols {
			if upper := strings.ToUpper(symbol); upper == word || strings.HasSuffix(upper, "_"+word) {
				return symbol
			}
		}
	}
	return ""
}

// readSymbols lets the new enum read the old symbols that it lacks.
//
// Keeping them is safe. The guess is that old records may read as a catch-all, which then
// becomes the enum's default. A real symbol as the default would change what they say.
func (fx *fixer) readSymbols(newer, old *node, missing []string) {
	defaultSymbol := catchAll(newer)
	// A catch-all is not added if the symbols may just have been renamed, if old readers
	// would have to read it, or if it is one of the symbols that the author removed.
	replaced := len(newer.symbolsNotIn(old.definition)) > 0
	canAddCatchAll := !replaced && !fx.mutual && old.lacks(catchAlls[0])
	canUseCatchAll := defaultSymbol != "" || canAddCatchAll
	if fx.approach != keepIntent || !canUseCatchAll {
		fx.keepSymbols(newer, old)
		fx.note("keep %s among the symbols of %s", listed(missing), newer.title())
		return
	}
	if defaultSymbol == "" {
		defaultSymbol = catchAlls[0]
		fx.editor.Append(newer.json.Get("symbols"), jsontree.Quote(defaultSymbol))
	}
	fx.editor.Set(newer.json, "default", jsontree.Quote(defaultSymbol))
	fx.noteGuess("give %s the default symbol %s, which old records then have in place of %s",
		newer.title(), clip(defaultSymbol), listed(missing))
}

// keepSymbols puts the old symbols that the new enum lacks back in their places, because
// the order of symbols is their sort order and their ordinal in generated code.
func (fx *fixer) keepSymbols(newer, old *node) {
	symbols := newer.json.Get("symbols")
	elements := map[string]jsontree.Value{}
	for _, element := range symbols.Elements() {
		elements[element.Str()] = element
	}
	var waiting []string // Missing symbols that go in front of the next one that stayed.
	insertBefore := func(next jsontree.Value) {
		for _, symbol := range waiting {
			fx.editor.Insert(symbols, next, jsontree.Quote(symbol))
		}
		waiting = nil
	}
	for _, symbol := range old.symbols {
		if element, stayed := elements[symbol]; stayed {
			insertBefore(element)
		} else {
			waiting = append(waiting, symbol)
		}
	}
	insertBefore(jsontree.Value{})
}

// withholdSymbols takes the symbols that old readers lack out of the new enum. Symbols
// that the new enum dropped take their places, as far as there are any.
func (fx *fixer) withholdSymbols(newer, old *node, unknown []string) {
	symbols := newer.json.Get("symbols")
	dropped := old.symbolsNotIn(newer.definition)
	for _, symbol := range symbols.Elements() {
		switch {
		case old.symbolIndex(symbol.Str()) >= 0:
		case len(dropped) > 0:
			fx.editor.Replace(symbol, jsontree.Quote(dropped[0]))
			dropped = dropped[1:]
		default:
			fx.editor.Remove(symbols, symbol)
		}
	}
	if slices.Contains(unknown, newer.defaultSymbol) {
		fx.editor.Delete(newer.json, "default")
	}
	fx.noteRevert("leave %s out of %s until a version with an enum default has reached every consumer",
		listed(unknown), newer.title())
}
