package thrift

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/example"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/fix"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

const (
	// maxExamples bounds the examples that one comparison searches for, and maxLints the
	// warnings of one kind about a schema on its own.
	maxExamples = 100
	maxLints    = 20
	// stepsPerToken is what it costs of the budget to parse one word of a proposed fix.
	stepsPerToken = 20
)

func (s *schema) files(c compat.Comparison) compare.Both[tree.File] {
	return compare.Both[tree.File]{Old: c.Old.(*schema).file, New: s.file}
}

// changes lists either the warnings or the findings of a comparison.
func (s *schema) changes(c compat.Comparison, warnings bool) ([]compare.Change, error) {
	all, err := compare.Files(s.files(c), c.Direction, c.Budget)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(change compare.Change) bool { return change.Rule.Warning != warnings }), nil
}

// Compare lists the findings that make this schema incompatible with the old one.
func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) { return s.findings(c, false) }

// Explain is like Compare, but adds an example record to each finding that has one.
func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) { return s.findings(c, true) }

func (s *schema) findings(c compat.Comparison, explained bool) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	changes, err := s.changes(c, false)
	if err != nil {
		return nil, err
	}
	var findings []compat.Finding
	for i, change := range changes {
		otherStruct := change.Rule == compare.StructRemoved && change.At.Types.Old != s.files(c).Old.Record
		finding := compat.Finding{
			ErrorType: change.Rule.ID,
			Path:      change.Path,
			Position:  change.Position,
			Message:   change.Message,
			OtherType: otherStruct || change.Rule == compare.MethodRemoved,
		}
		if explained {
			finding.Field = change.Path
			finding.Cause = change.Message
		}
		if explained && i < maxExamples {
			finding.Example = example.For(change, c.Direction, c.Budget)
		}
		findings = append(findings, finding)
	}
	return findings, c.Budget.Err()
}

// Repairs proposes fixes: edited versions of this schema that are compatible with the old one.
func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	changes, err := s.changes(c, false)
	if err != nil {
		return nil, err
	}
	repairs := fix.Propose(s.files(c), changes)
	// The search for a fix charges for a parse by the byte, which is too little for this parser.
	c.Budget.Spend(len(repairs) * s.file.Size * stepsPerToken)
	return repairs, c.Budget.Err()
}

// Revise applies edits to single fields, and returns the edited source text.
func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	var earlier *tree.File
	if old, ok := old.(*schema); ok {
		earlier = old.file
	}
	return fix.Revise(s.file, earlier, edits)
}

// Warn lists the changes that the rules allow, but that can lose data or break generated code.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	changes, err := s.changes(c, true)
	if err != nil {
		return nil, err
	}
	var warnings []compat.Warning
	for i, change := range changes {
		warning := compat.Warning{ID: change.Rule.ID, Path: change.Path, Position: change.Position, Message: change.Message}
		misreads := change.Rule == compare.FieldIDReused || change.Rule == compare.FieldReplaced
		if misreads && i < maxExamples {
			warning.Example = example.For(change, c.Direction, c.Budget)
		}
		warnings = append(warnings, warning)
	}
	return warnings, c.Budget.Err()
}

// Lint lists the warnings about this schema on its own.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	previous := func() []compat.Warning {
		if old, ok := o.Previous.Schema.(*schema); ok {
			return compare.Lint(old.file)
		}
		return nil
	}
	return lint.Cap(lint.Fresh(compare.Lint(s.file), o, previous, nil), maxLints)
}
