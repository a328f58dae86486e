// Package cluster keeps the log that several nodes share in PostgreSQL.
//
// The database holds three tables: the changes in order, their blobs, and one
// row with the head. Clients' requests are not answered from it, since every node
// has all the data in its own file; package storage keeps that file in step. Whoever
// locks the head's row may append, so there is no leader.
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
