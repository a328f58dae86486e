package protobuf

import (
	"cmp"
	"context"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/example"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/fix"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/warning"
)

// Explain is like Compare, but adds to each finding the field, the cause and an example
// record.
func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	sides, changes, err := s.changes(c)
	if err != nil {
		return nil, err
	}
	findings := s.findings(sides, changes)
	examples := example.NewFinder(c.Budget)
	for i, change := range changes {
		finding := &findings[i]
		finding.Field = sides.Where(change)
		if cause := sides.Renamed(change, c.Budget); cause != "" {
			finding.Cause = cause
			finding.Precaution = true
			continue
		}
		finding.Cause = sides.Cause(change)
		finding.Example = examples.Change(change)
		// If a complete search finds no record that breaks, the rule is only a precaution here.
		// A oneof that loses a member without fields still loses the choice, which no value shows.
		memberGone := change.Rule == diff.OneofFieldRemoved && change.Reader.Wire.Get(change.WriterField.Number) == nil
		finding.Precaution = finding.Example == nil && examples.Exhaustive() && !memberGone
	}
	return findings, c.Budget.Err()
}

// Repairs proposes fixes: edited versions of this schema that are compatible with the old one.
func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	if _, differ := s.sides(c); !differ {
		return nil, nil
	}
	return fix.Propose(fix.Job{
		Old:       c.Old.(*schema).file,
		New:       s.file,
		Direction: c.Direction,
		Mutual:    c.Mutual,
		Budget:    c.Budget,
		Parse: func(text string) (*tree.File, error) {
			src := s.source
			src.Text = text
			return link.Load(context.Background(), src)
		},
	})
}

// Revise applies edits to single fields, and returns the edited source text.
func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	var earlier *tree.File
	if old, ok := old.(*schema); ok {
		earlier = old.file
	}
	return fix.Revise(s.file, earlier, edits)
}

// Warn lists the changes that the compatibility rules allow but that can lose or corrupt data.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	sides, differ := s.sides(c)
	if !differ {
		return nil, nil
	}
	warnings, err := warning.Compare(sides, c)
	return s.withSourcePositions(warnings), err
}

// Lint lists the warnings about this schema on its own.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	var previous warning.Linted
	if old, ok := cmp.Or(o.Previous, &compat.Baseline{}).Schema.(*schema); ok {
		previous = old.linted()
	} else {
		o.Previous = nil
	}
	return s.withSourcePositions(warning.Lint(s.linted(), previous, o))
}

func (s *schema) linted() warning.Linted {
	return warning.Linted{File: s.file, FromDescriptor: s.file.Source != s.source.Text}
}

// withSourcePositions drops the positions of warnings that do not refer to the user's text.
func (s *schema) withSourcePositions(warnings []compat.Warning) []compat.Warning {
	for i := range warnings {
		for w := &warnings[i]; w != nil; w = w.Folded {
			w.Position = s.position(w.Position)
		}
	}
	return warnings
}
