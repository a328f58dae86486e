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

// breach is a broken rule at its spot.
type breach struct {
	*spot
	rule *compat.Rule
	// missing is the reader's field that has no source, if that is the fault.
	missing *field
	index   int
}

func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	r, err := s.roles(c)
	if err != nil {
		return nil, err
	}
	judge := newComparer(r, c.Budget)
	findings, _ := judge.findings()
	if judge.err != nil {
		return nil, judge.err
	}
	return findings, nil
}

// findings compares the roots. Unless a field is ambiguous, each finding comes
// with its breach.
func (c *comparer) findings() ([]compat.Finding, []breach) {
	result := c.compareRoots()
	if c.ambiguous.reader != nil {
		return []compat.Finding{c.ambiguity()}, nil
	}
	if result == nil {
		return nil, nil
	}
	var (
		findings []compat.Finding
		breaches []breach
	)
	c.eachBreach(c.rootSpot(), result, map[*clash]bool{}, func(b breach) bool {
		finding := c.word(b)
		finding.Position = c.position(b.spot, c.culprit(b))
		findings, breaches = append(findings, finding), append(breaches, b)
		return c.spend(stepsPerFinding + b.depth + len(finding.Detail)/16)
	})
	return findings, breaches
}

// stepsPerFinding is the price of wording a finding and holding it in memory.
const stepsPerFinding = 30

// eachBreach visits the broken rules of a clash until visit returns false. Those
// of a shared clash are visited once, at the first spot that leads to it.
func (c *comparer) eachBreach(s *spot, result *clash, seen map[*clash]bool, visit func(breach) bool) bool {
	if result == nil || seen[result] {
		return true
	}
	seen[result] = true
	for _, f := range result.faults {
		b := breach{spot: s, rule: f.rule, index: f.read}
		if f.rule != nil && f.read >= 0 {
			b.missing = &s.reader.fields[f.read]
		}
		if f.rule != nil && !visit(b) || f.rule == nil && !c.eachBreach(s.enter(f.read, f.written), f.inner, seen, visit) {
			return false
		}
	}
	return true
}

// faultyKey is the key of a definition that a rule is about, if there is one.
func faultyKey(rule *compat.Rule) string {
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

// culprit is the value in the new schema that a breach is most nearly about.
func (r roles) culprit(b breach) jsontree.Value {
	fresh, _ := pick(r, b.reader, b.writer)
	switch key := faultyKey(b.rule); {
	case b.missing != nil && r.forward:
		return fresh.json.Key("fields")
	case b.missing != nil:
		return b.missing.json
	case key != "":
		return fresh.json.Get(key)
	default:
		return fresh.at
	}
}

func (r roles) word(b breach) compat.Finding {
	reader, writer := r.ages()
	f := compat.Finding{ErrorType: b.rule.ID, Path: b.pointer()}
	if key := faultyKey(b.rule); key != "" {
		f.Path += "/" + key
	}
	switch {
	case b.missing != nil:
		f.Path += fmt.Sprintf("/fields/%d", b.index)
		if b.rule == &typeMismatch {
			f.Path += "/type"
		}
		f.Detail = b.missing.name
		f.Message = fmt.Sprintf("The field %s at %s in %s has no default, and %s does not write it.", clip(f.Detail), f.Path, reader, writer)
	case b.rule == &nameMismatch:
		f.Detail = "expected: " + clip(b.writer.name.full)
		f.Message = fmt.Sprintf("The %s at %s is named %s in %s but %s in %s, and no alias links them.",
			b.reader.kind, f.Path, clip(b.reader.name.short), reader, clip(b.writer.name.short), writer)
	case b.rule == &sizeMismatch:
		f.Detail = fmt.Sprintf("expected: %d, found: %d", b.writer.size, b.reader.size)
		f.Message = fmt.Sprintf("The %s at %s has %d bytes in %s but %d in %s.", b.reader.title(), f.Path, b.reader.size, reader, b.writer.size, writer)
	case b.rule == &symbolsMissing:
		missing := b.writer.symbolsNotIn(b.reader.definition)
		slices.SortFunc(missing, jsontree.CompareUTF16)
		f.Detail = "[" + strings.Join(missing, ", ") + "]"
		f.Message = fmt.Sprintf("The %s at %s in %s has no default and lacks %s, which %s can write.", b.reader.title(), f.Path, reader, listed(missing), writer)
	default:
		f.Path = cmp.Or(f.Path, "/")
		f.Detail = fmt.Sprintf("reader: %s, writer: %s", b.reader.title(), b.writer.title())
		f.Message = fmt.Sprintf("The type %s at %s in %s cannot read %s as %s writes it.", b.reader.title(), f.Path, reader, b.writer.title(), writer)
	}
	return f
}

// ambiguity is the one finding of a comparison that met a field with two sources.
func (c *comparer) ambiguity() compat.Finding {
	record, written := c.ambiguous.reader, c.ambiguous.writer
	f := c.ambiguousField()
	reader, writer := c.ages()
	at, _ := pick(c.roles, f.json.Get("aliases"), written.json.Key("fields"))
	return compat.Finding{
		Path:     "/",
		Position: c.position(c.rootSpot(), at),
		Message: fmt.Sprintf("The name and aliases of the field %s in %s match more than once in %s: %s.",
			fieldPath(record, f), reader, writer, listed(written.sourcesOf(f))),
	}
}

func (c *comparer) ambiguousField() *field {
	fields := c.ambiguous.reader.fields
	return &fields[slices.IndexFunc(fields, func(f field) bool { return len(c.ambiguous.writer.sourcesOf(&f)) > 1 })]
}

// sourcesOf lists the name and the aliases of a reader's field that are written.
func (d *definition) sourcesOf(f *field) []string {
	return slices.DeleteFunc(slices.Concat([]string{f.name}, f.aliases), func(name string) bool { return d.fieldIndex(name, 0) < 0 })
}
