// Package storage keeps a registry's records, and their history, in one bbolt
// file. It knows none of the registry's rules: the caller decides what to write.
//
// A [Store] is read through a [Snapshot] and written through a [Tx]. Every
// write becomes one [Change] with the records before and after, and applying a
// change is the only code that alters state. The changes are the audit trail,
// and replaying them rebuilds the file.
//
// Large or erasable content is a [Blob], stored once under its digest. Records
// only point at blobs, and a blob is erased when the last such record is removed.
//
// # What an outside program should use
//
// A program that looks after a registry's data, or reads it, needs these names:
//
//   - [Open], [Options] and [Store.Close]. Only one process can have a data folder
//     open, so stop the registry first, or work on a restored backup.
//   - [Store.View] and the methods of [Snapshot], to read subjects, versions and
//     changes, now or at an earlier revision.
//   - [Store.Backup], which exports the history while the store is in use, and
//     [CheckBackup] and [VerifyBackup], which check such an export.
//   - [Restore], [Verify] and [Compact], for a folder that no store has open.
//   - The types that these take and return, and the errors, for [errors.Is].
//
// The other names are exported only because the registry's own packages need them:
//
//   - [Store.Update], [Store.Rehearse], [Write], [Tx] and [ErrRehearse]. A direct
//     write skips id allocation and every compatibility and reference check, so
//     write through the HTTP API or embed package server.
//   - [Kind], [Key], [NumberPart], and the contents of a [Record] or a [Blob]. These
//     are the file's encoding, and the registry decides what they mean.
//   - [Log] and its types, [Seed], [Store.Confirm] and [Stale], which run a cluster.
//   - [ReadSet], [TrackReads] and [Store.Unchanged], which keep cached answers right.
//
// # Durability
//
// When [Store.Update] returns nil the change is on disk, and no snapshot ever
// shows a change that is not. After a commit fails, every write fails until
// the file is opened again, while reads go on.
//
// # Replicas
//
// With [Options.Log], several stores share one history. The writer locks the
// log, applies what it has not seen, runs its batch, appends, and only then
// commits its own file. A read first confirms that the file has reached the
// log's head, and if it cannot, reads the file as it is: see [Store.Confirm].
//
// # Traps
//
// The function given to Update runs at least twice and must have no effect but
// on its Tx. A Snapshot or Tx is valid only inside its function, in that
// goroutine. Their methods return no errors: on damaged data they panic, and
// the Store's method recovers and returns [ErrDamaged].
package storage
