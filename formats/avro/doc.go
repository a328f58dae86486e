// Package avro is the Avro format: what the registry accepts, the text that it
// stores, and whether a reader can read what a writer wrote.
//
// [Format] parses text into a small graph of types, in which every use of a
// name is the same node. Printing, comparing, examples, repairs and decoding
// all walk that graph, and its schemas offer [compat.Explainer],
// [compat.Tagger], [compat.Decoder], [compat.Shaper] and [compat.Reviser].
//
// Stored texts and verdicts are Confluent's, oddities included, because a
// schema's GUID is a digest of its text and a pipeline must not change its mind
// when it moves. The stored text is therefore not Avro's Parsing Canonical Form:
// docs, defaults, aliases and properties stay. Where a verdict lets harm
// through, a warning says so.
//
// Records are shown as plain JSON: a union is its value, bytes are a string of
// the characters U+0000 to U+00FF, and decimals, dates, times and UUIDs are
// spelled out.
package avro
