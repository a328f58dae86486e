package transport

import (
	"context"
	"net/http"
	"sync"
)

// Shutdown returns a context that ends when the HTTP server that took the request
// starts to shut down. A handler that waits must end then, because the server
// waits for it in turn.
func (r *Request) Shutdown() context.Context {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return r.Context()
	}
	return r.transport.shutdowns.of(server)
}

// shutdowns holds one context for each HTTP server. It is not one for each
// request, because a server never forgets a function given to RegisterOnShutdown.
type shutdowns struct {
	mu      sync.Mutex
	serving map[*http.Server]context.Context
}

func (s *shutdowns) of(server *http.Server) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.serving == nil {
		s.serving = map[*http.Server]context.Context{}
	}
	if s.serving[server] == nil {
		serving, stop := context.WithCancel(context.Background())
		server.RegisterOnShutdown(stop)
		s.serving[server] = serving
	}
	return s.serving[server]
}
