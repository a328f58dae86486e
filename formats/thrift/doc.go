// Package thrift is the Apache Thrift schema format. Confluent's registry has no such type, so
// its rules are this package's own: they follow what generated code does with the records of the
// binary and the compact protocol.
//
// A schema is one .thrift file, and each include is a reference under the included path. The
// stored text is the file in one layout, with its doc comments and no others.
//
// A parsed schema is also a [compat.Explainer], a [compat.Codec], a [compat.Describer], a
// [compat.Numberer] and a [compat.Reviser]. It holds no inline tags.
//
// Traps:
//   - A message does not name its struct. The schema's record is the struct with the annotation
//     registry.record, or else the first that no other struct of the file holds.
//   - A field without a positive id gets a negative one by its place, as it does from a compiler
//     that runs without --allow-neg-keys.
//   - Brackets nest at most 64 deep. A text has at most 100,000 words and symbols, and 250,000
//     with its includes.
package thrift
