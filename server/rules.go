package server

import (
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/rulecheck"
)

// warningHeader is repeated for each fault in the rules of a new version, since
// Confluent's answer has no key for one.
const (
	warningHeader  = "X-Registry-Warning"
	warningHeaders = 5
)

// warnOfRules tells the caller and the log what a registration let through.
// Call it after the write has ended.
func (r *request) warnOfRules(verdict *registry.Verdict) {
	warnings := rulecheck.Warnings(r.ctx(), verdict)
	for _, w := range warnings[:min(len(warnings), warningHeaders)] {
		r.echo.Response().Header().Add(warningHeader, w.ID+" "+strconv.QuoteToASCII(w.Message))
		r.server.log.Warn("registered a faulty rule", "subject", string(verdict.Subject), "id", w.ID, "warning", w.Message)
	}
}
