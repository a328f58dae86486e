package avro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// fixFields fixes the fields of two records: the types of those that both have, and each
// reader's field that has neither a source nor a default.
func (fx *fixer) fixFields(loc *location) {
	reader, writer := loc.reader.node, loc.writer.node
	fx.spend(len(reader.fields))
	for i := 0; i < len(reader.fields) && fx.err == nil; i++ {
		f := &reader.fields[i]
		source, hits := writer.sourceOf(f, i)
		if hits > 0 {
			fx.fix(loc.enter(i, source))
		}
		if hits > 0 || f.def.Exists() {
			continue
		}
		var other *field // The writer's field that seems to be f under another name.
		written, renamed := fx.renames(reader, writer)[i]
		if renamed && !fx.preferOld {
			other = &writer.fields[written]
		}
		switch {
		// The new reader renamed a field, so it needs the old name as an alias.
		case other != nil && !fx.forward:
			fx.aliases[f.json] = append(fx.aliases[f.json], other.name)
			fx.noteChange("give %s the alias %s, if that was its name before", fieldPath(reader, f), clip(other.name))
			fx.fix(loc.enter(i, written))
		// The new reader added a field.
		case !fx.forward:
			fx.giveDefault(loc, f)
		// The new writer renamed a field and gave it an alias, but only a reader's aliases
		// count. The rename has to take two versions.
		case other != nil && slices.Contains(other.aliases, f.name):
			fx.editor.Set(other.json, "name", jsontree.Quote(f.name))
			fx.stageRename(other.json, f.name, other.name)
			fx.noteChange("keep the name %s for now and give it the alias %s, so that a later version can swap the two",
				fieldPath(writer, f), clip(other.name))
		default:
			fx.keepWriting(loc, f)
		}
	}
}

// giveDefault lets the new schema read records that lack one of its fields.
func (fx *fixer) giveDefault(loc *location, f *field) {
	path := fieldPath(loc.reader.node, f)
	left := valueBudget(maxBlankValues)
	value, ok := left.blank(f.typ.node)
	// Authors often put the default inside the type by mistake. If so, use that value.
	if misplaced := f.typ.json.Get("default"); misplaced.Exists() {
		if _, usable := left.fromDefault(f.typ.node, misplaced); usable {
			value, ok = misplaced.String(), true
		}
	}
	// A record is refused as a default if the field itself lies inside that record,
	// so the second fix avoids such a default.
	isRecord := strings.HasPrefix(value, "{") && f.typ.kind != kindMap
	avoid := fx.preferOld && isRecord
	if ok && !avoid {
		fx.editor.Set(f.json, "default", value)
		fx.noteChange("give %s a default, such as %s", path, clip(value))
		return
	}
	// No value of the type will do, so the field becomes optional.
	if !slices.ContainsFunc(f.typ.branches(), isNull) {
		fx.addBranches(f.typ, []string{`"null"`}, nil)
	}
	fx.editor.Set(f.json, "default", "null")
	fx.noteChange("let %s be null, and make that its default", path)
}

func isNull(u use) bool { return u.kind == kindNull }

// keepWriting gives the new schema a field that old readers cannot do without.
func (fx *fixer) keepWriting(loc *location, f *field) {
	record := loc.writer.node
	fx.copier.buf = fx.copier.buf[:0]
	fx.copier.field(record, f, record.name.namespace)
	text := string(fx.copier.buf)
	fx.spend(len(text) / 8)
	left := valueBudget(maxBlankValues)
	value, ok := left.blank(f.typ.node)
	avoid := fx.preferOld && strings.HasPrefix(value, "{") // For the reason in giveDefault.
	if ok && !avoid {
		text = strings.TrimSuffix(text, "}") + `,"default":` + value + "}"
		fx.noteChange("keep writing %s and give it a default, so that a later version can drop it", fieldPath(record, f))
	} else {
		fx.noteRevert("keep writing %s", fieldPath(record, f))
	}
	fx.editor.Append(record.json.Get("fields"), text)
}

// disambiguate leaves each of a reader's fields with its first source only. A new reader
// loses the other aliases, and a new writer loses the other fields.
func (fx *fixer) disambiguate(reader, writer *node) {
	if newer, _ := newAndOld(fx.roles, reader, writer); !fx.newer.owns(newer.json) {
		return
	}
	for i := range reader.fields {
		f := &reader.fields[i]
		sources := writer.sourcesOf(f)
		switch {
		case len(sources) < 2:
		case fx.forward:
			others := slices.DeleteFunc(sources[1:], func(name string) bool { return name == sources[0] })
			fx.dropSources(writer, others)
		default:
			aliases := f.json.Get("aliases")
			for _, alias := range aliases.Elements() {
				name := alias.Str()
				isOtherSource := name != sources[0] && writer.fieldIndex(name, 0) >= 0
				if name == f.name || isOtherSource {
					fx.editor.Remove(aliases, alias)
				}
			}
			fx.noteRevert("remove %s from the aliases of %s", listed(sources[1:]), fieldPath(reader, f))
		}
	}
}

// dropSources removes the named fields from a record of the new schema.
func (fx *fixer) dropSources(record *node, names []string) {
	for _, name := range names {
		f := &record.fields[record.fieldIndex(name, 0)]
		fx.editor.Remove(record.json.Get("fields"), f.json)
		fx.noteRevert("leave out or rename %s, which the old schema takes for another field", fieldPath(record, f))
	}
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
