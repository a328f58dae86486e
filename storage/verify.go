package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Report describes a file or a backup that has passed its checks.
type Report struct {
	Summary
	Counts
	// Warnings name what is odd but no damage, since an import can bring it about.
	Warnings []string
}

// Verify checks the database in a folder that no store has open, and changes
// nothing. The first fault ends it with [ErrDamaged].
//
// Beyond pages and checksums, it replays the history into a scratch file in the
// system's temporary folder and compares the two. So the records, the indexes,
// the past and the blobs' counts of holders are all what the changes lead to.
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
			if report, err = rebuild(ctx, scratch, found.summary(id), found.history(), progress); err != nil {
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

func withScratchFile(fn func(*bolt.DB) error) error {
	dir, err := os.MkdirTemp("", "registry-verify-")
	if err != nil {
		return fmt.Errorf("no room for a scratch file (%v); set TMPDIR to a folder that has some", err) //nolint:errorlint // It is no fault of the data folder.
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

// compare finds the first entry in which a file differs from its replay. Each
// is also looked up, which a damaged branch of the tree would mislead.
func compare(ctx context.Context, found, replayed *Snapshot) error {
	for _, name := range []string{changeBucket, stateBucket, pastBucket, blobBucket} {
		b := bucket(found.file, name)
		has, wants := b.Cursor(), bucket(replayed.file, name).Cursor()
		key, value := has.First()
		for wantKey, wantValue := wants.First(); key != nil || wantKey != nil; wantKey, wantValue = wants.Next() {
			if key != nil {
				unseal(key, value)
			}
			switch order := bytes.Compare(key, wantKey); {
			case ctx.Err() != nil:
				return ctx.Err()
			case key == nil, wantKey != nil && order > 0, order == 0 && b.Get(key) == nil:
				panic(damaged("the entry %.80q is missing from the bucket %q", wantKey, name))
			case order != 0, !bytes.Equal(value, wantValue):
				panic(damaged("the history does not lead to the entry %.80q of the bucket %q", key, name))
			}
			key, value = has.Next()
		}
	}
	return nil
}

// checkInvariants checks what must hold whatever the history was, and counts.
func (r *Report) checkInvariants(s *Snapshot) error {
	blobs := bucket(s.file, blobBucket).Cursor()
	for key, value := blobs.First(); key != nil; key, value = blobs.Next() {
		if digest := Digest(key); sha256.Sum256(decodeHeldBlob(digest, value).encoded) != digest {
			panic(damaged("the blob %x is missing or does not match its digest", key))
		}
	}
	for key, record := range s.Scan(KindVersion.Key()) {
		r.checkVersion(s, record.Version(key))
	}
	r.Counts = s.Count()
	return nil
}

func (r *Report) checkVersion(s *Snapshot, v Version) {
	const maxWarnings = 100
	name, context := fmt.Sprintf("version %d of %.300q", v.Number, v.Subject), v.Subject.Context()
	if last := s.Context(context).LastID; v.ID > last {
		panic(damaged("%s has the id %d, but its context's counter stands at %d", name, v.ID, last))
	}
	for first := range s.Holders(context, v.ID) {
		if other, _ := s.Version(first.VersionKey); other.Content != v.Content {
			panic(damaged("%s shares the id %d with a different schema", name, v.ID))
		}
		break
	}
	for _, target := range v.References {
		if _, ok := s.Version(target); !ok && len(r.Warnings) < maxWarnings {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s refers to version %d of %.300q, which does not exist", name, target.Number, target.Subject))
		}
	}
}
