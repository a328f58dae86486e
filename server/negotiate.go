package server

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
)

// offered lists the content types of answers, the preferred one first.
var offered = [...]string{api.MediaType, "application/vnd.schemaregistry+json", "application/json"}

// negotiate picks the offered type that an Accept header likes best. If it
// likes none, it reports false with the preferred type.
func negotiate(accept []string) (string, bool) {
	header := strings.Join(accept, ",")
	if header == "" || header == "*/*" || header == offered[0] {
		return offered[0], true
	}
	best, bestQuality := offered[0], 0.0
	for _, offer := range offered {
		if q := quality(header, offer); q > bestQuality {
			best, bestQuality = offer, q
		}
	}
	return best, bestQuality > 0
}

// quality is the q of the most specific range that covers a type.
func quality(header, offer string) float64 {
	ranges := [...]string{"*", "*/*", "application/*", offer} // Old JDKs send a bare star.
	q, specificity := 0.0, -1
	for entry := range strings.SplitSeq(header, ",") {
		name, parameters, _ := strings.Cut(entry, ";")
		rank := slices.Index(ranges[:], strings.ToLower(strings.TrimSpace(name)))
		if rank <= specificity {
			continue
		}
		q, specificity = 1, rank
		for parameter := range strings.SplitSeq(parameters, ";") {
			if text, ok := strings.CutPrefix(strings.ToLower(strings.TrimSpace(parameter)), "q="); ok {
				q, _ = strconv.ParseFloat(text, 64)
			}
		}
	}
	return q
}

// readable reports whether a body of some Content-Type is read as JSON.
func readable(contentType string) bool {
	name, _, _ := strings.Cut(contentType, ";")
	name = strings.ToLower(strings.TrimSpace(name))
	return name == "" || name == "application/octet-stream" || slices.Contains(offered[:], name)
}
