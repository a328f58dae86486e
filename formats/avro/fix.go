package avro

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxDescribed is how many changes the description of a fix lists one by one.
const maxDescribed = 6

// approach is how a fixer chooses where a mismatch has several remedies.
type approach uint8

const (
	// safeOnly makes the edits that meet [compat.SafeFix] and leaves the other mismatches.
	safeOnly approach = iota
	// keepIntent guesses what the author meant, and reverts only where nothing else helps.
	keepIntent
	// noRenames is keepIntent that takes a suspected rename for two unrelated fields. An
	// alias is no use if another version of the history has both names.
	noRenames
	// preferOld puts the old schema's names and types back.
	preferOld
)

// Repairs proposes the fix of each approach, without repeats.
func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	comparison := newComparer(s.roles(c), c.Budget)
	comparison.compareRoots()
	var repairs []compat.Repair
	proposed := map[string]bool{s.src.Text: true}
	for _, how := range []approach{safeOnly, keepIntent, noRenames, preferOld} {
		fx := newFixer(comparison, c.Mutual, how)
		fx.fixRoots()
		edited := fx.editor.Text()
		if proposed[edited] || !fx.spend(len(edited)/4) {
			continue
		}
		proposed[edited] = true
		text := fx.tidy(edited)
		repairs = append(repairs, compat.Repair{
			Description: fx.description(),
			Text:        text,
			Revert:      fx.revert,
			Safe:        !fx.revert && !fx.guess,
		})
	}
	if comparison.err != nil {
		return nil, comparison.err
	}
	return repairs, nil
}

// fixer edits the new schema's text to remove mismatches. If the new schema is the reader,
// it is made to read more. If it is the writer, it is made to write only what the old
// schema reads. A mismatch inside a reference is left alone, because it has to be fixed in
// the reference's own subject.
type fixer struct {
	*comparer
	newer, old *schema
	// mutual is set when the result must also pass in the other direction.
	mutual   bool
	approach approach
	editor   *jsontree.Editor
	// copier prints old types, giving by name those that the new schema has.
	copier *printer
	// lineBreak is what the lines of the new schema end with.
	lineBreak string
	// entered holds the pairs of named types that have been fixed already.
	entered map[pair]bool
	// aliases holds the aliases that a type or field gains, and names the short
	// name that a type goes back to.
	aliases map[jsontree.Value][]string
	names   map[*node]string
	// newTypes and oldTypes hold the types of each schema by full name.
	newTypes, oldTypes map[string]*node
	// inDefaults caches the results of isInDefault.
	inDefaults map[*node]bool

	// changes describes the edits so far.
	changes []string
	// guess is set once an edit guesses at a value or at the author's intent, and revert
	// once an edit takes back something that the author changed.
	guess, revert bool
}

// typesByName indexes a schema's named types, those of references too, by full name.
func typesByName(s *schema) map[string]*node {
	types := make(map[string]*node, len(s.types))
	for _, n := range s.types {
		types[n.name.full] = n
	}
	return types
}

func newFixer(c *comparer, mutual bool, how approach) *fixer {
	newer, old := newAndOld(c.roles, c.reader, c.writer)
	return &fixer{
		comparer:  c,
		newer:     newer,
		old:       old,
		mutual:    mutual,
		approach:  how,
		editor:    jsontree.NewEditor(newer.root.at),
		copier:    old.copier(typesByName(newer)),
		lineBreak: lineBreak(newer.src.Text),
		entered:   map[pair]bool{},
		aliases:   map[jsontree.Value][]string{},
		names:     map[*node]string{},
		newTypes:  typesByName(newer),
		oldTypes:  typesByName(old),
	}
}

// copier makes a printer for copying types of s into another text. Types that are present
// in that text are printed by name, so that they are not defined twice.
func (s *schema) copier(present map[string]*node) *printer {
	p := s.printer(resolved)
	for _, n := range s.types {
		twin := present[n.name.full]
		p.printed[n.ordinal] = twin != nil && twin.progress == defined && twin.kind == n.kind
	}
	return p
}

// note records the description of an edit. On its own, it claims that the edit is safe.
func (fx *fixer) note(format string, args ...any) {
	fx.changes = append(fx.changes, fmt.Sprintf(format, args...))
	fx.spend(stepsPerFinding)
}

// noteGuess records the description of an edit that may be what the author meant.
func (fx *fixer) noteGuess(format string, args ...any) {
	fx.guess = true
	fx.note(format, args...)
}

// noteRevert records the description of an edit that takes the author's change back.
func (fx *fixer) noteRevert(format string, args ...any) {
	fx.revert = true
	fx.note(format, args...)
}

// description joins the first few changes into one sentence.
func (fx *fixer) description() string {
	changes := distinct.Of(fx.changes)
	if more := len(changes) - maxDescribed; more > 1 {
		changes = append(changes[:maxDescribed], fmt.Sprintf("make %d more such changes", more))
	}
	return strings.Join(changes, "; ")
}

// path names a location for the description of a change.
func (fx *fixer) path(loc *location) string {
	fx.spend(loc.depth)
	return clip(fx.namePath(loc))
}

// sides gives the new and the old schema's type at a location.
func (fx *fixer) sides(loc *location) (newer, old use) {
	return newAndOld(fx.roles, loc.reader, loc.writer)
}

// namespace is the namespace around the new schema's type at a location.
func (fx *fixer) namespace(loc *location) string {
	for loc = loc.parent; loc != nil; loc = loc.parent {
		if newer, _ := fx.sides(loc); newer.kind == kindRecord && loc.reader.kind == loc.writer.kind {
			return newer.name.namespace
		}
	}
	return ""
}

// copy prints an old type for a location of the new schema.
func (fx *fixer) copy(n *node, loc *location) string {
	text := fx.copier.print(n, fx.namespace(loc))
	fx.spend(len(text) / 8)
	return text
}

// fixRoots makes all the edits. Aliases and renames are collected during the walk and
// applied at the end, because several locations can ask for the same one.
func (fx *fixer) fixRoots() {
	if fx.ambiguous.reader != nil {
		if fx.approach != safeOnly {
			fx.disambiguate(fx.ambiguous.reader, fx.ambiguous.writer)
		}
		return
	}
	fx.fix(fx.rootLocation())
	for owner, aliases := range fx.aliases {
		list := owner.Get("aliases")
		if !list.Exists() {
			fx.editor.Set(owner, "aliases", jsontree.QuoteAll(distinct.Of(aliases)))
			continue
		}
		for _, alias := range distinct.Of(aliases) {
			fx.editor.Append(list, jsontree.Quote(alias))
		}
	}
	fx.renameUses()
}

// fix removes the mismatches at and below a location.
func (fx *fixer) fix(loc *location) {
	newer, _ := fx.sides(loc)
	types := pair{reader: loc.reader.node, writer: loc.writer.node}
	switch {
	case loc.depth > maxNesting || fx.reads(loc.reader.node, loc.writer.node) || !fx.newer.owns(newer.at):
		// There is nothing to fix here, or it is out of reach.
	case loc.reader.kind != loc.writer.kind || newer.kind == kindUnion:
		fx.fixBranches(loc)
	case !newer.kind.named():
		fx.fix(loc.enter(noIndex, noIndex))
	// The old reader does not know the new name, and the type cannot take back the old
	// one, so only restoring the whole old type helps.
	case fx.forward && !loc.reader.acceptsName(loc.writer.name) && !fx.canRename(loc):
		if fx.approach != safeOnly {
			fx.putBack(loc)
		}
	case !fx.entered[types] && fx.newer.owns(newer.json):
		fx.entered[types] = true
		fx.fixNamed(loc)
	}
}

// putBack replaces the new type at a location with the old one.
func (fx *fixer) putBack(loc *location) {
	newer, old := fx.sides(loc)
	fx.editor.Replace(newer.at, fx.copy(old.node, loc))
	fx.noteRevert("keep %s as %s", fx.path(loc), old.title())
}

// fixNamed fixes two records, two enums or two fixed types.
func (fx *fixer) fixNamed(loc *location) {
	newer, old := fx.sides(loc)
	if !loc.reader.acceptsName(loc.writer.name) && !fx.fixName(loc) {
		return
	}
	var missing []string // The writer's symbols that the reader cannot read.
	if loc.reader.defaultSymbol == "" {
		missing = loc.writer.symbolsNotIn(loc.reader.definition)
	}
	switch {
	case newer.kind == kindRecord:
		fx.fixFields(loc)
	case len(missing) > 0 && !fx.forward:
		fx.readSymbols(newer.node, old.node, missing)
	case fx.approach == safeOnly:
		// Only a revert helps with the rest.
	case len(missing) > 0:
		fx.withholdSymbols(newer.node, old.node, missing)
	case newer.size != old.size:
		fx.editor.Set(newer.json, "size", fmt.Sprint(old.size))
		fx.noteRevert("keep the size of %s at %d", newer.title(), old.size)
	}
}
