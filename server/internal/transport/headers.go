package transport

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"
)

// FixedHeaders are the operator's headers for every answer.
type FixedHeaders struct{ header http.Header }

// framingHeaders describe one answer's body or connection, so no value is right for all answers.
var framingHeaders = []string{"Connection", "Content-Encoding", "Content-Length", "Content-Type", "Transfer-Encoding"}

// NewFixedHeaders checks the headers and copies them.
func NewFixedHeaders(header http.Header) (FixedHeaders, error) {
	fixed := FixedHeaders{header: http.Header{}}
	for name, values := range header {
		name := http.CanonicalHeaderKey(name)
		badValue := slices.ContainsFunc(values, func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) })
		switch {
		case !httpguts.ValidHeaderFieldName(name) || badValue:
			return FixedHeaders{}, fmt.Errorf("the response header %.80q is malformed; write it like 'Cache-Control: no-store'", name)
		case slices.Contains(framingHeaders, name):
			return FixedHeaders{}, fmt.Errorf("the response header %s differs from answer to answer; leave it out", name)
		}
		// All answers share the slice. Without spare capacity, one that adds a value copies it.
		fixed.header[name] = slices.Clip(slices.Concat(fixed.header[name], values))
	}
	return fixed, nil
}

func (fixed FixedHeaders) addTo(answer http.Header) { maps.Copy(answer, fixed.header) }
