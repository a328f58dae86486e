package confluent

import (
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// maxQuotedSchema is how many characters of the old schema a message quotes.
const maxQuotedSchema = 10240

// incompatibleError is a refusal with its message in Confluent's layout.
type incompatibleError struct {
	refusal *registry.Refusal
	// explanation holds entries of our own, which follow Confluent's.
	explanation []string
}

// Error starts with the first cause, because logs and consoles often cut a long message.
func (e *incompatibleError) Error() string {
	lead := ""
	if len(e.refusal.Causes) > 0 {
		lead = oneLine(e.refusal.Causes[0]) + " "
	}
	entries := append(messages(e.refusal.Verdict), e.explanation...)
	return fmt.Sprintf("%sThe schema is incompatible with an earlier version of %s: [%s]",
		lead, registry.Describe(e.refusal.Subject), strings.Join(entries, ", "))
}

func (e *incompatibleError) Unwrap() error { return e.refusal }

// writeSchema is [transport.Write] for a write that may register a schema. It
// gives a refusal Confluent's layout, followed by our explanation.
func writeSchema[A any](r *transport.Request, action string, fn func(*registry.Tx) (A, error)) (A, error) {
	answer, err := transport.Write(r, action, fn)
	refusal, ok := errors.AsType[*registry.Refusal](err)
	if !ok {
		return answer, err
	}
	incompatible := &incompatibleError{refusal: refusal}
	// The explanation quotes old versions, so it is only for a caller who may read
	// them. It is made here, after the write, so that it holds up no other.
	if r.Caller().Allows(registry.Read, refusal.Subject) {
		report, entries := explain(r, refusal.Verdict)
		refusal.Causes = causes(report)
		refusal.WaysOut = waysOut(report)
		incompatible.explanation = entries
	}
	return answer, incompatible
}

// dryRun tries a write and saves nothing. It gives a refusal Confluent's layout.
func dryRun(r *transport.Request, fn func(*registry.Tx) error) error {
	_, err := r.Registry().DryRun(r.Context(), fn)
	if refusal, ok := errors.AsType[*registry.Refusal](err); ok {
		return &incompatibleError{refusal: refusal}
	}
	return err
}

// messages renders a verdict in the layout that tools expect of Confluent: one
// entry for each finding, then the old version, then the settings.
func messages(v *check.Verdict) []string {
	entries := []string{}
	for _, objection := range v.Objections {
		entries = append(entries, escapeErrorType(objection.Message))
	}
	for _, finding := range v.Findings {
		entries = append(entries, findingEntry(finding))
	}
	if quotesOldVersion(v) {
		entries = append(entries, oldVersionEntries(v)...)
	}
	if len(entries) == 0 {
		return entries
	}
	validateFields := model.Or(v.Config.ValidateFields, false)
	return append(entries, fmt.Sprintf("{validateFields: '%t', compatibility: '%s'}", validateFields, v.Config.Level))
}

func findingEntry(f compat.Finding) string {
	if f.ErrorType == "" {
		return f.Message
	}
	return fmt.Sprintf("{errorType:'%s', description:'%s', additionalInfo:'%s'}", f.ErrorType, f.Message, f.Detail)
}

// oldVersionEntries quotes the version that the first finding is about.
func oldVersionEntries(v *check.Verdict) []string {
	for _, old := range v.History.Versions {
		if old.Number == v.Findings[0].Version {
			return []string{
				fmt.Sprintf("{oldSchemaVersion: %d}", old.Number),
				fmt.Sprintf("{oldSchema: '%.*s'}", maxQuotedSchema, old.Schema.Text()),
			}
		}
	}
	return nil
}

// quotesOldVersion keeps an oddity of Confluent's layout: the old version is left
// out where the last direction that the level tries, backward for FULL, has passed.
// TestMessagesLeaveOutTheOldVersionWhereFullFailsOnlyForward pins it.
func quotesOldVersion(v *check.Verdict) bool {
	if len(v.Findings) == 0 {
		return false
	}
	last := v.Findings[len(v.Findings)-1]
	directions := v.Config.Level.Directions()
	return last.ErrorType == "" || last.Direction == directions[len(directions)-1]
}

// escapeErrorType keeps prose from passing for one of Confluent's entries, which
// tools find by the word errorType. The escape means the same inside JSON.
func escapeErrorType(text string) string {
	return strings.ReplaceAll(text, "errorType", `error\u0054ype`)
}
