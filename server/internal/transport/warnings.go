package transport

import (
	"fmt"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// MaxWarnings is how many warnings one call of [Request.Warn] sends, since clients and proxies bound the headers.
const MaxWarnings = 5

// Warn adds an [api.WarningHeader] with the id and the message of each of the first warnings. The last counts the rest.
func (r *Request) Warn(warnings ...compat.Warning) {
	for i, w := range warnings[:min(len(warnings), MaxWarnings)] {
		if more := len(warnings) - MaxWarnings; more > 0 && i == MaxWarnings-1 {
			w.Message += fmt.Sprintf(" (and %s)", phrase.Count(more, "more warning"))
		}
		r.AddHeader(api.WarningHeader, w.ID+" "+strconv.QuoteToASCII(w.Message))
	}
}
