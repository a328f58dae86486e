package registry

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// maxQuotedSchema is how many characters of the old schema a message quotes.
const maxQuotedSchema = 10240

// Refusal is the error for a schema whose verdict is not compatible.
type Refusal struct {
	Subject Subject
	*check.Verdict
	// Explanation holds further entries, to follow the verdict's messages.
	Explanation []string
}

// Error names the subject and lists the verdict's messages.
func (r *Refusal) Error() string {
	return fmt.Sprintf("The schema is incompatible with an earlier version of %s: [%s]",
		Describe(r.Subject), strings.Join(append(Messages(r.Verdict), r.Explanation...), ", "))
}

// Unwrap is the code.
func (r *Refusal) Unwrap() error { return errcode.Incompatible }

// Messages renders a verdict in the layout that tools expect of Confluent: one
// entry for each finding, then the old version, then the settings.
func Messages(v *check.Verdict) []string {
	messages := []string{}
	for _, f := range v.Objections {
		messages = append(messages, Untokenized(f.Message))
	}
	for _, f := range v.Findings {
		if f.ErrorType == "" {
			messages = append(messages, f.Message)
			continue
		}
		entry := fmt.Sprintf("{errorType:'%s', description:'%s', additionalInfo:'%s'}", f.ErrorType, f.Message, f.Detail)
		messages = append(messages, entry)
	}
	for _, old := range v.History.Versions {
		if quotesOld(v) && old.Number == v.Findings[0].Version {
			messages = append(messages,
				fmt.Sprintf("{oldSchemaVersion: %d}", old.Number),
				fmt.Sprintf("{oldSchema: '%.*s'}", maxQuotedSchema, old.Schema.Text()))
		}
	}
	if len(messages) == 0 {
		return messages
	}
	validateFields := model.Or(v.Config.ValidateFields, false)
	return append(messages, fmt.Sprintf("{validateFields: '%t', compatibility: '%s'}", validateFields, v.Config.Level))
}

// quotesOld reports whether the messages include the old version. Confluent leaves
// it out if the last direction that the level tries (backward, for FULL) passed,
// and we keep that oddity.
func quotesOld(v *check.Verdict) bool {
	if len(v.Findings) == 0 {
		return false
	}
	last := v.Findings[len(v.Findings)-1]
	directions := v.Config.Level.Directions()
	return last.ErrorType == "" || last.Direction == directions[len(directions)-1]
}

// Untokenized escapes the word errorType in free text. Tools find Confluent's entries
// by that word, and must not take a user's text for one. Inside JSON the escaped
// word means the same.
func Untokenized(text string) string {
	return strings.ReplaceAll(text, "errorType", `error\u0054ype`)
}
