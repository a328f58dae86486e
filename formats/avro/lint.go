package avro

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// lintSteps bounds the values of all the defaults that Lint looks at.
const lintSteps = 1 << 18

// Lint lists the warnings that need no second schema: those about aliases, about defaults
// and, if asked for, about normalizing.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	var all warnings
	lines := jsontree.NewLocator(s.src.Text)
	add := func(rule *compat.Rule, found lintWarning) {
		if !all.admit(rule) {
			return
		}
		warning := compat.Warning{ID: rule.ID, Path: found.path, Message: found.message}
		if s.owns(found.at) {
			warning.Position = lines.Position(found.at.Start())
		}
		all.list = append(all.list, warning)
	}
	left := valueBudget(lintSteps)
	for _, n := range s.ownTypes() {
		dotted := slices.IndexFunc(n.aliases, func(a name) bool { return a.namespace == "" })
		if dotted >= 0 && n.name.namespace != "" {
			message := fmt.Sprintf("The alias .%s of %s is stored without its dot, and then stands for a name in %s.",
				clip(n.aliases[dotted].short), n.title(), clip(n.name.namespace))
			add(&aliasMoves, lintWarning{path: clip(n.name.short), at: n.json.Get("aliases"), message: message})
		}
		for i := range n.fields {
			if rule, message := left.lintDefault(&n.fields[i]); rule != nil {
				path := fieldPath(n, &n.fields[i])
				add(rule, lintWarning{path: path, at: n.fields[i].def, message: "The default of " + path + message})
			}
		}
	}
	if o.Normalize {
		_, warnings := s.normalize()
		for _, found := range warnings {
			add(&normalizeChanges, found)
		}
	}
	return all.list
}

// lintDefault gives the rule that a field's default breaks, or nil, and the end of a
// message that starts with "The default of" and the field's path.
func (a *valueBudget) lintDefault(f *field) (*compat.Rule, string) {
	if !f.def.Exists() || *a < 0 {
		return nil, ""
	}
	// A default can be recursive, so each gets only a share of the budget, and returns
	// what it does not use.
	own := min(*a, maxExampleValues)
	*a -= own
	d, ok := own.fieldDefault(f)
	*a += own
	switch {
	case own < 0:
		return nil, ""
	case !ok:
		return &defaultUnusable, fmt.Sprintf(", %s, is no value of %s; readers fail when they need it.",
			clip(f.def.String()), f.typ.title())
	case f.typ.kind == kindUnion && d.number > 0:
		return &defaultNotFirst, fmt.Sprintf(
			" belongs to the branch %s; many clients refuse the schema unless that branch comes first.",
			d.items[0].typ.label())
	default:
		return nil, ""
	}
}
