package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
)

// Bounds on the search of one version. Reaching one leaves a [Gap].
const (
	maxPathsPerField = 100
	maxMatches       = 50_000
	// maxMatchWork is in bytes of names that are built or compared.
	maxMatchWork = 64 << 20
)

// Match is a place in a schema where a search found a field or a tag.
type Match struct {
	// Path leads to the place, as in "lines[].price". It starts with the name of a type where a
	// schema has several at the top, or where no field uses the type. It is empty for the root.
	Path string `json:"path"`
	// Field is the name of the field, and empty if the tags are those of a type or a symbol.
	Field string `json:"field,omitempty"`
	// Record is the name of the type that declares the field, if it has one.
	Record string `json:"record,omitempty"`
	Type   string `json:"type,omitempty"`
	// Tags has all tags of the place, from the text and from metadata.
	Tags []string `json:"tags,omitempty"`
	// Imported is set for a field that a referenced schema declares.
	Imported bool `json:"imported,omitzero"`
	// Unresolved is set if Path is a pattern in the metadata for which no field was found.
	Unresolved bool `json:"unresolved,omitzero"`
}

type typeEdge = fieldpath.Edge[*compat.Type]

// matcher finds the matches in one version.
type matcher struct {
	search *search
	rules  []tagRule
	// namesByPath is set for JSON Schema, where a field's full name is its path from the root.
	namesByPath bool
	// resolved holds the patterns of the rules that have named a field.
	resolved map[string]bool
	edges    map[*compat.Type][]typeEdge
	matches  []Match
	// byPath has the indexes of the matches at each path.
	byPath map[string][]int
	// work is what has been spent of maxMatchWork.
	work int
	gap  string
}

func newMatcher(s *search, version registry.Version) *matcher {
	return &matcher{
		search:      s,
		rules:       tagRulesOf(version.Metadata, false),
		namesByPath: version.Type == "JSON",
		resolved:    map[string]bool{},
		edges:       map[*compat.Type][]typeEdge{},
		byPath:      map[string][]int{},
	}
}

// walk looks at each type of a schema, at each of its paths.
func (m *matcher) walk(description compat.Description) {
	if description.Incomplete {
		m.gap = "The schema is invalid, or too large to read in full."
	}
	finder := fieldpath.NewFinder(maxPathsPerField, m.edgesOf)
	var roots []typeEdge
	for _, root := range description.Roots {
		edge := typeEdge{To: root}
		if len(description.Roots) > 1 {
			edge.Step = fieldpath.Field(root.Name[strings.LastIndex(root.Name, ".")+1:])
		}
		roots = append(roots, edge)
	}
	finder.Walk(roots...)
	for _, declared := range description.Declarations {
		if paths, _ := finder.Paths(declared.Type); len(paths) == 0 {
			finder.Walk(typeEdge{Step: fieldpath.Field(declared.Name), To: declared.Type})
		}
	}
	for _, t := range finder.Nodes() {
		paths, more := finder.Paths(t)
		found := false
		for _, path := range paths {
			found = m.examine(t, path) || found
		}
		if found && more && m.gap == "" {
			m.gap = "A field that matches has too many paths to list them all."
		}
	}
	m.search.work += m.work
}

// edgesOf lists the types directly inside a type.
func (m *matcher) edgesOf(t *compat.Type) []typeEdge {
	edges, known := m.edges[t]
	if known {
		return edges
	}
	for _, f := range t.Fields {
		edges = append(edges, typeEdge{Step: fieldpath.Field(f.Name), To: f.Type})
	}
	if t.Element != nil {
		edges = append(edges, typeEdge{Step: fieldpath.Element(), To: t.Element})
	}
	for _, branch := range t.Branches {
		edges = append(edges, typeEdge{To: branch})
	}
	for _, part := range t.Parts {
		edges = append(edges, typeEdge{Step: fieldpath.Into(part), To: part.Type})
	}
	m.edges[t] = edges
	return edges
}

// examine matches a type at one path, with its fields and symbols. It reports whether any matched.
func (m *matcher) examine(t *compat.Type, at *fieldpath.Path) (found bool) {
	if !m.spend(1 + len(t.Tags) + len(t.Values)) {
		return false
	}
	if m.search.wantsAnyTag(t.Tags) {
		m.add(Match{Path: at.String(), Type: t.Label, Tags: t.Tags})
		found = true
	}
	for _, value := range t.Values {
		if m.search.wantsAnyTag(value.Tags) {
			m.add(Match{Path: at.Then(fieldpath.Field(value.Name)).String(), Type: t.Label, Tags: value.Tags})
			found = true
		}
	}
	for _, f := range t.Fields {
		if !m.spend(len(f.Name) + len(f.Tags) + len(f.Type.Tags)) {
			break
		}
		path := at.Then(fieldpath.Field(f.Name))
		tags := slices.Concat(f.Tags, f.Type.Tags, m.metadataTags(t, f, path))
		if m.search.wants(ByField, f.Name) || m.search.wantsAnyTag(tags) {
			m.add(Match{Path: path.String(), Field: f.Name, Record: t.Name, Type: f.Type.Label, Tags: tags, Imported: isImported(f)})
			found = true
		}
	}
	return found
}

// metadataTags lists the tags that the rules give to a field of a record.
func (m *matcher) metadataTags(record *compat.Type, f compat.Field, path *fieldpath.Path) []string {
	if len(m.rules) == 0 {
		return nil
	}
	fullName := record.Name + "." + f.Name
	if m.namesByPath {
		fullName = "$." + path.String()
	}
	var tags []string
	for _, rule := range m.rules {
		if !m.spend(len(rule.pattern) + len(fullName)) {
			break
		}
		applies := !rule.ofReference || isImported(f)
		if applies && rule.names(fullName) {
			m.resolved[rule.pattern] = true
			tags = append(tags, rule.tags...)
		}
	}
	return tags
}

// spend counts work, and reports whether the search of this version may go on.
func (m *matcher) spend(work int) bool {
	m.work += work
	if m.work > maxMatchWork || len(m.matches) >= maxMatches {
		m.gap = fmt.Sprintf("The schema is too large to search in full; the search stopped after %d matches.", len(m.matches))
		return false
	}
	return true
}

// add lists a match. One that only says more about a listed place, as the type of a field or
// another branch of a JSON Schema does, is merged into that.
func (m *matcher) add(match Match) {
	m.work += len(match.Path) + len(match.Field) + len(match.Record) + len(m.byPath[match.Path])
	for _, tag := range match.Tags {
		m.work += len(tag)
	}
	for _, i := range m.byPath[match.Path] {
		if listed := &m.matches[i]; match.Record == "" || match.Record == listed.Record {
			listed.Tags = sortedSet(slices.Concat(listed.Tags, match.Tags))
			return
		}
	}
	match.Tags = sortedSet(match.Tags)
	m.byPath[match.Path] = append(m.byPath[match.Path], len(m.matches))
	m.matches = append(m.matches, match)
}

// finish adds the version's own wanted rules that named no field, and sorts the matches by path.
func (m *matcher) finish() []Match {
	for _, rule := range m.rules {
		if !rule.ofReference && !m.resolved[rule.pattern] && m.search.wantsAnyTag(rule.tags) {
			m.matches = append(m.matches, Match{Path: rule.pattern, Tags: rule.tags, Unresolved: true})
		}
	}
	slices.SortStableFunc(m.matches, func(a, b Match) int { return cmp.Compare(a.Path, b.Path) })
	return m.matches
}
