package readers

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// breaks lists the findings against one other schema, with their examples. It leaves out those
// that are only precautions, since the question here is whether a record fails.
func breaks(schema compat.Schema, other compat.Version, level compat.Level, lenient bool, budget *compat.Budget) ([]compat.Finding, error) {
	history := compat.History{Level: level, Versions: []compat.Version{other}, Lenient: lenient, Budget: budget}
	if findings, err := compat.Check(schema, history); len(findings) == 0 || err != nil {
		return nil, err
	}
	findings, err := compat.Explain(schema, history)
	return slices.DeleteFunc(findings, func(f compat.Finding) bool { return f.Precaution }), err
}

// Unreadable lists why a reader cannot read the records of a version. It is empty if it can.
func Unreadable(reader compat.Schema, writer compat.Version, lenient bool, budget *compat.Budget) ([]compat.Finding, error) {
	return breaks(reader, writer, compat.Backward, lenient, budget)
}

// ForConsumer drops the findings that do not concern a declared reader. It may leave out the
// types that it has no use for, as long as it has the writer's usual record.
func ForConsumer(findings []compat.Finding) []compat.Finding {
	return slices.DeleteFunc(findings, func(f compat.Finding) bool { return f.OtherType && f.Example == nil })
}

// unwritten lists the fields of a reader that a writer has no values for. It leaves out those
// inside such a field. complete is false if the schemas are too large to pair in full.
func unwritten(reader, writer compat.Description, budget *compat.Budget) (missing []diff.FieldPair, complete bool) {
	pairs, complete := diff.Fields(reader, writer, budget)
	for _, pair := range pairs {
		read := pair.Before.Field
		if read == nil || pair.Before.Owner == nil {
			continue
		}
		if pair.After.Field != nil && receives(read, pair.After.Field) {
			continue
		}
		// The diff may have paired the field by its name, while another one has taken its number.
		others := pair.After.Owner.Fields
		budget.Spend(len(others) / 16)
		if !slices.ContainsFunc(others, func(written compat.Field) bool { return receives(read, &written) }) {
			missing = append(missing, pair)
		}
	}
	return missing, complete
}

// Reads reports whether a reader gets the values of a field in a writer's description.
// known is false if the schemas are too large to tell.
func Reads(reader, writer compat.Description, field Field, budget *compat.Budget) (reads, known bool) {
	pairs, complete := diff.Fields(reader, writer, budget)
	reads = slices.ContainsFunc(pairs, func(pair diff.FieldPair) bool {
		return pair.After.Field == field.Field && pair.Before.Field != nil
	})
	return reads, reads || complete
}
