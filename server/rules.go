package server

import (
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// warningHeader is repeated for each fault in the rules of a new version, since
// Confluent's answer has no key for one.
const (
	warningHeader  = "X-Registry-Warning"
	warningHeaders = 5
)

// warnOfRules tells the caller and the log what a registration let through.
// Call it after the write has ended.
func (r *request) warnOfRules(subject registry.Subject, verdict *check.Verdict) {
	warnings := cel.Warnings(r.ctx(), verdict.RuleSet, verdict.Sent, verdict.History)
	for _, w := range warnings[:min(len(warnings), warningHeaders)] {
		r.echo.Response().Header().Add(warningHeader, w.ID+" "+strconv.QuoteToASCII(w.Message))
		r.server.log.Warn("registered a faulty rule", "subject", string(subject), "id", w.ID, "warning", w.Message)
	}
}
