package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

func unpacked(backup []byte) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(backup)))))
}

func TestRestoreMovesEveryCounterAheadByARecordedChange(t *testing.T) {
	source := populated(t, 3)
	s := open(t, source, Options{})
	update(t, s, func(tx *Tx) { tx.PutContext(Context{Name: ".full", LastID: math.MaxInt32 - 1}) })
	check(t, s.Close())
	for round := int32(1); round <= 2; round++ { // A restored registry is backed up and restored in its turn.
		dir := filepath.Join(t.TempDir(), "new")
		options := RestoreOptions{Actor: "ops", SkipIDs: new(int32(1000))}
		done := must(Restore(t.Context(), saved(t, backupOf(t, source)), dir, options))
		restored := open(t, dir, Options{})
		view(t, restored, func(snapshot *Snapshot) {
			lastIDs := map[string]int32{
				".":           5 + 1000*round,
				".eu":         1 + 1000*round,
				".unheard-of": 1000 * round,
				".full":       math.MaxInt32,
			}
			for name, want := range lastIDs {
				if got := snapshot.Context(name).LastID; got != want {
					t.Errorf("the counter of %q is %d, want %d", name, got, want)
				}
			}
			if contexts := slices.Collect(snapshot.Contexts()); len(contexts) != 3 {
				t.Errorf("the contexts are %v", contexts)
			}
			last, _ := snapshot.Change(done.Revision + 1)
			if last.Actor != "ops" || last.Action != "restore" || restored.ID() != s.ID() {
				t.Errorf("the last change of %s is %+v", restored.ID(), last)
			}
		})
		check(t, restored.Close())
		source = dir
	}
}

func TestRestoreNeverOverwrites(t *testing.T) {
	dir := folderWith(t, []byte("whatever it is"))
	backup := saved(t, backupOf(t, populated(t, 1)))
	if _, err := Restore(t.Context(), backup, dir, RestoreOptions{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if file := must(os.ReadFile(filepath.Join(dir, fileName))); string(file) != "whatever it is" {
		t.Errorf("the file now holds %.20q", file)
	}
}

func TestEveryCutAndEveryAlteredByteOfABackupIsRefused(t *testing.T) {
	packed := backupOf(t, populated(t, 1))
	plain := unpacked(packed)
	if bytes.Contains(plain, []byte(erasedText)) || !bytes.Contains(plain, []byte("base text")) {
		t.Error("a backup should hold the live texts and no erased one")
	}
	for _, backup := range [][]byte{packed, plain} {
		must(CheckBackup(bytes.NewReader(backup), nil))
		for at := range backup {
			altered := slices.Clone(backup)
			altered[at] ^= 0x11
			for _, content := range [][]byte{backup[:at], altered} {
				_, err := CheckBackup(bytes.NewReader(content), nil)
				if !errors.Is(err, ErrBadBackup) && !sameContent(content, plain) {
					t.Fatalf("damage at byte %d gives %v", at, err)
				}
			}
		}
	}
	for _, content := range [][]byte{packed[:len(packed)-3], append(plain, 0), slices.Concat(packed, packed)} {
		dir := t.TempDir()
		_, err := Restore(t.Context(), saved(t, content), dir, RestoreOptions{})
		if !errors.Is(err, ErrBadBackup) || len(must(os.ReadDir(dir))) > 0 {
			t.Errorf("got %v, and the folder holds %v", err, must(os.ReadDir(dir)))
		}
	}
}

// sameContent reports whether damage has hit only the padding of a gzip stream.
func sameContent(packed, plain []byte) bool {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return false
	}
	content, err := io.ReadAll(r)
	return err == nil && bytes.Equal(content, plain)
}

func TestABackupOfALaterReleaseIsRefused(t *testing.T) {
	backup := unpacked(backupOf(t, populated(t, 0)))
	sealed := backup[len(backupMagic)+5:][:backup[len(backupMagic)+4]]
	sealed[checksumSize]++
	seal([]byte{headerFrame}, sealed)
	if _, err := CheckBackup(bytes.NewReader(backup), nil); !errors.Is(err, ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

func FuzzBackup(f *testing.F) {
	packed := backupOf(f, populated(f, 1))
	f.Add(packed)
	f.Add(unpacked(packed))
	f.Fuzz(func(t *testing.T, backup []byte) {
		_, err := CheckBackup(bytes.NewReader(backup), nil)
		if err != nil && !errors.Is(err, ErrBadBackup) && !errors.Is(err, ErrNewerFormat) {
			t.Errorf("got %v", err)
		}
	})
}

// FuzzChange also takes what decodes through a backup, with sound checksums, and
// into a database.
func FuzzChange(f *testing.F) {
	view(f, open(f, populated(f, 1), Options{}), func(s *Snapshot) {
		for revision := range s.Revision() {
			f.Add(slices.Clone(s.encodedChange(revision + 1)))
		}
	})
	f.Fuzz(func(t *testing.T, encoded []byte) {
		change, err := decodeChange(encoded)
		if err != nil {
			return
		}
		if again, err := decodeChange(change.encode(nil)); err != nil || !reflect.DeepEqual(again, change) {
			t.Fatalf("%+v comes back as %+v, %v", change, again, err)
		}
		change.Revision = 1
		var backup bytes.Buffer
		ends := []error{nil, io.EOF}
		check(t, writeBackup(t.Context(), &backup, Summary{Revision: 1}, func() (Change, map[Digest]Blob, error) {
			defer func() { ends = ends[1:] }()
			return change, map[Digest]Blob{{}: {"AVRO", "base text"}}, ends[0]
		}))
		if _, err := VerifyBackup(t.Context(), saved(t, backup.Bytes()), nil); err != nil && !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
	})
}

// BenchmarkCare has a registry of 50,000 versions, each of 500 bytes and from a
// change of its own.
func BenchmarkCare(b *testing.B) {
	dir, random := b.TempDir(), rand.NewChaCha8([32]byte{})
	db, _, err := openFile(dir)
	check(b, err)
	for batch := range 100 {
		check(b, db.Update(func(file *bolt.Tx) (err error) {
			for i := 0; i < 500 && err == nil; i++ {
				tx, text := newTx(snapshotOf(file), time.Now(), true), make([]byte, 250)
				must(random.Read(text))
				register(tx, Subject(fmt.Sprint("subject-", batch, "-", i/5)), int32(1+i%5), hex.EncodeToString(text))
				err = apply(file, tx.change(Intent{}, tx.Edits()), tx.fresh, nil)
			}
			return err
		}))
	}
	check(b, db.Close())
	backup := saved(b, backupOf(b, dir))
	run := func(name string, fn func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fn()
			}
		})
	}
	run("backup", func() { backupOf(b, dir) })
	run("restore", func() { must(Restore(b.Context(), backup, b.TempDir(), RestoreOptions{})) })
	run("verify", func() { must(Verify(b.Context(), dir, nil)) })
}
