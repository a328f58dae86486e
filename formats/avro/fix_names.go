package avro

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// canRename reports whether the new type at a location can take the old type's name. That
// name must be free in the new schema, and the new type's present name must not stand for
// a type of the old schema.
func (fx *fixer) canRename(loc *location) bool {
	newer, old := fx.sides(loc)
	if name, renamed := fx.names[newer.node]; renamed {
		return name == old.name.short
	}
	oldNameIsFree := fx.newTypes[makeName(old.name.short, newer.name.namespace).full] == nil
	newNameWasInUse := fx.oldTypes[newer.name.full] != nil ||
		fx.oldTypes[makeName(newer.name.short, old.name.namespace).full] != nil
	return fx.newer.owns(newer.json) && oldNameIsFree && !newNameWasInUse
}

// fixName links the names of a renamed type. A new reader gets the old name as an alias.
// Where that does not work, the type goes back to its old name. It reports whether the
// approach allowed either.
func (fx *fixer) fixName(loc *location) bool {
	newer, old := fx.sides(loc)
	// An alias cannot say that a name has no namespace.
	aliasCanNameOld := old.name.namespace != "" || newer.name.namespace == ""
	useAlias := !fx.forward && aliasCanNameOld
	evident := useAlias && fx.evidentlyRenamed(newer.node, old.node)
	if fx.approach == safeOnly && !evident {
		return false
	}
	if useAlias {
		alias := old.name.within(newer.name.namespace)
		fx.aliases[newer.json] = append(fx.aliases[newer.json], alias)
		if evident {
			fx.note("give %s the alias %s, its name before", newer.title(), clip(alias))
		} else {
			fx.noteGuess("give %s the alias %s, if that was its name before", newer.title(), clip(alias))
		}
		return true
	}
	fx.names[newer.node] = old.name.short
	if old.name.namespace == newer.name.namespace {
		fx.copier.printed[old.ordinal] = true
	}
	fx.stageRename(newer.json, old.name.within(newer.name.namespace), newer.name.short)
	fx.noteRevert("keep the name %s for now and give it the alias %s, so that a later version can swap the two",
		clip(old.name.short), clip(newer.name.short))
	return true
}

// evidentlyRenamed reports whether a new type is an old one under another name. Equal
// fields are no evidence: an OrderPlaced and an OrderCancelled may both have just an id.
func (fx *fixer) evidentlyRenamed(newer, old *node) bool {
	if fx.newTypes[old.name.full] != nil || fx.oldTypes[newer.name.full] != nil {
		return false
	}
	if spelling(newer.name.short) == spelling(old.name.short) {
		return true
	}
	doc := tellingDoc(old.json)
	sameDoc := doc != "" && doc == tellingDoc(newer.json)
	return sameDoc && fx.resembles(newer, old) && fx.onlyTypeWith(doc, fx.old) && fx.onlyTypeWith(doc, fx.newer)
}

// onlyTypeWith reports whether just one type of a schema has a doc.
func (fx *fixer) onlyTypeWith(doc string, s *schema) bool {
	if !fx.spend(len(s.types)) {
		return false
	}
	count := 0
	for _, n := range s.types {
		if strings.TrimSpace(n.json.Get("doc").Str()) == doc {
			count++
		}
	}
	return count == 1
}

// stageRename gives a type or field, which is going back to oldName, the alias newName. If
// oldName was among its aliases, newName takes that place.
func (fx *fixer) stageRename(owner jsontree.Value, oldName, newName string) {
	for _, alias := range owner.Get("aliases").Elements() {
		if alias.Str() == oldName {
			fx.editor.Replace(alias, jsontree.Quote(newName))
			return
		}
	}
	fx.aliases[owner] = append(fx.aliases[owner], newName)
}

// renameUses rewrites the name in the definition and in every use of each type that goes
// back to its old name.
func (fx *fixer) renameUses() {
	if len(fx.names) == 0 {
		return
	}
	for u := range fx.newer.root.uses() {
		short, renamed := fx.names[u.node]
		if !renamed {
			continue
		}
		nameValue := u.at
		if u.defines() {
			nameValue = u.at.Get("name")
		} else if u.at.Kind() == jsontree.Object {
			nameValue = u.at.Get("type")
		}
		fx.editor.Replace(nameValue, jsontree.Quote(strings.TrimSuffix(nameValue.Str(), u.name.short)+short))
	}
}

// defines reports whether this use of a named type is its definition.
func (u use) defines() bool {
	return slices.Contains([]string{"record", "error", "enum", "fixed"}, u.at.Get("type").Str())
}
