package model

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Patch is a member of an update: absent keeps a value, null clears it, and
// anything else replaces it. Tag it omitzero.
type Patch[T any] struct {
	Given bool
	Value *T
}

// Set is the patch that replaces a value, or with nil clears it.
func Set[T any](value *T) Patch[T] { return Patch[T]{Given: true, Value: value} }

// Over applies the patch to a value.
func (p Patch[T]) Over(old *T) *T {
	if p.Given {
		return p.Value
	}
	return old
}

// ValueType is T, for the description of the API.
func (Patch[T]) ValueType() reflect.Type { return reflect.TypeFor[T]() }

// UnmarshalJSONFrom notes that the member was given.
func (p *Patch[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*p = Patch[T]{Given: true}
	return json.UnmarshalDecode(decoder, &p.Value)
}

// MarshalJSONTo writes the value, or null.
func (p Patch[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, p.Value)
}
