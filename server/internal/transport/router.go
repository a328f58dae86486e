package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

// urlContextKey is where echo's context holds the context of a URL's prefix.
const urlContextKey = "context"

// ErrNoRoute has a handler answer as if its route did not exist.
var ErrNoRoute error = echo.ErrNotFound

// Site is what one listener serves: the routes of one API, or of several that
// share their content types.
type Site struct {
	Routes []Route
	// MediaTypes lists the content types of JSON bodies and answers, the preferred one first.
	MediaTypes []string
	// DescriptionPath is where a client that asks for an unknown route can find the known ones.
	DescriptionPath string

	// The remaining fields are for an API that is not in the style of Confluent's.

	// RouteHeader names the header that picks the route. Every request is then a POST to /, and
	// a route's path is the header's value.
	RouteHeader string
	// SignedFor names an AWS service. Where logins are needed, a signature for it is the only one.
	SignedFor string
	// RequestIDHeader is a further header for the request's id.
	RequestIDHeader string
	// EncodeError gives the status and the body for an error, which comes with its [Envelope].
	EncodeError func(err error, envelope errcode.Error) (status int, body []byte)
}

// Router is the http.Handler of a [Site].
type Router struct {
	*Transport
	site Site
	echo *echo.Echo
	// handler is echo, behind the answers to browsers' CORS requests.
	handler http.Handler
}

// echoSpelling turns /a:b/{c} into /a\:b/:c.
var echoSpelling = strings.NewReplacer(":", `\:`, "{", ":", "}", "")

// NewRouter returns the handler of a site. Every GET route also answers HEAD.
func (t *Transport) NewRouter(site Site) *Router {
	router := &Router{Transport: t, site: site, echo: echo.New()}
	router.handler = t.config.Gate.origins.around(router.echo)
	router.echo.HTTPErrorHandler = router.sendError
	if site.RouteHeader == "" {
		router.routeByPath()
	} else {
		router.routeByHeader()
	}
	return router
}

func (router *Router) routeByPath() {
	router.echo.Pre(routeOnRawPath)
	for _, route := range router.site.Routes {
		path := echoSpelling.Replace(route.Path)
		// The middleware is applied here, once. With Use, echo would allocate it for each request.
		serve := recoverPanic(func(c echo.Context) error { return router.dispatch(&route, c) })
		router.echo.Add(route.Method, path, serve)
		if route.Method == http.MethodGet {
			router.echo.Add(http.MethodHead, path, serve)
		}
	}
}

func (router *Router) routeByHeader() {
	routes := map[string]*Route{}
	for _, route := range router.site.Routes {
		routes[route.Path] = &route
	}
	router.echo.POST("/", recoverPanic(func(c echo.Context) error {
		route := routes[c.Request().Header.Get(router.site.RouteHeader)]
		if route == nil {
			return ErrNoRoute
		}
		return router.dispatch(route, c)
	}))
}

// noRoute is the error for a request that has found no route.
func (site *Site) noRoute(request *http.Request) error {
	if header := site.RouteHeader; header != "" {
		return errcode.NoRoute.Errorf(
			"There is no operation %.80q here. Send a POST to / that names one in %s.", request.Header.Get(header), header)
	}
	return errcode.NoRoute.Errorf("There is no such route. Write a '/' inside a subject as %%2F; %s lists the routes.", site.DescriptionPath)
}

// Routes lists what the router serves.
func (router *Router) Routes() []Route { return slices.Clone(router.site.Routes) }

// ServeHTTP answers one request.
func (router *Router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := newExchange(w, r, router.config.ClientTimeout)
	router.config.Headers.addTo(w.Header())
	identifyRequest(w, r)
	if header := router.site.RequestIDHeader; header != "" {
		w.Header().Set(header, w.Header().Get(requestIDHeader))
	}
	router.handler.ServeHTTP(x, r)
	router.observe(x, r)
	broken := x.broken
	x.release()
	if broken {
		panic(http.ErrAbortHandler) // This is how net/http is told not to end the answer as if it were complete.
	}
}

// recoverPanic turns a panic into an error without a code, which is logged with
// its stack and answered with 500.
var recoverPanic = middleware.RecoverWithConfig(middleware.RecoverConfig{
	StackSize:       64 << 10,
	DisableStackAll: true,
	LogErrorFunc: func(_ echo.Context, cause error, stack []byte) error {
		return fmt.Errorf("panic: %s\n%s", cause.Error(), stack)
	},
})

// routeOnRawPath has echo route on the path as it was sent, since it would
// otherwise decode some paths and not others. It also drops trailing slashes,
// and moves a /contexts/{context} prefix from the path to echo's context.
func routeOnRawPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		u := c.Request().URL
		path := u.RawPath
		if path == "" {
			path = u.EscapedPath()
		}
		path = oneLeadingSlash(strings.TrimRight(path, "/"))
		// With nothing after it, /contexts/{context} is a route and no prefix.
		if rest, ok := strings.CutPrefix(path, "/contexts/"); ok && strings.Contains(rest, "/") {
			segment, _, _ := strings.Cut(rest, "/")
			name, err := ParseContext(unescape(segment))
			if err != nil {
				return err
			}
			c.Set(urlContextKey, name)
			path = oneLeadingSlash(rest[len(segment):])
		}
		u.RawPath = cmp.Or(path, "/")
		return next(c)
	}
}

// oneLeadingSlash drops the slash that a client doubles when its base URL ends in one.
//
// Slashes further on stay. They may stand around an empty name, and without them
// DELETE /subjects//versions would delete the subject "versions".
func oneLeadingSlash(path string) string {
	for strings.HasPrefix(path, "//") {
		path = path[1:]
	}
	return path
}

// unescape decodes a segment of a path, once.
func unescape(segment string) string {
	if text, err := url.PathUnescape(segment); err == nil {
		segment = text
	}
	return strings.ToValidUTF8(segment, "\uFFFD")
}

// dispatch takes a request that has found its route through the remaining steps.
func (router *Router) dispatch(route *Route, c echo.Context) error {
	if slices.ContainsFunc(c.ParamValues(), isNoSegment) {
		return ErrNoRoute
	}
	x := exchangeOf(c)
	x.route = route
	router.startSpan(x, c)
	r := &Request{transport: router.Transport, site: &router.site, route: route, echo: c}
	if err := router.admit(r, x); err != nil {
		return err
	}
	r.ctx = c.Request().Context()
	contentType, acceptable := negotiate(c.Request().Header["Accept"], router.site.MediaTypes)
	if !acceptable && route.StreamedTypes == nil {
		return errcode.NotAcceptable.Errorf("The Accept header rules out every answer. Accept %s.", router.site.MediaTypes[0])
	}
	if err := r.refuseUnknownParams(); err != nil {
		return err
	}
	answer, err := router.answerWithBody(r, x)
	switch {
	case err != nil:
		return err
	case c.Response().Committed: // The handler has sent its answer itself.
		return nil
	case r.list != nil:
		return router.sendList(r, contentType, r.list)
	case answer == nil:
		return c.NoContent(http.StatusNoContent)
	case len(answer) > admission.SmallAnswer:
		return router.sendLarge(r, contentType, answer)
	default:
		return send(c, route.Status, contentType, answer)
	}
}

// admit takes a request through the gate, and counts it against its client's rate.
func (router *Router) admit(r *Request, x *exchange) (err error) {
	if router.needsSignature() {
		return router.admitSigned(r)
	}
	x.user, err = router.config.Gate.admit(r.route, r.echo)
	if err != nil {
		return err
	}
	return router.limitRate(x, r.HTTP())
}

// isNoSegment finds the matches that echo allows and we do not: a path parameter
// that is empty, or a final one that spans several segments.
func isNoSegment(value string) bool { return value == "" || strings.Contains(value, "/") }

// send writes an answer with its length, so that net/http need not chunk a long one.
func send(c echo.Context, status int, contentType string, body []byte) error {
	response := c.Response()
	header := response.Header()
	header["Content-Type"] = []string{contentType}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	response.WriteHeader(status)
	_, err := response.Write(body)
	return err
}
