package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// keepMeaning makes an edit after which the schema still says what its author
// changed it to say, as far as the old one allows. It reports whether it had one.
func (e *editor) keepMeaning(s spot) bool {
	switch s.Rule {
	case diff.EnumNarrowed, diff.EnumChanged:
		if s.newNode.Kind == graph.Enum {
			return e.alignEnum(s)
		}
		return e.widenLiteral(s) || e.widen(s)
	case diff.TypeChanged:
		return e.widenLiteral(s) || e.respellNullable(s) || e.addRetypedBranch(s) || e.widen(s) || e.unwrap(s)
	case diff.PatternChanged, diff.MultipleOfChanged:
		return e.widen(s)
	case diff.CombinedChanged:
		return e.NewReads && s.newNode.Operator == graph.OneOf && s.oldNode.Operator == graph.AnyOf && !written(s.old, s.oldNode).Exists() &&
			e.renameOperator(s, graph.AnyOf) && e.note(s.field(), false, "make the oneOf of %s an anyOf")
	}
	if !s.Member || strings.HasPrefix(s.Rule.Keyword, "dependent") {
		return false
	}
	switch older, newer := s.oldNode.Member(s.Name), s.newNode.Member(s.Name); {
	case newer == nil:
		return e.restoreMember(s, `"deprecated":true`) && e.note(s.field(), false, "keep %s, marked as deprecated")
	case older != nil || !e.NewReads:
		return false
	case s.Rule.Keyword == "required":
		e.unrequire(s)
		return e.note(s.field(), false, "make %s optional")
	}
	return e.loosenMember(s)
}

// revertKeyword puts back just what the rule is about.
func (e *editor) revertKeyword(s spot) bool {
	switch keyword := s.Rule.Keyword; {
	case s.Rule == diff.RequiredAdded && e.NewReads:
		e.unrequire(s)
		return e.note(s.field(), true, "keep %s optional")
	case s.Rule == diff.RequiredAdded:
		e.add(s.new.Value, keyword, nil, jsontree.Quote(s.Name))
		return e.note(s.field(), true, "keep %s required")
	case strings.HasPrefix(keyword, "dependent"):
		e.restoreDependency(s)
		return e.note(s.field(), true, "restore what the presence of %s requires")
	case s.Member && s.newNode.Member(s.Name) == nil:
		return e.restoreMember(s, "") && e.note(s.field(), true, "keep %s")
	case s.Member:
		e.removeMember(s)
		return e.note(s.field(), true, "leave %s out")
	case s.Rule == diff.CombinedChanged:
		return written(s.old, s.oldNode).Exists() && e.renameOperator(s, s.oldNode.Operator) &&
			e.note(s.field(), true, "join the branches of %s with %s again", s.oldNode.Operator)
	case keyword != "":
		return e.restoreKeyword(s, keyword)
	}
	return e.alignBranches(s)
}

func (e *editor) restoreKeyword(s spot, keyword string) bool {
	switch {
	case s.newNode.Kind == graph.Const:
		keyword = "const"
	case keyword == "additionalItems" && s.new.Draft().Modern():
		keyword = "items"
	}
	older := spelledFor(s.old, s.new.Draft())
	if i := slices.IndexFunc(older, func(m member) bool { return m.keyword == keyword }); i >= 0 {
		e.graftKeyword(s.old, older[i], s.new, grafting{})
		return e.note(s.field(), true, "restore the old %[2]s of %[1]s", keyword)
	}
	if keyword == "minContains" && !s.new.Get(keyword).Exists() { // Only the modern reader implies one.
		if !e.NewReads {
			e.Set(s.new.Value, keyword, "1")
			return e.note(s.field(), false, "spell out minContains 1 for %s")
		}
		keyword = "contains"
	}
	e.Delete(s.new.Value, keyword)
	return s.new.Get(keyword).Exists() && e.note(s.field(), true, "take %[2]s off %[1]s", keyword)
}

func (e *editor) restoreDependency(s spot) {
	keyword := func(site document.Site) string {
		if site.Draft().Modern() {
			return s.Rule.Keyword
		}
		return "dependencies"
	}
	switch older := s.old.Get(keyword(s.old)).Get(s.Name); {
	case older.Exists() && (older.Kind() == jsontree.Array) == (s.Rule.Keyword == "dependentRequired"):
		e.add(s.new.Value, keyword(s.new), &s.Name, e.port(s.old.Enter().At(older), grafting{}))
	case s.new.Get(keyword(s.new)).Len() == 1:
		e.Delete(s.new.Value, keyword(s.new))
	default:
		e.Delete(s.new.Get(keyword(s.new)), s.Name)
	}
}

// alignEnum gives a reader the symbols that it lacks, and takes from a writer
// those that the old schema lacks.
func (e *editor) alignEnum(s spot) bool {
	extra := diff.Without(s.Writer.Values, s.Reader.Values)
	symbols := diff.Clip(strings.Join(extra, ", "), 120)
	if e.NewReads {
		for _, symbol := range extra {
			e.add(s.new.Value, "enum", nil, symbol)
		}
		return e.note(s.field(), s.Rule == diff.EnumNarrowed, "keep %[2]s in the enum of %[1]s", symbols)
	}
	if len(extra) == len(s.Writer.Values) {
		return false
	}
	e.removeFrom(s.new.Get("enum"), func(v jsontree.Value) bool {
		_, found := slices.BinarySearch(extra, document.Normalized(v))
		return found
	})
	return e.note(s.field(), s.Rule == diff.EnumNarrowed, "leave %[2]s out of the enum of %[1]s", symbols)
}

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

func (e *editor) unrequire(s spot) {
	required := s.new.Get("required")
	if e.removeFrom(required, func(v jsontree.Value) bool { return v.Str() == s.Name }) && required.Len() == 1 {
		e.Delete(s.new.Value, "required")
	}
}

func tupleKeyword(site document.Site) string {
	if site.Draft().Modern() {
		return "prefixItems"
	}
	return "items"
}

// restoreMember declares a property again, with a mark if it is an object, or
// all the positions that a tuple has lost.
func (e *editor) restoreMember(s spot, mark string) bool {
	if s.newNode.Kind == graph.Array {
		if mark != "" || s.newNode.Inner != nil {
			return false
		}
		if e.once(s.new.Value, "tuple") {
			for _, item := range s.oldNode.Members[len(s.newNode.Members):] {
				e.insert(s.new.Value, tupleKeyword(s.new), nil, e.port(e.Old.Sites[item.Schema], grafting{}))
			}
		}
		return true
	}
	older := s.oldNode.Member(s.Name)
	site := e.Old.Sites[older.Schema]
	text := e.port(site, grafting{})
	if mark != "" {
		if len(text) <= len("{}") || text[0] != '{' || site.Get("deprecated").Exists() || older.Required && !e.NewReads {
			return false
		}
		text = text[:len(text)-1] + "," + mark + "}"
	}
	e.add(s.new.Value, "properties", &s.Name, text)
	return true
}

func (e *editor) removeMember(s spot) {
	if s.newNode.Kind == graph.Object {
		e.Delete(s.new.Get("properties"), s.Name)
		e.unrequire(s)
		return
	}
	tuple := s.new.Get(tupleKeyword(s.new))
	if e.once(tuple, "cut") {
		for _, item := range document.Elements(tuple)[min(len(s.oldNode.Members), tuple.Len()):] {
			e.Remove(tuple, item)
		}
	}
}

// loosenMember lets a member that only the new reader declares hold all that the
// old writer allows for undeclared ones.
func (e *editor) loosenMember(s spot) bool {
	newer := s.newNode.Member(s.Name).Schema
	site := e.current.Sites[newer]
	if !diff.IsOpen(s.oldNode) {
		cover := diff.Cover(s.oldNode, s.Name)
		return cover != nil && e.widenSite(s.field(), cover, newer)
	}
	if !site.Document.Main {
		return false
	}
	e.setConstraints(site, nil)
	if s.newNode.Kind == graph.Array {
		return e.note(s.field(), false, "declare %s without constraints, since the tuple is open")
	}
	return e.note(s.field(), false, "declare %s without constraints, since the object is open "+
		"(or keep them and set compatibilityPolicy to LENIENT)")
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
			constraints = append(constraints, jsonMember{keyword, v.String()})
		}
	}
	return constraints
}

// jsonMember is a key with the JSON text of its value.
type jsonMember struct{ key, text string }

func objectText(members []jsonMember) string {
	texts := make([]string, len(members))
	for i, m := range members {
		texts[i] = jsontree.Quote(m.key) + ":" + m.text
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func listText(texts []string) string { return "[" + strings.Join(texts, ",") + "]" }
