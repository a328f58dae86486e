// Package observed keeps what nodes have seen, such as who fetched a version, a refused
// registration, a topic's scan or how far a webhook got.
//
// An observation is frequent, bounded, merged and harmless to lose for a few seconds. So it
// is no change: it has no revision, is in no backup, and empties no cache.
//
// Each owner declares a [Table] of its own type. [Table.Note] merges a value in memory, and
// [Store.Run] merges all such values into the [Backend] every few seconds: a second file on
// one node, or a PostgreSQL table in a cluster. [Table.Update] writes at once. A read sees
// the backend and what this node has not flushed yet. [Store.Lead] has one node at a time do a job.
//
// # Traps
//
// A row that is missing proves nothing before [Coverage.Since]. Say that time with every conclusion.
//
// A [Collector] may hold sums back for much longer than a flush. Its owner says for how long.
//
// In a cluster a read is a round trip, and can fail. Keep it out of the single writer, and
// do not cache an answer that depends on it.
//
// Values are stored as JSON, which nodes of other releases read. Add keys, and never change one.
//
// A flush whose acknowledgement is lost is repeated, so a sum can be a few seconds' worth too high.
package observed
