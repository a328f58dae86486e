package check

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
)

// reservedNames gives the check of confluent:reserved. It refuses a field with a name
// that the metadata reserves, and metadata that drops a name which the latest version reserves.
func reservedNames(metadata *model.Metadata, newestFirst iter.Seq2[Earlier, error]) (Check, error) {
	reserved := metadata.ReservedNames()
	isReserved := func(name string) bool {
		_, found := slices.BinarySearchFunc(reserved, name, model.CompareText)
		return found
	}
	number, previous, err := latestMetadata(newestFirst)
	if err != nil {
		return Check{}, err
	}
	var dropped []compat.Finding
	for _, name := range slices.DeleteFunc(previous.ReservedNames(), isReserved) {
		message := fmt.Sprintf("Version %d reserves the name %q; keep it in confluent:reserved.", number, name)
		dropped = append(dropped, compat.Finding{Message: message})
	}
	run := func(_ context.Context, schema compat.Schema, _ *compat.Budget) (Result, error) {
		findings := slices.Clone(dropped)
		for _, name := range schema.FieldNames() {
			if isReserved(name) {
				message := fmt.Sprintf("The field %q has a name that confluent:reserved lists; choose another.", name)
				findings = append(findings, compat.Finding{Field: name, Message: message})
			}
		}
		return Result{Findings: findings}, nil
	}
	return Check{Key: fmt.Sprintf("reserved %q %v", reserved, dropped), Run: run}, nil
}

// latestMetadata gives the number and the metadata of the latest version, or 0 and nil
// for a subject without versions.
func latestMetadata(newestFirst iter.Seq2[Earlier, error]) (int32, *model.Metadata, error) {
	latest, err := first(newestFirst)
	if latest == nil || err != nil {
		return 0, nil, err
	}
	metadata, err := latest.Metadata()
	return latest.Number(), metadata, err
}

// ruleChecks gives the check of a rule set, or none if it has no CEL or JSONata rule.
func ruleChecks(rules *model.RuleSet, history compat.History) []Check {
	if !cel.Applies(rules) {
		return nil
	}
	run := func(ctx context.Context, schema compat.Schema, _ *compat.Budget) (Result, error) {
		return Result{Warnings: cel.Warnings(ctx, rules, schema, history)}, ctx.Err()
	}
	return []Check{{
		Key:      "rules " + model.Encode(rules),
		Advisory: true,
		Rules:    cel.Rules(),
		Run:      run,
	}}
}
