//go:build pprof

package main

import (
	"log/slog"
	"net/http"
	_ "net/http/pprof" // Adds its routes to the default mux.
)

// A build with the pprof tag serves profiles on loopback. Releases leave it out.
func init() {
	go func() { slog.Warn("profiles are not served", "error", http.ListenAndServe("127.0.0.1:6060", nil)) }()
}
