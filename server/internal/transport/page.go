package transport

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// pageHeader is sent by the registry's own page. It holds the registry's URL as the browser has it.
	pageHeader = "X-Registry-Page"
	// shownUserHeader has the percent-encoded name of the user whom the page shows as signed in.
	shownUserHeader = "X-Registry-User"
)

// page is the registry's own web page, as the sender of a request. Only it is given cookies,
// and only from it do they count.
type page struct {
	request *http.Request
	// registry is where the browser finds the registry. Behind a proxy, the request itself tells
	// neither the scheme nor the path. A false value spoils only the sender's own cookies.
	registry *url.URL
}

// pageOf returns nil unless a request is from the page. A form, a link or an image of another
// site cannot send the header. Its scripts can if CORS lets them, so the origin is checked too.
func pageOf(request *http.Request) *page {
	address := firstValue(request.Header[pageHeader])
	if address == "" {
		return nil
	}
	registry, err := url.Parse(address)
	fitsCookie := !strings.Contains(address, ";")
	if err != nil || !fitsCookie || registry.Host == "" || !strings.HasSuffix(registry.Path, "/") {
		return nil
	}
	// The check lets every read pass, so it is shown a write.
	asWrite := &http.Request{Method: http.MethodPost, Host: request.Host, URL: request.URL, Header: request.Header}
	if sameOrigin.Check(asWrite) != nil {
		return nil
	}
	return &page{request: request, registry: registry}
}

// IsFromPage reports whether a request is from the registry's own web page.
func IsFromPage(request *http.Request) bool { return pageOf(request) != nil }

// showsAnother reports whether the page takes someone else to be signed in, as it does
// after a switch in another tab. Nothing may then be done in the caller's name.
func (p *page) showsAnother(caller string) bool {
	shown := unescape(p.request.Header.Get(shownUserHeader))
	return shown != "" && shown != caller
}

// cookieKind is the part of a cookie's name that says what it holds.
type cookieKind string

const (
	sessionCookie cookieKind = "session"
	flowCookie    cookieKind = "sso"
)

// cookie describes a cookie, without its value.
func (p *page) cookie(kind cookieKind) *http.Cookie {
	path := p.registry.EscapedPath()
	secure := p.registry.Scheme == "https"
	// These prefixes have the browser refuse such a cookie from a sibling host or over plain HTTP.
	prefix := ""
	switch {
	case secure && path == "/":
		prefix = "__Host-"
	case secure:
		prefix = "__Secure-"
	}
	// Browsers share cookies among the ports of a host, so each registry has names of its own.
	place := sha256.Sum256([]byte(p.registry.Host + path))
	name := fmt.Sprintf("%sregistry-%s-%.4x", prefix, kind, place)
	// Strict suits single sign-on too, since a provider sends people back to a static file.
	return &http.Cookie{Name: name, Path: path, Secure: secure, HttpOnly: true, SameSite: http.SameSiteStrictMode}
}

// read is the value of a cookie, or empty.
func (p *page) read(kind cookieKind) string {
	sent, err := p.request.Cookie(p.cookie(kind).Name)
	if err != nil {
		return ""
	}
	return sent.Value
}

func (p *page) keep(w http.ResponseWriter, kind cookieKind, value string, lifetime time.Duration) {
	cookie := p.cookie(kind)
	cookie.Value = value
	cookie.MaxAge = int(lifetime.Seconds())
	http.SetCookie(w, cookie)
}

func (p *page) forget(w http.ResponseWriter, kind cookieKind) { p.keep(w, kind, "", -time.Second) }
