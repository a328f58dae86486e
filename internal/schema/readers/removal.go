package readers

import (
	"context"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// Promises is what a subject's readers were told about the removal of its fields.
type Promises struct {
	Latest compat.Schema
	Fields []DeprecatedField
	// Notice is the policy's notice period as it was written, or empty if it demands none.
	Notice string
	Now    time.Time
}

// DeprecatedField is a field that was announced to go.
type DeprecatedField struct {
	Path string
	// Sunset may be zero. Due is when both it and the notice period are over.
	Sunset, Due time.Time
}

// Check makes the check for fields that go too early. The key must cover the latest version.
func (p Promises) Check(key string) check.Check {
	return check.Check{
		Key:      fmt.Sprintf("promises %s %q %v %d", key, p.Notice, p.Fields, p.Now.UnixMilli()),
		Advisory: p.Notice == "",
		Rules:    []compat.Rule{removedEarly, noNotice, Unchecked},
		Run:      p.run,
	}
}

func (p Promises) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (check.Result, error) {
	latest := compat.Describe(p.Latest)
	deprecated := map[*compat.Field]DeprecatedField{}
	for _, d := range p.Fields {
		// Two paths may lead to one field of a shared type. The later promise counts.
		if field, found := FindField(latest, d.Path); found && !d.Due.Before(deprecated[field.Field].Due) {
			deprecated[field.Field] = d
		}
	}
	var result check.Result
	refuse := func(path, message string) {
		result.Findings = append(result.Findings, compat.Finding{ErrorType: noNotice.ID, Path: path, Field: path, Message: message})
	}
	removed, complete := unwritten(latest, compat.Describe(schema), budget)
	switch {
	case !complete && p.Notice != "":
		refuse("", "The schema is too large to tell which fields it removes, and the policy demands notice of that.")
	case !complete:
		message := "The schema is too large to tell whether it removes a deprecated field."
		result.Warnings = append(result.Warnings, compat.Warning{ID: Unchecked.ID, Message: message})
	}
	for _, pair := range removed {
		path := pair.Path()
		d, announced := deprecated[pair.Before.Field]
		switch {
		case p.Notice != "" && !announced:
			refuse(path, fmt.Sprintf("%s is removed, but is not deprecated, and the policy demands a notice of %s.", path, p.Notice))
		case p.Notice != "" && p.Now.Before(d.Due):
			refuse(path, fmt.Sprintf("%s is removed, but its sunset and the policy's notice of %s keep it until %s.",
				path, p.Notice, when.Text(d.Due)))
		case p.Now.Before(d.Sunset):
			message := fmt.Sprintf("%s is removed before its sunset, %s.", path, when.Text(d.Sunset))
			result.Warnings = append(result.Warnings, compat.Warning{ID: removedEarly.ID, Path: path, Message: message})
		}
	}
	return result, budget.Err()
}
