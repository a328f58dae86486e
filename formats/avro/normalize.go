package avro

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// lintWarning is a warning about one schema, before it has a rule and a position.
type lintWarning struct {
	path    string
	at      jsontree.Value
	message string
	// renames is set when normalizing changes a name or a key, which may then collide with
	// another.
	renames bool
}

// Normalized gives the text that Confluent stores when it is asked to normalize. It never
// fails: where Confluent refuses to normalize a valid schema, the part that causes the
// refusal is left as it is.
func (s *schema) Normalized() (string, error) {
	text, _ := s.normalize()
	return text, nil
}

// FormerText is the text that the first release stored for this source, or empty if it
// stores the same today.
func (s *schema) FormerText(normalize bool) string {
	if !normalize || !strings.Contains(s.text, javaStringKey) || !strings.Contains(s.text, "logicalType") {
		return ""
	}
	former, _ := s.normalizeInOrder(true)
	if current, _ := s.normalize(); current == former {
		return ""
	}
	return former
}

// normalize gives the normalized text, and a warning for each change of meaning.
func (s *schema) normalize() (string, []lintWarning) { return s.normalizeInOrder(false) }

// normalizeInOrder is normalize with the printer's setting of the same name.
func (s *schema) normalizeInOrder(logicalFirst bool) (string, []lintWarning) {
	var (
		warnings []lintWarning
		lasting  []lintWarning // Those that also apply if nothing is renamed.
	)
	p := s.printer(normalized)
	p.logicalFirst = logicalFirst
	p.renaming = true
	p.warn = func(found lintWarning) {
		warnings = append(warnings, found)
		if !found.renames {
			lasting = append(lasting, found)
		}
	}
	text := p.print(s.root.node, "")
	if len(warnings) == len(lasting) {
		return text, warnings
	}
	// Reading the text back settles what the changed names now mean.
	if again, err := s.reparse(text); err == nil {
		return again.text, warnings
	}
	// The changed names collide, so print again without changing them.
	p = s.printer(normalized)
	p.logicalFirst = logicalFirst
	p.warn = func(lintWarning) {}
	return p.print(s.root.node, ""), lasting
}

// movesIntoNamespace keeps an oddity of Confluent's: normalizing forgets that a
// type has no namespace, so that it takes the enclosing one.
func (p *printer) movesIntoNamespace(n *node, namespace string) bool {
	if !p.renaming || n.name.namespace != "" {
		return false
	}
	p.warn(lintWarning{
		path:    clip(n.name.short),
		at:      n.json,
		renames: true,
		message: fmt.Sprintf("Normalizing moves %s, which has no namespace, into %s.", n.title(), clip(namespace)),
	})
	return true
}

// propertyKey keeps an oddity of Confluent's: normalizing unescapes a property's key a
// second time.
func (p *printer) propertyKey(object jsontree.Value, key string) string {
	if !p.renaming || !strings.Contains(key, `\`) {
		return key
	}
	again, err := jsontree.Parse(`"`+key+`"`, jsontree.Options{})
	if err != nil {
		return key
	}
	p.warn(lintWarning{
		path:    clip(jsontree.Quote(key)),
		at:      object.Key(key),
		renames: true,
		message: fmt.Sprintf("Normalizing turns the property key %.80q into %.80q.", key, again.Str()),
	})
	return again.Str()
}

// compareAliases orders by full name, with a dot before one that has no namespace.
func compareAliases(a, b name) int {
	key := func(n name) string {
		if n.namespace == "" {
			return "." + n.short
		}
		return n.full
	}
	return jsontree.CompareUTF16(key(a), key(b))
}

// normalDefault prints a default as its type would hold it, or drops it.
func (p *printer) normalDefault(record *node, f *field) {
	report := func(format string, args ...any) {
		p.warn(lintWarning{path: fieldPath(record, f), at: f.def, message: fmt.Sprintf(format, args...)})
	}
	n := firstBranch(f.typ.node)
	if n != nil && !f.hasQuotedNumber() && !survives(n.kind, f.def) {
		report("Normalizing drops the default %s of %s, which it reads as %s; the field then has none.",
			clip(f.def.String()), clip(f.name), n.label())
		return
	}
	p.raw(`"default":`)
	if f.hasQuotedNumber() {
		number, _ := javaDouble(f.def.Str())
		p.float(n.kind, number)
	} else if !p.convert(n, f.def) {
		report("Normalizing replaces the characters above U+00FF in the default of %s with question marks.", clip(f.name))
	}
	p.raw(",")
}

// fieldPath names a field for a message, such as "Order.id".
func fieldPath(record *node, f *field) string { return clip(record.name.short) + "." + clip(f.name) }

// firstBranch is the type by which a default is converted, or nil for none.
func firstBranch(n *node) *node {
	switch {
	case n == nil || n.kind != kindUnion:
		return n
	case len(n.inner) == 0:
		return nil
	default:
		return n.inner[0].node
	}
}

// survives reports whether normalizing keeps a value for a type of this kind.
func survives(k kind, v jsontree.Value) bool {
	_, isLong := v.Int(64)
	switch {
	case v.Kind() == jsontree.String:
		return k == kindString || k == kindBytes || k == kindEnum || k == kindFixed
	case v.Kind() != jsontree.Number:
		return true
	case v.IsInteger():
		return isLong && kindInt <= k && k <= kindDouble
	default:
		return k == kindFloat || k == kindDouble
	}
}

// float prints a number with the precision of a float or a double.
func (p *printer) float(k kind, f float64) {
	if k == kindFloat {
		p.buf = jsontree.AppendFloat(p.buf, float64(float32(f)), 32)
	} else {
		p.buf = jsontree.AppendFloat(p.buf, f, 64)
	}
}

// convert prints a value as a type would hold it, and reports whether its
// characters are intact. The type is nil where the value has none.
func (p *printer) convert(n *node, v jsontree.Value) (intact bool) {
	n = firstBranch(n)
	switch {
	case n == nil:
		p.value(v)
	case v.Kind() == jsontree.Number && (n.kind == kindFloat || n.kind == kindDouble):
		number := v.Float()
		if v.Raw() == "-0" {
			number = 0
		}
		p.float(n.kind, number)
	case v.Kind() == jsontree.String && (n.kind == kindBytes || n.kind == kindFixed):
		text := strings.Map(latin1OrQuestionMark, v.Str())
		p.quoted(text)
		return text == v.Str()
	case v.Kind() == jsontree.Array && n.kind == kindArray:
		return p.convertArray(n, v)
	case v.Kind() == jsontree.Object:
		return p.convertObject(n, v)
	default:
		p.value(v)
	}
	return true
}

// latin1OrQuestionMark replaces a character that is no byte, as Java does when it encodes
// a string as Latin-1.
func latin1OrQuestionMark(r rune) rune {
	if r > 0xFF {
		return '?'
	}
	return r
}

// convertArray is convert for an array.
func (p *printer) convertArray(n *node, v jsontree.Value) bool {
	intact := true
	p.raw("[")
	for _, element := range v.Elements() {
		intact = p.convert(n.element().node, element) && intact
		p.raw(",")
	}
	p.close(']')
	return intact
}

// convertObject is convert for a JSON object, whose keys it sorts.
func (p *printer) convertObject(n *node, v jsontree.Value) bool {
	intact := true
	p.raw("{")
	for _, member := range v.Sorted() {
		p.buf = jsontree.AppendKey(p.buf, member.Key)
		intact = p.convert(n.memberType(member.Key), member.Value) && intact
		p.raw(",")
	}
	p.close('}')
	return intact
}

// memberType is the type of a member of a map or a record, or nil.
func (n *node) memberType(key string) *node {
	if n.kind == kindMap {
		return n.element().node
	}
	if n.kind == kindRecord {
		if i := n.fieldIndex(key, 0); i >= 0 {
			return n.fields[i].typ.node
		}
	}
	return nil
}
