package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Report describes a file or a backup that has passed its checks.
type Report struct {
	Summary
	Counts
	// Warnings lists what is unusual but is not damage, such as a reference to a missing
	// version, which an import can cause.
	Warnings []string
}

// Verify checks the database in a folder that no store has open, and changes nothing. It
// stops at the first problem, with [ErrDamaged].
//
// Besides checking pages and checksums, it replays the history into a scratch file in the
// system's temporary folder and compares the two files. That proves that the records, the
// indexes, the past entries and the blobs' reference counts all follow from the changes.
func Verify(ctx context.Context, dir string, progress Progress) (Report, error) {
	db, about, err := openToRead(filepath.Join(dir, fileName))
	if err != nil {
		return Report{}, err
	}
	defer db.Close()
	return verify(ctx, db, about.id, progress)
}

func verify(ctx context.Context, db *bolt.DB, id string, progress Progress) (report Report, err error) {
	if err := withPages(db, (*pages).checkAll); err != nil {
		return report, err
	}
	err = inspect(db, func(found *Snapshot) error {
		return withScratchFile(func(scratch *bolt.DB) (err error) {
			report, err = rebuild(ctx, scratch, found.summary(id), found.history(), progress)
			if err != nil {
				return err
			}
			return inspect(scratch, func(replayed *Snapshot) error { return compare(ctx, found, replayed) })
		})
	})
	return report, err
}

// VerifyBackup checks a backup as [Restore] does, in a scratch file.
func VerifyBackup(ctx context.Context, path string, progress Progress) (report Report, err error) {
	err = readHistory(path, func(about Summary, next history) error {
		return withScratchFile(func(scratch *bolt.DB) (err error) {
			report, err = rebuild(ctx, scratch, about, next, progress)
			return err
		})
	})
	return report, err
}

// withScratchFile calls fn with an empty temporary database, and then removes it.
func withScratchFile(fn func(*bolt.DB) error) error {
	dir, err := os.MkdirTemp("", "registry-verify-")
	if err != nil {
		//nolint:errorlint // Not wrapped, so that callers do not blame the data folder.
		return fmt.Errorf("no room for a scratch file (%v); set TMPDIR to a folder that has some", err)
	}
	defer os.RemoveAll(dir)
	db, err := bolt.Open(filepath.Join(dir, fileName), 0o600, &unsynced)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := layOut(db, ""); err != nil {
		return err
	}
	return guard(func() error { return fn(db) })
}

// compare panics with damage at the first entry in which a file differs from the
// replay of its history. It returns an error only if ctx ends.
func compare(ctx context.Context, found, replayed *Snapshot) error {
	for _, name := range []string{changeBucket, stateBucket, pastBucket, blobBucket} {
		if err := compareBucket(ctx, name, bucket(found.file, name), bucket(replayed.file, name)); err != nil {
			return err
		}
	}
	return nil
}

// compareBucket walks a bucket of both files in step.
func compareBucket(ctx context.Context, name string, found, replayed *bolt.Bucket) error {
	got, want := found.Cursor(), replayed.Cursor()
	key, value := got.First()
	wantKey, wantValue := want.First()
	for key != nil || wantKey != nil {
		if key != nil {
			unseal(key, value)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		order := bytes.Compare(key, wantKey)
		skipped := key == nil || (wantKey != nil && order > 0)
		// A damaged branch page can hide from a lookup a key that a cursor still visits.
		unreachable := order == 0 && found.Get(key) == nil
		if skipped || unreachable {
			panic(damaged("the entry %.80q is missing from the bucket %q", wantKey, name))
		}
		if order != 0 || !bytes.Equal(value, wantValue) {
			panic(damaged("the history does not lead to the entry %.80q of the bucket %q", key, name))
		}
		key, value = got.Next()
		wantKey, wantValue = want.Next()
	}
	return nil
}

// checkInvariants checks what must hold after any history, and fills in the report's
// counts and warnings.
func (r *Report) checkInvariants(s *Snapshot) error {
	blobs := bucket(s.file, blobBucket).Cursor()
	for key, value := blobs.First(); key != nil; key, value = blobs.Next() {
		digest := Digest(key)
		held := decodeHeldBlob(digest, value)
		if sha256.Sum256(held.encoded) != digest {
			panic(damaged("the blob %x is missing or does not match its digest", key))
		}
	}
	for key, record := range s.Scan(KindVersion.Key()) {
		r.checkVersion(s, record.Version(key))
	}
	r.Counts = s.Count()
	return nil
}

// checkVersion checks that a version's id will not be handed out again and means only one
// schema. It warns of references to missing versions.
func (r *Report) checkVersion(s *Snapshot, v Version) {
	const maxWarnings = 100
	name := fmt.Sprintf("version %d of %.300q", v.Number, v.Subject)
	context := v.Subject.Context()
	if last := s.Context(context).LastID; v.ID > last {
		panic(damaged("%s has the id %d, but its context's counter stands at %d", name, v.ID, last))
	}
	if holder, ok := first(s.Holders(context, v.ID)); ok {
		other, _ := s.Version(holder.VersionKey)
		if other.Content != v.Content {
			panic(damaged("%s shares the id %d with a different schema", name, v.ID))
		}
	}
	for _, target := range v.References {
		if _, ok := s.Version(target); !ok && len(r.Warnings) < maxWarnings {
			warning := fmt.Sprintf("%s refers to version %d of %.300q, which does not exist",
				name, target.Number, target.Subject)
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// first returns the first value of a sequence, if it has one.
func first[T any](values iter.Seq[T]) (value T, ok bool) {
	for value := range values {
		return value, true
	}
	return value, false
}
