package api

import (
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// CheckUseHeader with the value "true" asks the registry to look at who uses a subject: a delete then
// stops on a version in use, and a registration warns of them. It is no parameter, because other
// registries and the first release must ignore it.
const CheckUseHeader = "X-Registry-Check-Use"

// WarningHeader is repeated for each warning about a write, because Confluent's answer
// has no key for one. Its value is the warning's id, a space, and its message in Go's quotes.
const WarningHeader = "X-Registry-Warning"

// advice is the sentence that ends the message of an error with a remedy. Confluent's error
// envelope has no key for a remedy, so the commands recognize it by this sentence. Rewording
// one would make them show a released server's advice untranslated.
var advice = map[errcode.Remedy]string{
	errcode.ListSubjects:        "GET /subjects lists those that exist.",
	errcode.ListPolicies:        "GET /ext/v1/policies lists those that are.",
	errcode.ListChanges:         "GET /ext/v1/changes lists them.",
	errcode.SeeDeletedVersions:  "Add ?deleted=true to see them.",
	errcode.SeeDeletedKey:       "Add ?deleted=true if it may be soft-deleted.",
	errcode.SeeEffectiveSetting: "Add ?defaultToGlobal=true for the one in force.",
	errcode.DeletePermanently:   "Add ?permanent=true to erase it.",
	errcode.RemoveAnyway:        "Leave out the " + CheckUseHeader + " header to go ahead.",
	errcode.ForceImport:         "Delete it, or add ?force=true.",
}

// Message is an error's message for an HTTP client, which ends with the advice for its remedy.
func Message(err error) string {
	if sentence, ok := advice[errcode.RemedyOf(err)]; ok {
		return err.Error() + " " + sentence
	}
	return err.Error()
}

// CutAdvice undoes [Message]. The remedy is 0 if the message names none.
func CutAdvice(message string) (cause string, remedy errcode.Remedy) {
	for remedy, sentence := range advice {
		if cause, found := strings.CutSuffix(message, " "+sentence); found {
			return cause, remedy
		}
	}
	return message, 0
}
