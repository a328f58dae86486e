// Package compat is the vocabulary of schema evolution.
//
// A [Format] parses text into a [Schema]. A schema answers one question: can a
// reader of one schema read what a writer of another wrote? This package alone
// turns a [Level] into such questions: [Check] asks them of a history, and
// [Mend] searches for a text that passes them all.
//
// Answers are data. A [Finding] is a reason to refuse and a [Warning] is harm
// that the rules let through; rendering either is left to the caller.
//
// Beyond [Schema], a parsed schema may offer [Explainer], [Tagger], [Decoder],
// [Shaper] and [Reviser]. The Avro, Protobuf and JSON Schema formats offer all five.
// A format may be a [Presenter], and a decoder [Indexed].
package compat
