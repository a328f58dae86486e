package jsonschema

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/repair"
)

// Repairs proposes up to two fixes: one that keeps what the author meant, which is safe
// or a guess, and one that reverts the keywords that break. It has none for a property
// that is added to an open object, where the remedy is the LENIENT policy.
func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	old, valid := s.counterpart(c)
	if !valid {
		return nil, nil
	}
	older, err := graph.Trace(old.source)
	if err != nil {
		return nil, err
	}
	task := repair.Task{
		Old:      older,
		New:      s.source,
		NewReads: c.Direction != compat.OldReadsNew,
		Lenient:  c.Lenient,
		Budget:   c.Budget,
	}
	var repairs []compat.Repair
	// Widening serves one direction only, so a plain revert is offered too.
	for _, effort := range []repair.Effort{repair.KeepMeaning, repair.RevertKeyword} {
		found, err := task.Run(effort)
		if err != nil {
			return nil, err
		}
		if found != nil && (repairs == nil || found.Text != repairs[0].Text) {
			repairs = append(repairs, *found)
		}
	}
	return repairs, nil
}
