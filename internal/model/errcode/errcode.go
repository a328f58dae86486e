// Package errcode is the one table of the error codes that clients act on.
//
// The numbers are Confluent's, apart from those marked as ours. A [Code] is
// itself an error, so callers match with errors.Is(err, errcode.Incompatible).
package errcode

import (
	"errors"
	"fmt"
)

// Code is the error_code of an answer.
type Code int

// Failures of a request as such.
const (
	BadRequest           Code = 400
	Unauthenticated      Code = 401
	NoRoute              Code = 404
	MethodNotAllowed     Code = 405
	NotAcceptable        Code = 406
	RequestTimeout       Code = 408
	RequestTooLarge      Code = 413
	UnsupportedMediaType Code = 415
	Unprocessable        Code = 422
	Internal             Code = 500
	Forbidden            Code = 40301
	TooManyRequests      Code = 42901
)

// Subjects, schemas and settings.
const (
	SubjectNotFound       Code = 40401
	VersionNotFound       Code = 40402
	SchemaNotFound        Code = 40403
	SubjectSoftDeleted    Code = 40404
	SubjectNotSoftDeleted Code = 40405
	VersionSoftDeleted    Code = 40406
	VersionNotSoftDeleted Code = 40407
	ConfigNotSet          Code = 40408
	ModeNotSet            Code = 40409
	Incompatible          Code = 40901
	InvalidSchema         Code = 42201
	InvalidVersion        Code = 42202
	InvalidLevel          Code = 42203
	InvalidMode           Code = 42204
	NotPermitted          Code = 42205
	Referenced            Code = 42206
	InvalidSubject        Code = 42208
	SchemaTooLarge        Code = 42209
	InvalidRuleSet        Code = 42210
	ContextNotEmpty       Code = 42211
)

// Associations.
const (
	AssociationNotFound Code = 40410
	ResourceAssociated  Code = 40903
	SubjectAssociated   Code = 40904
	SubjectOwned        Code = 40905
	NoLiveVersion       Code = 40907
	AssociationFrozen   Code = 40908
	InvalidAssociation  Code = 42212
)

// Encryption keys.
const (
	KeyNotFound       Code = 40470
	KeyNotSoftDeleted Code = 40471
	KEKSoftDeleted    Code = 40472
	KeyExists         Code = 40971
	TooManyKeys       Code = 40972
	InvalidKey        Code = 42271
	KEKInUse          Code = 42272
	KMSFailure        Code = 50070
)

// Ours.
const (
	// RevisionNotFound means that a revision lies in the future.
	RevisionNotFound Code = 40480
	// PolicyNotSet means that a scope has no policy.
	PolicyNotSet Code = 40481
	// NotDeclared means that there is no such deprecation or declared consumer.
	NotDeclared Code = 40485
	// InUse means that a delete was stopped for the sake of a version's users.
	InUse Code = 40985
	// WebhookNotFound means that no webhook has a name.
	WebhookNotFound Code = 40489
	// Conflict means that a write of our own API does not fit the present state.
	Conflict Code = 40980
	// AlreadyExists means that a request of Glue's API would create something a second time.
	AlreadyExists Code = 40976
	// TooManyItems means that a version has all the metadata that Glue allows.
	TooManyItems Code = 42276
	// Erased means that a text in the history has been permanently deleted.
	Erased Code = 41001
	// Unavailable means that the store cannot serve the request now.
	Unavailable Code = 50301
)

// Status is the HTTP status, which is the first three digits.
func (c Code) Status() int {
	for c >= 1000 {
		c /= 10
	}
	return int(c)
}

// Error lets a code be the target of errors.Is.
func (c Code) Error() string { return fmt.Sprintf("error code %d", int(c)) }

// Errorf makes an error with this code. The message is a sentence or two for
// people: the cause, then what to do.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Error is a refusal, in the shape of the API's error envelope.
type Error struct {
	Code    Code   `json:"error_code"`
	Message string `json:"message"`
}

// Error is the message.
func (e *Error) Error() string { return e.Message }

// Unwrap is the code.
func (e *Error) Unwrap() error { return e.Code }

// Of is the code of an error, or 0 if it has none.
func Of(err error) Code {
	code, _ := errors.AsType[Code](err)
	return code
}
