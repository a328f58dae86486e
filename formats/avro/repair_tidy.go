package avro

import (
	"context"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxTidyRounds bounds how often one consequence of a repair may cause another.
const maxTidyRounds = 6

// tidy deals with what an edit does to the rest of a text: a name whose
// definition went with a removed type, a second definition that no longer equals
// the first, a default that no longer suits its field.
func (m *mender) tidy(text string) string {
	for range maxTidyRounds {
		p := newParser(context.Background(), true)
		p.anyDefault = true
		if p.readImports(m.fresh.src.Imports) != nil || !m.spend(len(text)/8) {
			break
		}
		root, err := p.read(text)
		if err != nil {
			break
		}
		editor := jsontree.NewEditor(root.at)
		if !m.restoreDefinitions(p, editor) && !referToFirsts(p, editor) && !m.refitDefaults(&schema{root: root, types: p.types}, editor) {
			break
		}
		text = editor.Text()
	}
	return text
}

// noNamespace is unlike every namespace, so that a type printed inside it spells
// out its own.
const noNamespace = "."

func (m *mender) restoreDefinitions(p *parser, editor *jsontree.Editor) (edited bool) {
	copier := m.fresh.copier(p.byName)
	for _, u := range p.forward {
		if lost := m.freshNames[u.name.full]; u.progress == wanted && lost != nil && !copier.printed[lost.ordinal] {
			editor.Replace(u.at, copier.print(lost, noNamespace))
			edited = true
		}
	}
	return edited
}

func referToFirsts(p *parser, editor *jsontree.Editor) (edited bool) {
	for repeat := range p.unequalRepeats() {
		editor.Replace(repeat.json, jsontree.Quote(repeat.name.full))
		edited = true
	}
	return edited
}

// refitDefaults gives a field whose default the repair has spoiled the one that
// it had in the old schema, or none if it had none, or else a blank one.
func (m *mender) refitDefaults(draft *schema, editor *jsontree.Editor) (edited bool) {
	usable := func(f *field) bool {
		left := allowance(maxExampleValues)
		defer func() { m.spend(maxExampleValues - int(left)) }()
		return m.err != nil || left.usable(f)
	}
	for _, record := range draft.ownTypes() {
		for i := range record.fields {
			f := &record.fields[i]
			if !f.def.Exists() || usable(f) {
				continue
			}
			if before := twinField(m.freshNames, record, f); before != nil && before.def.Raw() == f.def.Raw() && !usable(before) {
				continue // It was the author's, and no better before.
			}
			edited = true
			old, left := twinField(m.oldNames, record, f), allowance(maxBlankValues)
			if old != nil && old.def.Exists() && usable(&field{typ: f.typ, def: old.def}) {
				editor.Replace(f.def, old.def.String())
			} else if value, ok := left.blank(f.typ.node); ok && (old == nil || old.def.Exists()) {
				editor.Replace(f.def, value)
			} else {
				editor.Delete(f.json, "default")
			}
			m.did("adjust the default of %s to that", fieldPath(record, f))
		}
	}
	return edited
}

// twinField finds the field of the same record and name among other types.
func twinField(types map[string]*node, record *node, f *field) *field {
	if twin := types[record.name.full]; twin != nil && twin.kind == kindRecord {
		if i := twin.fieldIndex(f.name, 0); i >= 0 {
			return &twin.fields[i]
		}
	}
	return nil
}
