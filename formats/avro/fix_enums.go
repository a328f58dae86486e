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
// If symbols were only removed, the enum gets a catch-all as its default. Another real
// symbol would change what old records say. If the enum also gained symbols, the missing
// ones may just have been renamed, so they are put back.
func (fx *fixer) readSymbols(newer, old *node, missing []string) {
	symbols := newer.json.Get("symbols")
	defaultSymbol := catchAll(newer)
	replaced := len(newer.symbolsNotIn(old.definition)) > 0
	// A catch-all cannot be added if old readers would have to read it, or if it is
	// one of the symbols that the author removed.
	canAddCatchAll := !replaced && !fx.mutual && old.lacks(catchAlls[0])
	canUseCatchAll := defaultSymbol != "" || canAddCatchAll
	if fx.preferOld || !canUseCatchAll {
		for _, symbol := range missing {
			fx.editor.Append(symbols, jsontree.Quote(symbol))
		}
		fx.revert = fx.revert || !replaced
		fx.noteChange("keep %s among the symbols of %s", listed(missing), newer.title())
		return
	}
	if defaultSymbol == "" {
		defaultSymbol = catchAlls[0]
		fx.editor.Append(symbols, jsontree.Quote(defaultSymbol))
	}
	fx.editor.Set(newer.json, "default", jsontree.Quote(defaultSymbol))
	fx.noteChange("give %s the default symbol %s, which old records then have in place of %s",
		newer.title(), clip(defaultSymbol), listed(missing))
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
