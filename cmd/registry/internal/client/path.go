package client

import (
	"net/url"
	"strings"
)

// Path joins segments into a path. It escapes each, so a subject may hold any character.
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		escaped := url.PathEscape(segment)
		if segment == "." || segment == ".." { // A proxy would resolve these as directories.
			escaped = strings.Repeat("%2E", len(segment))
		}
		path.WriteString("/" + escaped)
	}
	return path.String()
}

// extPath is [Path] for the routes that only our registry has.
func extPath(segments ...string) string { return "/ext/v1" + Path(segments...) }

// query is the parameters of a request. One with an empty value is not sent.
type query map[string]string

// encode returns the text to append to a path: nothing, or "?" and the parameters.
func (q query) encode() string {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
}

// ifTrue is the value of a boolean parameter that is sent only when it is set.
func ifTrue(set bool) string {
	if set {
		return "true"
	}
	return ""
}
