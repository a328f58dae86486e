package avro

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// form is one of the texts that a schema is printed as. All share one layout.
type form uint8

const (
	// stored is the text that the registry keeps.
	stored form = iota
	// resolved is stored, but it also defines the types of references.
	resolved
	// normalized is the form of normalize.go.
	normalized
	// fingerprinted is resolved without the differences that a lookup ignores, such as the
	// order of properties. Its digest is the fingerprint, so it must never change.
	fingerprinted
	// structural is what two definitions of a name have to agree on.
	structural
)

// sorted reports whether the form sorts keys and aliases.
func (f form) sorted() bool { return f >= normalized }

// printer writes a schema as compact JSON in one form. It puts a comma after every item,
// and close removes the last one.
type printer struct {
	buf  []byte
	form form
	// printed marks, by ordinal, the types that are given by name from here on.
	printed []bool
	depth   int
	// tooDeep is set once the nesting exceeds maxNesting. The text is then incomplete.
	tooDeep bool
	// bareName is set once a name without a namespace is used inside one.
	bareName bool
	// sameAsStored is true while the text so far is certain to equal the stored form,
	// which then need not be printed separately.
	sameAsStored bool
	// warn is called for each place whose meaning normalizing changes.
	warn func(lintWarning)
	// renaming lets normalizing change namespaces and property keys, as Confluent does.
	renaming bool
	// logicalFirst normalizes as the first release did, with the logical type before
	// javaStringKey.
	logicalFirst bool
}

// printer makes a printer that has printed none of the schema's types yet.
func (s *schema) printer(f form) *printer {
	return &printer{form: f, printed: make([]bool, len(s.types)), sameAsStored: true}
}

// restart empties the printer for printing the same schema in another form.
func (p *printer) restart(f form) {
	p.buf = p.buf[:0]
	p.form = f
	clear(p.printed)
}

// structureOf prints one definition in the structural form.
func structureOf(n *node) string { return (&printer{form: structural}).print(n, "") }

// print gives the text of a type that stands inside a namespace.
func (p *printer) print(n *node, namespace string) string {
	p.buf = p.buf[:0]
	p.node(n, namespace)
	return string(p.buf)
}

// raw prints text as it is, and quoted prints it as a JSON string.
func (p *printer) raw(text string) { p.buf = append(p.buf, text...) }

func (p *printer) quoted(text string) { p.buf = jsontree.AppendString(p.buf, text) }

// close ends an array or an object, and removes the comma after its last item.
func (p *printer) close(closer byte) { p.buf = jsontree.Close(p.buf, closer) }

// member prints a key, given with its quotes and colon, and a string.
func (p *printer) member(key, text string) {
	p.raw(key)
	p.quoted(text)
	p.raw(",")
}

// list prints a key, given with its quotes and colon, and an array of strings.
func (p *printer) list(key string, texts []string) {
	p.raw(key)
	p.raw("[")
	for _, text := range texts {
		p.member("", text)
	}
	p.close(']')
	p.raw(",")
}

// value prints the JSON of a property or a default.
func (p *printer) value(v jsontree.Value) {
	p.sameAsStored = p.sameAsStored && v.Len() == 0
	p.buf = jsontree.Style{SortKeys: p.form.sorted(), Number: appendNumber}.Append(p.buf, v)
}

// appendNumber prints an integer exactly and any other number as a double.
func appendNumber(dst []byte, v jsontree.Value) []byte {
	switch {
	case !v.IsInteger():
		return jsontree.AppendFloat(dst, v.Float(), 64)
	case v.Raw() == "-0":
		return append(dst, '0')
	default:
		return append(dst, v.Raw()...)
	}
}

// node prints a type that stands inside a namespace.
func (p *printer) node(n *node, namespace string) {
	if p.depth == maxNesting {
		p.tooDeep = true
		return
	}
	p.depth++
	switch {
	case n.kind.primitive() && !n.hasProps:
		p.quoted(n.kind.String())
	case n.kind == kindUnion:
		p.raw("[")
		for _, branch := range n.inner {
			p.node(branch.node, namespace)
			p.raw(",")
		}
		p.close(']')
	case !n.kind.named():
		p.unnamed(n, namespace)
	case p.byName(n):
		p.bareName = p.bareName || n.name.namespace == "" && namespace != ""
		p.quoted(n.name.within(namespace))
	default:
		p.definition(n, namespace)
	}
	p.depth--
}

// byName reports whether a named type is given by name, and notes that the next
// use will be.
func (p *printer) byName(n *node) bool {
	if p.form == structural {
		return p.depth > 1
	}
	p.sameAsStored = p.sameAsStored && !n.referenced
	keepsReferences := p.form == stored || p.form == normalized
	known := p.printed[n.ordinal] || n.referenced && keepsReferences
	p.printed[n.ordinal] = true
	return known
}

// unnamed prints an array, a map, or a primitive that has properties.
func (p *printer) unnamed(n *node, namespace string) {
	p.member(`{"type":`, n.kind.String())
	if !n.kind.primitive() {
		p.buf = jsontree.AppendKey(p.buf, n.elementKey())
		p.node(n.element().node, namespace)
		p.raw(",")
	}
	p.typeProperties(n)
	p.close('}')
}

// definition prints a record, an enum or a fixed in full, with its keys in Confluent's
// order.
func (p *printer) definition(n *node, namespace string) {
	keyword := n.json.Get("type").Str()
	if keyword == "error" && p.form.sorted() {
		keyword = "record"
		p.sameAsStored = false
	}
	p.member(`{"type":`, keyword)
	p.member(`"name":`, n.name.short)
	if n.name.namespace != namespace && !p.movesIntoNamespace(n, namespace) {
		p.member(`"namespace":`, n.name.namespace)
	}
	if doc := n.json.Get("doc"); p.form != normalized || doc.Str() != "" {
		p.doc(doc)
	}
	p.body(n)
	p.typeProperties(n)
	p.aliases(p.typeAliases(n))
	p.close('}')
}

// doc prints a doc if it is a string. A doc of any other JSON type is dropped.
func (p *printer) doc(doc jsontree.Value) {
	if doc.Kind() == jsontree.String && p.form != structural {
		p.member(`"doc":`, doc.Str())
	}
}

// body prints a record's fields, an enum's symbols or the size of a fixed.
func (p *printer) body(n *node) {
	switch n.kind {
	case kindRecord:
		p.raw(`"fields":[`)
		for i := range n.fields {
			p.field(n, &n.fields[i], n.name.namespace)
			p.raw(",")
		}
		p.close(']')
		p.raw(",")
	case kindEnum:
		p.list(`"symbols":`, n.symbols)
		if n.defaultSymbol != "" && p.form != structural {
			p.member(`"default":`, n.defaultSymbol)
		}
	default:
		p.raw(`"size":`)
		p.buf = append(strconv.AppendInt(p.buf, int64(n.size), 10), ',')
	}
}

// field prints a record's field with its keys in Confluent's order. The order "ascending"
// is left out, because it is the default.
func (p *printer) field(record *node, f *field, namespace string) {
	p.member(`{"name":`, f.name)
	p.raw(`"type":`)
	p.node(f.typ.node, namespace)
	p.raw(",")
	var (
		doc, order jsontree.Value
		hasProps   bool
	)
	for key, value := range f.json.Members() {
		switch key {
		case "doc":
			doc = value
		case "order":
			order = value
		default:
			hasProps = hasProps || isFieldProperty(key)
		}
	}
	p.doc(doc)
	if f.def.Exists() {
		p.fieldDefault(record, f)
	}
	if order := strings.ToLower(order.Str()); order != "" && order != "ascending" {
		p.member(`"order":`, order)
	}
	p.aliases(p.fieldAliases(f))
	if hasProps {
		p.properties(f.json, isFieldProperty, nil)
	}
	p.close('}')
}

// fieldDefault prints a field's default, which normalizing may convert or drop.
func (p *printer) fieldDefault(record *node, f *field) {
	if p.form == normalized {
		p.normalDefault(record, f)
		return
	}
	p.sameAsStored = p.sameAsStored && f.def.Len() == 0
	p.raw(`"default":`)
	p.buf = append(f.appendDefault(p.buf, p.form.sorted()), ',')
}

// appendDefault appends a field's default as JSON, and nothing if there is none.
func (f *field) appendDefault(dst []byte, sortKeys bool) []byte {
	if f.hasQuotedNumber() {
		number, _ := javaDouble(f.def.Str())
		return jsontree.AppendFloat(dst, number, 64)
	}
	return jsontree.Style{SortKeys: sortKeys, Number: appendNumber}.Append(dst, f.def)
}

// aliases prints the aliases of a type or a field, if there are any.
func (p *printer) aliases(texts []string) {
	if len(texts) > 0 && p.form != structural {
		p.sameAsStored = p.sameAsStored && len(texts) == 1
		p.list(`"aliases":`, texts)
	}
}

// fieldAliases gives a field's aliases in the order of the form.
func (p *printer) fieldAliases(f *field) []string {
	if p.form.sorted() && len(f.aliases) > 1 {
		return slices.SortedFunc(slices.Values(f.aliases), jsontree.CompareUTF16)
	}
	return f.aliases
}

// typeAliases gives the aliases of a named type as the form writes and orders them.
func (p *printer) typeAliases(n *node) []string {
	if len(n.aliases) == 0 {
		return nil
	}
	aliases := n.aliases
	if p.form == normalized {
		aliases = slices.SortedFunc(slices.Values(aliases), compareAliases)
	}
	texts := make([]string, len(aliases))
	for i, alias := range aliases {
		texts[i] = alias.within(n.name.namespace)
	}
	if p.form == fingerprinted {
		p.sameAsStored = p.sameAsStored && len(texts) == 1
		slices.Sort(texts)
	}
	if p.form.sorted() {
		return distinct.Of(texts)
	}
	return texts
}

// typeProperties prints the user's own keys of a type, if there are any.
func (p *printer) typeProperties(n *node) {
	if n.hasProps {
		p.properties(n.json, n.kind.isProperty, p.leadingKeys(n))
	}
}

// logicalKeys lists the properties of a logical type in the order of printing.
var logicalKeys = []string{"logicalType", "precision", "scale"}

// javaStringKey is the property by which Avro's Java code generator marks strings.
const javaStringKey = "avro.java.string"

// leadingKeys lists the properties that a logical type moves to the front. Normalizing
// puts only javaStringKey before the logical type's own.
func (p *printer) leadingKeys(n *node) []string {
	// Normalizing does this for every type, and the stored and resolved forms only
	// for arrays and records.
	arrayOrRecord := n.kind == kindArray || n.kind == kindRecord
	movesKeys := p.form == normalized || !p.form.sorted() && arrayOrRecord
	if !movesKeys {
		return nil
	}
	keys := logicalKeys
	switch l := n.logical(); {
	case l.name == "":
		return nil
	case l.precision == 0:
		keys = keys[:1]
	case l.scale == 0:
		keys = keys[:2]
	}
	if p.form == normalized && !p.logicalFirst && n.json.Get(javaStringKey).Exists() {
		return append([]string{javaStringKey}, keys...)
	}
	return keys
}

// properties prints the members of object that are properties, starting with the leading
// keys.
func (p *printer) properties(object jsontree.Value, isProperty func(string) bool, leading []string) {
	var room [8]jsontree.Member
	members := room[:0]
	for _, key := range leading {
		members = append(members, jsontree.Member{Key: key, Value: object.Get(key)})
	}
	for key, value := range object.Members() {
		if isProperty(key) && !slices.Contains(leading, key) {
			members = append(members, jsontree.Member{Key: key, Value: value})
		}
	}
	if p.form.sorted() && len(members) > 1 {
		p.sameAsStored = false
		slices.SortFunc(members[len(leading):], func(a, b jsontree.Member) int {
			return jsontree.CompareUTF16(a.Key, b.Key)
		})
	}
	for _, member := range members {
		p.buf = jsontree.AppendKey(p.buf, p.propertyKey(object, member.Key))
		p.value(member.Value)
		p.raw(",")
	}
}
