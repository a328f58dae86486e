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
// unknown key, since rules under a misspelled key would go unchecked and seem fine.
func Parse(text string) (*model.RuleSet, error) {
	var file struct {
		model.RuleSet
		Wrapped *model.RuleSet `json:"ruleSet"`
	}
	if err := json.Unmarshal([]byte(text), &file, json.RejectUnknownMembers(true)); err != nil {
		const example = `{"domainRules": [{"name": "r", "type": "CEL", "expr": "true"}]}`
		return nil, fmt.Errorf("not a rule set: %s; write it like %s", reword(err, text), example)
	}
	rules := file.RuleSet.Merge(file.Wrapped)
	return rules, rules.Validate()
}

// reword describes a JSON error by the lines and keys of the text, not by our Go types.
func reword(err error, text string) string {
	lineAt := func(offset int64) int {
		return 1 + strings.Count(text[:min(int(offset), len(text))], "\n")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("line %d: %v", lineAt(syntax.ByteOffset), syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	line := lineAt(semantic.ByteOffset)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("line %d: the key %.80q is unknown", line, semantic.JSONPointer.LastToken())
	case semantic.Err != nil:
		return fmt.Sprintf("line %d: %v", line, semantic.Err)
	default:
		return fmt.Sprintf("line %d: a value is of the wrong kind", line)
	}
}
