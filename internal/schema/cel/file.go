package cel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
		return nil, fmt.Errorf(`not a rule set: %s; write it like {"domainRules": [{"name": "r", "type": "CEL", "expr": "true"}]}`, reword(err, text))
	}
	rules := file.RuleSet.Merge(file.Wrapped)
	return rules, rules.Validate()
}

// reword puts a fault in the file's terms, not in those of our Go types.
func reword(err error, text string) string {
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("line %d: %v", line(fault.ByteOffset), fault.Err)
	}
	switch fault, ok := errors.AsType[*json.SemanticError](err); {
	case !ok:
		return err.Error()
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("line %d: the key %.80q is unknown", line(fault.ByteOffset), fault.JSONPointer.LastToken())
	case fault.Err != nil:
		return fmt.Sprintf("line %d: %v", line(fault.ByteOffset), fault.Err)
	default:
		return fmt.Sprintf("line %d: a value is of the wrong kind", line(fault.ByteOffset))
	}
}
