package errcode

import "errors"

// Remedy is a next step whose wording depends on who reads it: an HTTP client is told
// of a route or a parameter, and the user of a command is told of a command or a flag.
// The rules name the remedy, and each edge has a sentence for it.
type Remedy int

// The remedies.
const (
	ListSubjects Remedy = iota + 1
	ListPolicies
	ListChanges
	SeeDeletedVersions
	SeeDeletedKey
	SeeEffectiveSetting
	DeletePermanently
	RemoveAnyway
	ForceImport

	// LastRemedy lets a test check that an edge has a sentence for each.
	LastRemedy = ForceImport
)

// remedied is an error with its remedy. Its message says only what is wrong.
type remedied struct {
	error
	remedy Remedy
}

func (r remedied) Unwrap() error { return r.error }

// For attaches the remedy to an error.
func (r Remedy) For(err error) error { return remedied{error: err, remedy: r} }

// RemedyOf is the remedy of an error, or 0 if it has none.
func RemedyOf(err error) Remedy {
	found, _ := errors.AsType[remedied](err)
	return found.remedy
}
