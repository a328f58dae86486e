// Package check judges a new schema, and explains the verdict.
//
// [Judge] is the only code that reaches a verdict. It applies a subject's
// settings to a [Proposal]: it picks the earlier versions that the level covers,
// asks the format about each, and then applies the [Terms], which are what a
// schema must pass beyond its format's rules. It learns about the subject from a
// [Source], of which there are three: the store, a remote registry, and files.
//
// A [Report] adds what is too costly for every registration: causes, proven
// examples, warnings and fixes. A verdict keeps no reference to its source, so
// the report can be made after the store's transaction has ended. Some warnings
// need versions that the level does not cover; Judge reads those only if the
// source expects a report or the terms refuse such a warning. Each part of a
// report has its own work budget, and a part that exceeds it is left out with a
// note. A report never changes its verdict.
//
// Schemas are full of users' text. A report holds it as it is, and whoever shows
// a report makes it safe for that medium.
package check
