// Package model holds the values that the registry stores and its API carries:
// a schema's content, its metadata and rules, and the settings of a scope.
//
// The JSON form of each is both Confluent's and the stored one, and a schema's
// identity is a digest of it. So a field may be added, if it is omitted when
// empty, but none may be renamed or moved.
//
// Values are shared between goroutines. Methods return changed copies.
package model
