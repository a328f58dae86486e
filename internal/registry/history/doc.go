// Package history makes the store's changes readable and undoable.
//
// [List] and [Get] describe changes to a caller, who sees only the edits that
// their grants let them read. [Undo] reverses one change by a new one, under the
// rules that any other write obeys. Nothing here rewrites the past. How an edit is
// worded, who may read it and how it is undone is up to its [registry.Kind].
//
// A refused registration is not a change: it has no revision and uses no id.
// [Refusals] keeps the latest few as observations.
package history
