package avro

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// nameRule says what a name may look like, for messages.
const nameRule = "use ASCII letters, digits and underscores, and do not start with a digit"

// validName reports whether text is a name. Leniently it may hold the letters
// and digits of other scripts, as far as one Java char holds them.
func validName(text string, lenient bool) bool {
	for i, r := range text {
		asciiLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_'
		asciiDigit := '0' <= r && r <= '9'
		anyScript := lenient && r <= 0xFFFF
		switch {
		case asciiLetter || anyScript && unicode.IsLetter(r):
		case i > 0 && (asciiDigit || anyScript && unicode.IsDigit(r)):
		default:
			return false
		}
	}
	return text != ""
}

// checkName refuses an invalid name. what is its role, such as "field name".
func (p *parser) checkName(at jsontree.Value, what, text string) error {
	if validName(text, p.lenient) {
		return nil
	}
	return p.errorAt(at, "%.80q is not a valid %s: %s", text, what, nameRule)
}

// typeName reads the name of a definition inside the given namespace.
func (p *parser) typeName(k kind, v jsontree.Value, namespace string) (name, error) {
	text, err := p.member(v, k.String(), "name", jsontree.String)
	if err != nil {
		return name{}, err
	}
	namespaceAt := text
	if own := v.Get("namespace"); own.Kind() == jsontree.String && !strings.Contains(text.Str(), ".") {
		namespace, namespaceAt = own.Str(), own
	}
	n := makeName(text.Str(), namespace)
	if err := p.checkName(text, "type name", n.short); err != nil {
		return name{}, err
	}
	if primitiveNamed(n.full) != nil {
		return name{}, p.errorAt(text, "%q is a primitive type; choose another name, or add a namespace", n.full)
	}
	if n.namespace == "" || p.lenient {
		return n, p.spendName(text, n)
	}
	for part := range strings.SplitSeq(n.namespace, ".") {
		if !validName(part, false) {
			return name{}, p.errorAt(namespaceAt, "%.80q is not a valid namespace: between the dots, %s",
				n.namespace, nameRule)
		}
	}
	return n, p.spendName(text, n)
}

// spendName counts a full name against maxNameBytes. Every full name repeats a namespace
// that the text has only once, so a small text could use much memory.
func (p *parser) spendName(at jsontree.Value, n name) error {
	if p.nameBytes += len(n.full); p.nameBytes > maxNameBytes {
		return p.errorAt(at,
			"the full names in this schema add up to more than the limit of %d MiB; shorten the namespace", maxNameBytes>>20)
	}
	return nil
}

// maxNameBytes bounds the total length of the full names in a schema.
const maxNameBytes = 32 << 20

// typeAliases parses the aliases of a named type into n.
func (p *parser) typeAliases(n *node) error {
	v := n.json.Get("aliases")
	if !v.Exists() {
		return nil
	}
	texts, err := p.stringList(v, "aliases")
	if err != nil {
		return err
	}
	for _, text := range texts {
		alias := makeName(text, n.name.namespace)
		if !p.lenient && !validName(alias.short, false) {
			return p.errorAt(v, "%.80q is not a valid alias: %s", text, nameRule)
		}
		if err := p.spendName(v, alias); err != nil {
			return err
		}
		n.aliases = append(n.aliases, alias)
	}
	n.aliases = distinct.Of(n.aliases)
	return nil
}

// lookup resolves the use of a name. One that has no definition yet gets an
// empty record, which its definition will fill.
func (p *parser) lookup(v jsontree.Value, namespace string) (*node, error) {
	text := v.Str()
	if n := primitiveNamed(text); n != nil {
		return n, nil
	}
	want := makeName(text, namespace)
	if strings.HasPrefix(text, ".") {
		want.full = text // Unlike a definition, a use gets no meaning from a leading dot.
	}
	n := p.byName[want.full]
	// A name that the enclosing namespace does not define may mean a type that has
	// no namespace.
	bare := p.byName[text]
	definedHere := n != nil && n.progress != notDefined
	definedBare := bare != nil && bare.progress != notDefined
	if !definedHere && definedBare {
		n = bare
	}
	if n == nil {
		n = p.declare(want)
		p.forward = append(p.forward, use{node: n, at: v})
	}
	p.usedEarly = p.usedEarly || n.progress != defined
	return n, p.spendName(v, want)
}

// declare adds a name to the table, as an empty record that is not defined yet.
func (p *parser) declare(n name) *node {
	declared := &node{kind: kindRecord, definition: &definition{name: n, ordinal: len(p.types)}}
	p.byName[n.full] = declared
	p.types = append(p.types, declared)
	return declared
}

// misusedKeyword says what is wrong with an undefined name that was meant as one of Avro's own
// words, or as JSON. For any other name it returns "".
func misusedKeyword(text string) string {
	switch lower := strings.ToLower(text); {
	case strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["):
		return "this string holds JSON where a type name belongs; the schema was probably encoded twice"
	case lower == "array" || lower == "map" || lower == "record" || lower == "enum" || lower == "fixed":
		if text != lower {
			return fmt.Sprintf(`%q is not a type; the word is %q, in an object that starts {"type":%[2]q`, text, lower)
		}
		return fmt.Sprintf(`%q is not a type by itself; write an object that starts {"type":%[1]q, and put the type's other keys in it`, text)
	case primitiveNamed(lower) != nil:
		return fmt.Sprintf("%q is not a type; write %q", text, lower)
	}
	return ""
}

// undefined words the error for a name that nothing defines.
func (p *parser) undefined(u use) error {
	if mistake := misusedKeyword(u.at.Str()); mistake != "" {
		return p.errorAt(u.at, "%s", mistake)
	}
	for _, other := range p.types {
		if other.progress != notDefined && strings.EqualFold(other.name.short, u.name.short) {
			return p.errorAt(u.at, "the type %.200q is not defined; did you mean %.200q?", u.name.full, other.name.full)
		}
	}
	return p.errorAt(u.at,
		"the type %.200q is not defined; define it, add a reference to a schema that does, or use one of %s",
		u.name.full, strings.Join(kindNames[:len(barePrimitives)], ", "))
}
