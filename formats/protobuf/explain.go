package protobuf

import (
	"context"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/hazard"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/proof"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/repair"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	sides, changes, err := s.changes(c)
	if err != nil {
		return nil, err
	}
	findings, prover := s.findings(sides, changes), proof.New(c.Budget)
	for i, change := range changes {
		finding := &findings[i]
		finding.Field, finding.Cause = sides.Where(change), sides.Cause(change)
		finding.Example = prover.Change(change)
		finding.Precaution = finding.Example == nil && prover.Exhaustive()
	}
	return findings, c.Budget.Err()
}

func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	if _, differ := s.sides(c); !differ {
		return nil, nil
	}
	return repair.Propose(repair.Job{
		Old: c.Old.(*schema).file, New: s.file, Direction: c.Direction, Budget: c.Budget,
		Parse: func(text string) (*tree.File, error) {
			src := s.source
			src.Text = text
			return link.Load(context.Background(), src)
		},
	})
}

func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	var earlier *tree.File
	if old, ok := old.(*schema); ok {
		earlier = old.file
	}
	return repair.Revise(s.file, earlier, edits)
}

func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	sides, differ := s.sides(c)
	if !differ {
		return nil, nil
	}
	warnings, err := hazard.Compare(sides, c.Budget)
	return s.placed(warnings), err
}

func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	return s.placed(hazard.Lint(s.file, o.Normalize))
}

func (s *schema) placed(warnings []compat.Warning) []compat.Warning {
	for i := range warnings {
		warnings[i].Position = s.position(warnings[i].Position)
	}
	return warnings
}
