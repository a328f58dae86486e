package transport

import (
	"net/http"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
)

// Route is one method on one path. The router, the OpenAPI description and the
// tests of access are all built from the same list of routes.
//
// Start one with [Get], [Post], [Put] or [Delete], and refine it with its methods.
type Route struct {
	Method string
	// Path has its parameters in braces, as OpenAPI spells them.
	Path    string
	Summary string
	Handler
	// Params lists the query parameters that the route takes.
	Params []Param
	// Status is that of an answer with a body.
	Status int
	// StreamedTypes lists the content types of an answer that the handler sends itself.
	StreamedTypes []string
	IsCached      bool
	IsPublic      bool

	// openTo, unless it is nil, picks the requests that need no login.
	openTo  func(*http.Request) bool
	dialect Dialect
	// turns has a value for each answer that is being made. It is nil unless the route is bulky.
	turns chan struct{}
}

func newRoute(method, path, summary string, handler Handler) Route {
	return Route{Method: method, Path: path, Summary: summary, Handler: handler, Status: http.StatusOK}
}

// Get starts a route for GET and HEAD.
func Get(path, summary string, handler Handler) Route {
	return newRoute(http.MethodGet, path, summary, handler)
}

// Post starts a route for POST.
func Post(path, summary string, handler Handler) Route {
	return newRoute(http.MethodPost, path, summary, handler)
}

// Put starts a route for PUT.
func Put(path, summary string, handler Handler) Route {
	return newRoute(http.MethodPut, path, summary, handler)
}

// Delete starts a route for DELETE.
func Delete(path, summary string, handler Handler) Route {
	return newRoute(http.MethodDelete, path, summary, handler)
}

// With adds query parameters.
func (route Route) With(params ...Param) Route {
	route.Params = slices.Concat(route.Params, params)
	return route
}

// Answering replaces the status 200.
func (route Route) Answering(status int) Route {
	route.Status = status
	return route
}

// Streaming says that the handler sends its answer itself, as one of some content
// types and whatever the Accept header says.
func (route Route) Streaming(contentTypes ...string) Route {
	route.StreamedTypes = contentTypes
	return route
}

// Cached has the route's answers and refusals kept until a change writes something that
// the handler read. They must depend on nothing but the URL, the body, the caller and
// the views that are opened with [Request.Context].
func (route Route) Cached() Route {
	route.IsCached = true
	return route
}

// CheckingUse lets a request ask with [api.CheckUseHeader] for a look at who uses a subject.
func (route Route) CheckingUse() Route {
	serve := route.serve
	route.serve = func(r *Request) ([]byte, error) {
		if !strings.EqualFold(r.HTTP().Header.Get(api.CheckUseHeader), "true") {
			return serve(r)
		}
		var useCheck *registry.UseCheck
		r.ctx, useCheck = registry.WithUseCheck(r.ctx)
		answer, err := serve(r)
		if err == nil {
			var warnings []compat.Warning
			for _, sentence := range useCheck.Unchecked() {
				warnings = append(warnings, compat.Warning{ID: readers.Unchecked.ID, Message: sentence})
			}
			r.Warn(warnings...)
		}
		return answer, err
	}
	return route
}

// Public frees a route from the login and from the limit on the rate.
func (route Route) Public() Route {
	route.IsPublic = true
	return route
}

// OpenTo frees some requests from the login, so that a person can reach the sign-in form.
// Any client can make such a request, so the handler must not read or write the registry for it.
func (route Route) OpenTo(picks func(*http.Request) bool) Route {
	route.openTo = picks
	return route
}

// OnError has fn told of each error of the route's handler, before it is sent.
func (route Route) OnError(fn func(*Request, error)) Route {
	serve := route.serve
	route.serve = func(r *Request) ([]byte, error) {
		answer, err := serve(r)
		if err != nil {
			fn(r, err)
		}
		return answer, err
	}
	return route
}

// ParamNames lists the names of the route's query parameters.
func (route Route) ParamNames() []string {
	names := make([]string, len(route.Params))
	for i, param := range route.Params {
		names[i], _ = param.Describe()
	}
	return names
}
