package avro

import (
	"slices"
	"strings"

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
		guessed, renamed := fx.renames(reader, writer)[i]
		switch {
		case renamed && fx.forward && (guessed.evident || fx.approach == preferOld):
			fx.stageFieldRename(writer, &writer.fields[guessed.written], f.name)
		case renamed && !fx.forward && fx.approach != noRenames:
			fx.linkNames(loc.enter(i, guessed.written), guessed.evident)
		// Treating the two fields as unrelated would be a guess too, and one that loses data.
		case renamed && fx.approach == safeOnly:
		case fx.forward:
			fx.guess = fx.guess || renamed
			fx.keepWriting(loc, i)
		default:
			fx.guess = fx.guess || renamed
			fx.giveDefault(reader, f)
		}
	}
}

// linkNames lets a field that the new reader seems to have renamed read the old one. loc
// holds the types of the two fields.
func (fx *fixer) linkNames(loc *location, evident bool) {
	record := loc.parent.reader.node
	f := &record.fields[loc.read]
	oldName := loc.parent.writer.fields[loc.written].name
	switch {
	case fx.approach == preferOld:
		fx.editor.Set(f.json, "name", jsontree.Quote(oldName))
		fx.noteRevert("keep the name %s for %s", clip(oldName), fieldPath(record, f))
	case evident:
		fx.aliases[f.json] = append(fx.aliases[f.json], oldName)
		fx.note("give %s the alias %s, its name before", fieldPath(record, f), clip(oldName))
	case fx.approach == safeOnly:
		return
	default:
		fx.aliases[f.json] = append(fx.aliases[f.json], oldName)
		fx.noteGuess("give %s the alias %s, if that was its name before", fieldPath(record, f), clip(oldName))
	}
	fx.fix(loc)
}

// stageFieldRename gives a field of the new writer its old name back. Only a reader's
// aliases count, so for old readers a rename has to take two versions.
func (fx *fixer) stageFieldRename(record *node, f *field, oldName string) {
	if fx.approach == safeOnly {
		return
	}
	fx.editor.Set(f.json, "name", jsontree.Quote(oldName))
	fx.stageRename(f.json, oldName, f.name)
	fx.noteRevert("keep the name %s.%s for now and give it the alias %s, so that a later version can swap the two",
		clip(record.name.short), clip(oldName), clip(f.name))
}

// keepWriting gives the new schema the old reader's field at an index, which that reader
// cannot do without. With a default, a later version can drop the field. That is safe if
// the default can be null, because producers then need not find a value for it.
func (fx *fixer) keepWriting(loc *location, index int) {
	old, record := loc.reader.node, loc.writer.node
	f := &old.fields[index]
	if fx.approach == safeOnly && !f.nullable() {
		return
	}
	copied, err := jsontree.Parse(fx.copyField(record, f), jsonOptions)
	if err != nil {
		return // With the types that it defines, the field is nested too deep.
	}
	editor := jsontree.NewEditor(copied)
	left := valueBudget(maxBlankValues)
	switch value, ok := left.blank(f.typ.node); {
	case f.nullable():
		defaultToNull(editor, f.at(copied))
		fx.note("keep %s with the default null, so that a later version can drop it", fieldPath(record, f))
	case ok && fx.approach != preferOld:
		editor.Set(copied, "default", value)
		fx.noteGuess("keep writing %s with a default, such as %s, so that a later version can drop it",
			fieldPath(record, f), clip(value))
	default:
		fx.noteRevert("keep writing %s", fieldPath(record, f))
	}
	fx.editor.Insert(record.json.Get("fields"), fx.formerPlace(loc, index), editor.Text())
}

// copyField gives the text of an old field for a record of the new schema. It keeps the
// field's layout, unless the field names types or its line breaks would not fit in.
func (fx *fixer) copyField(record *node, f *field) string {
	text := f.json.Raw()
	if f.typ.hasNamedType() || !fx.sameLineBreaks(text) {
		fx.copier.buf = fx.copier.buf[:0]
		fx.copier.field(record, f, record.name.namespace)
		text = string(fx.copier.buf)
	}
	fx.spend(len(text) / 4)
	return text
}

// sameLineBreaks reports whether a text has no line breaks, or those of the new schema.
func (fx *fixer) sameLineBreaks(text string) bool {
	return lineBreak(text) == "" || lineBreak(text) == fx.lineBreak
}

// lineBreak is the first line break of a text, and empty if it has none.
func lineBreak(text string) string {
	line, _, found := strings.Cut(text, "\n")
	switch {
	case !found:
		return ""
	case strings.HasSuffix(line, "\r"):
		return "\r\n"
	default:
		return "\n"
	}
}

// hasNamedType reports whether a type is or holds a record, an enum or a fixed.
func (u use) hasNamedType() bool {
	return u.kind.named() || slices.ContainsFunc(u.inner, use.hasNamedType)
}

// at gives a field as it stands in a copy of its JSON, so that an editor of the copy can
// change its default and its branches.
func (f *field) at(copied jsontree.Value) *field {
	typ := use{node: f.typ.node, at: copied.Get("type")}
	if typ.kind == kindUnion {
		typ.node = &node{kind: kindUnion}
		for i, element := range typ.at.Elements() {
			typ.inner = append(typ.inner, use{node: f.typ.inner[i].node, at: element})
		}
	}
	return &field{name: f.name, typ: typ, json: copied}
}

// formerPlace is the new schema's field in front of which the old reader's field at an
// index belongs. It is absent for the end, where a field with a named type always goes:
// any earlier, it might use the name before its definition.
func (fx *fixer) formerPlace(loc *location, index int) jsontree.Value {
	old, record := loc.reader.node, loc.writer.node
	if old.fields[index].typ.hasNamedType() {
		return jsontree.Value{}
	}
	for i := index + 1; i < len(old.fields) && fx.spend(1); i++ {
		if next := record.fieldIndex(old.fields[i].name, i); next >= 0 {
			return record.fields[next].json
		}
	}
	return jsontree.Value{}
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
