package avro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// giveDefault lets the new schema read records that lack one of its fields. Null is safe,
// because it says that there is no value. Any other default is a guess, unless the author
// wrote it: 0 would date every old record to 1970.
func (fx *fixer) giveDefault(record *node, f *field) {
	path := fieldPath(record, f)
	if value, ok := f.misplacedDefault(); ok {
		fx.editor.Set(f.json, "default", value)
		fx.note("repeat the default %s beside the name of %s, since it has no effect inside the type", clip(value), path)
		return
	}
	// Many clients would refuse another field's default that has a value for this one,
	// once that value is no longer of the first branch.
	spoilsDefault := !f.nullFirst() && fx.isInDefault(record)
	if spoilsDefault && fx.approach == safeOnly {
		return
	}
	if fx.approach == keepIntent && (spoilsDefault || !f.nullable()) {
		left := valueBudget(maxBlankValues)
		if value, ok := left.blank(f.typ.node); ok {
			fx.editor.Set(f.json, "default", value)
			fx.noteGuess("give %s a default, such as %s", path, clip(value))
			return
		}
	}
	fx.guess = fx.guess || spoilsDefault
	defaultToNull(fx.editor, f)
	switch {
	case !f.nullable():
		fx.note("let %s be null, and make that its default", path)
	case f.nullFirst():
		fx.note("give %s the default null", path)
	default:
		fx.note("give %s the default null, and put null first in its union", path)
	}
}

// misplacedDefault is a usable default that the author put inside the field's type. That
// of an enum does not count, as it has a purpose there.
func (f *field) misplacedDefault() (string, bool) {
	misplaced := f.typ.at.Get("default")
	if !misplaced.Exists() || f.typ.kind == kindEnum {
		return "", false
	}
	left := valueBudget(maxBlankValues)
	_, usable := left.fromDefault(f.typ.node, misplaced)
	return misplaced.String(), usable
}

func isNull(u use) bool { return u.kind == kindNull }

func (f *field) nullable() bool { return slices.ContainsFunc(f.typ.branches(), isNull) }

func (f *field) nullFirst() bool { return slices.IndexFunc(f.typ.branches(), isNull) == 0 }

// isInDefault reports whether any default of the new schema holds a value of a record.
func (fx *fixer) isInDefault(record *node) bool {
	if fx.inDefaults != nil {
		return fx.inDefaults[record]
	}
	fx.inDefaults = map[*node]bool{}
	var mark func(datum)
	mark = func(d datum) {
		fx.inDefaults[d.typ] = true
		for _, item := range d.items {
			mark(item)
		}
	}
	for _, n := range fx.newer.types {
		for i := 0; i < len(n.fields) && fx.err == nil; i++ {
			left := valueBudget(maxExampleValues)
			if d, ok := left.fieldDefault(&n.fields[i]); ok {
				mark(d)
			}
			fx.spend((maxExampleValues - int(left)) / 4)
		}
	}
	return fx.inDefaults[record]
}

// defaultToNull makes null the default of a field, and the first branch of its type. Many
// clients take a default only for the first branch.
func defaultToNull(editor *jsontree.Editor, f *field) {
	branches := f.typ.branches()
	switch i := slices.IndexFunc(branches, isNull); {
	case i < 0:
		addBranches(editor, f.typ, []string{`"null"`}, nil)
	case i > 0:
		editor.Remove(f.typ.at, branches[i].at)
		addBranches(editor, f.typ, []string{branches[i].at.Raw()}, nil)
	}
	editor.Set(f.json, "default", "null")
}

// maxBlankValues bounds a default that is made up.
const maxBlankValues = 256

// blank makes the JSON of the emptiest value of a type, to propose as a default. For a
// union it uses the first branch, the only one whose defaults every client accepts. It
// fails if the type has no value within the budget.
func (a *valueBudget) blank(n *node) (string, bool) {
	if !a.take(1) {
		return "", false
	}
	switch l := n.logical(); {
	case n.kind == kindUnion && len(n.inner) > 0:
		return a.blank(n.inner[0].node)
	case n.kind == kindRecord:
		return a.blankRecord(n)
	case n.kind == kindEnum && len(n.symbols) > 0:
		return jsontree.Quote(cmp.Or(n.defaultSymbol, catchAll(n), n.symbols[0])), true
	case n.kind == kindFixed && a.take(n.size/2):
		return jsontree.Quote(strings.Repeat("\x00", n.size)), true
	case n.kind >= kindUnion:
		return "", false
	case l.meaning == compat.KindDecimal:
		return `"\u0000"`, true
	case l.meaning == compat.KindUUID:
		return `"00000000-0000-0000-0000-000000000000"`, true
	default:
		return blankValues[n.kind], true
	}
}

// blankValues holds the emptiest value of each kind that needs no definition.
var blankValues = [...]string{
	kindNull:    "null",
	kindBoolean: "false",
	kindInt:     "0",
	kindLong:    "0",
	kindFloat:   "0.0",
	kindDouble:  "0.0",
	kindBytes:   `""`,
	kindString:  `""`,
	kindArray:   "[]",
	kindMap:     "{}",
}

// blankRecord is blank for a record. Fields that have a default keep it.
func (a *valueBudget) blankRecord(n *node) (string, bool) {
	text := []byte{'{'}
	for i := range n.fields {
		f := &n.fields[i]
		if !a.take(1 + len(f.name)/16 + len(f.def.Raw())/16) {
			return "", false
		}
		value := f.def.String()
		if !f.def.Exists() || f.hasQuotedNumber() {
			var ok bool
			value, ok = a.blank(f.typ.node)
			if !ok {
				return "", false
			}
		}
		text = jsontree.AppendKey(text, f.name)
		text = append(text, value...)
		text = append(text, ',')
	}
	return string(jsontree.Close(text, '}')), true
}
