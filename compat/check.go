package compat

import "fmt"

// Version is an earlier schema of a subject.
type Version struct {
	Number int
	Schema Schema
}

// History is what a new schema is judged against.
type History struct {
	Level Level
	// Versions runs from the newest to the oldest.
	Versions []Version
	// Lenient selects the LENIENT compatibility policy in place of STRICT.
	Lenient bool
	// Refused lists the IDs of the warnings that the caller treats as findings. [Warnings]
	// gives those even if the latest version had them too.
	Refused []string
	Budget  *Budget
}

// validated returns the history with its level in upper case. An unknown level
// is an error: it would ask for no comparison, and so pass every schema.
func (h History) validated() (History, error) {
	level, err := ParseLevel(string(h.Level))
	h.Level = level
	return h, err
}

// covered returns the versions that the level compares with: all of them for a transitive
// level, and otherwise the latest.
func (h History) covered() []Version {
	if h.Level.Transitive() || len(h.Versions) == 0 {
		return h.Versions
	}
	return h.Versions[:1]
}

// comparison describes the comparison with one old version in one direction.
func (h History) comparison(old Version, direction Direction) Comparison {
	return Comparison{
		Old:       old.Schema,
		Direction: direction,
		Mutual:    h.Level == Full || h.Level == FullTransitive,
		Lenient:   h.Lenient,
		Budget:    h.Budget,
	}
}

// Check lists the findings against the newest version that the schema is not compatible
// with. No findings and no error mean compatible. A level that [ParseLevel] does not know,
// the empty one included, is an error.
func Check(schema Schema, h History) ([]Finding, error) {
	return walk(schema, h, schema.Compare)
}

// Explain is [Check] with causes and example records, where the schema is an
// [Explainer].
func Explain(schema Schema, h History) ([]Finding, error) {
	explainer, ok := schema.(Explainer)
	if !ok {
		return Check(schema, h)
	}
	return walk(schema, h, explainer.Explain)
}

// walk calls compare for each version and direction that the level covers, newest version
// first. It stops after the first version that has findings.
func walk(schema Schema, h History, compare func(Comparison) ([]Finding, error)) ([]Finding, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	directions := h.Level.Directions()
	if len(directions) == 0 {
		return nil, nil
	}
	var all []Finding
	for _, old := range h.covered() {
		if !sameFormat(schema, old.Schema) {
			return []Finding{formatChanged(schema, old, directions[0])}, nil
		}
		for _, direction := range directions {
			found, err := compare(h.comparison(old, direction))
			if err != nil {
				return nil, err
			}
			for _, finding := range found {
				finding.Direction = direction
				finding.Version = old.Number
				all = append(all, finding)
			}
		}
		if len(all) > 0 {
			break
		}
	}
	return all, nil
}

func sameFormat(a, b Schema) bool {
	return a.Format().Name() == b.Format().Name()
}

// formatChanged is the finding for a schema in another format than an old version.
func formatChanged(schema Schema, old Version, direction Direction) Finding {
	return Finding{
		Direction: direction,
		Version:   old.Number,
		Message: fmt.Sprintf("The new schema is %s but version %d is %s; a new format needs a new subject.",
			schema.Format().Name(), old.Number, old.Schema.Format().Name()),
	}
}
