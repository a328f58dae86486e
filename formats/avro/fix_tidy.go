package avro

import (
	"context"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxTidyRounds bounds the rounds of tidy, each of which can cause the next.
const maxTidyRounds = 6

// tidy cleans up what the edits of a fix have broken elsewhere in the text: a name whose
// definition was inside a removed type, a second definition that no longer equals the
// first, or a default that no longer suits its field.
func (fx *fixer) tidy(text string) string {
	for range maxTidyRounds {
		p := newParser(context.Background(), true)
		p.anyDefault = true
		if p.readImports(fx.newer.src.Imports) != nil || !fx.spend(len(text)/8) {
			break
		}
		root, err := p.read(text)
		if err != nil {
			break
		}
		editor := jsontree.NewEditor(root.at)
		// Each round makes one kind of edit, and the next one parses the result.
		edited := fx.restoreDefinitions(p, editor) ||
			referToFirsts(p, editor) ||
			fx.refitDefaults(&schema{root: root, types: p.types}, editor)
		if !edited {
			break
		}
		fx.guess = true // Each of these edits replaces something that the author wrote.
		text = editor.Text()
	}
	return text
}

// noNamespace differs from every real namespace, so a type that is printed inside it
// always states its own.
const noNamespace = "."

// restoreDefinitions defines, at its first use, each type that lost its definition.
func (fx *fixer) restoreDefinitions(p *parser, editor *jsontree.Editor) (edited bool) {
	copier := fx.newer.copier(p.byName)
	for _, u := range p.forward {
		lost := fx.newTypes[u.name.full]
		if u.progress == notDefined && lost != nil && !copier.printed[lost.ordinal] {
			editor.Replace(u.at, copier.print(lost, noNamespace))
			edited = true
		}
	}
	return edited
}

// referToFirsts replaces each repeated definition that differs from the first one with the
// type's name.
func referToFirsts(p *parser, editor *jsontree.Editor) (edited bool) {
	for _, repeat := range p.unequalRepeats(len(p.repeats)) {
		editor.Replace(repeat.json, jsontree.Quote(repeat.name.full))
		edited = true
	}
	return edited
}

// refitDefaults replaces each default that the fix has made unusable. The field gets its
// default from the old schema if that is usable, no default if it had none there, and
// otherwise a blank one.
func (fx *fixer) refitDefaults(draft *schema, editor *jsontree.Editor) (edited bool) {
	usable := func(f *field) bool {
		left := valueBudget(maxExampleValues)
		defer func() { fx.spend(maxExampleValues - int(left)) }()
		return fx.err != nil || left.usable(f)
	}
	for _, record := range draft.ownTypes() {
		for i := range record.fields {
			f := &record.fields[i]
			if !f.def.Exists() || usable(f) {
				continue
			}
			before := twinField(fx.newTypes, record, f)
			unchanged := before != nil && before.def.Raw() == f.def.Raw()
			if unchanged && !usable(before) {
				continue // The author's default was unusable before the fix too.
			}
			edited = true
			old := twinField(fx.oldTypes, record, f)
			hadDefault := old != nil && old.def.Exists()
			left := valueBudget(maxBlankValues)
			if hadDefault && usable(&field{typ: f.typ, def: old.def}) {
				editor.Replace(f.def, old.def.String())
			} else if value, ok := left.blank(f.typ.node); ok && (old == nil || hadDefault) {
				editor.Replace(f.def, value)
			} else {
				editor.Delete(f.json, "default")
			}
			fx.noteGuess("adjust the default of %s to that", fieldPath(record, f))
		}
	}
	return edited
}

// twinField finds the field with the same record name and field name among the types of
// another schema. It is nil if there is none.
func twinField(types map[string]*node, record *node, f *field) *field {
	if twin := types[record.name.full]; twin != nil && twin.kind == kindRecord {
		if i := twin.fieldIndex(f.name, 0); i >= 0 {
			return &twin.fields[i]
		}
	}
	return nil
}
