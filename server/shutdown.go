package server

import (
	"context"
	"net/http"
	"sync"
)

// shutdowns tells requests that wait when their HTTP server starts to shut down,
// which would otherwise wait for them in turn.
type shutdowns struct {
	mu      sync.Mutex
	serving map[*http.Server]context.Context
}

// of ends when the server that took a request shuts down.
func (s *shutdowns) of(request context.Context) context.Context {
	web, ok := request.Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return request
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.serving == nil {
		s.serving = map[*http.Server]context.Context{}
	}
	if s.serving[web] == nil {
		serving, stop := context.WithCancel(context.Background())
		web.RegisterOnShutdown(stop)
		s.serving[web] = serving
	}
	return s.serving[web]
}
