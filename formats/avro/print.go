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
	// resolved also spells out the types of references.
	resolved
	// normalized is the form of normalize.go.
	normalized
	// identity is resolved, without what a lookup overlooks. Its digest is the
	// fingerprint, so it must never change.
	identity
	// essence is what two definitions of a name have to agree on.
	essence
)

func (f form) sorted() bool { return f >= normalized }

// printer follows each item with a comma, which closing its list takes back.
type printer struct {
	buf  []byte
	form form
	// printed marks, by ordinal, the types that are given by name from here on.
	printed []bool
	depth   int
	tooDeep bool
	// bareName is set once a name without a namespace is used inside one.
	bareName bool
	// sameAsStored holds until the form may have made a difference.
	sameAsStored bool
	// damage takes the spots whose meaning normalizing changes, and renaming
	// lets it change names and keys.
	damage   func(harm)
	renaming bool
}

func (s *schema) printer(f form) *printer {
	return &printer{form: f, printed: make([]bool, len(s.types)), sameAsStored: true}
}

func (p *printer) restart(f form) {
	p.buf, p.form = p.buf[:0], f
	clear(p.printed)
}

func essenceOf(n *node) string { return (&printer{form: essence}).print(n, "") }

// print gives the text of a type that stands inside a namespace.
func (p *printer) print(n *node, space string) string {
	p.buf = p.buf[:0]
	p.node(n, space)
	return string(p.buf)
}

func (p *printer) raw(text string) { p.buf = append(p.buf, text...) }

func (p *printer) quoted(text string) { p.buf = jsontree.AppendString(p.buf, text) }

func (p *printer) close(closer byte) { p.buf = jsontree.Close(p.buf, closer) }

// member prints a key, given with its quotes and colon, and a string.
func (p *printer) member(key, text string) {
	p.raw(key)
	p.quoted(text)
	p.raw(",")
}

func (p *printer) list(key string, texts []string) {
	p.raw(key)
	p.raw("[")
	for _, text := range texts {
		p.member("", text)
	}
	p.close(']')
	p.raw(",")
}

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

func (p *printer) node(n *node, space string) {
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
			p.node(branch.node, space)
			p.raw(",")
		}
		p.close(']')
	case !n.kind.named():
		p.unnamed(n, space)
	case p.byName(n):
		p.bareName = p.bareName || n.name.space == "" && space != ""
		p.quoted(n.name.within(space))
	default:
		p.definition(n, space)
	}
	p.depth--
}

// byName reports whether a named type is given by name, and notes that the next
// use will be.
func (p *printer) byName(n *node) bool {
	if p.form == essence {
		return p.depth > 1
	}
	p.sameAsStored = p.sameAsStored && !n.referenced
	known := p.printed[n.ordinal] || n.referenced && (p.form == stored || p.form == normalized)
	p.printed[n.ordinal] = true
	return known
}

func (p *printer) unnamed(n *node, space string) {
	p.member(`{"type":`, n.kind.String())
	if !n.kind.primitive() {
		p.buf = jsontree.AppendKey(p.buf, n.elementKey())
		p.node(n.element().node, space)
		p.raw(",")
	}
	p.typeProperties(n)
	p.close('}')
}

func (p *printer) definition(n *node, space string) {
	keyword := n.json.Get("type").Str()
	if keyword == "error" && p.form.sorted() {
		keyword, p.sameAsStored = "record", false
	}
	p.member(`{"type":`, keyword)
	p.member(`"name":`, n.name.short)
	if n.name.space != space && !p.movesIntoNamespace(n, space) {
		p.member(`"namespace":`, n.name.space)
	}
	if doc := n.json.Get("doc"); p.form != normalized || doc.Str() != "" {
		p.doc(doc)
	}
	p.body(n)
	p.typeProperties(n)
	p.aliases(p.typeAliases(n))
	p.close('}')
}

func (p *printer) doc(doc jsontree.Value) {
	if doc.Kind() == jsontree.String && p.form != essence {
		p.member(`"doc":`, doc.Str())
	}
}

func (p *printer) body(n *node) {
	switch n.kind {
	case kindRecord:
		p.raw(`"fields":[`)
		for i := range n.fields {
			p.field(n, &n.fields[i], n.name.space)
			p.raw(",")
		}
		p.close(']')
		p.raw(",")
	case kindEnum:
		p.list(`"symbols":`, n.symbols)
		if n.fallback != "" && p.form != essence {
			p.member(`"default":`, n.fallback)
		}
	default:
		p.raw(`"size":`)
		p.buf = append(strconv.AppendInt(p.buf, int64(n.size), 10), ',')
	}
}

func (p *printer) field(record *node, f *field, space string) {
	p.member(`{"name":`, f.name)
	p.raw(`"type":`)
	p.node(f.typ.node, space)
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

func (p *printer) fieldDefault(record *node, f *field) {
	if p.form == normalized {
		p.normalDefault(record, f)
		return
	}
	p.sameAsStored = p.sameAsStored && f.def.Len() == 0
	p.raw(`"default":`)
	p.buf = append(f.appendDefault(p.buf, p.form.sorted()), ',')
}

func (f *field) appendDefault(dst []byte, sortKeys bool) []byte {
	if f.spellsNumber() {
		number, _ := javaDouble(f.def.Str())
		return jsontree.AppendFloat(dst, number, 64)
	}
	return jsontree.Style{SortKeys: sortKeys, Number: appendNumber}.Append(dst, f.def)
}

func (p *printer) aliases(texts []string) {
	if len(texts) > 0 && p.form != essence {
		p.sameAsStored = p.sameAsStored && len(texts) == 1
		p.list(`"aliases":`, texts)
	}
}

func (p *printer) fieldAliases(f *field) []string {
	if p.form.sorted() && len(f.aliases) > 1 {
		return slices.SortedFunc(slices.Values(f.aliases), jsontree.CompareUTF16)
	}
	return f.aliases
}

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
		texts[i] = alias.within(n.name.space)
	}
	if p.form == identity {
		p.sameAsStored = p.sameAsStored && len(texts) == 1
		slices.Sort(texts)
	}
	if p.form.sorted() {
		return distinct.Of(texts)
	}
	return texts
}

func (p *printer) typeProperties(n *node) {
	if n.hasProps {
		p.properties(n.json, n.kind.isProperty, p.leadingKeys(n))
	}
}

var logicalKeys = []string{"logicalType", "precision", "scale"}

// leadingKeys lists the properties that a logical type moves to the front.
func (p *printer) leadingKeys(n *node) []string {
	if p.form > normalized || p.form < normalized && n.kind != kindArray && n.kind != kindRecord {
		return nil
	}
	switch l := n.logical(); {
	case l.name == "":
		return nil
	case l.precision == 0:
		return logicalKeys[:1]
	case l.scale == 0:
		return logicalKeys[:2]
	default:
		return logicalKeys
	}
}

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
		slices.SortFunc(members[len(leading):], func(a, b jsontree.Member) int { return jsontree.CompareUTF16(a.Key, b.Key) })
	}
	for _, member := range members {
		p.buf = jsontree.AppendKey(p.buf, p.propertyKey(object, member.Key))
		p.value(member.Value)
		p.raw(",")
	}
}
