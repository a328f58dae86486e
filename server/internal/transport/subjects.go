package transport

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// This file reads the registry's own nouns from a URL: contexts, subjects and versions.

var (
	// SubjectPrefixParam is read by [Request.SubjectPrefix].
	SubjectPrefixParam = Text{Name: "subjectPrefix"}
	// DeletedParam asks for soft-deleted items beside the live ones.
	DeletedParam = Flag{Name: "deleted"}
	// DeletedOnlyParam asks for soft-deleted items in place of the live ones.
	DeletedOnlyParam = Flag{Name: "deletedOnly"}
)

// ParseContext reads ".eu", "eu" or ":.eu:" as ".eu".
func ParseContext(text string) (string, error) {
	name := strings.TrimSuffix(strings.TrimPrefix(text, ":"), ":")
	if strings.Contains(name, ":") {
		return "", errcode.BadRequest.Errorf("%.300q is not a context: its name cannot hold a colon.", text)
	}
	return "." + strings.TrimPrefix(name, "."), nil
}

// URLContext is the context of the URL's /contexts/{context} prefix, or empty.
func (r *Request) URLContext() string {
	name, _ := r.echo.Get(urlContextKey).(string)
	return name
}

// Qualify moves a subject or a prefix into the context of the URL's prefix,
// unless it names a context itself.
func (r *Request) Qualify(text string) string {
	if strings.HasPrefix(text, registry.AnyContext) {
		return text
	}
	return string(registry.Qualify(cmp.Or(r.URLContext(), storage.DefaultContext), text))
}

// Scope is the {subject} segment, or on a route without one the URL's context.
// No alias is followed, because an alias has settings of its own.
func (r *Request) Scope() registry.Subject { return registry.Subject(r.Qualify(r.Segment("subject"))) }

// Subject is the {subject} segment, with its alias followed.
func (r *Request) Subject(v *registry.View) registry.Subject { return v.Resolve(string(r.Scope())) }

// SubjectPrefix is the subjectPrefix parameter in the URL's context, or the
// fallback if the request names neither.
func (r *Request) SubjectPrefix(fallback registry.Prefix) registry.Prefix {
	if !r.Has(SubjectPrefixParam) && r.URLContext() == "" {
		return fallback
	}
	return registry.Prefix(r.Qualify(r.Text(SubjectPrefixParam)))
}

// Deletion is what the deleted and deletedOnly parameters ask for.
func (r *Request) Deletion() registry.Deletion {
	switch {
	case r.Flag(DeletedOnlyParam):
		return registry.DeletedOnly
	case r.Flag(DeletedParam):
		return registry.LiveAndDeleted
	default:
		return registry.LiveOnly
	}
}

// Version is the {version} segment, or 0 if the route has none.
func (r *Request) Version() int32 {
	text := r.Segment("version")
	if text == "" {
		return 0
	}
	return r.parseVersion(text)
}

// VersionOrLatest is the version that a query parameter names, or else the latest.
func (r *Request) VersionOrLatest(p Text) int32 {
	text := r.Text(p)
	if text == "" {
		return registry.Latest
	}
	return r.parseVersion(text)
}

// parseVersion reads a positive number, or "latest", which may also be written -1.
func (r *Request) parseVersion(text string) int32 {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "latest") {
		return registry.Latest
	}
	n, err := strconv.ParseInt(text, 10, 32)
	number := int32(n)
	inRange := number >= 1 || number == registry.Latest
	if err != nil || !inRange {
		r.Fail(errcode.InvalidVersion.Errorf(`%.80q is not a version. Use a number from 1 to %d, or "latest".`, text, math.MaxInt32))
		return registry.Latest
	}
	return number
}
