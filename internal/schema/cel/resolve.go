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
	// globalVariables are there in every kind of rule.
	globalVariables = []string{"now"}
	fieldVariables  = []string{"value", "name", "fullName", "typeName", "tags"}
	typeNames       = []string{"bool", "bytes", "double", "dyn", "int", "list", "map", "null_type", "string", "type", "uint"}
	// namespaces start the names of well-known types and of extensions' functions.
	namespaces = []string{"google", "math", "strings", "decimals", "variants"}
	// qualifiedFunctions start with a word that is no namespace for any other function.
	qualifiedFunctions = []string{"timestamp.of"}
	functions          = []string{
		// CEL's own
		"size", "matches", "contains", "startsWith", "endsWith", "duration", "timestamp",
		"getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear", "getFullYear", "getHours", "getMilliseconds",
		"getMinutes", "getMonth", "getSeconds",
		// its extension for strings
		"charAt", "format", "indexOf", "join", "lastIndexOf", "lowerAscii", "replace", "reverse", "split", "substring",
		"trim", "upperAscii",
		// Confluent's
		"isEmail", "isHostname", "isIpv4", "isIpv6", "isUri", "isUriRef", "isUuid", "decimal", "variant",
	}
)

// resolver looks up the names of one rule in one schema.
type resolver struct {
	env    environment
	budget *compat.Budget
	// scope has the variables, the innermost last.
	scope []variable

	// unknownNames lists what no client provides, in words such as `the function "f"`.
	unknownNames  []string
	missingFields []missingField
	// declared holds the expressions that name a field of the schema.
	declared map[ast.Expr]bool
	// tested holds the fields whose presence the rule asks about, with has() or "in".
	tested map[string]bool
}

type variable struct {
	name  string
	types typeSet
}

// missingField is an expression that names a field which the schema does not have.
type missingField struct {
	expr ast.Expr
	name string
	// hint ends the warning; see [typeSet.fieldsHint].
	hint string
	// inOpenRecord is set if a record may hold the field without declaring it.
	inOpenRecord bool
	// onlyCompared is set if the rule compares the name as a string, and so runs without the field.
	onlyCompared bool
}

// resolve looks up every name in the expressions of a rule.
func (env environment) resolve(rule model.Rule, exprs []ast.Expr, budget *compat.Budget) *resolver {
	r := &resolver{env: env, budget: budget, declared: map[ast.Expr]bool{}, tested: map[string]bool{}}
	if strings.EqualFold(rule.Type, fieldRule) {
		// In a field rule, message is the record that holds the field.
		r.scope = []variable{{name: "message", types: env.records}}
		for _, name := range fieldVariables {
			r.scope = append(r.scope, variable{name: name})
		}
	} else {
		r.scope = []variable{{name: "message", types: env.roots}}
	}
	r.visit(exprs...)
	return r
}

// typeOf looks up the names in an expression, and gives the types that it may have.
func (r *resolver) typeOf(e ast.Expr) typeSet {
	if !r.budget.Spend(1) {
		return nil
	}
	switch e.Kind() {
	case ast.IdentKind:
		return r.identifier(e.AsIdent())
	case ast.SelectKind:
		s := e.AsSelect()
		if s.IsTestOnly() {
			r.tested[s.FieldName()] = true
		}
		return r.selectField(e, r.typeOf(s.Operand()), s.FieldName())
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

// visit is typeOf for expressions whose types do not matter.
func (r *resolver) visit(all ...ast.Expr) {
	for _, e := range all {
		r.typeOf(e)
	}
}

// scopeIndex finds the innermost variable of a name, or gives -1.
func (r *resolver) scopeIndex(name string) int {
	for i, v := range slices.Backward(r.scope) {
		if v.name == name {
			return i
		}
	}
	return -1
}

func (r *resolver) identifier(name string) typeSet {
	name = strings.TrimPrefix(name, ".")
	if i := r.scopeIndex(name); i >= 0 {
		return r.scope[i].types
	}
	ofClients := slices.Contains(globalVariables, name) || slices.Contains(typeNames, name) || slices.Contains(namespaces, name)
	if !ofClients && !r.env.prefixes[name] {
		r.unknownNames = append(r.unknownNames, fmt.Sprintf("the variable %.80q", name))
	}
	return nil
}

// selectField looks up the field that e reads, as operand.name or as operand["name"].
func (r *resolver) selectField(e ast.Expr, operand typeSet, name string) typeSet {
	s := operand.field(name, r.budget)
	r.declared[e] = s.declared
	if !s.possible {
		r.missingFields = append(r.missingFields, missingField{
			expr:         e,
			name:         name,
			hint:         s.operand.fieldsHint(),
			inOpenRecord: slices.ContainsFunc(s.operand, func(t *compat.Type) bool { return t.Open }),
		})
	}
	return s.result
}

// call handles functions and operators, which CEL's syntax tree does not tell apart.
func (r *resolver) call(e ast.Expr) typeSet {
	call := e.AsCall()
	name := strings.TrimPrefix(call.FunctionName(), ".")
	args := call.Args()
	switch name {
	case operators.Index:
		operand := r.typeOf(args[0])
		if key, ok := stringLiteral(args[1]); ok {
			return r.selectField(e, operand, key)
		}
		r.visit(args[1])
		return operand.elements(false, r.budget)
	case operators.In:
		if key, ok := stringLiteral(args[0]); ok {
			r.tested[key] = true
		} else if args[1].Kind() == ast.ListKind {
			r.nameComparison(args[0], args[1].AsList().Elements()...)
		}
	case operators.Equals:
		r.nameComparison(args[0], args[1])
		r.nameComparison(args[1], args[0])
	}

	known := isOperator(name) || slices.Contains(functions, name) || slices.Contains(typeNames, name)
	if call.IsMemberFunction() {
		if r.isOfExtension(call.Target().AsIdent(), name) {
			known = true
		} else {
			r.visit(call.Target())
		}
	}
	if !known {
		r.unknownNames = append(r.unknownNames, fmt.Sprintf("the function %.80q", name))
	}
	r.visit(args...)
	return nil
}

// isOfExtension reports whether target.function() calls a function of an extension. Any
// function in a namespace passes, unless a variable hides that namespace.
func (r *resolver) isOfExtension(target, function string) bool {
	provided := slices.Contains(namespaces, target) || slices.Contains(qualifiedFunctions, target+"."+function)
	return provided && r.scopeIndex(target) < 0
}

func isOperator(function string) bool {
	_, found := operators.FindReverse(function)
	return found || function == operators.Conditional || function == operators.NotStrictlyFalse
}

func stringLiteral(e ast.Expr) (string, bool) {
	if e.Kind() != ast.LiteralKind {
		return "", false
	}
	text, ok := e.AsLiteral().Value().(string)
	return text, ok
}

// nameComparison looks up the fields that a field rule picks, as in name == "email".
// Such a rule still runs once the field is gone, but no longer does anything.
func (r *resolver) nameComparison(e ast.Expr, comparedWith ...ast.Expr) {
	if !r.isFieldName(e.AsIdent()) {
		return
	}
	for _, other := range comparedWith {
		text, ok := stringLiteral(other)
		if !ok {
			continue
		}
		name := text[strings.LastIndexByte(text, '.')+1:]
		s := r.env.records.field(name, r.budget)
		r.declared[other] = s.declared
		if !s.possible {
			r.missingFields = append(r.missingFields, missingField{expr: other, name: name, onlyCompared: true})
		}
	}
}

// isFieldName reports whether a variable holds the name of the field that a rule runs on.
func (r *resolver) isFieldName(variable string) bool {
	if variable != "name" && variable != "fullName" {
		return false
	}
	// A field rule's scope starts with message and the fieldVariables. The rest belong to macros.
	i := r.scopeIndex(variable)
	return i >= 0 && i <= len(fieldVariables)
}

// comprehension handles the loop that a macro such as all, map or filter expands to.
func (r *resolver) comprehension(c ast.ComprehensionExpr) typeSet {
	collection := r.typeOf(c.IterRange())
	outer := len(r.scope)
	r.scope = append(r.scope,
		variable{name: c.AccuVar()},
		variable{name: c.IterVar(), types: collection.elements(true, r.budget)},
	)
	r.visit(c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result())
	r.scope = r.scope[:outer]
	if isFilter(c) {
		return collection
	}
	return nil
}

// isFilter recognizes the macro filter, whose result has the type of its input, by its step:
//
//	condition ? result + [element] : result
func isFilter(c ast.ComprehensionExpr) bool {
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
