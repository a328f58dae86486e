// Package jsontree reads JSON the way a schema registry has to: keys keep their
// order, numbers keep their exact text, and every value knows its position.
//
// [Parse] gives a [Value], a small comparable handle into an immutable
// document. [Style] prints a value as Java would, a [Locator] turns offsets into
// lines and columns, and an [Editor] changes some values in the source while
// leaving its comments and layout alone.
//
// The zero Value stands for an absent one and answers every question with a
// zero, so lookups chain without checks. Strings are slices of the source text
// wherever they have no escapes, and so keep it alive. A repeated key has the
// position of its first use and the value of its last. Half a surrogate pair
// reads as U+FFFD.
package jsontree
