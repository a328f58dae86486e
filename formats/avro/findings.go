package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// locatedMismatch is a broken rule with the location where it is broken. It has all that
// is needed to word a finding.
type locatedMismatch struct {
	*location
	rule *compat.Rule
	// If the mismatch is a reader's field without a source, missing is that field and
	// index its position in the record. Otherwise missing is nil.
	missing *field
	index   int
}

// Compare lists what keeps the reader of a comparison from reading the writer.
func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	comparison := newComparer(s.roles(c), c.Budget)
	findings, _ := comparison.findings()
	if comparison.err != nil {
		return nil, comparison.err
	}
	return findings, nil
}

// findings compares the two schemas, and gives the findings with the mismatch behind each.
// An ambiguous field gives a single finding and no mismatch.
func (c *comparer) findings() ([]compat.Finding, []locatedMismatch) {
	result := c.compareRoots()
	if c.ambiguous.reader != nil {
		return []compat.Finding{c.ambiguity()}, nil
	}
	if result == nil {
		return nil, nil
	}
	var (
		findings []compat.Finding
		located  []locatedMismatch
	)
	c.eachMismatch(c.rootLocation(), result, map[*mismatches]bool{}, func(m locatedMismatch) bool {
		finding := c.finding(m)
		finding.Position = c.position(m.location, c.offendingValue(m))
		findings = append(findings, finding)
		located = append(located, m)
		return c.spend(stepsPerFinding + m.depth + len(finding.Detail)/16)
	})
	return findings, located
}

// stepsPerFinding is the price of wording a finding and holding it in memory.
const stepsPerFinding = 30

// eachMismatch calls visit for each broken rule in result, which belongs to loc. It stops
// and returns false when visit does. The mismatches of a named type are visited once, at
// the first location that leads to them.
func (c *comparer) eachMismatch(
	loc *location, result *mismatches, seen map[*mismatches]bool, visit func(locatedMismatch) bool,
) bool {
	if result == nil || seen[result] {
		return true
	}
	seen[result] = true
	for _, m := range result.list {
		if m.rule == nil {
			if !c.eachMismatch(loc.enter(m.read, m.written), m.inner, seen, visit) {
				return false
			}
			continue
		}
		located := locatedMismatch{location: loc, rule: m.rule, index: m.read}
		if m.read != noIndex {
			located.missing = &loc.reader.fields[m.read]
		}
		if !visit(located) {
			return false
		}
	}
	return true
}

// ruleKey is the key of a definition that a rule is about, if there is one.
func ruleKey(rule *compat.Rule) string {
	switch rule {
	case &nameMismatch:
		return "name"
	case &sizeMismatch:
		return "size"
	case &symbolsMissing:
		return "symbols"
	default:
		return ""
	}
}

// offendingValue is the JSON value in the new schema that a finding should point at.
func (r roles) offendingValue(m locatedMismatch) jsontree.Value {
	newer, _ := newAndOld(r, m.reader, m.writer)
	switch key := ruleKey(m.rule); {
	case m.missing != nil && r.forward:
		return newer.json.Key("fields")
	case m.missing != nil:
		return m.missing.json
	case key != "":
		return newer.json.Get(key)
	default:
		return newer.at
	}
}

// finding words a mismatch. The error type, the path and the detail follow Confluent.
func (r roles) finding(m locatedMismatch) compat.Finding {
	reader, writer := r.schemaNames()
	f := compat.Finding{ErrorType: m.rule.ID, Path: m.confluentPath()}
	if key := ruleKey(m.rule); key != "" {
		f.Path += "/" + key
	}
	switch {
	case m.missing != nil:
		f.Path += fmt.Sprintf("/fields/%d", m.index)
		if m.rule == &typeMismatch {
			f.Path += "/type"
		}
		f.Detail = m.missing.name
		f.Message = fmt.Sprintf("The field %s at %s in %s has no default, and %s does not write it.",
			clip(f.Detail), f.Path, reader, writer)
	case m.rule == &nameMismatch:
		f.Detail = "expected: " + clip(m.writer.name.full)
		f.Message = fmt.Sprintf("The %s at %s is named %s in %s but %s in %s, and no alias links them.",
			m.reader.kind, f.Path, clip(m.reader.name.short), reader, clip(m.writer.name.short), writer)
	case m.rule == &sizeMismatch:
		f.Detail = fmt.Sprintf("expected: %d, found: %d", m.writer.size, m.reader.size)
		f.Message = fmt.Sprintf("The %s at %s has %d bytes in %s but %d in %s.",
			m.reader.title(), f.Path, m.reader.size, reader, m.writer.size, writer)
	case m.rule == &symbolsMissing:
		missing := m.writer.symbolsNotIn(m.reader.definition)
		slices.SortFunc(missing, jsontree.CompareUTF16)
		f.Detail = "[" + strings.Join(missing, ", ") + "]"
		f.Message = fmt.Sprintf("The %s at %s in %s has no default and lacks %s, which %s can write.",
			m.reader.title(), f.Path, reader, listed(missing), writer)
	default:
		f.Path = cmp.Or(f.Path, "/")
		f.Detail = fmt.Sprintf("reader: %s, writer: %s", m.reader.title(), m.writer.title())
		f.Message = fmt.Sprintf("The type %s at %s in %s cannot read %s as %s writes it.",
			m.reader.title(), f.Path, reader, m.writer.title(), writer)
	}
	return f
}

// ambiguity is the one finding of a comparison that met a field with two sources.
func (c *comparer) ambiguity() compat.Finding {
	record, written := c.ambiguous.reader, c.ambiguous.writer
	f := c.ambiguousField()
	reader, writer := c.schemaNames()
	at, _ := newAndOld(c.roles, f.json.Get("aliases"), written.json.Key("fields"))
	return compat.Finding{
		Path:     "/",
		Position: c.position(c.rootLocation(), at),
		Message: fmt.Sprintf("The name and aliases of the field %s in %s match more than once in %s: %s.",
			fieldPath(record, f), reader, writer, listed(written.sourcesOf(f))),
	}
}

// ambiguousField is the first field of the ambiguous record that has two sources.
func (c *comparer) ambiguousField() *field {
	fields := c.ambiguous.reader.fields
	i := slices.IndexFunc(fields, func(f field) bool { return len(c.ambiguous.writer.sourcesOf(&f)) > 1 })
	return &fields[i]
}

// sourcesOf lists those of the name and aliases of a reader's field that are fields of the
// writer's record d.
func (d *definition) sourcesOf(f *field) []string {
	names := slices.Concat([]string{f.name}, f.aliases)
	return slices.DeleteFunc(names, func(name string) bool { return d.fieldIndex(name, 0) < 0 })
}
