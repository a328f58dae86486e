package transport

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Param is a query parameter: a [Text], [Texts], [Flag] or [Number].
//
// An API declares each one once. Its routes list that value and its handlers read
// through it, so the OpenAPI description has the type that is really read.
type Param interface {
	// Describe returns the parameter's name and the type of its value. The type of a
	// repeatable parameter is a slice.
	Describe() (name string, value reflect.Type)
}

// Text is a parameter with one string.
type Text struct{ Name string }

// Texts is a parameter that may be repeated, as in ?key=a&key=b.
type Texts struct{ Name string }

// Flag is a parameter that is true or false.
type Flag struct{ Name string }

// Number is a parameter with a 32-bit integer.
type Number struct{ Name string }

// Describe implements [Param].
func (p Text) Describe() (string, reflect.Type) { return p.Name, reflect.TypeFor[string]() }

// Describe implements [Param].
func (p Texts) Describe() (string, reflect.Type) { return p.Name, reflect.TypeFor[[]string]() }

// Describe implements [Param].
func (p Flag) Describe() (string, reflect.Type) { return p.Name, reflect.TypeFor[bool]() }

// Describe implements [Param].
func (p Number) Describe() (string, reflect.Type) { return p.Name, reflect.TypeFor[int32]() }

// Dialect is how an API treats parameters that it cannot make sense of. The zero
// value refuses them all with 400, so that a misspelt dryRun never writes, and an
// asOf that a route lacks never passes the present for the past.
type Dialect struct {
	// MalformedCode replaces 400 for a value that its parameter cannot have.
	MalformedCode errcode.Code
	// LooseFlags reads any value of a flag but "true" as false.
	LooseFlags bool
	// IgnoreUnknown lets a request have parameters that its route does not list.
	IgnoreUnknown bool
}

// Routes joins groups of routes, and gives them all the dialect.
func (d Dialect) Routes(groups ...[]Route) []Route {
	routes := slices.Concat(groups...)
	for i := range routes {
		routes[i].dialect = d
	}
	return routes
}

// Malformed fails the request for a value that its parameter cannot have.
func (r *Request) Malformed(format string, args ...any) {
	code := cmp.Or(r.route.dialect.MalformedCode, errcode.BadRequest)
	r.Fail(code.Errorf(format, args...))
}

// Segment is the path's segment of a name, or empty if the route has none.
func (r *Request) Segment(name string) string { return unescape(r.echo.Param(name)) }

// NumberSegment is a segment of the path that holds an integer.
func (r *Request) NumberSegment(name string) int32 { return r.parseNumber(name, r.Segment(name), 0) }

// Has reports whether a parameter is given, even with an empty value.
func (r *Request) Has(p Text) bool { return len(r.values(p.Name)) > 0 }

// Text is a parameter's first value, or empty.
func (r *Request) Text(p Text) string { return r.firstValue(p.Name) }

// Texts is all the values of a repeatable parameter.
func (r *Request) Texts(p Texts) []string { return r.values(p.Name) }

// Flag is true only for "true", in any letter case.
func (r *Request) Flag(p Flag) bool {
	text := r.firstValue(p.Name)
	if strings.EqualFold(text, "true") {
		return true
	}
	absent := len(r.values(p.Name)) == 0
	wellFormed := absent || strings.EqualFold(text, "false")
	if !wellFormed && !r.route.dialect.LooseFlags {
		r.Malformed("%s is %.80q. Use true or false.", p.Name, text)
	}
	return false
}

// Number is a parameter's integer, or the fallback if it is absent or empty.
func (r *Request) Number(p Number, fallback int32) int32 {
	return r.parseNumber(p.Name, r.firstValue(p.Name), fallback)
}

// Choice reads a text that must be empty or one of some names. The noun says in
// the error what the text should have named.
func Choice[E ~string](r *Request, noun, text string, names ...E) E {
	if text != "" && !slices.Contains(names, E(text)) {
		r.Malformed("The %s %.80q is not one of %v.", noun, text, names)
	}
	return E(text)
}

func (r *Request) parseNumber(name, text string, fallback int32) int32 {
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		r.Malformed("The %s %.80q is not a 32-bit integer.", name, text)
		return fallback
	}
	return int32(n)
}

func (r *Request) firstValue(name string) string {
	if values := r.values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// values is all the values of a name in the query, as valid UTF-8.
func (r *Request) values(name string) []string {
	values := r.parsedQuery()[name]
	for i, value := range values {
		values[i] = strings.ToValidUTF8(value, "\uFFFD")
	}
	return values
}

// parsedQuery parses the query on first use, so that a cached answer never pays for it.
func (r *Request) parsedQuery() url.Values {
	raw := r.HTTP().URL.RawQuery
	if r.query != nil || raw == "" {
		return r.query
	}
	// net/url drops a pair with a semicolon, which a subject may hold.
	query, err := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	if err != nil {
		r.Fail(errcode.BadRequest.Errorf("The query cannot be read: %v. Percent-encode its values.", err))
	}
	r.query = query
	return query
}

// refuseUnknownParams fails a request with a parameter that its route does not
// list, unless the route's dialect ignores those.
func (r *Request) refuseUnknownParams() error {
	if r.route.dialect.IgnoreUnknown {
		return nil
	}
	query := r.parsedQuery()
	if len(query) == 0 {
		return r.err
	}
	known := r.route.ParamNames()
	for name := range query {
		if !slices.Contains(known, name) {
			takes := cmp.Or(strings.Join(known, ", "), "none")
			return errcode.BadRequest.Errorf("This route has no parameter %.80q. It takes %s.", name, takes)
		}
	}
	return r.err
}
