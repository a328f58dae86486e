package registry

import (
	"context"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Permission is something that a caller may be granted on subjects.
type Permission string

// The permissions.
const (
	Read      Permission = "read"
	Write     Permission = "write"
	Delete    Permission = "delete"
	Configure Permission = "configure"
	Admin     Permission = "admin"
)

// Permissions lists them all.
func Permissions() []Permission { return []Permission{Read, Write, Delete, Configure, Admin} }

// Grants says what one caller may do. Answers are cached by it, so it must be
// comparable and never change.
type Grants interface {
	// Allows reports whether the caller has a permission on a subject. A subject
	// without a name asks for all of its context, and [Everywhere] for all of
	// every context.
	Allows(permission Permission, subject Subject) bool
	// Sees reports whether the caller may read anything in a context. The context
	// of [Everywhere] asks whether the caller may read anything at all.
	Sees(context string) bool
}

// Caller is who makes a request.
type Caller struct {
	// Name is the actor in the history.
	Name string
	// Grants is nil in an open registry, where everything is allowed.
	Grants Grants
}

type callerKey struct{}

// WithCaller attaches a caller to a request. Every view and write that is made
// with the returned context checks that caller's grants.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller that [WithCaller] set. If none was set, the caller
// is anonymous and may do everything.
func CallerOf(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return Caller{Name: "anonymous"}
}

// Allows reports whether the caller has a permission on a subject or scope.
func (c Caller) Allows(permission Permission, subject Subject) bool {
	return c.Grants == nil || c.Grants.Allows(permission, subject)
}

// Require gives [errcode.Forbidden] unless the caller has a permission. ksqlDB
// recognizes a denial by the first words of the message, so they must not change.
func (c Caller) Require(permission Permission, subject Subject) error {
	if c.Allows(permission, subject) {
		return nil
	}
	return errcode.Forbidden.Errorf(
		"User is denied operation %s on %s. Ask for that grant for %.80q in the registry's access file.",
		permission, Describe(subject), c.Name)
}

// Allows reports whether the view's caller has a permission on a subject or scope.
func (v *View) Allows(permission Permission, subject Subject) bool {
	return v.caller.Allows(permission, subject)
}

// Require gives [errcode.Forbidden] unless the view's caller has a permission.
func (v *View) Require(permission Permission, subject Subject) error {
	return v.caller.Require(permission, subject)
}

// Sees reports whether the view's caller may read anything in a context.
func (v *View) Sees(context string) bool {
	return v.caller.Grants == nil || v.caller.Grants.Sees(context)
}

// RequireSettings lets a caller read the settings of a scope if they can apply
// to a subject that the caller may read.
func (v *View) RequireSettings(scope Subject) error {
	if scope.Name() == "" && v.Sees(scope.Context()) {
		return nil
	}
	return v.Require(Read, scope)
}
