// Package cluster keeps the log that several nodes share in PostgreSQL.
//
// The database holds three tables: the changes in order, their blobs, and one
// row with the head. Clients' requests are not answered from it, since every node
// has all the data in its own file; package storage keeps that file in step. Whoever
// locks the head's row may append, so there is no leader.
//
// # Visible is not acknowledged
//
// PostgreSQL hides a commit while it waits for the synchronous standby. But if the
// wait is cancelled, the session is ended or the primary restarts, the commit is
// visible although a failover would drop it. So a change counts only once a commit
// at or after it has returned without a warning. Whoever sees that leaves a receipt.
// A node that finds the head without one, because its writer has died or is of an
// earlier release, makes an empty commit itself before it uses the page.
//
// # Traps
//
// Nothing may outlive a transaction: no prepared statement, no session setting
// or lock, no LISTEN. Behind PgBouncer the next transaction has another session.
//
// Statements travel in the simple protocol, in which a round trip is one
// message. The server's idle timeout then covers a node that freezes while it
// sends. Between the messages of the extended protocol no timeout would.
//
// No error may quote the URL, which holds a password.
package cluster
