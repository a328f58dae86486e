package storage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// RestoreOptions tunes [Restore].
type RestoreOptions struct {
	// Actor is recorded in the history as the author of the change that skips ids.
	Actor string
	// SkipIDs is how far every context's next id moves ahead. Nil means a million, more for
	// an older backup, and in any case a million past each restore that left a receipt.
	// Zero promises that nothing was written after the backup, so nothing is skipped.
	SkipIDs *int32
	// Receipts is the folder in which restores of one registry tell each other what they
	// have skipped. The default is "restore-receipts" beside the backup.
	Receipts string
	// KeepFallThrough promises that no subject created in the default context after the
	// backup has the name of one in another context. See [Restored.Shadowed].
	KeepFallThrough bool
	Progress        Progress
}

// Restored is the outcome of a [Restore].
type Restored struct {
	// Report describes the backup.
	Report
	SkippedIDs int32
	// Exhausted names the contexts that have no ids left. They serve what they hold.
	Exhausted []string
	// Shadowed names the contexts with ids that the default context may have handed out
	// after the backup. Only a request that names the context finds those ids.
	Shadowed []string
	// Receipts is the folder in which a receipt was left, or empty if none was.
	Receipts string
	// NoReceipt is why no receipt could be left in the default folder, or nil. If
	// [RestoreOptions.Receipts] is set, that fails the restore instead.
	NoReceipt error
}

// Restore builds a database in a folder that has none, from the backup at path. The path
// may also be a database file, of which only the history and the blobs have to be intact.
// No database appears in the folder unless all checks pass. If the folder already has one,
// the error is fs.ErrExist.
//
// Ids that were handed out after the backup may still be in Kafka messages, and must never
// come to mean another schema. So a last change moves the id counter of every context
// ahead, including contexts that the backup does not know: see [Restoration]. If too few
// ids are left for that, the error is [ErrIDsUsedUp].
func Restore(ctx context.Context, path, dir string, o RestoreOptions) (done Restored, err error) {
	if _, err := os.Lstat(filepath.Join(dir, fileName)); err == nil {
		return done, fs.ErrExist
	}
	err = readHistory(path, func(about Summary, next history) error {
		if err := restoringMark.set(dir); err != nil {
			return err
		}
		return createFile(dir, about.ID, func(db *bolt.DB) (err error) {
			done.Report, err = rebuild(ctx, db, about, next, o.Progress)
			if err != nil {
				return err
			}
			receipts := receiptsFor(path, o.Receipts, about.ID)
			return db.Update(func(file *bolt.Tx) error { return done.skipAhead(file, receipts, o) })
		})
	})
	// Only an interrupted restore keeps its marker, which stops a registry from starting
	// empty in the folder. After any other failure the operator has seen the error.
	interrupted := err != nil && ctx.Err() != nil
	if !interrupted {
		restoringMark.clear(dir)
	}
	return done, err
}

// readHistory calls fn with the history in a backup or a database file.
func readHistory(path string, fn func(Summary, history) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, 2*os.Getpagesize())
	if !startsAsDatabase(in) {
		backup, err := openBackup(in)
		if err != nil {
			return err
		}
		return fn(backup.Summary, backup.next)
	}
	db, about, err := openToRead(path)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := withPages(db, (*pages).checkTree); err != nil {
		return err
	}
	return inspect(db, func(s *Snapshot) error { return fn(s.summary(about.id), s.history()) })
}

// startsAsDatabase looks for bbolt's magic number in either header.
func startsAsDatabase(in *bufio.Reader) bool {
	const magic = 0xED0CDAED
	start, _ := in.Peek(in.Size())
	for _, at := range []int{pageHeaderSize, os.Getpagesize() + pageHeaderSize} {
		if len(start) >= at+4 && native.Uint32(start[at:]) == magic {
			return true
		}
	}
	return false
}

func (s *Snapshot) summary(id string) Summary {
	return Summary{ID: id, Revision: s.revision, Time: s.header(s.revision).Time}
}

// rebuild applies a history to a new database and checks the outcome.
func rebuild(ctx context.Context, db *bolt.DB, about Summary, next history, progress Progress) (report Report, err error) {
	for ended := false; !ended && err == nil; {
		err = db.Update(func(file *bolt.Tx) (err error) {
			ended, err = applySome(ctx, file, next)
			progress.report("replaying changes", snapshotOf(file).revision, about.Revision)
			return err
		})
	}
	if err != nil {
		return report, err
	}
	report.Summary = about
	err = inspect(db, report.checkInvariants)
	return report, err
}

// applySome applies as many changes as belong in one transaction, and reports whether the
// history has ended. Transactions are kept small because bbolt holds one in memory and
// splits no page until the commit, so a long one takes quadratic time.
func applySome(ctx context.Context, file *bolt.Tx, next history) (ended bool, err error) {
	const maxEdits, maxBytes = 4096, 32 << 20
	var edits, size int
	for edits < maxEdits && size < maxBytes {
		change, blobs, err := next()
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return false, err
		}
		if err := apply(file, change, blobs, nil); err != nil {
			return false, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		edits += 1 + len(change.Edits)
		for _, blob := range blobs {
			size += blob.size()
		}
	}
	return false, nil
}
