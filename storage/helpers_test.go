package storage

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open opens a store. Unless it is a replica, it does not wait for the disk.
func open(t testing.TB, dir string, options Options) *Store {
	t.Helper()
	s, err := Open(dir, options)
	check(t, err)
	if options.Log == nil { // A replica is already writing to its file.
		s.db.NoSync = true
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func update(t testing.TB, s *Store, fn func(*Tx)) uint64 {
	t.Helper()
	revision, err := s.Update(t.Context(), Write{Intent: Intent{Actor: "ada", Action: "test"}}, func(tx *Tx) error {
		fn(tx)
		return nil
	})
	check(t, err)
	return revision
}

func view(t testing.TB, s *Store, fn func(*Snapshot)) {
	t.Helper()
	check(t, s.View(t.Context(), func(snapshot *Snapshot) error {
		fn(snapshot)
		return nil
	}))
}

// register writes a version with the next id of its context.
func register(tx *Tx, subject Subject, number int32, text string, references ...VersionKey) {
	c := tx.Context(subject.Context())
	c.Listed, c.LastID = true, c.LastID+1
	tx.PutContext(c)
	tx.PutVersion(Version{
		VersionKey: VersionKey{subject, number}, ID: c.LastID, Time: tx.Now(), GUID: md5.Sum([]byte(text)),
		Content: tx.PutBlob(Blob{"AVRO", text}), References: references,
	})
}

const erasedText = "the-secret-that-was-erased"

// populated is a closed data folder with some of everything: two contexts, a
// reference, a setting that has changed, and an erased blob.
func populated(t testing.TB, subjects int) (dir string) {
	t.Helper()
	dir = t.TempDir()
	s := open(t, dir, Options{})
	update(t, s, func(tx *Tx) { register(tx, "base", 1, "base text") })
	for i := range subjects {
		update(t, s, func(tx *Tx) {
			register(tx, Subject(fmt.Sprint("s", i)), 1, fmt.Sprint("text ", i), VersionKey{"base", 1})
		})
	}
	update(t, s, func(tx *Tx) { register(tx, ":.eu:orders", 1, "base text") })
	update(t, s, func(tx *Tx) { tx.Put(KindConfig.Key("base"), Record{Value: "FULL"}) })
	update(t, s, func(tx *Tx) { tx.Put(KindConfig.Key("base"), Record{Value: "NONE"}) })
	update(t, s, func(tx *Tx) { register(tx, "secret", 1, erasedText) })
	update(t, s, func(tx *Tx) { tx.Delete(VersionKey{"secret", 1}.Key()) })
	check(t, s.Close())
	return dir
}

// fileIn reads a folder's database, without the room that it has yet to use.
func fileIn(t testing.TB, dir string) []byte {
	t.Helper()
	db, _, err := openToRead(filepath.Join(dir, fileName))
	check(t, err)
	defer db.Close()
	file := must(db.Begin(false))
	defer file.Rollback()
	return must(os.ReadFile(db.Path()))[:file.Size()]
}

func folderWith(t testing.TB, file []byte) (dir string) {
	t.Helper()
	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, fileName), file, 0o600))
	return dir
}

// tamper edits a closed database behind the store's back.
func tamper(t testing.TB, dir string, fn func(*bolt.Tx) error) {
	t.Helper()
	db := must(bolt.Open(filepath.Join(dir, fileName), 0o600, &unsynced))
	defer db.Close()
	check(t, db.Update(fn))
}

// dump spells out every entry of a closed database.
func dump(t testing.TB, dir string) string {
	t.Helper()
	db, _, err := openToRead(filepath.Join(dir, fileName))
	check(t, err)
	defer db.Close()
	var text bytes.Buffer
	check(t, db.View(func(file *bolt.Tx) error {
		return file.ForEach(func(name []byte, b *bolt.Bucket) error {
			fmt.Fprintln(&text, string(name), b.Sequence())
			return b.ForEach(func(key, value []byte) error {
				_, err := fmt.Fprintf(&text, "%x %x\n", key, value)
				return err
			})
		})
	}))
	return text.String()
}

func backupOf(t testing.TB, dir string) []byte {
	t.Helper()
	s := open(t, dir, Options{})
	var backup bytes.Buffer
	must(s.Backup(t.Context(), &backup))
	check(t, s.Close())
	return backup.Bytes()
}

func saved(t testing.TB, content []byte) (path string) {
	t.Helper()
	return filepath.Join(folderWith(t, content), fileName)
}
