package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// contextKey is where echo's context holds the context of a URL prefix.
const contextKey = "context"

var echoSpelling = strings.NewReplacer(":", `\:`, "{", ":", "}", "")

func (s *Server) newRouter() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.sendError
	e.Pre(identifyRequest, recoverPanic, routeOnRawPath)
	for _, r := range routes() {
		path, serve := echoSpelling.Replace(r.path), s.dispatch(&r)
		e.Add(r.method, path, serve)
		if r.method == http.MethodGet {
			e.Add(http.MethodHead, path, serve)
		}
	}
	return e
}

func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			switch cause := recover(); cause {
			case nil:
			case http.ErrAbortHandler:
				panic(cause)
			default:
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}

// routeOnRawPath has echo route on the path as it was sent, since it would
// otherwise decode some paths and not others. It also drops trailing slashes
// and lifts the /contexts/{context} prefix.
func routeOnRawPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		u := c.Request().URL
		path := u.RawPath
		if path == "" {
			path = u.EscapedPath()
		}
		path = strings.TrimRight(path, "/")
		if rest, prefixed := strings.CutPrefix(path, "/contexts/"); prefixed && strings.Contains(rest, "/") {
			segment, _, _ := strings.Cut(rest, "/")
			name, err := parseContext(unescape(segment))
			if err != nil {
				return err
			}
			c.Set(contextKey, name)
			path = rest[len(segment):]
		}
		u.RawPath = cmp.Or(path, "/")
		return next(c)
	}
}

// parseContext reads ".eu", "eu" or ":.eu:" as ".eu".
func parseContext(text string) (string, error) {
	name := strings.TrimSuffix(strings.TrimPrefix(text, ":"), ":")
	if strings.Contains(name, ":") {
		return "", errcode.BadRequest.Errorf("%.300q is not a context: its name cannot hold a colon.", text)
	}
	return "." + strings.TrimPrefix(name, "."), nil
}

// unescape decodes a segment of a path, once.
func unescape(segment string) string {
	if text, err := url.PathUnescape(segment); err == nil {
		segment = text
	}
	return strings.ToValidUTF8(segment, "\uFFFD")
}

// dispatch is the way of every request that has found its route.
func (s *Server) dispatch(route *route) echo.HandlerFunc {
	return func(c echo.Context) error {
		// echo lets a parameter be empty, and a final one span segments.
		if slices.ContainsFunc(c.ParamValues(), func(v string) bool { return v == "" || strings.Contains(v, "/") }) {
			return echo.ErrNotFound
		}
		x := exchangeOf(c)
		x.route = route
		if err := s.gate.admit(route, c); err != nil {
			return err
		}
		if err := s.limitRate(route, c, x); err != nil {
			return err
		}
		contentType, acceptable := negotiate(c.Request().Header["Accept"])
		if !acceptable && route.media == nil {
			return errcode.NotAcceptable.Errorf("The Accept header rules out every answer. Accept %s.", offered[0])
		}
		r := &request{server: s, echo: c}
		if err := r.refuseUnknownQuery(route); err != nil {
			return err
		}
		answer, err := s.answerWithBody(route, r, x)
		switch {
		case err != nil:
			return err
		case c.Response().Committed: // The handler has streamed its answer.
			return nil
		case answer == nil:
			return c.NoContent(http.StatusNoContent)
		default:
			return send(c, route.status, contentType, answer)
		}
	}
}

func send(c echo.Context, status int, contentType string, body []byte) error {
	response := c.Response()
	header := response.Header()
	header["Content-Type"], header["Content-Length"] = []string{contentType}, []string{strconv.Itoa(len(body))}
	response.WriteHeader(status)
	_, err := response.Write(body)
	return err
}
