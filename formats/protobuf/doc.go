// Package protobuf is the Protobuf schema format, with Confluent's verdicts and
// stored text.
//
// A schema is .proto text, or a FileDescriptorProto in base64. It is not
// compiled: like Confluent, this package checks that type names resolve and
// little else, so unknown options and imports that nothing provides are
// accepted. [compat.Source.ValidateFields] also demands that a descriptor can be
// built, and Lint warns about what a real compiler refuses.
// Names resolve across all references and the built-in files under
// google/protobuf, google/type and confluent, whatever the import statements say.
//
// A parsed schema is also a [compat.Explainer], a [compat.Tagger], a
// [compat.Decoder], a [compat.Shaper] and a [compat.Reviser]. It renders the
// forms "serialized" and "ignore_extensions".
//
// Traps:
//   - Confluent reads a few things differently from protoc: the field number 010 is
//     ten, and "\u00e9" is "u00e9". The stored text follows Confluent, and
//     Lint warns about such places.
//   - Editions are refused, because Confluent's clients cannot read them.
//   - A descriptor has no positions, and its fixes are .proto text.
//   - Brackets nest at most 200 deep, and a text has at most 1,250,000 words and
//     symbols. Large texts wait for each other, to bound the memory in use.
package protobuf
