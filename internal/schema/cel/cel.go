// Package cel compiles the CEL rules of a data contract against a schema.
//
// Clients run the rules, and they disagree about types: one checks them, two do
// not, and each maps unions, enums and times in its own way. So only what all
// clients share is checked: a rule's syntax and its names. A value whose type the
// schema leaves open may have any field. No rule is ever evaluated.
//
// JSONata rules share the bounds and the warnings. Only their syntax is checked.
package cel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/parser"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/jsonata"
)

// The limits apply to each rule set. Passing one gives a warning and not an error,
// since a schema must get its verdict whatever its rules are.
const (
	maxBytes    = 256 << 10
	maxSteps    = 2_000_000
	maxWarnings = 100
	// maxDepth is the limit on nesting that clients built on cel-go have too.
	maxDepth = 250
)

// fieldRule is the type of a rule that runs on each field, not on the whole message.
const fieldRule = "CEL_FIELD"

// jsonataRule is the type of a rule that transforms a message with JSONata.
const jsonataRule = "JSONATA"

// Applies reports whether a rule set has a CEL or JSONata rule that clients would run.
func Applies(rules *model.RuleSet) bool { return slices.ContainsFunc(rules.All(), isChecked) }

// Warnings lists what is wrong with the rules of a schema. The latest version
// in the history tells a removed field from one that never existed.
func Warnings(ctx context.Context, rules *model.RuleSet, schema compat.Schema, history compat.History) []compat.Warning {
	if !Applies(rules) {
		return nil
	}
	c := compiler{budget: compat.NewBudget(ctx, maxSteps), current: environmentOf(schema)}
	if len(history.Versions) > 0 {
		latest := history.Versions[0]
		c.previous = environmentOf(latest.Schema)
		c.previousVersion = latest.Number
	}
	c.compileSet(rules)
	return c.warnings
}

func isChecked(r model.Rule) bool {
	hasType := func(name string) bool { return strings.EqualFold(r.Type, name) }
	return !r.Disabled && (hasType("CEL") || hasType(fieldRule) || hasType(jsonataRule))
}

var celParser = sync.OnceValue(func() *parser.Parser {
	p, err := parser.NewParser(
		parser.Macros(parser.AllMacros...),
		parser.EnablePrattParser(true),
		parser.EnableIdentEscapeSyntax(true),
		parser.MaxRecursionDepth(maxDepth),
		parser.ErrorReportingLimit(1),
	)
	if err != nil {
		panic(err) // The options are constants.
	}
	return p
})

// compiler collects the warnings about one rule set.
type compiler struct {
	budget *compat.Budget
	// current is the environment of the new schema, and previous that of the latest version.
	current, previous environment
	// previousVersion is the number of the latest version, or 0 if there is none.
	previousVersion int
	// bytes is the length of all expressions so far.
	bytes    int
	warnings []compat.Warning
}

func (c *compiler) compileSet(rules *model.RuleSet) {
	// A migration rule runs on records of either version. Without a previous one, any field may exist.
	var either environment
	if c.previousVersion != 0 {
		either = c.current.merged(c.previous)
	}
	c.compile(rules.MigrationRules, either)
	c.compile(rules.DomainRules, c.current)
	// An encoding rule runs on bytes, about which the schema says nothing.
	c.compile(rules.EncodingRules, environment{})
}

func (c *compiler) compile(rules []model.Rule, env environment) {
	for _, r := range rules {
		if !isChecked(r) {
			continue
		}
		c.bytes += len(r.Expr)
		if c.bytes > maxBytes {
			c.warn(unchecked, r, "is not checked, since the expressions up to it have over %d KiB.", maxBytes>>10)
			continue
		}
		if strings.EqualFold(r.Type, jsonataRule) {
			c.checkJSONata(r)
			continue
		}
		guard, body := splitGuard(r.Expr)
		var exprs []ast.Expr
		if strings.TrimSpace(guard) != "" {
			exprs = c.appendParsed(exprs, r, "a guard", guard)
		}
		exprs = c.appendParsed(exprs, r, "an expression", body)
		c.checkNames(r, exprs, env)
	}
}

func (c *compiler) checkJSONata(r model.Rule) {
	switch err := jsonata.Check(r.Expr); {
	case errors.Is(err, jsonata.ErrTooDeep):
		c.warn(unchecked, r, "is not checked, since %v.", err)
	case err != nil:
		c.warn(badSyntax, r, "has an expression that does not parse, at %v.", err)
	}
}

// splitGuard splits "guard ; body". Like the clients, it cuts at the first semicolon,
// even if that is inside a string.
func splitGuard(expr string) (guard, body string) {
	guard, body, found := strings.Cut(expr, ";")
	if !found {
		return "", expr
	}
	return guard, body
}

// appendParsed adds the syntax tree of a text to a list, or warns that it does not parse.
func (c *compiler) appendParsed(exprs []ast.Expr, r model.Rule, what, text string) []ast.Expr {
	tree, problems := celParser().Parse(common.NewTextSource(text))
	errs := problems.GetErrors()
	if len(errs) == 0 {
		return append(exprs, tree.Expr())
	}
	line := max(errs[0].Location.Line(), 1)
	column := max(errs[0].Location.Column(), 0) + 1
	cause := strings.TrimPrefix(errs[0].Message, "Syntax error: ")
	c.warn(badSyntax, r, "has %s that does not parse, at line %d, column %d: %.200s.", what, line, column, cause)
	return exprs
}

// checkNames warns about the variables, functions and fields of a rule that do not exist.
func (c *compiler) checkNames(r model.Rule, exprs []ast.Expr, env environment) {
	now := env.resolve(r, exprs, c.budget)
	before := c.previous.resolve(r, exprs, c.budget)
	if c.budget.Err() != nil {
		c.warn(unchecked, r, "is not checked, since the rules up to it take too much work.")
		return
	}
	for _, name := range now.unknownNames {
		c.warn(unknownName, r, "uses %s, which clients do not provide.", name)
	}
	for _, field := range now.missingFields {
		// An open record may hold an undeclared field, so a rule that tests for it first is sound.
		guarded := field.inOpenRecord && now.tested[field.name]
		switch {
		case before.declared[field.expr]:
			c.warn(removedField, r, "names the field %.80q, which version %d has and the new schema lacks.",
				field.name, c.previousVersion)
		case !field.onlyCompared && !guarded:
			c.warn(unknownField, r, "reads the field %.80q, %s.", field.name, field.hint)
		}
	}
}

// warn adds a warning about the rule r, unless it is there already. Each id has its
// own limit, so that a flood of one kind cannot hide another kind from a policy.
func (c *compiler) warn(kind compat.Rule, r model.Rule, format string, args ...any) {
	warning := compat.Warning{
		ID:      kind.ID,
		Path:    r.Name,
		Message: fmt.Sprintf("The rule %.80q ", r.Name) + fmt.Sprintf(format, args...),
	}
	sameID := 0
	for _, other := range c.warnings {
		if other == warning {
			return
		}
		if other.ID == warning.ID {
			sameID++
		}
	}
	if sameID < maxWarnings {
		c.warnings = append(c.warnings, warning)
	}
}
