package transport

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

// Uses has each client that gets this answer counted as a user of a version, also when the
// answer comes from the cache. A refusal and a look at the past count for nothing.
func (r *Request) Uses(use usage.Use) {
	if r.asOf == "" {
		r.extras.use = use
	}
}

// markUsage counts a request for its client. It is on the path of every cached read, and allocates nothing.
func (r *Request) markUsage(use usage.Use) {
	request := r.HTTP()
	from := usage.Origin{Kind: usage.Address, Address: clientAddress(request), UserAgent: firstValue(request.Header["User-Agent"])}
	if from.UserAgent == api.OwnUserAgent || request.Header[pageHeader] != nil {
		return
	}
	x := exchangeOf(r.echo)
	// There is room for the longest name and its colon, in whole groups of three bytes as base64 has them.
	var space [usage.MaxNameBytes/3*3 + 3]byte
	name := space[:copy(space[:], x.user)]
	if len(name) > 0 {
		from.Kind = usage.Login
	} else {
		name = basicUser(space[:], firstValue(request.Header["Authorization"]))
		if len(name) > 0 {
			from.Kind = usage.Unverified
		}
	}
	r.transport.config.Usage.Mark(use, name, from, x.started)
}

// firstValue is [http.Header.Get] without the cost of making the name canonical.
func firstValue(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// basicUser decodes the user of Basic credentials into some space, where [http.Request.BasicAuth]
// would allocate. Credentials without a colon there have no user, since all of them may be a secret.
func basicUser(space []byte, authorization string) []byte {
	scheme, encoded, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return nil
	}
	encoded = encoded[:min(len(encoded), len(space)/3*4)]
	n, err := base64.StdEncoding.Decode(space, []byte(encoded))
	user, _, hasColon := bytes.Cut(space[:n], []byte(":"))
	if err != nil || !hasColon {
		return nil
	}
	return user
}
