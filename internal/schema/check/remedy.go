package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

const (
	lenientRemedy = "Set the subject's compatibilityPolicy to LENIENT (--lenient for files), which passes this schema as it is. " +
		"That is sound if no producer writes properties that its schema does not declare."
	lenientWithHarm = "The compatibilityPolicy LENIENT would pass this schema, " +
		"but consumers that validate would still reject some records, and it would warn of %s."
	precautionRemedy = "Only a precaution refuses this change: no record would be rejected or misread, " +
		"though generated code may differ. If you mean it, register this version at the level NONE or in a new compatibility group."
)

// remedy names a setting that passes a schema which the format's findings refuse, or
// gives "" if there is no sound one. stored is the schema as it would be stored.
func (c Case) remedy(ctx context.Context, stored compat.Schema, findings []compat.Finding) (string, error) {
	if len(findings) == 0 {
		return "", nil
	}
	if remedy, err := c.tryLenient(ctx, stored); remedy != "" || err != nil {
		return remedy, err
	}
	if slices.ContainsFunc(findings, breaksRecords) {
		return "", nil
	}
	return c.tryPrecaution(ctx)
}

func breaksRecords(f compat.Finding) bool { return !f.Precaution }

// tryLenient judges the schema under the LENIENT policy.
func (c Case) tryLenient(ctx context.Context, stored compat.Schema) (string, error) {
	if c.History.Lenient {
		return "", nil
	}
	c.History.Lenient = true
	if findings, err := compat.Check(stored, c.History); len(findings) > 0 || err != nil {
		return "", err
	}
	if result, err := c.Objections(ctx); len(result.Findings) > 0 || err != nil {
		return "", err
	}
	harm, err := c.provenHarm()
	if harm != "" {
		return fmt.Sprintf(lenientWithHarm, harm), err
	}
	return lenientRemedy, err
}

// tryPrecaution makes sure that no record of any covered version breaks. A verdict's findings
// are only about the newest version that has any.
func (c Case) tryPrecaution(ctx context.Context) (string, error) {
	for i := range c.History.Versions {
		one := c.History
		one.Versions = c.History.Versions[i : i+1]
		if findings, err := compat.Explain(c.Schema, one); slices.ContainsFunc(findings, breaksRecords) || err != nil {
			return "", err
		}
	}
	if result, err := c.Objections(ctx); len(result.Findings) > 0 || err != nil {
		return "", err
	}
	if harm, err := c.provenHarm(); harm != "" || err != nil {
		return "", err
	}
	return precautionRemedy, nil
}

// provenHarm gives the ID of a warning about the change that has an example record, or "".
func (c Case) provenHarm() (string, error) {
	explainer, ok := c.Schema.(compat.Explainer)
	if !ok {
		return "", nil
	}
	for _, old := range c.History.Versions {
		for _, direction := range c.History.Level.Directions() {
			comparison := compat.Comparison{Old: old.Schema, Direction: direction, Lenient: c.History.Lenient, Budget: c.History.Budget}
			warnings, err := explainer.Warn(comparison)
			if err != nil {
				return "", err
			}
			if i := slices.IndexFunc(warnings, func(w compat.Warning) bool { return w.Example != nil }); i >= 0 {
				return warnings[i].ID, nil
			}
		}
	}
	return "", nil
}
