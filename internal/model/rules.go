package model

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// RuleSet is the part of a data contract that clients run. Its methods take nil
// as an absent rule set.
type RuleSet struct {
	MigrationRules []Rule   `json:"migrationRules,omitempty"`
	DomainRules    []Rule   `json:"domainRules,omitempty"`
	EncodingRules  []Rule   `json:"encodingRules,omitempty"`
	EnableAt       Location `json:"enableAt,omitempty"`
}

// Rule is one check or transformation. Type and Expr are opaque.
type Rule struct {
	Name      string     `json:"name,omitempty"`
	Doc       string     `json:"doc,omitempty"`
	Kind      RuleKind   `json:"kind,omitempty"`
	Mode      RuleMode   `json:"mode,omitempty"`
	Type      string     `json:"type,omitempty"`
	Tags      []string   `json:"tags,omitempty"`
	Params    Properties `json:"params,omitempty"`
	Expr      string     `json:"expr,omitempty"`
	OnSuccess string     `json:"onSuccess,omitempty"`
	OnFailure string     `json:"onFailure,omitempty"`
	Disabled  bool       `json:"disabled"`
}

// RuleKind is TRANSFORM or CONDITION.
type RuleKind string

// RuleMode says when a rule runs.
type RuleMode string

// Location says where rules are run.
type Location string

var (
	migrationModes = []RuleMode{"UPGRADE", "DOWNGRADE", "UPDOWN"}
	messageModes   = []RuleMode{"WRITE", "READ", "WRITEREAD"}
)

// UnmarshalText takes only the known names.
func (k *RuleKind) UnmarshalText(text []byte) error {
	return SetEnum(k, text, "TRANSFORM", "CONDITION")
}

// UnmarshalText takes only the known names.
func (m *RuleMode) UnmarshalText(text []byte) error {
	return SetEnum(m, text, slices.Concat(messageModes, migrationModes)...)
}

// UnmarshalText takes only the known names.
func (l *Location) UnmarshalText(text []byte) error {
	return SetEnum(l, text, "ALL", "CLIENT", "GATEWAY", "SERVER", "NONE")
}

// SetEnum is the UnmarshalText of a type that has only some names.
func SetEnum[E ~string](target *E, text []byte, names ...E) error {
	if !slices.Contains(names, E(text)) {
		return fmt.Errorf("%.80q is not one of %v", text, names)
	}
	*target = E(text)
	return nil
}

// All lists the migration, domain and encoding rules, in that order.
func (s *RuleSet) All() []Rule {
	if s == nil {
		return nil
	}
	return slices.Concat(s.MigrationRules, s.DomainRules, s.EncodingRules)
}

// mapLists returns a copy in which fn has replaced a copy of each list.
func (s *RuleSet) mapLists(fn func([]Rule) []Rule) *RuleSet {
	if s == nil {
		return nil
	}
	mapped := *s
	for _, list := range []*[]Rule{&mapped.MigrationRules, &mapped.DomainRules, &mapped.EncodingRules} {
		if *list = fn(slices.Clone(*list)); len(*list) == 0 {
			*list = nil
		}
	}
	return &mapped
}

// Canonical fills in the rules' defaults and sorts their tags.
func (s *RuleSet) Canonical() *RuleSet {
	return s.mapLists(func(rules []Rule) []Rule {
		for i := range rules {
			r := &rules[i]
			r.Kind, r.Mode, r.Tags = cmp.Or(r.Kind, "TRANSFORM"), cmp.Or(r.Mode, "WRITEREAD"), sortedSet(r.Tags)
			if len(r.Params) == 0 {
				r.Params = nil
			}
		}
		return rules
	})
}

// Equal compares rule sets by their meaning.
func (s *RuleSet) Equal(other *RuleSet) bool {
	return reflect.DeepEqual(s.Canonical(), other.Canonical())
}

// Merge lays another rule set over this: in each list, its rules replace those
// of the same name and come last.
func (s *RuleSet) Merge(over *RuleSet) *RuleSet {
	switch {
	case s == nil:
		return over
	case over == nil:
		return s
	}
	merge := func(under, over []Rule) []Rule {
		names := make([]string, len(over))
		for i, r := range over {
			names[i] = r.Name
		}
		return append(without(slices.Clone(under), names), over...)
	}
	return &RuleSet{
		MigrationRules: merge(s.MigrationRules, over.MigrationRules),
		DomainRules:    merge(s.DomainRules, over.DomainRules),
		EncodingRules:  merge(s.EncodingRules, over.EncodingRules),
		EnableAt:       cmp.Or(over.EnableAt, s.EnableAt),
	}
}

// Without drops the rules with the given names.
func (s *RuleSet) Without(names []string) *RuleSet {
	return s.mapLists(func(rules []Rule) []Rule { return without(rules, names) })
}

func without(rules []Rule, names []string) []Rule {
	dropped := make(map[string]bool, len(names))
	for _, name := range names {
		dropped[name] = true
	}
	return slices.DeleteFunc(rules, func(r Rule) bool { return dropped[r.Name] })
}

// Validate gives [errcode.InvalidRuleSet] for the first faulty rule.
func (s *RuleSet) Validate() error {
	seen := map[string]bool{}
	for i, r := range s.Canonical().All() {
		modes := messageModes
		if i < len(s.MigrationRules) {
			modes = migrationModes
		}
		var fault string
		switch {
		case !ValidName(r.Name):
			fault = "needs a name of " + NameRule
		case seen[r.Name]:
			fault = "occurs twice; give each rule its own name"
		case r.Type == "":
			fault = `needs a "type", such as "CEL"`
		case !slices.Contains(modes, r.Mode):
			fault = fmt.Sprintf("has the mode %s, but its list takes one of %v", r.Mode, modes)
		case strings.Contains(r.OnSuccess+r.OnFailure, ",") && r.Mode != "WRITEREAD" && r.Mode != "UPDOWN":
			fault = "lists two actions, which needs the mode WRITEREAD or UPDOWN"
		}
		if fault != "" {
			return errcode.InvalidRuleSet.Errorf("The rule %.80q %s.", r.Name, fault)
		}
		seen[r.Name] = true
	}
	return nil
}

// NameRule says in words what [ValidName] takes.
const NameRule = "1 to 256 letters, digits, '_' or '-' that starts with a letter or '_'"

// ValidName reports whether a text may name a rule or an encryption key.
func ValidName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return (unicode.IsLetter(first) || first == '_') && utf8.RuneCountInString(name) <= 256 &&
		!strings.ContainsFunc(name, func(r rune) bool { return !nameRune(r) })
}

func nameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

// WithKeyDefaults derives the KEK's name and the KMS's type for the domain
// rules that give only a KMS key id.
func (s *RuleSet) WithKeyDefaults() *RuleSet {
	if s == nil {
		return nil
	}
	completed := *s
	completed.DomainRules = slices.Clone(s.DomainRules)
	for i, r := range s.DomainRules {
		id, ok := r.Params["encrypt.kms.key.id"]
		if !ok {
			continue
		}
		bare, amazon := strings.CutPrefix(id, "arn:")
		params := Properties{"encrypt.kek.name": strings.Map(func(r rune) rune {
			if nameRune(r) {
				return r
			}
			return '-'
		}, bare)}
		if amazon {
			params["encrypt.kms.type"] = "aws-kms"
		}
		maps.Copy(params, r.Params)
		completed.DomainRules[i].Params = params
	}
	return &completed
}
