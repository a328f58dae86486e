package avro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxDescribed is how many changes the description of a repair spells out.
const maxDescribed = 6

// Repairs proposes up to two texts: one that keeps what the author meant, and
// one that goes back to the old schema wherever the first had a choice.
func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	r, err := s.roles(c)
	if err != nil {
		return nil, err
	}
	judge := newComparer(r, c.Budget)
	judge.compareRoots()
	var repairs []compat.Repair
	for _, literal := range []bool{false, true} {
		m := newMender(judge, c.Mutual, literal)
		if m.mendRoots(); len(m.changes) == 0 || !m.spend(len(s.src.Text)/4) {
			continue
		}
		repair := compat.Repair{Text: m.tidy(m.editor.Text()), Description: m.description(), Revert: m.revert}
		if len(repairs) == 0 || repairs[0].Text != repair.Text {
			repairs = append(repairs, repair)
		}
	}
	if judge.err != nil {
		return nil, judge.err
	}
	return repairs, nil
}

// mender edits the new schema's text. When that is the reader's it can learn to
// read more; when it is the writer's it can only write what the old one reads.
// A fault inside a reference is left alone, for its own subject to mend.
type mender struct {
	*comparer
	fresh, old *schema
	// mutual is set when the result must also pass in the other direction.
	mutual bool
	// literal is set to put spots back as they were instead of adapting them.
	literal bool
	editor  *jsontree.Editor
	// copier prints old types, giving by name those that the new schema has.
	copier  *printer
	entered map[pair]bool
	// aliases holds the aliases that a type or field gains, and names the short
	// name that a type goes back to.
	aliases map[jsontree.Value][]string
	names   map[*node]string
	// freshNames and oldNames hold the types of each schema by full name.
	freshNames, oldNames map[string]*node

	changes []string
	revert  bool
}

func typesByName(s *schema) map[string]*node {
	types := make(map[string]*node, len(s.types))
	for _, n := range s.types {
		types[n.name.full] = n
	}
	return types
}

func newMender(c *comparer, mutual, literal bool) *mender {
	fresh, old := pick(c.roles, c.reader, c.writer)
	return &mender{
		comparer: c, fresh: fresh, old: old, mutual: mutual, literal: literal,
		editor: jsontree.NewEditor(fresh.root.at), copier: old.copier(typesByName(fresh)),
		entered: map[pair]bool{}, aliases: map[jsontree.Value][]string{}, names: map[*node]string{},
		freshNames: typesByName(fresh), oldNames: typesByName(old),
	}
}

// copier prints the types of s for a text that has the given ones already.
func (s *schema) copier(present map[string]*node) *printer {
	p := s.printer(resolved)
	for _, n := range s.types {
		twin := present[n.name.full]
		p.printed[n.ordinal] = twin != nil && twin.progress == complete && twin.kind == n.kind
	}
	return p
}

// did notes a change that keeps the author's meaning, and undid one that does not.
func (m *mender) did(format string, args ...any) {
	m.changes = append(m.changes, fmt.Sprintf(format, args...))
	m.spend(stepsPerFinding)
}

func (m *mender) undid(format string, args ...any) {
	m.revert = true
	m.did(format, args...)
}

func (m *mender) description() string {
	changes := distinct.Of(m.changes)
	if more := len(changes) - maxDescribed; more > 1 {
		changes = append(changes[:maxDescribed], fmt.Sprintf("make %d more such changes", more))
	}
	return strings.Join(changes, "; ")
}

// path names a spot for a description, which shows only its first few changes.
func (m *mender) path(s *spot) string {
	m.spend(s.depth)
	return clip(m.namePath(s))
}

// sides gives the new and the old schema's type at a spot.
func (m *mender) sides(s *spot) (fresh, old use) { return pick(m.roles, s.reader, s.writer) }

// space is the namespace around the new schema's type at a spot.
func (m *mender) space(s *spot) string {
	for s = s.parent; s != nil; s = s.parent {
		if fresh, _ := m.sides(s); fresh.kind == kindRecord && s.reader.kind == s.writer.kind {
			return fresh.name.space
		}
	}
	return ""
}

// copy prints an old type for a spot of the new schema.
func (m *mender) copy(n *node, s *spot) string {
	text := m.copier.print(n, m.space(s))
	m.spend(len(text) / 8)
	return text
}

func (m *mender) mendRoots() {
	if m.ambiguous.reader != nil {
		m.disambiguate(m.ambiguous.reader, m.ambiguous.writer)
		return
	}
	m.mend(m.rootSpot())
	for owner, aliases := range m.aliases {
		list := owner.Get("aliases")
		if !list.Exists() {
			m.editor.Set(owner, "aliases", jsontree.QuoteAll(distinct.Of(aliases)))
			continue
		}
		for _, alias := range distinct.Of(aliases) {
			m.editor.Append(list, jsontree.Quote(alias))
		}
	}
	m.renameUses()
}

func (m *mender) mend(s *spot) {
	fresh, _ := m.sides(s)
	switch {
	case s.depth > maxNesting || m.reads(s.reader.node, s.writer.node) || !m.fresh.owns(fresh.at):
	case s.reader.kind != s.writer.kind || fresh.kind == kindUnion:
		m.mendChoice(s)
	case !fresh.kind.named():
		m.mend(s.enter(-1, -1))
	case m.forward && !s.reader.answersTo(s.writer.name) && !m.canRename(s):
		m.putBack(s)
	case !m.entered[pair{s.reader.node, s.writer.node}] && m.fresh.owns(fresh.json):
		m.entered[pair{s.reader.node, s.writer.node}] = true
		m.mendNamed(s)
	}
}

// putBack replaces the new type at a spot with the old one.
func (m *mender) putBack(s *spot) {
	fresh, old := m.sides(s)
	m.editor.Replace(fresh.at, m.copy(old.node, s))
	m.undid("keep %s as %s", m.path(s), old.title())
}

func (m *mender) mendNamed(s *spot) {
	fresh, old := m.sides(s)
	if !s.reader.answersTo(s.writer.name) {
		m.mendName(s)
	}
	switch {
	case fresh.kind == kindRecord:
		m.mendFields(s)
	case fresh.kind == kindFixed && fresh.size != old.size:
		m.editor.Set(fresh.json, "size", fmt.Sprint(old.size))
		m.undid("keep the size of %s at %d", fresh.title(), old.size)
	case fresh.kind == kindEnum && s.reader.fallback == "":
		if missing := s.writer.symbolsNotIn(s.reader.definition); len(missing) > 0 && m.forward {
			m.withholdSymbols(fresh.node, old.node, missing)
		} else if len(missing) > 0 {
			m.readSymbols(fresh.node, old.node, missing)
		}
	}
}

// canRename reports whether the new type at a spot can take the old one's name
// without meeting another type, or leaving a name that the old schema needs.
func (m *mender) canRename(s *spot) bool {
	fresh, old := m.sides(s)
	if name, renamed := m.names[fresh.node]; renamed {
		return name == old.name.short
	}
	return m.fresh.owns(fresh.json) && m.freshNames[makeName(old.name.short, fresh.name.space).full] == nil &&
		m.oldNames[fresh.name.full] == nil && m.oldNames[makeName(fresh.name.short, old.name.space).full] == nil
}

func (m *mender) mendName(s *spot) {
	fresh, old := m.sides(s)
	// An alias cannot say that a name has no namespace.
	if !m.forward && (old.name.space != "" || fresh.name.space == "") {
		alias := old.name.within(fresh.name.space)
		m.aliases[fresh.json] = append(m.aliases[fresh.json], alias)
		m.did("give %s the alias %s", fresh.title(), clip(alias))
		return
	}
	m.names[fresh.node] = old.name.short
	if old.name.space == fresh.name.space {
		m.copier.printed[old.ordinal] = true
	}
	m.stageRename(fresh.json, old.name.within(fresh.name.space), fresh.name.short)
	m.did("keep the name %s for now and give it the alias %s, so that a later version can swap the two", clip(old.name.short), clip(fresh.name.short))
}

// stageRename makes a new name an alias, in the place of the old one if that was.
func (m *mender) stageRename(owner jsontree.Value, oldName, newName string) {
	for _, alias := range owner.Get("aliases").Elements() {
		if alias.Str() == oldName {
			m.editor.Replace(alias, jsontree.Quote(newName))
			return
		}
	}
	m.aliases[owner] = append(m.aliases[owner], newName)
}

// renameUses respells the definitions and uses of the types that change name.
func (m *mender) renameUses() {
	if len(m.names) == 0 {
		return
	}
	for u := range m.fresh.root.uses() {
		short, renamed := m.names[u.node]
		if !renamed {
			continue
		}
		spelling := u.at
		if u.defines() {
			spelling = u.at.Get("name")
		} else if u.at.Kind() == jsontree.Object {
			spelling = u.at.Get("type")
		}
		m.editor.Replace(spelling, jsontree.Quote(strings.TrimSuffix(spelling.Str(), u.name.short)+short))
	}
}

// defines reports whether a named type is spelled out at this use.
func (u use) defines() bool {
	return slices.Contains([]string{"record", "error", "enum", "fixed"}, u.at.Get("type").Str())
}

// catchAlls are the symbols that people use for a value that is none of the others.
var catchAlls = []string{"UNKNOWN", "UNSPECIFIED", "UNRECOGNIZED", "UNDEFINED", "OTHER"}

func catchAll(enum *node) string {
	for _, word := range catchAlls {
		for _, symbol := range enum.symbols {
			if upper := strings.ToUpper(symbol); upper == word || strings.HasSuffix(upper, "_"+word) {
				return symbol
			}
		}
	}
	return ""
}

// readSymbols lets the new enum read the symbols that it lacks. Symbols that were
// only removed get a catch-all, never another real symbol, which would change
// what old records say. Those that gave way to new ones may just be respelled,
// and stay.
func (m *mender) readSymbols(fresh, old *node, missing []string) {
	symbols, fallback := fresh.json.Get("symbols"), catchAll(fresh)
	replaced := len(fresh.symbolsNotIn(old.definition)) > 0
	if m.literal || fallback == "" && (replaced || m.mutual || old.symbolIndex(catchAlls[0]) >= 0) {
		for _, symbol := range missing {
			m.editor.Append(symbols, jsontree.Quote(symbol))
		}
		m.revert = m.revert || !replaced
		m.did("keep %s among the symbols of %s", listed(missing), fresh.title())
		return
	}
	if fallback == "" {
		fallback = catchAlls[0]
		m.editor.Append(symbols, jsontree.Quote(fallback))
	}
	m.editor.Set(fresh.json, "default", jsontree.Quote(fallback))
	m.did("give %s the default symbol %s, which old records then have in place of %s", fresh.title(), clip(fallback), listed(missing))
}

// withholdSymbols takes the symbols that old readers lack out of the new enum.
func (m *mender) withholdSymbols(fresh, old *node, unknown []string) {
	symbols := fresh.json.Get("symbols")
	dropped := old.symbolsNotIn(fresh.definition)
	for _, symbol := range symbols.Elements() {
		switch {
		case old.symbolIndex(symbol.Str()) >= 0:
		case len(dropped) > 0:
			m.editor.Replace(symbol, jsontree.Quote(dropped[0]))
			dropped = dropped[1:]
		default:
			m.editor.Remove(symbols, symbol)
		}
	}
	if slices.Contains(unknown, fresh.fallback) {
		m.editor.Delete(fresh.json, "default")
	}
	m.undid("leave %s out of %s until a version with an enum default has reached every consumer", listed(unknown), fresh.title())
}
