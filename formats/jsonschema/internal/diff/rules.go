package diff

import (
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// Rule is a way in which a reader breaks with a writer.
type Rule struct {
	compat.Rule
	// Keyword is the one that the rule is about, by its name in 2020-12. It is empty
	// for a rule about a whole schema.
	Keyword string
	// Lenient marks a rule that the LENIENT policy lifts.
	Lenient bool
	// template is the message after "At '#/path', ". {R} and {W} stand for the reader and
	// the writer, {r} and {w} for what each has there, and {name} for a member.
	template string
}

// Rules is the catalogue.
var Rules []*Rule

// rule declares a rule and adds it to the catalogue.
func rule(id, keyword, template, why, fix string) *Rule {
	r := &Rule{Rule: compat.Rule{ID: id, Why: why, Fix: fix}, Keyword: keyword, template: template}
	Rules = append(Rules, r)
	return r
}

// lenient marks a rule as one that the LENIENT policy lifts.
func lenient(r *Rule) *Rule {
	r.Lenient = true
	return r
}

// The rules about types and values.
var (
	TypeChanged = rule("TYPE_CHANGED", "", "{R} expects {r} where {W} has {w}",
		"The two schemas are of different kinds. A const, an enum, a string and a union each count as a kind.",
		"Keep the kind, or have the reader accept both in an anyOf.")
	TypeNarrowed = rule("TYPE_NARROWED", "type", "{R} takes only integers where {W} allows any number",
		"Written numbers may have a fraction, which an integer rejects.",
		"Keep the reader's type a number.")
	PatternAdded = rule("PATTERN_ADDED", "pattern", "{R} has the pattern {r} and {W} has none",
		"Written strings may not match a pattern that only the reader has.",
		"Leave the pattern out.")
	PatternChanged = rule("PATTERN_CHANGED", "pattern", "{R} has the pattern {r} and {W} has {w}",
		"Patterns are compared as text, so any change counts as a narrowing.",
		"Keep the pattern, or accept both in an anyOf.")
	MultipleOfAdded = rule("MULTIPLE_OF_ADDED", "multipleOf", "{R} has multipleOf {r} and {W} has none",
		"Written numbers may not be multiples of a step that only the reader has.",
		"Leave multipleOf out.")
	MultipleOfExpanded = rule("MULTIPLE_OF_EXPANDED", "multipleOf", "{R} has multipleOf {r} and {W} has {w}",
		"The reader's step is a multiple of the writer's, so it skips written numbers.",
		"Keep the step and its spelling, or use one that divides it.")
	MultipleOfChanged = rule("MULTIPLE_OF_CHANGED", "multipleOf", "{R} has multipleOf {r} and {W} has {w}",
		"The reader's step does not divide the writer's.",
		"Keep the step, or use one that divides it.")
	EnumNarrowed = rule("ENUM_ARRAY_NARROWED", "enum", "{R} lacks {w}, which {W} allows",
		"Records may hold a value that the reader's enum does not list.",
		"List every value of the writer in the reader.")
	EnumChanged = rule("ENUM_ARRAY_CHANGED", "enum", "{R} lacks {w}, which {W} allows, and has {r} instead",
		"A value of an enum or a const was replaced. Numbers are equal only when they are spelled alike.",
		"Add the new value beside the old one.")
	NotExtended = rule("NOT_TYPE_EXTENDED", "not", "{R} rules out more under not than {W}",
		"The reader excludes values that the writer allows.",
		"Exclude no more than the writer does.")
)

// The rules about allOf, anyOf and oneOf.
var (
	CombinedChanged = rule("COMBINED_TYPE_CHANGED", "", "{R} has {r} where {W} has {w}",
		"The branches are joined by another operator. A list of types counts as an anyOf, "+
			"and a type beside an enum as an allOf.",
		"Keep the operator, or make the reader's an anyOf.")
	ProductExtended = rule("PRODUCT_TYPE_EXTENDED", "", "{R} has more conditions in an allOf than {W}",
		"Each further branch of an allOf is a further condition that written records may fail.",
		"Leave the new branch out.")
	SumNarrowed = rule("SUM_TYPE_NARROWED", "", "{R} has fewer alternatives than {W}",
		"Records may have been written with an alternative that the reader lacks.",
		"Keep every alternative of the writer.")
	BranchesChanged = rule("COMBINED_TYPE_SUBSCHEMAS_CHANGED", "",
		"a branch of {W} has no branch of {R} that can read it",
		"Each branch of the writer needs a branch of its own in the reader that is compatible with it.",
		"Repair the change inside the branch, or add the changed branch beside the old one.")
)

const openFix = "Set compatibilityPolicy to LENIENT if no producer uses the name for something else. " +
	`An object with "additionalProperties": false from its first version can gain optional properties freely.`

// The rules about properties.
var (
	RequiredAdded = rule("REQUIRED_ATTRIBUTE_ADDED", "required", "{R} requires {name}, which {W} may leave out",
		"Records may lack a property that the reader requires.",
		"Keep the property optional for the reader.")
	OptionalAddedToOpen = lenient(rule("OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "",
		"{R} constrains {name}, and {W} is an open object that lets it hold any value",
		"An open object allows undeclared properties with any value, "+
			"so records may already use the name for something else.",
		openFix))
	DefaultedAddedToOpen = lenient(rule("REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL", "",
		"{R} requires and constrains {name}, and {W} is an open object that lets it hold any value",
		"A default stands in for a missing property, but not for one that an open object let hold something else.",
		openFix))
	RequiredAddedToOpen = rule("REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "required",
		"{R} requires {name}, which {W} does not declare",
		"Records may lack the property or, since the writer's object is open, use its name for something else.",
		"Make the property optional, and set compatibilityPolicy to LENIENT.")
	RequiredAddedToUnopen = rule("REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL", "required",
		"{R} requires {name}, which {W} does not declare",
		"Records lack a property that the reader requires.",
		"Make the property optional.")
	DependencyAdded = rule("DEPENDENCY_ARRAY_ADDED", "dependentRequired",
		"only {R} requires other properties beside {name}",
		"Records may have the property without those that it now depends on.",
		"Leave the dependency out.")
	DependencyExtended = rule("DEPENDENCY_ARRAY_EXTENDED", "dependentRequired",
		"{R} requires more properties beside {name} than {W}",
		"Records may lack the further properties that the reader's dependency lists.",
		"List no more than the writer does.")
	DependencyChanged = rule("DEPENDENCY_ARRAY_CHANGED", "dependentRequired",
		"{R} requires other properties beside {name} than {W}",
		"Records may lack the properties that only the reader's dependency lists.",
		"List only what the writer lists too.")
	DependencySchemaAdded = rule("DEPENDENCY_SCHEMA_ADDED", "dependentSchemas",
		"only {R} applies a further schema when {name} is present",
		"Records with the property may fail the schema that it now brings in.",
		"Leave the dependency out.")
)

// The rules about arrays.
var (
	ItemsAdded = rule("SCHEMA_ADDED", "items", "{R} constrains the items and {W} does not",
		"Written arrays may hold items of any kind.",
		"Leave the items unconstrained.")
	UniqueAdded = rule("UNIQUE_ITEMS_ADDED", "uniqueItems", "{R} wants unique items and {W} allows repeats",
		"Written arrays may repeat an item.",
		"Leave uniqueItems out.")
	ItemAddedToOpen = rule("ITEM_ADDED_TO_OPEN_CONTENT_MODEL", "",
		"{R} constrains position {name}, which {W} lets hold any value",
		"An open tuple allows further items with any value, so records may already use the position.",
		"Leave the position out. A tuple that is closed from its first version can grow freely.")
)

// ContentRules are the rules that objects and tuples have alike.
type ContentRules struct {
	RemovedFromClosed, RemovedNotCovered, AddedNotCovered *Rule
	Rest, Unevaluated                                     RestRules
}

// RestRules are the rules for a keyword about undeclared members.
type RestRules struct{ Removed, Narrowed *Rule }

// The content rules. LENIENT lifts those of objects.
var (
	Properties = contentRules("property", "properties", lenient)
	Items      = contentRules("item", "items", func(r *Rule) *Rule { return r })
)

// contentRules declares the rules for objects or for tuples, given the singular and
// the plural name of their members. mark is applied to each rule.
func contentRules(one, many string, mark func(*Rule) *Rule) ContentRules {
	id := strings.ToUpper(one)
	rest := func(prefix string) RestRules {
		keyword := prefix + strings.ToUpper(many[:1]) + many[1:]
		id := strings.ToUpper(prefix + "_" + many)
		return RestRules{
			Removed: mark(rule(id+"_REMOVED", keyword, "{R} forbids undeclared "+many+" and {W} allows them",
				"Records may hold "+many+" that the reader does not declare and now forbids.", "Keep "+keyword+" as it was.")),
			Narrowed: mark(rule(id+"_NARROWED", keyword, "{R} constrains undeclared "+many+" and {W} does not",
				"Undeclared "+many+" may hold any value, and the reader has a schema for them.", "Keep "+keyword+" as it was.")),
		}
	}
	return ContentRules{
		RemovedFromClosed: mark(rule(id+"_REMOVED_FROM_CLOSED_CONTENT_MODEL", "",
			"{W} has the "+one+" {name}, which {R} neither declares nor allows",
			"Records may hold the "+one+", and the reader allows no undeclared "+many+".",
			"Keep the "+one+" in the reader; it can be marked as deprecated.")),
		RemovedNotCovered: mark(rule(id+"_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", "",
			"{W} has the "+one+" {name}, which does not fit what {R} allows for undeclared ones",
			"The reader holds the "+one+" to its schema for undeclared "+many+", which rejects some written values.",
			"Keep the "+one+" in the reader; it can be marked as deprecated.")),
		AddedNotCovered: mark(rule(id+"_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", "",
			"{R} declares the "+one+" {name} more narrowly than {W} allows undeclared ones",
			"Records may already hold the "+one+" as an undeclared one, with a value that the reader rejects.",
			"Give the "+one+" a schema at least as wide as the writer's for undeclared "+many+".")),
		Rest:        rest("additional"),
		Unevaluated: rest("unevaluated"),
	}
}

// boundRules has the two rules of each bound.
var boundRules = func() (rules [graph.MultipleOf]struct{ added, tightened *Rule }) {
	for keyword, bound := range [...]struct{ id, risk string }{
		graph.MaxLength:        {id: "MAX_LENGTH", risk: "strings may be longer"},
		graph.MinLength:        {id: "MIN_LENGTH", risk: "strings may be shorter"},
		graph.Maximum:          {id: "MAXIMUM", risk: "numbers may be greater"},
		graph.Minimum:          {id: "MINIMUM", risk: "numbers may be smaller"},
		graph.ExclusiveMaximum: {id: "EXCLUSIVE_MAXIMUM", risk: "numbers may be greater"},
		graph.ExclusiveMinimum: {id: "EXCLUSIVE_MINIMUM", risk: "numbers may be smaller"},
		graph.MaxProperties:    {id: "MAX_PROPERTIES", risk: "objects may have more properties"},
		graph.MinProperties:    {id: "MIN_PROPERTIES", risk: "objects may have fewer properties"},
		graph.MaxItems:         {id: "MAX_ITEMS", risk: "arrays may be longer"},
		graph.MinItems:         {id: "MIN_ITEMS", risk: "arrays may be shorter"},
		graph.MaxContains:      {id: "MAX_CONTAINS", risk: "arrays may have more matching items"},
		graph.MinContains:      {id: "MIN_CONTAINS", risk: "arrays may have fewer matching items"},
	} {
		name := graph.Keyword(keyword).String()
		tighter, looser := "_INCREASED", "lower"
		if graph.Keyword(keyword).Upper() {
			tighter, looser = "_DECREASED", "raise"
		}
		why := "Written " + bound.risk + " than the reader's " + name + " allows"
		rules[keyword].added = rule(bound.id+"_ADDED", name, "{R} has "+name+" {r} and {W} has none",
			why+", since the writer has no such bound.", "Leave "+name+" out.")
		rules[keyword].tightened = rule(bound.id+tighter, name, "{R} has "+name+" {r} and {W} has {w}",
			why+".", "Keep "+name+" as it was, or "+looser+" it in the reader.")
	}
	return rules
}()
