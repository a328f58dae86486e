package client

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// maxRedirects is as many as net/http follows by default.
const maxRedirects = 10

// redirectError is a redirect that was not followed.
type redirectError struct {
	from, to *url.URL
	reason   string
}

func (e *redirectError) Error() string {
	// The query is left out, since a login page's often holds a secret.
	to := url.URL{Scheme: e.to.Scheme, Host: e.to.Host, Path: e.to.Path}
	return fmt.Sprintf("%s://%s answered with a redirect to %.300s, which was not followed because %s; "+
		"if that is the right address, give it as the URL", e.from.Scheme, e.from.Host, to.String(), e.reason)
}

// checkRedirect makes an [http.Client.CheckRedirect]. Left to itself, net/http repeats a write
// as a GET after a 301, 302 or 303, and passes a login on to other ports and to subdomains.
func checkRedirect(hasLogin bool) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, earlier []*http.Request) error {
		first := earlier[0]
		refusal := &redirectError{from: first.URL, to: next.URL}
		switch {
		case next.Method != first.Method:
			refusal.reason = "it would drop what the command sends"
		case hasLogin && !sameServer(first.URL, next.URL):
			refusal.reason = "it would take your credentials to another server"
		case len(earlier) >= maxRedirects:
			refusal.reason = "the redirects do not end"
		default:
			return nil
		}
		return refusal
	}
}

// sameServer reports whether a redirect stays on its host and port, or only moves from HTTP to
// HTTPS on the same host.
func sameServer(from, to *url.URL) bool {
	if from.Scheme == "http" && to.Scheme == "https" {
		return strings.EqualFold(from.Hostname(), to.Hostname())
	}
	return from.Scheme == to.Scheme && strings.EqualFold(from.Host, to.Host)
}

// hasLogin reports whether requests carry a password, a token or a client certificate.
func (o Options) hasLogin() bool {
	return o.User != "" || o.Token != "" || o.OAuth != (OAuth{}) || o.CertFile != ""
}
