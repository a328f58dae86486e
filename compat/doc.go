// Package compat is the vocabulary of schema evolution.
//
// A [Format] parses text into a [Schema]. A schema answers one question: can a
// reader of one schema read what a writer of another wrote? This package alone
// turns a [Level] into such questions: [Check] asks them of a history, and
// [Mend] searches for a fix: an edited text that passes them all.
//
// Answers are data. A [Finding] is a reason to refuse a schema, and a [Warning]
// is a risk that the compatibility rules allow. Either may carry an [Example], a
// record that shows the problem. Rendering them is left to the caller.
//
// Beyond [Schema], a parsed schema may offer [Explainer], [Tagger], [Decoder],
// [Shaper] and [Reviser]. The Avro, Protobuf and JSON Schema formats offer all five,
// and Thrift all but tags.
// A format may be a [Presenter], a schema a [Numberer], and a decoder [Indexed].
package compat
