// Package ui is the web page: static files that call the two APIs from the
// browser, as whoever has logged in.
//
// Every view is the same page under its own name, and the address says all that
// it shows. The scripts are plain modules that need no build. They make elements
// and text nodes and never parse markup, and the content security policy holds
// them to that.
package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"
)

//go:embed assets
var assets embed.FS

// policy lets the page load and call only its own origin, and turn no text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes maps a file's extension to its type. Package mime is not used, because it
// reads the system's table, which may give scripts a type that browsers refuse to run.
var contentTypes = map[string]string{
	".html": "text/html",
	".js":   "text/javascript",
	".css":  "text/css",
	".svg":  "image/svg+xml",
}

// MediaTypes lists what [Serve] may answer with.
func MediaTypes() []string {
	return []string{contentTypes[".html"], contentTypes[".js"], contentTypes[".css"], contentTypes[".svg"]}
}

// Serve answers with a file, or for a name without an extension with the page. It
// reports false if there is no such file.
func Serve(w http.ResponseWriter, r *http.Request, name string) bool {
	if path.Ext(name) == "" {
		name = "index.html"
	}
	content, err := assets.ReadFile("assets/" + name)
	contentType, known := contentTypes[path.Ext(name)]
	if err != nil || !known {
		return false
	}
	header := w.Header()
	header.Set("Content-Type", contentType+"; charset=utf-8")
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
