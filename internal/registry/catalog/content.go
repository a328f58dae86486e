package catalog

import (
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// referenced is what a search needs to know about the target of a reference.
type referenced struct {
	references []storage.VersionKey
	size       int
	// mayMatch is [search.mayMatch] for its text.
	mayMatch bool
	tagRules []tagRule
}

// matches searches a version's fields and tags. The gap says why some may be missing.
func (s *search) matches(record storage.Version, version registry.Version) (matches []Match, gap string) {
	m := newMatcher(s, version)
	// Grants are checked before any text, or the gap would tell whether a hidden text has the word.
	targets, allowed := s.closure(record)
	if !allowed {
		return m.finish(), "It refers to a subject that you may not read, so its fields were not searched."
	}
	mayMatch, size := s.mayMatch(version), len(version.Text)
	for _, target := range targets {
		mayMatch = mayMatch || target.mayMatch
		size += target.size
		m.rules = append(m.rules, target.tagRules...)
	}
	if !mayMatch && !slices.ContainsFunc(m.rules, func(rule tagRule) bool { return s.wantsAnyTag(rule.tags) }) {
		return nil, ""
	}
	s.work += parseWeight * size
	schema, err := s.view.Parse(version)
	if err != nil {
		return m.finish(), err.Error()
	}
	m.walk(compat.Describe(schema))
	return m.finish(), m.gap
}

// closure lists all that a version refers to, directly or not, if the caller may read it all.
func (s *search) closure(record storage.Version) (targets []referenced, allowed bool) {
	seen := map[storage.VersionKey]bool{}
	for queue := slices.Clone(record.References); len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		s.work++
		if seen[key] {
			continue
		}
		seen[key] = true
		if !s.view.Allows(registry.Read, key.Subject) {
			return nil, false
		}
		target := s.target(key)
		targets = append(targets, target)
		queue = append(queue, target.references...)
	}
	return targets, true
}

// target reads the target of a reference, once for each page.
func (s *search) target(key storage.VersionKey) referenced {
	target, known := s.referenced[key]
	if known {
		return target
	}
	record, _ := s.view.Records.Version(key)
	version, err := s.view.Load(record)
	s.work += lookupWork + len(version.Text)
	target = referenced{
		references: record.References,
		size:       len(version.Text),
		// A missing target makes the parse fail, which then says so.
		mayMatch: err != nil || s.mayMatch(version),
		tagRules: tagRulesOf(version.Metadata, true),
	}
	s.referenced[key] = target
	return target
}

// mayMatch reports whether a name in a version's text could match, and so whether it is worth parsing.
func (s *search) mayMatch(version registry.Version) bool {
	text := version.Text
	// A text may write a name with escapes, which only parsing undoes.
	isOftenEscaped := func(r rune) bool { return strings.ContainsRune(`"'\/`, r) || r < ' ' || r > unicode.MaxASCII }
	mayBeEscaped := strings.Contains(text, `\u`) || (strings.ContainsFunc(s.Text, isOftenEscaped) && strings.Contains(text, `\`))
	// The fields of Protobuf's built-in types, such as google.type.PostalAddress, are in no stored text.
	usesBuiltIn := s.by(ByField) && version.Type == "PROTOBUF" && strings.Contains(text, "google")
	return mayBeEscaped || usesBuiltIn || strings.Contains(strings.ToLower(text), s.Text)
}
