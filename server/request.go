package server

import (
	"cmp"
	"context"
	"iter"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// request gives a handler its parameters. Reading a faulty one returns a
// harmless value and notes the fault, which then replaces the handler's answer.
type request struct {
	server *Server
	echo   echo.Context
	body   []byte
	query  url.Values // parsed on first use
	fault  error
	// asOf is set only on historic routes.
	asOf string
}

func (r *request) ctx() context.Context { return r.echo.Request().Context() }

func (r *request) caller() registry.Caller { return registry.CallerOf(r.ctx()) }

// note keeps the first fault.
func (r *request) note(err error) { r.fault = cmp.Or(r.fault, err) }

// param is a segment of the path, or empty if the route has none of that name.
func (r *request) param(name string) string { return unescape(r.echo.Param(name)) }

// parameters is the whole query.
func (r *request) parameters() url.Values {
	if raw := r.echo.Request().URL.RawQuery; r.query == nil && raw != "" {
		// net/url drops a pair with a semicolon, which a subject may hold.
		var err error
		if r.query, err = url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B")); err != nil {
			r.note(errcode.BadRequest.Errorf("The query cannot be read: %v. Percent-encode its values.", err))
		}
	}
	return r.query
}

// ours reports whether the route is under /ext/v1/, and so free of Confluent's oddities.
func (r *request) ours() bool { return strings.HasPrefix(r.echo.Path(), "/ext/") }

// malformed notes a value that a parameter cannot have. Confluent answers that with 404.
func (r *request) malformed(format string, args ...any) {
	code := errcode.NoRoute
	if r.ours() {
		code = errcode.BadRequest
	}
	r.note(code.Errorf(format, args...))
}

// refuseUnknownQuery keeps a misspelt dryRun from writing, and an asOf that a
// route lacks from passing the present for the past. Confluent's routes ignore
// what they do not know, as Confluent does.
func (r *request) refuseUnknownQuery(route *route) error {
	if !r.ours() {
		return nil
	}
	for name := range r.parameters() {
		if !slices.Contains(route.query, name) {
			return errcode.BadRequest.Errorf("This route has no parameter %.80q. It takes %s.", name, cmp.Or(strings.Join(route.query, ", "), "none"))
		}
	}
	return r.fault
}

// texts lists the values of a repeatable query parameter.
func (r *request) texts(name string) []string {
	values := r.parameters()[name]
	for i, value := range values {
		values[i] = strings.ToValidUTF8(value, "\uFFFD")
	}
	return values
}

// text is the first value of a query parameter.
func (r *request) text(name string) string {
	if values := r.texts(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// flag is true only for "true", in any letter case. Confluent takes all else for
// false; our routes do not, or a misspelt rehearsal would write.
func (r *request) flag(name string) bool {
	text := r.text(name)
	set := strings.EqualFold(text, "true")
	if !set && r.ours() && len(r.texts(name)) > 0 && !strings.EqualFold(text, "false") {
		r.malformed("%s is %.80q. Use true or false.", name, text)
	}
	return set
}

// number reads an integer.
func (r *request) number(name, text string, unset int32) int32 {
	if text == "" {
		return unset
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		r.malformed("The %s %.80q is not a 32-bit integer.", name, text)
		return unset
	}
	return int32(n)
}

// choice reads one of some names, or none.
func choice[E ~string](r *request, name, text string, names ...E) E {
	if text != "" && !slices.Contains(names, E(text)) {
		r.malformed("The %s %.80q is not one of %v.", name, text, names)
	}
	return E(text)
}

func (r *request) id() int32 { return r.number("id", r.param("id"), 0) }

// version reads the {version} segment, which is 0 if the route has none.
func (r *request) version() int32 {
	if r.echo.Param("version") == "" {
		return 0
	}
	return r.versionIn(r.param("version"))
}

func (r *request) versionIn(text string) int32 {
	if text = strings.TrimSpace(text); strings.EqualFold(text, "latest") {
		return registry.Latest
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 && int32(n) != registry.Latest {
		r.note(errcode.InvalidVersion.Errorf(`%.80q is not a version. Use a number from 1 to %d, or "latest".`, text, math.MaxInt32))
		return registry.Latest
	}
	return int32(n)
}

// urlContext is the context of the URL's prefix, or empty.
func (r *request) urlContext() string {
	name, _ := r.echo.Get(contextKey).(string)
	return name
}

// qualified moves a subject or a prefix into the context of the URL's prefix,
// unless it names a context itself.
func (r *request) qualified(text string) string {
	if strings.HasPrefix(text, registry.AnyContext) {
		return text
	}
	return string(registry.Qualify(cmp.Or(r.urlContext(), storage.DefaultContext), text))
}

// scope is the {subject} segment, or without one the context. No alias is followed.
func (r *request) scope() registry.Subject { return registry.Subject(r.qualified(r.param("subject"))) }

// subject is the {subject} segment, with its alias followed.
func (r *request) subject(v *registry.View) registry.Subject { return v.Resolve(string(r.scope())) }

// hint is the subject parameter of a fetch by id.
func (r *request) hint(v *registry.View) registry.Subject {
	return v.Resolve(r.qualified(r.text("subject")))
}

// prefix is the subjectPrefix parameter.
func (r *request) prefix(unset registry.Prefix) registry.Prefix {
	if len(r.texts("subjectPrefix")) == 0 && r.urlContext() == "" {
		return unset
	}
	return registry.Prefix(r.qualified(r.text("subjectPrefix")))
}

func (r *request) deletion() registry.Deletion {
	switch {
	case r.flag("deletedOnly"):
		return registry.DeletedOnly
	case r.flag("deleted"):
		return registry.LiveAndDeleted
	default:
		return registry.LiveOnly
	}
}

// The most items that one page of a list holds.
const (
	uncapped = math.MaxInt32
	pageCap  = 1000
)

// limit is the limit parameter. One below 1 or above the most means the most.
func (r *request) limit(unset, most int32) int {
	limit := r.number("limit", r.text("limit"), unset)
	if limit < 1 || limit > most {
		limit = most
	}
	return int(limit)
}

// page takes what offset and limit ask for from a list, and reads no further.
func page[T any](r *request, most int32, items iter.Seq[T]) []T {
	offset, limit := r.number("offset", r.text("offset"), 0), r.limit(most, most)
	if offset < 0 {
		r.note(errcode.BadRequest.Errorf("The offset %d is negative. Count from 0.", offset))
	}
	taken := []T{}
	for item := range items {
		if offset > 0 {
			offset--
		} else if taken = append(taken, item); len(taken) == limit {
			break
		}
	}
	return taken
}

// mapped converts each item of a list.
func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
