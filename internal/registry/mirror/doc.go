// Package mirror is the server's half of a migration: it stores the items that
// `registry migrate` has read from another registry.
//
// [State] tells the migration what Confluent's routes cannot list, [Copies] tells it
// which items it may overwrite, and [Receive] makes a batch of changes. While a migration
// follows its source, from [Lock] to [Unlock], the hook [Admit] refuses all other writes.
//
// What an item is, and how it is stored, is up to its [registry.Kind].
package mirror
