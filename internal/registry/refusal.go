package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Refusal is the error for a schema whose verdict is not compatible. An API that
// has a layout of its own for the verdict finds it with errors.As.
type Refusal struct {
	Subject Subject
	*check.Verdict
	// Causes and WaysOut hold what the caller was told about the findings and what to do,
	// if the refusal was explained.
	Causes, WaysOut []string
}

// Error names the subject, and gives the message of each objection and finding.
func (r *Refusal) Error() string {
	var reasons []string
	for _, finding := range slices.Concat(r.Objections, r.Findings) {
		reasons = append(reasons, finding.Message)
	}
	return fmt.Sprintf("The schema is incompatible with an earlier version of %s: %s",
		Describe(r.Subject), strings.Join(reasons, "; "))
}

// Unwrap is the code.
func (r *Refusal) Unwrap() error { return errcode.Incompatible }
