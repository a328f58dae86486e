package readers

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Written is a version whose records are known to exist.
type Written struct {
	compat.Version
	// Producers and Topics name who writes them and what retains them. Registrant names a client
	// that has only created the version, and probably writes none. At least one of the three is set.
	Producers, Topics, Registrant string
}

func (w Written) note() string {
	var clauses []string
	if w.Registrant != "" {
		clauses = append(clauses, "was registered by "+w.Registrant)
	}
	if w.Producers != "" {
		clauses = append(clauses, "is produced by "+w.Producers)
	}
	if w.Topics != "" {
		clauses = append(clauses, "is retained in "+w.Topics)
	}
	return fmt.Sprintf("%sversion %d %s.", notePrefix, w.Number, strings.Join(clauses, ", and "))
}

// registrantNote stands in for the warning about producers.
func (w Written) registrantNote() string {
	return fmt.Sprintf("%sthe new schema cannot read version %d. That matters if %s also produces it.", notePrefix, w.Number, w.Registrant)
}

// warnings gives one warning about the producers and one about the topics.
func (w Written) warnings(findings []compat.Finding) []compat.Warning {
	var warnings []compat.Warning
	if w.Producers != "" {
		warnings = append(warnings, cannotRead(ProducedUnreadable, w.Number, "is still produced by "+w.Producers, findings))
	}
	if w.Topics != "" {
		warnings = append(warnings, cannotRead(RetainedUnreadable, w.Number, "is still retained in "+w.Topics, findings))
	}
	return warnings
}

// cannotRead makes a warning of the best of the findings against a version.
func cannotRead(rule compat.Rule, version int, use string, findings []compat.Finding) compat.Warning {
	lead := fmt.Sprintf("The new schema cannot read version %d, which %s.", version, use)
	warning := fromFinding(rule, lead, provenFirst(findings)[0])
	warning.Direction = compat.NewReadsOld
	warning.Version = version
	return warning
}

// Unseen is a version whose records may exist although none is known, because nobody has looked.
type Unseen struct {
	compat.Version
	// Why is a clause, such as "no topic has been scanned".
	Why string
	// Demanded is set if a policy relies on that look. Its lack is then a warning, and otherwise a note.
	Demanded bool
}

// unseenResult speaks of the newest unseen version that the schema cannot read.
func (a Audience) unseenResult(schema compat.Schema, budget *compat.Budget) (check.Result, error) {
	for _, unseen := range a.Unseen {
		if a.isRefused(unseen.Number) {
			continue
		}
		findings, err := Unreadable(schema, unseen.Version, a.Lenient, budget)
		switch {
		case err != nil:
			return check.Result{}, err
		case len(findings) == 0:
			continue
		case unseen.Demanded:
			warning := cannotRead(Unchecked, unseen.Number, "may still be in use: "+unseen.Why, findings)
			return check.Result{Warnings: []compat.Warning{warning}}, nil
		default:
			note := fmt.Sprintf("%sthe new schema cannot read version %d, which may still be in use: %s.", notePrefix, unseen.Number, unseen.Why)
			return check.Result{Notes: []string{note}}, nil
		}
	}
	return check.Result{}, nil
}
