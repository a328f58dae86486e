package model

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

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

// All lists the migration, domain and encoding rules, in that order.
func (s *RuleSet) All() []Rule {
	if s == nil {
		return nil
	}
	return slices.Concat(s.MigrationRules, s.DomainRules, s.EncodingRules)
}

// mapLists returns a copy of the rule set with each list replaced by fn's result.
// fn gets a copy of the list, which it may change.
func (s *RuleSet) mapLists(fn func([]Rule) []Rule) *RuleSet {
	if s == nil {
		return nil
	}
	mapped := *s
	for _, list := range []*[]Rule{&mapped.MigrationRules, &mapped.DomainRules, &mapped.EncodingRules} {
		*list = fn(slices.Clone(*list))
		if len(*list) == 0 {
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
			r.Kind = cmp.Or(r.Kind, "TRANSFORM")
			r.Mode = cmp.Or(r.Mode, "WRITEREAD")
			r.Tags = sortedSet(r.Tags)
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

// without removes the named rules from a list, in place.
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
		twoActions := strings.Contains(r.OnSuccess+r.OnFailure, ",")
		runsBothWays := r.Mode == "WRITEREAD" || r.Mode == "UPDOWN"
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
		case twoActions && !runsBothWays:
			fault = "lists two actions, which needs the mode WRITEREAD or UPDOWN"
		}
		if fault != "" {
			return errcode.InvalidRuleSet.Errorf("The rule %.80q %s.", r.Name, fault)
		}
		seen[r.Name] = true
	}
	return nil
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
		id, isAWS := strings.CutPrefix(id, "arn:")
		params := Properties{"encrypt.kek.name": toName(id)}
		if isAWS {
			params["encrypt.kms.type"] = "aws-kms"
		}
		maps.Copy(params, r.Params) // What the rule states wins over the defaults.
		completed.DomainRules[i].Params = params
	}
	return &completed
}
