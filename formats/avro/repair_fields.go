package avro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

func (m *mender) mendFields(s *spot) {
	reader, writer := s.reader.node, s.writer.node
	m.spend(len(reader.fields))
	for i := 0; i < len(reader.fields) && m.err == nil; i++ {
		f := &reader.fields[i]
		source, hits := writer.sourceOf(f, i)
		if hits > 0 {
			m.mend(s.enter(i, source))
		}
		if hits > 0 || f.def.Exists() {
			continue
		}
		var other *field
		written, renamed := m.renames(reader, writer)[i]
		if renamed && !m.literal {
			other = &writer.fields[written]
		}
		switch {
		case other != nil && !m.forward:
			m.aliases[f.json] = append(m.aliases[f.json], other.name)
			m.did("give %s the alias %s, if that was its name before", fieldPath(reader, f), clip(other.name))
			m.mend(s.enter(i, written))
		case !m.forward:
			m.giveDefault(s, f)
		case other != nil && slices.Contains(other.aliases, f.name):
			m.editor.Set(other.json, "name", jsontree.Quote(f.name))
			m.stageRename(other.json, f.name, other.name)
			m.did("keep the name %s for now and give it the alias %s, so that a later version can swap the two", fieldPath(writer, f), clip(other.name))
		default:
			m.keepWriting(s, f)
		}
	}
}

// giveDefault lets the new schema read records that lack one of its fields.
func (m *mender) giveDefault(s *spot, f *field) {
	path, left := fieldPath(s.reader.node, f), allowance(maxBlankValues)
	value, ok := left.blank(f.typ.node)
	if misplaced := f.typ.json.Get("default"); misplaced.Exists() {
		if _, usable := left.fromDefault(f.typ.node, misplaced); usable {
			value, ok = misplaced.String(), true
		}
	}
	// An object is refused as the default of a record that the field lies in.
	if ok && !(m.literal && strings.HasPrefix(value, "{") && f.typ.kind != kindMap) {
		m.editor.Set(f.json, "default", value)
		m.did("give %s a default, such as %s", path, clip(value))
		return
	}
	if !slices.ContainsFunc(f.typ.branches(), isNull) {
		m.addBranches(f.typ, []string{`"null"`}, nil)
	}
	m.editor.Set(f.json, "default", "null")
	m.did("let %s be null, and make that its default", path)
}

func isNull(u use) bool { return u.kind == kindNull }

// keepWriting gives the new schema a field that old readers cannot do without.
func (m *mender) keepWriting(s *spot, f *field) {
	record := s.writer.node
	m.copier.buf = m.copier.buf[:0]
	m.copier.field(record, f, record.name.space)
	text := string(m.copier.buf)
	m.spend(len(text) / 8)
	left := allowance(maxBlankValues)
	if value, ok := left.blank(f.typ.node); ok && !(m.literal && strings.HasPrefix(value, "{")) {
		text = strings.TrimSuffix(text, "}") + `,"default":` + value + "}"
		m.did("keep writing %s and give it a default, so that a later version can drop it", fieldPath(record, f))
	} else {
		m.undid("keep writing %s", fieldPath(record, f))
	}
	m.editor.Append(record.json.Get("fields"), text)
}

// disambiguate leaves each of a reader's fields with its first source only.
func (m *mender) disambiguate(reader, writer *node) {
	if fresh, _ := pick(m.roles, reader, writer); !m.fresh.owns(fresh.json) {
		return
	}
	for i := range reader.fields {
		f := &reader.fields[i]
		sources := writer.sourcesOf(f)
		switch {
		case len(sources) < 2:
		case m.forward:
			m.dropSources(writer, slices.DeleteFunc(sources[1:], func(name string) bool { return name == sources[0] }))
		default:
			aliases := f.json.Get("aliases")
			for _, alias := range aliases.Elements() {
				if name := alias.Str(); name == f.name || name != sources[0] && writer.fieldIndex(name, 0) >= 0 {
					m.editor.Remove(aliases, alias)
				}
			}
			m.undid("remove %s from the aliases of %s", listed(sources[1:]), fieldPath(reader, f))
		}
	}
}

func (m *mender) dropSources(record *node, names []string) {
	for _, name := range names {
		f := &record.fields[record.fieldIndex(name, 0)]
		m.editor.Remove(record.json.Get("fields"), f.json)
		m.undid("leave out or rename %s, which the old schema takes for another field", fieldPath(record, f))
	}
}

// maxBlankValues bounds a default that is made up.
const maxBlankValues = 256

// blank makes the JSON of the emptiest value of a type. For a union that is one
// of its first branch, the only kind of default that every client takes.
func (a *allowance) blank(n *node) (string, bool) {
	if !a.take(1) {
		return "", false
	}
	switch l := n.logical(); {
	case n.kind == kindUnion && len(n.inner) > 0:
		return a.blank(n.inner[0].node)
	case n.kind == kindRecord:
		return a.blankRecord(n)
	case n.kind == kindEnum && len(n.symbols) > 0:
		return jsontree.Quote(cmp.Or(n.fallback, catchAll(n), n.symbols[0])), true
	case n.kind == kindFixed && a.take(n.size/2):
		return jsontree.Quote(strings.Repeat("\x00", n.size)), true
	case n.kind >= kindUnion:
		return "", false
	case l.meaning == compat.KindDecimal:
		return `"\u0000"`, true
	case l.meaning == compat.KindUUID:
		return `"00000000-0000-0000-0000-000000000000"`, true
	default:
		return [...]string{"null", "false", "0", "0", "0.0", "0.0", `""`, `""`, "[]", "{}"}[n.kind], true
	}
}

func (a *allowance) blankRecord(n *node) (string, bool) {
	text := []byte{'{'}
	for i := range n.fields {
		f := &n.fields[i]
		if !a.take(1 + len(f.name)/16 + len(f.def.Raw())/16) {
			return "", false
		}
		value, ok := f.def.String(), f.def.Exists() && !f.spellsNumber()
		if !ok {
			if value, ok = a.blank(f.typ.node); !ok {
				return "", false
			}
		}
		text = append(append(jsontree.AppendKey(text, f.name), value...), ',')
	}
	return string(jsontree.Close(text, '}')), true
}
