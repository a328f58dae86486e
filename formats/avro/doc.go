// Package avro is the Avro format: what the registry accepts, the text that it
// stores, and whether a reader can read what a writer wrote.
//
// [Format] parses text into a small graph of types, in which every use of a
// name is the same node. Printing, comparing, examples, fixes and decoding
// all walk that graph, and its schemas offer [compat.Explainer],
// [compat.Tagger], [compat.Decoder], [compat.Shaper] and [compat.Reviser].
//
// Stored texts and verdicts are Confluent's, oddities included, because a
// schema's GUID is a digest of its text and a pipeline must not change its mind
// when it moves. The stored text is therefore not Avro's Parsing Canonical Form:
// docs, defaults, aliases and properties stay. Where Confluent accepts a change
// that damages data, the verdict stays and a warning describes the damage.
//
// Records are shown as plain JSON: a union is its value, bytes are a string of
// the characters U+0000 to U+00FF, and decimals, dates, times and UUIDs are
// written in their usual notation.
//
// # Reading the code
//
// A comparison asks whether a reader's schema can read what a writer's schema
// wrote; either may be the new one. In the code, r is the reader's type and w the
// writer's. compare.go collects mismatches, each of which is a broken rule.
// findings.go gives each mismatch a location and words it as a finding.
// explain.go adds its cause and an example record, and fix.go edits the new
// schema's text to remove it. warn.go looks for harm in a compatible change, and
// lint.go for harm in one schema.
package avro
