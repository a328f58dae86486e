package avro

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
)

// lintSteps bounds the values of all the defaults that Lint looks at.
const lintSteps = 1 << 18

// linter collects the warnings about one schema.
type linter struct {
	*schema
	list  []compat.Warning
	lines *jsontree.Locator
}

// Lint lists the warnings that need no second schema: those about aliases, defaults and
// logical types, a refusal by the Go library and, if asked for, those about normalizing.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	lintPrevious := func() []compat.Warning {
		if previous, ok := o.Previous.Schema.(*schema); ok {
			return previous.allLint(false)
		}
		return nil
	}
	fresh := lint.Fresh(s.allLint(o.Normalize), o, lintPrevious, nil)
	return lint.Cap(foldDefaultsNotFirst(fresh), maxWarnings)
}

// allLint lists every instance of every warning.
func (s *schema) allLint(normalize bool) []compat.Warning {
	l := linter{schema: s, lines: jsontree.NewLocator(s.src.Text)}
	left := valueBudget(lintSteps)
	l.logicalTypes("(root)", s.root)
	for _, n := range s.ownTypes() {
		l.aliases(n)
		for i := range n.fields {
			f := &n.fields[i]
			path := fieldPath(n, f)
			if rule, message, _ := left.lintDefault(f); rule != nil {
				l.add(rule, lintWarning{path: path, at: f.def, message: "The default of " + path + message})
			}
			l.logicalTypeOnField(path, f)
			l.logicalTypes(path, f.typ)
		}
	}
	if rule, found := s.libraryRefusal(); rule != nil {
		l.add(rule, found)
	}
	if normalize {
		_, warnings := s.normalize()
		for _, found := range warnings {
			l.add(&normalizeChanges, found)
		}
	}
	return l.list
}

func (l *linter) add(rule *compat.Rule, found lintWarning) {
	warning := compat.Warning{ID: rule.ID, Path: found.path, Message: found.message}
	if l.owns(found.at) {
		warning.Position = l.lines.Position(found.at.Start())
	}
	l.list = append(l.list, warning)
}

// maxSlips is how many defaults of a later branch count as separate mistakes.
const maxSlips = 3

// foldDefaultsNotFirst makes one warning of those about defaults that do not belong to the
// first branch of their union, if there are more than a few. They are then the habit of an
// author or a generator, which is one cause.
func foldDefaultsNotFirst(warnings []compat.Warning) []compat.Warning {
	notFirst := func(w compat.Warning) bool { return w.ID == defaultNotFirst.ID }
	var paths []string
	for _, w := range warnings {
		if notFirst(w) {
			paths = append(paths, w.Path)
		}
	}
	if len(paths) <= maxSlips {
		return warnings
	}
	folded := warnings[slices.IndexFunc(warnings, notFirst)]
	folded.Path = "(root)"
	folded.Message = fmt.Sprintf("%d defaults do not belong to the first branch of their union, so many clients refuse the schema: %s.",
		len(paths), listed(paths))
	return append(slices.DeleteFunc(warnings, notFirst), folded)
}

// aliases warns of an alias that means another name once it is stored.
func (l *linter) aliases(n *node) {
	dotted := slices.IndexFunc(n.aliases, func(a name) bool { return a.namespace == "" })
	if dotted < 0 || n.name.namespace == "" {
		return
	}
	message := fmt.Sprintf("The alias .%s of %s is stored without its dot, and then stands for a name in %s.",
		clip(n.aliases[dotted].short), n.title(), clip(n.name.namespace))
	l.add(&aliasMoves, lintWarning{path: clip(n.name.short), at: n.json.Get("aliases"), message: message})
}

// lintDefault gives the rule that a field's default breaks, or nil, and the end of a
// message that starts with "The default of" and the field's path. checked is false if the
// default is too large to look at.
func (a *valueBudget) lintDefault(f *field) (rule *compat.Rule, message string, checked bool) {
	if !f.def.Exists() {
		return nil, "", true
	}
	// A default can be recursive, so each gets only a share of the budget, and returns
	// what it does not use.
	own := min(*a, maxExampleValues)
	*a -= own
	d, ok := own.fieldDefault(f)
	*a += own
	if own < 0 {
		return nil, "", false
	}
	if !ok {
		message = fmt.Sprintf(", %s, is no value of %s; readers fail when they need it.", clip(f.def.String()), f.typ.title())
		return &defaultUnusable, message, true
	}
	if branch := laterBranch(d); branch != nil {
		message = fmt.Sprintf(" belongs to the branch %s; many clients refuse the schema unless that branch comes first.",
			branch.label())
		return &defaultNotFirst, message, true
	}
	return nil, "", true
}

// laterBranch finds, anywhere in a value, a branch that is not the first of its union.
func laterBranch(d datum) *node {
	if d.typ.kind == kindUnion && d.number > 0 {
		return d.items[0].typ
	}
	for _, item := range d.items {
		if branch := laterBranch(item); branch != nil {
			return branch
		}
	}
	return nil
}
