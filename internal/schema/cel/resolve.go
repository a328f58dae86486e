package cel

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// The names that a rule may use. A name is listed if any client has it.
var (
	fieldVariables = []string{"value", "name", "fullName", "typeName", "tags"}
	typeNames      = []string{"bool", "bytes", "double", "dyn", "int", "list", "map", "null_type", "string", "type", "uint"}
	// namespaces start the names of well-known types and of extensions' functions.
	namespaces = []string{"google", "math", "strings"}
	functions  = []string{
		// CEL's own
		"size", "matches", "contains", "startsWith", "endsWith", "duration", "timestamp",
		"getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear", "getFullYear", "getHours", "getMilliseconds",
		"getMinutes", "getMonth", "getSeconds",
		// its extension for strings
		"charAt", "format", "indexOf", "join", "lastIndexOf", "lowerAscii", "replace", "reverse", "split", "substring",
		"trim", "upperAscii",
		// Confluent's
		"isEmail", "isHostname", "isIpv4", "isIpv6", "isUri", "isUriRef", "isUuid",
	}
)

// resolver follows the names in one rule through one schema.
type resolver struct {
	world
	budget *compat.Budget
	// scope has the variables, the innermost last.
	scope []variable

	// unknown lists variables and functions, in words.
	unknown []string
	misses  []miss
	// hits holds the places that name a field of the schema.
	hits map[ast.Expr]bool
	// tested holds the fields whose presence the rule asks about.
	tested map[string]bool
}

type variable struct {
	name  string
	types types
}

// miss is a place that names a field that the schema does not have.
type miss struct {
	at             ast.Expr
	field, instead string
	// open is set where a record may hold the field all the same, and harmless
	// where the rule runs without it.
	open, harmless bool
}

func (w world) resolve(rule model.Rule, parts []ast.Expr, budget *compat.Budget) *resolver {
	r := &resolver{world: w, budget: budget, hits: map[ast.Expr]bool{}, tested: map[string]bool{}}
	r.scope = []variable{{"message", w.roots}}
	if strings.EqualFold(rule.Type, fieldRule) {
		r.scope[0].types = w.records
		for _, name := range fieldVariables {
			r.scope = append(r.scope, variable{name: name})
		}
	}
	for _, part := range parts {
		r.typeOf(part)
	}
	return r
}

func (r *resolver) typeOf(e ast.Expr) types {
	if !r.budget.Spend(1) {
		return nil
	}
	switch e.Kind() {
	case ast.IdentKind:
		return r.identifier(e.AsIdent())
	case ast.SelectKind:
		s := e.AsSelect()
		r.tested[s.FieldName()] = r.tested[s.FieldName()] || s.IsTestOnly()
		return r.selected(e, r.typeOf(s.Operand()), s.FieldName())
	case ast.CallKind:
		return r.call(e)
	case ast.ComprehensionKind:
		return r.comprehension(e.AsComprehension())
	case ast.ListKind:
		r.visit(e.AsList().Elements()...)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			r.visit(entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			r.visit(field.AsStructField().Value())
		}
	}
	return nil
}

func (r *resolver) visit(all ...ast.Expr) {
	for _, e := range all {
		r.typeOf(e)
	}
}

// find is the index of a variable in the scope, or -1.
func (r *resolver) find(name string) int {
	for i, v := range slices.Backward(r.scope) {
		if v.name == name {
			return i
		}
	}
	return -1
}

func (r *resolver) identifier(name string) types {
	name = strings.TrimPrefix(name, ".")
	if i := r.find(name); i >= 0 {
		return r.scope[i].types
	}
	if !r.prefixes[name] && !slices.Contains(typeNames, name) && !slices.Contains(namespaces, name) {
		r.unknown = append(r.unknown, fmt.Sprintf("the variable %.80q", name))
	}
	return nil
}

func (r *resolver) selected(at ast.Expr, from types, name string) types {
	s := from.field(name, r.budget)
	if r.hits[at] = s.declared; !s.possible {
		open := slices.ContainsFunc(s.among, func(t *compat.Type) bool { return t.Open })
		r.misses = append(r.misses, miss{at: at, field: name, instead: s.among.instead(), open: open})
	}
	return s.types
}

func (r *resolver) call(e ast.Expr) types {
	call := e.AsCall()
	name, args := strings.TrimPrefix(call.FunctionName(), "."), call.Args()
	switch name {
	case operators.Index:
		from := r.typeOf(args[0])
		if key, ok := literal(args[1]); ok {
			return r.selected(e, from, key)
		}
		r.visit(args[1])
		return from.elements(false, r.budget)
	case operators.In:
		if key, ok := literal(args[0]); ok {
			r.tested[key] = true
		} else if args[1].Kind() == ast.ListKind {
			r.compared(args[0], args[1].AsList().Elements()...)
		}
	case operators.Equals:
		r.compared(args[0], args[1])
		r.compared(args[1], args[0])
	}
	_, isOperator := operators.FindReverse(name)
	known := isOperator || name == operators.Conditional || name == operators.NotStrictlyFalse ||
		slices.Contains(functions, name) || slices.Contains(typeNames, name)
	if call.IsMemberFunction() {
		target := call.Target().AsIdent()
		known = known || slices.Contains(namespaces, target) && r.find(target) < 0
		r.visit(call.Target())
	}
	if !known {
		r.unknown = append(r.unknown, fmt.Sprintf("the function %.80q", name))
	}
	r.visit(args...)
	return nil
}

func literal(e ast.Expr) (text string, ok bool) {
	if e.Kind() == ast.LiteralKind {
		text, ok = e.AsLiteral().Value().(string)
	}
	return text, ok
}

// compared notes the fields that a field rule picks by name. It runs without
// them, but then no longer does what it did.
func (r *resolver) compared(e ast.Expr, with ...ast.Expr) {
	variable := e.AsIdent()
	if i := r.find(variable); variable != "name" && variable != "fullName" || i < 0 || i > len(fieldVariables) {
		return
	}
	for _, other := range with {
		if text, ok := literal(other); ok {
			name := text[strings.LastIndexByte(text, '.')+1:]
			s := r.records.field(name, r.budget)
			if r.hits[other] = s.declared; !s.possible {
				r.misses = append(r.misses, miss{at: other, field: name, harmless: true})
			}
		}
	}
}

func (r *resolver) comprehension(c ast.ComprehensionExpr) types {
	over, outer := r.typeOf(c.IterRange()), len(r.scope)
	r.scope = append(r.scope, variable{name: c.AccuVar()}, variable{c.IterVar(), over.elements(true, r.budget)})
	r.visit(c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result())
	if r.scope = r.scope[:outer]; filters(c) {
		return over
	}
	return nil
}

// filters recognizes the step that the macro filter expands to:
//
//	condition ? result + [element] : result
func filters(c ast.ComprehensionExpr) bool {
	step := c.LoopStep().AsCall()
	if step.FunctionName() != operators.Conditional {
		return false
	}
	sum := step.Args()[1].AsCall()
	if sum.FunctionName() != operators.Add {
		return false
	}
	added := sum.Args()[1].AsList().Elements()
	return len(added) == 1 && added[0].AsIdent() == c.IterVar()
}
