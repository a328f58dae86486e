// Package cel compiles the CEL rules of a data contract against a schema.
//
// Clients run the rules, and they disagree about types: one checks them, two do
// not, and each maps unions, enums and times in its own way. So a rule is held
// only to what they share, its syntax and its names, and whatever the schema
// does not pin down may have any field. No rule is ever evaluated.
package cel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/parser"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

var (
	badSyntax = compat.Rule{
		ID: "rule-syntax", Warning: true,
		Why: "A CEL rule that does not parse fails in every client that runs it.",
		Fix: `Correct the expression. Clients end the guard at the first ";", so write one inside a string as \x3b.`,
	}
	unknownName = compat.Rule{
		ID: "rule-unknown-name", Warning: true,
		Why: "A CEL rule uses a variable or function that Confluent's clients do not provide.",
		Fix: "Reach fields through message. Only CEL_FIELD has value, name, fullName, typeName and tags.",
	}
	unknownField = compat.Rule{
		ID: "rule-unknown-field", Warning: true,
		Why: "A CEL rule reads a field that the schema does not have.",
		Fix: "Correct the name, or add the field.",
	}
	removedField = compat.Rule{
		ID: "rule-field-removed", Warning: true,
		Why: "A CEL rule names a field that the new version removes or renames. A version inherits the rules of the one before.",
		Fix: "Keep the field, or register the version with a rule set that no longer names it.",
	}
	unchecked = compat.Rule{
		ID: "rule-too-large", Warning: true,
		Why: "A CEL rule lies beyond the bounds on compiling, so it may hide any fault.",
		Fix: "Shorten the rules, or spread them over fewer fields.",
	}
)

// Rules is the catalogue of warnings.
func Rules() []compat.Rule {
	return []compat.Rule{badSyntax, unknownName, unknownField, removedField, unchecked}
}

// The bounds are per rule set. They end in a warning, not in an error, since
// rules must never keep a schema from its verdict.
const (
	maxBytes    = 256 << 10
	maxSteps    = 2_000_000
	maxWarnings = 100
	// maxDepth is where cel-go's clients stop too.
	maxDepth = 250
)

const fieldRule = "CEL_FIELD"

// Applies reports whether a rule set has a CEL rule that clients would run.
func Applies(rules *model.RuleSet) bool { return slices.ContainsFunc(rules.All(), runsCEL) }

// Warnings lists what is wrong with the CEL rules of a schema. The history tells
// a removed field from one that never was.
func Warnings(ctx context.Context, rules *model.RuleSet, schema compat.Schema, history compat.History) []compat.Warning {
	if !Applies(rules) {
		return nil
	}
	c := compiler{budget: compat.NewBudget(ctx, maxSteps), now: survey(schema)}
	if len(history.Versions) > 0 {
		latest := history.Versions[0]
		c.before = survey(latest.Schema)
		c.version = latest.Number
	}
	c.ruleSet(rules)
	return c.warnings
}

func runsCEL(r model.Rule) bool {
	return !r.Disabled && (strings.EqualFold(r.Type, "CEL") || strings.EqualFold(r.Type, fieldRule))
}

var celParser = sync.OnceValue(func() *parser.Parser {
	p, err := parser.NewParser(parser.Macros(parser.AllMacros...), parser.EnablePrattParser(true),
		parser.EnableIdentEscapeSyntax(true), parser.MaxRecursionDepth(maxDepth), parser.ErrorReportingLimit(1))
	if err != nil {
		panic(err) // The options are constants.
	}
	return p
})

type compiler struct {
	budget      *compat.Budget
	now, before world
	// version is the number of before, or 0 if there is none.
	version  int
	bytes    int
	warnings []compat.Warning
}

func (c *compiler) ruleSet(rules *model.RuleSet) {
	// A migration rule meets the records of either version, and an encoding rule bytes.
	var either world
	if c.version != 0 {
		either = c.now.with(c.before)
	}
	c.list(rules.MigrationRules, either)
	c.list(rules.DomainRules, c.now)
	c.list(rules.EncodingRules, world{})
}

func (c *compiler) list(rules []model.Rule, w world) {
	for _, r := range rules {
		if !runsCEL(r) {
			continue
		}
		if c.bytes += len(r.Expr); c.bytes > maxBytes {
			c.warn(unchecked, r, "is not checked, since the expressions up to it have over %d KiB.", maxBytes>>10)
			continue
		}
		// Clients split before they parse, so also inside a string.
		guard, body, guarded := strings.Cut(r.Expr, ";")
		if !guarded {
			guard, body = "", guard
		}
		var parts []ast.Expr
		if strings.TrimSpace(guard) != "" {
			parts = c.parse(parts, r, "a guard", guard)
		}
		c.resolve(r, c.parse(parts, r, "an expression", body), w)
	}
}

// parse appends the tree of a text, if it has one.
func (c *compiler) parse(parts []ast.Expr, r model.Rule, what, text string) []ast.Expr {
	tree, faults := celParser().Parse(common.NewTextSource(text))
	for _, fault := range faults.GetErrors() {
		c.warn(badSyntax, r, "has %s that does not parse, at line %d, column %d: %.200s.",
			what, max(fault.Location.Line(), 1), max(fault.Location.Column(), 0)+1, strings.TrimPrefix(fault.Message, "Syntax error: "))
		return parts
	}
	return append(parts, tree.Expr())
}

func (c *compiler) resolve(r model.Rule, parts []ast.Expr, w world) {
	now, before := w.resolve(r, parts, c.budget), c.before.resolve(r, parts, c.budget)
	if c.budget.Err() != nil {
		c.warn(unchecked, r, "is not checked, since the rules up to it take too much work.")
		return
	}
	for _, name := range now.unknown {
		c.warn(unknownName, r, "uses %s, which clients do not provide.", name)
	}
	for _, m := range now.misses {
		switch {
		case before.hits[m.at]:
			c.warn(removedField, r, "names the field %.80q, which version %d has and the new schema lacks.", m.field, c.version)
		case !m.harmless && (!m.open || !now.tested[m.field]):
			c.warn(unknownField, r, "reads the field %.80q, %s.", m.field, m.instead)
		}
	}
}

func (c *compiler) warn(rule compat.Rule, r model.Rule, format string, args ...any) {
	w := compat.Warning{ID: rule.ID, Path: r.Name, Message: fmt.Sprintf("The rule %.80q ", r.Name) + fmt.Sprintf(format, args...)}
	// Each kind has its own bound, so that a flood of one cannot hide another from a policy.
	alike := 0
	for _, other := range c.warnings {
		if other == w {
			return
		}
		if other.ID == w.ID {
			alike++
		}
	}
	if alike < maxWarnings {
		c.warnings = append(c.warnings, w)
	}
}
