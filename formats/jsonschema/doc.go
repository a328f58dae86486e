// Package jsonschema is the JSON Schema format: drafts 4, 6, 7, 2019-09 and
// 2020-12, with the stored text and the verdicts of Confluent's registry.
//
// Use it through [Format] and package compat. A parsed schema is also a
// [compat.Explainer], [compat.Tagger], [compat.Decoder], [compat.Shaper] and
// [compat.Reviser].
//
// A verdict is structural. Confluent neither checks a schema against its
// meta-schema nor tests whether one schema's records are all valid under the
// other, and so neither does Compare. What records really do is the business of
// Explain and Warn: their examples are proven by a validator, and hold whether
// or not the reader asserts "format".
//
// Some things that surprise:
//
//   - A text without $schema is draft 7, whatever keywords it uses.
//   - An object is open unless it says otherwise, and adding an optional property
//     to an open object breaks. The LENIENT policy allows it.
//   - Patterns are Java's regular expressions, not ECMAScript's or Go's.
//   - A $ref finds only the text itself and [compat.Source.Imports], by their
//     names. Nothing is ever read from a file or the network.
//   - With [compat.Source.Lenient] any JSON text parses. If it is no valid schema,
//     it is incompatible with everything.
//
// The work is done by internal packages, of which each builds on those before it:
//
//   - decimal and javare model Java's numbers and regular expressions.
//   - document holds the texts and resolves each $ref.
//   - graph reads a schema as Confluent does, and diff compares two graphs. Together
//     they give the verdict.
//   - meaning models the records that a schema really allows, and example searches for
//     one that the writer allows and the reader rejects.
//   - repair edits the new text until it is compatible.
//   - library asks whether jsonschema/v5, which Go clients use, compiles a text.
package jsonschema
