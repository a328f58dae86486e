package rulecheck

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// Parse reads a rule set in JSON, bare or under the key "ruleSet". It refuses an
// unknown key, since rules that were passed over would seem to have passed.
func Parse(text string) (*model.RuleSet, error) {
	var file struct {
		model.RuleSet
		Wrapped *model.RuleSet `json:"ruleSet"`
	}
	if err := json.Unmarshal([]byte(text), &file, json.RejectUnknownMembers(true)); err != nil {
		if fault, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
			err = fmt.Errorf("the key %.80q is unknown", fault.JSONPointer.LastToken())
		}
		return nil, fmt.Errorf(`not a rule set: %w; write it like {"domainRules": [{"name": "r", "type": "CEL", "expr": "true"}]}`, err)
	}
	rules := file.RuleSet.Merge(file.Wrapped)
	return rules, rules.Validate()
}
