package model

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Encode writes a plain value as the JSON that a record holds. Equal values
// give equal texts.
func Encode[T any](value T) string {
	text, err := json.Marshal(&value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // Only a type that JSON cannot hold gets here.
	}
	return string(text)
}

// Decode undoes [Encode], and gives the zero value for an empty text. It panics on
// invalid JSON, which a record that passed its checksum cannot hold.
func Decode[T any](text string) T {
	if text == "" {
		var none T
		return none
	}
	value := new(T)
	if err := json.Unmarshal([]byte(text), value); err != nil {
		panic(err)
	}
	return *value
}
