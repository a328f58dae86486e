package transport

import (
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/rs/cors"
	"golang.org/x/net/http/httpguts"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const anyOrigin = "*"

// CORS lists the origins whose pages may call the registry, and what they may send.
type CORS struct {
	Origins []string
	Methods []string
	Headers []string
}

// allowedOrigins decides what a web page of another origin may do. With the zero value it
// may only read, and does not get to see the answer.
type allowedOrigins struct {
	cors    *cors.Cors // nil if no origin is allowed
	methods []string
}

var (
	originPattern = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://[^/\s?#@]+$`)
	// sameOrigin tells a write by a page of another origin from all other requests.
	sameOrigin http.CrossOriginProtection
)

func parseOrigins(config CORS) (allowedOrigins, error) {
	origins := cleanList(config.Origins, func(origin string) string { return strings.ToLower(strings.TrimSuffix(origin, "/")) })
	if len(origins) == 0 {
		return allowedOrigins{}, nil
	}
	for _, origin := range origins {
		wellFormed := originPattern.MatchString(origin) && strings.Count(origin, "*") <= 1
		if origin != anyOrigin && !wellFormed {
			return allowedOrigins{}, fmt.Errorf(
				"the CORS origin %.80q is no origin; give one such as https://ui.example.com or http://localhost:*, or * for any", origin)
		}
	}
	methods := cleanList(config.Methods, strings.ToUpper)
	switch {
	case len(methods) == 0:
		methods = []string{http.MethodGet, http.MethodHead, http.MethodPost}
	case slices.Contains(methods, "*"):
		methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete}
	}
	headers := cleanList(config.Headers, http.CanonicalHeaderKey)
	if len(headers) == 0 {
		headers = []string{"Accept", "Authorization", "Content-Type", "Origin", "X-Requested-With"}
	}
	for _, name := range slices.Concat(methods, headers) {
		if !httpguts.ValidHeaderFieldName(name) {
			return allowedOrigins{}, fmt.Errorf("%.80q is no method or header for CORS; separate their names with commas", name)
		}
	}
	options := cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: methods,
		AllowedHeaders: headers,
		// Only a named origin may use a login that the browser has stored.
		AllowCredentials: !slices.Contains(origins, anyOrigin),
	}
	return allowedOrigins{cors: cors.New(options), methods: methods}, nil
}

// cleanList trims each entry, spells it with spell, and drops the empty ones.
func cleanList(entries []string, spell func(string) string) []string {
	var cleaned []string
	for _, entry := range entries {
		if entry := strings.TrimSpace(entry); entry != "" {
			cleaned = append(cleaned, spell(entry))
		}
	}
	return cleaned
}

// around answers preflight requests, and adds the CORS headers to the answers of next.
func (allowed allowedOrigins) around(next http.Handler) http.Handler {
	if allowed.cors == nil {
		return next
	}
	return allowed.cors.Handler(next)
}

// check refuses a write by a page of another origin, unless its origin and method are allowed.
func (allowed allowedOrigins) check(request *http.Request) error {
	switch {
	case sameOrigin.Check(request) == nil:
		return nil
	case allowed.cors == nil || !allowed.cors.OriginAllowed(request):
		return errcode.Forbidden.Errorf("A page of another origin may only read from the registry. " +
			"Call it from a server, use its own page, or start the registry with that origin in --cors-origins.")
	case !slices.Contains(allowed.methods, request.Method):
		return errcode.Forbidden.Errorf(
			"A page of another origin may not use %s. Start the registry with that method in --cors-methods.", request.Method)
	case !needsPreflight(request):
		return errcode.Forbidden.Errorf("A page of another origin must send its POST with the Content-Type application/json.")
	default:
		return nil
	}
}

// needsPreflight reports whether a browser asks before it sends such a write. It sends
// a form without asking, and with the user's stored login, whatever CORS allows.
func needsPreflight(request *http.Request) bool {
	mediaType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	return request.Method != http.MethodPost || strings.HasSuffix(mediaType, "json")
}
