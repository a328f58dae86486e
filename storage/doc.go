// Package storage keeps a registry's records, and their history, in one bbolt
// file. It holds no rules: what may be written is the caller's business.
//
// A [Store] is read through a [Snapshot] and written through a [Tx]. Every
// write becomes one [Change] with the records before and after, and applying a
// change is the only code that alters state. The changes are the audit trail,
// and replaying them rebuilds the file.
//
// Large or erasable content is a [Blob], stored once under its digest. Records
// only point at blobs, and a blob goes with the last record that does.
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
// # Care of the file
//
// [Store.Backup] exports the history while the store is in use. [Restore],
// [Verify] and [Compact] work on a folder that no store has open.
//
// # Traps
//
// The function given to Update runs at least twice and must have no effect but
// on its Tx. A Snapshot or Tx is valid only inside its function, in that
// goroutine. Their methods return no errors: on damaged data they unwind the
// function, and the Store's method returns [ErrDamaged].
package storage
