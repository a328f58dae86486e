package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// keepMeaning makes an edit that keeps the author's change, as far as the old schema
// allows. Like the other edits, it reports whether it applied to the finding.
func (e *editor) keepMeaning(f finding) bool {
	switch f.Rule {
	case diff.EnumNarrowed, diff.EnumChanged:
		if f.newNode.Kind == graph.Enum {
			return e.alignEnum(f)
		}
		return e.widenLiteral(f) || e.widen(f)
	case diff.TypeChanged:
		// A union of a const and an enum of the same one value would say nothing new.
		if isLiteral(f.oldNode) && isLiteral(f.newNode) && slices.Equal(f.oldNode.Values, f.newNode.Values) {
			return false
		}
		return e.widenLiteral(f) || e.mergeNullIntoEnum(f) || e.addRetypedBranch(f) || e.widen(f) || e.unwrap(f)
	case diff.PatternChanged, diff.MultipleOfChanged:
		return e.widen(f)
	case diff.CombinedChanged:
		// An anyOf that the old text does not have stands for a list of types.
		wasTypeList := f.oldNode.Operator == graph.AnyOf && !branchList(f.old, f.oldNode).Exists()
		if !e.NewReads || !wasTypeList || f.newNode.Operator != graph.OneOf {
			return false
		}
		return e.renameOperator(f, graph.AnyOf) && e.note(f.field(), compat.GuessFix, "make the oneOf of %s an anyOf")
	}
	if !f.Member || strings.HasPrefix(f.Rule.Keyword, "dependent") {
		return false
	}
	switch older, newer := f.oldNode.Member(f.Name), f.newNode.Member(f.Name); {
	case newer == nil:
		return e.deprecate(f)
	case older != nil || !e.NewReads:
		return false
	case f.Rule.Keyword == "required":
		e.unrequire(f)
		return e.note(f.field(), compat.GuessFix, "make %s optional")
	}
	return e.widenMember(f)
}

// revertKeyword reverts only the keyword or the member that the finding's rule is
// about.
func (e *editor) revertKeyword(f finding) bool {
	switch keyword := f.Rule.Keyword; {
	case f.Rule == diff.RequiredAdded && e.NewReads:
		e.unrequire(f)
		return e.note(f.field(), compat.RevertFix, "keep %s optional")
	case f.Rule == diff.RequiredAdded:
		e.add(f.new.Value, keyword, nil, jsontree.Quote(f.Name))
		return e.note(f.field(), compat.RevertFix, "keep %s required")
	case strings.HasPrefix(keyword, "dependent"):
		e.restoreDependency(f)
		return e.note(f.field(), compat.RevertFix, "restore what the presence of %s requires")
	case f.Member && f.newNode.Member(f.Name) == nil:
		return e.restoreMember(f) && e.note(f.field(), compat.RevertFix, "keep %s")
	case f.Member:
		e.removeMember(f)
		return e.note(f.field(), compat.RevertFix, "leave %s out")
	case f.Rule == diff.CombinedChanged:
		return branchList(f.old, f.oldNode).Exists() && e.renameOperator(f, f.oldNode.Operator) &&
			e.note(f.field(), compat.RevertFix, "join the branches of %s with %s again", f.oldNode.Operator)
	case keyword != "":
		return e.restoreKeyword(f, keyword)
	}
	return e.alignBranches(f)
}

// restoreKeyword gives a keyword its old value, or removes it if the old schema did
// not have it.
func (e *editor) restoreKeyword(f finding, keyword string) bool {
	switch {
	case f.newNode.Kind == graph.Const:
		keyword = "const"
	case keyword == "additionalItems" && f.new.Draft().Modern():
		keyword = "items"
	}
	older := keywordsFor(f.old, f.new.Draft())
	if i := slices.IndexFunc(older, func(m member) bool { return m.keyword == keyword }); i >= 0 {
		e.restoreValue(f.old, older[i], f.new, copyOptions{})
		return e.note(f.field(), compat.RevertFix, "restore the old %[2]s of %[1]s", keyword)
	}
	if keyword == "minContains" && !f.new.Get(keyword).Exists() { // The modern loader implies minContains 1.
		if !e.NewReads {
			e.Set(f.new.Value, keyword, "1")
			return e.note(f.field(), compat.GuessFix, "spell out minContains 1 for %s")
		}
		keyword = "contains"
	}
	e.Delete(f.new.Value, keyword)
	return f.new.Get(keyword).Exists() && e.note(f.field(), compat.RevertFix, "take %[2]s off %[1]s", keyword)
}

// restoreDependency gives a property its old dependency, or removes the new one if it
// had none of that kind.
func (e *editor) restoreDependency(f finding) {
	keyword := func(site document.Site) string {
		if site.Draft().Modern() {
			return f.Rule.Keyword
		}
		return "dependencies"
	}
	older := f.old.Get(keyword(f.old)).Get(f.Name)
	wasList := older.Kind() == jsontree.Array
	wantsList := f.Rule.Keyword == "dependentRequired"
	switch {
	case older.Exists() && wasList == wantsList:
		e.add(f.new.Value, keyword(f.new), &f.Name, e.copySchema(f.old.Enter().At(older), copyOptions{}))
	case f.new.Get(keyword(f.new)).Len() == 1:
		e.Delete(f.new.Value, keyword(f.new))
	default:
		e.Delete(f.new.Get(keyword(f.new)), f.Name)
	}
}

// alignEnum adds the missing values to a new reader's enum, or removes from a new
// writer's enum the values that the old schema lacks. It never leaves an enum empty.
func (e *editor) alignEnum(f finding) bool {
	extra := diff.Without(f.Writer.Values, f.Reader.Values)
	symbols := diff.Clip(strings.Join(extra, ", "), 120)
	if e.NewReads {
		for _, symbol := range extra {
			e.add(f.new.Value, "enum", nil, symbol)
		}
		return e.note(f.field(), compat.SafeFix, "keep %[2]s in the enum of %[1]s", symbols)
	}
	if len(extra) == len(f.Writer.Values) {
		return false
	}
	e.removeFrom(f.new.Get("enum"), func(v jsontree.Value) bool {
		_, found := slices.BinarySearch(extra, document.Normalized(v))
		return found
	})
	return e.note(f.field(), compat.RevertFix, "leave %[2]s out of the enum of %[1]s", symbols)
}

// removeFrom removes the unwanted elements of a list, and reports whether there were
// any.
func (e *editor) removeFrom(list jsontree.Value, unwanted func(jsontree.Value) bool) (removed bool) {
	e.Budget.Spend(list.Len() / 4)
	for _, element := range list.Elements() {
		if unwanted(element) {
			e.Remove(list, element)
			removed = true
		}
	}
	return removed
}

// unrequire takes the finding's property out of "required", and removes the keyword if
// that empties it.
func (e *editor) unrequire(f finding) {
	required := f.new.Get("required")
	if e.removeFrom(required, func(v jsontree.Value) bool { return v.Str() == f.Name }) && required.Len() == 1 {
		e.Delete(f.new.Value, "required")
	}
}

// tupleKeyword is the keyword that holds a tuple's positions in a site's draft.
func tupleKeyword(site document.Site) string {
	if site.Draft().Modern() {
		return "prefixItems"
	}
	return "items"
}

// deprecate declares a removed property again, and marks it as deprecated. It does not
// apply where old readers require the property, since producers must go on writing it.
func (e *editor) deprecate(f finding) bool {
	older := f.oldNode.Member(f.Name)
	stillRequired := older.Required && !e.NewReads
	if f.newNode.Kind != graph.Object || stillRequired {
		return false
	}
	// Only in a closed object does a declaration take no values away.
	safety := compat.GuessFix
	if e.NewReads && f.Rule == diff.Properties.RemovedFromClosed {
		safety = compat.SafeFix
	}
	site := e.Old.Sites[older.Schema]
	text := e.copySchema(site, copyOptions{})
	members, isObject := strings.CutSuffix(text, "}")
	if !isObject || site.Get("deprecated").Exists() {
		e.add(f.new.Value, "properties", &f.Name, text)
		return e.note(f.field(), safety, "keep %s")
	}
	if members != "{" {
		members += ","
	}
	e.add(f.new.Value, "properties", &f.Name, members+`"deprecated":true}`)
	return e.note(f.field(), safety, "keep %s, marked as deprecated")
}

// restoreMember declares a removed property again, or all the positions that a tuple
// has lost.
func (e *editor) restoreMember(f finding) bool {
	if f.newNode.Kind == graph.Object {
		site := e.Old.Sites[f.oldNode.Member(f.Name).Schema]
		e.add(f.new.Value, "properties", &f.Name, e.copySchema(site, copyOptions{}))
		return true
	}
	if f.newNode.Inner != nil {
		return false
	}
	if e.once(f.new.Value, "tuple") {
		for _, item := range f.oldNode.Members[len(f.newNode.Members):] {
			e.insert(f.new.Value, tupleKeyword(f.new), nil, e.copySchema(e.Old.Sites[item.Schema], copyOptions{}))
		}
	}
	return true
}

// removeMember removes an added property, or all the positions that a tuple has
// gained.
func (e *editor) removeMember(f finding) {
	if f.newNode.Kind == graph.Object {
		e.Delete(f.new.Get("properties"), f.Name)
		e.unrequire(f)
		return
	}
	tuple := f.new.Get(tupleKeyword(f.new))
	if e.once(tuple, "cut") {
		for _, item := range document.Elements(tuple)[min(len(f.oldNode.Members), tuple.Len()):] {
			e.Remove(tuple, item)
		}
	}
}

// widenMember lets a member that only the new reader declares also hold what the old
// writer's schema for undeclared members allows, if the writer has one.
func (e *editor) widenMember(f finding) bool {
	cover := diff.Cover(f.oldNode, f.Name)
	return cover != nil && e.widenSite(f.field(), cover, f.newNode.Member(f.Name).Schema)
}

// setConstraints replaces all that a schema asserts, and keeps the rest.
func (e *editor) setConstraints(site document.Site, constraints []jsonMember) {
	if site.Kind() != jsontree.Object {
		e.Replace(site.Value, objectText(constraints))
		return
	}
	for keyword := range site.Members() {
		if isConstraint(keyword) {
			e.Delete(site.Value, keyword)
		}
	}
	for _, constraint := range constraints {
		e.Set(site.Value, constraint.key, constraint.text)
	}
}

// constraintsOf lists what a schema of the new text asserts.
func constraintsOf(site document.Site) []jsonMember {
	var constraints []jsonMember
	for keyword, v := range site.Members() {
		if isConstraint(keyword) {
			constraints = append(constraints, jsonMember{key: keyword, text: v.String()})
		}
	}
	return constraints
}

// jsonMember is a key with the JSON text of its value.
type jsonMember struct{ key, text string }

// objectText writes members as a JSON object.
func objectText(members []jsonMember) string {
	texts := make([]string, len(members))
	for i, m := range members {
		texts[i] = jsontree.Quote(m.key) + ":" + m.text
	}
	return "{" + strings.Join(texts, ",") + "}"
}

// listText writes JSON texts as an array.
func listText(texts []string) string { return "[" + strings.Join(texts, ",") + "]" }
