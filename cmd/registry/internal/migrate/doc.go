// Package migrate copies one Confluent-compatible registry into another. It is the
// client's half of a migration, and package mirror is the server's.
//
// Whatever a registry holds is a [registry.Item] with a key: a version, a context with
// its id counter, a setting, an association or an encryption key. An inventory
// of items is read from a running registry or replayed from its _schemas
// topic, in Kafka or in a dump. A migration reads both sides, compares them, and sends the
// difference, until a fresh comparison finds none. It keeps no state of its own,
// so resuming is running it again, and following is running it for ever.
//
// AWS Glue has no ids, so its inventory is made to fit the target's: see glue_place.go. It
// is copied only by [Run].
//
// A native target, which is one that runs this product, takes batches of changes
// through [mirror.Receive] and stores them unparsed. Any other target gets one request
// after another on Confluent's routes, in IMPORT mode.
//
// # What may be overwritten
//
// Only a copy: an item that was last written by a migration from the same
// source, which the target's history tells. Any other item that differs is a
// clash, and so is every id that means two things. A clash is found before the
// first write. Versions and keys are erased only while following.
//
// # What cannot be copied
//
// A record that cannot be read stops the run before its first write. A live version that
// can be read but not copied, such as the second one with some id, is a loss: the rest is
// copied, and the report is not OK.
//
// # Traps
//
// Confluent's routes can answer for another subject than the one asked for,
// through an alias or by falling through to another context, so every answer's
// subject is checked. Pages are taken by offset from a list that moves, so one
// reading may miss an item, and an item is removed only if two readings lack it.
package migrate
