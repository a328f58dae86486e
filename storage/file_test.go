package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

var pageSize = os.Getpagesize()

func flipped(file []byte, at int) []byte {
	file = slices.Clone(file)
	file[at] ^= 0x40
	return file
}

func TestABadFileIsRefusedUntouched(t *testing.T) {
	dir := populated(t, 20)
	sound := fileIn(t, dir)
	tamper(t, dir, func(file *bolt.Tx) error { return putFormat(file, formatVersion+1) })
	newer := must(os.ReadFile(filepath.Join(dir, fileName)))
	tamper(t, dir, func(file *bolt.Tx) error { return file.DeleteBucket([]byte(metaBucket)) })
	for name, file := range map[string][]byte{
		"empty":           {},
		"one byte":        sound[:1],
		"headers only":    sound[:2*pageSize],
		"half":            sound[:len(sound)/2],
		"one byte short":  sound[:len(sound)-1],
		"zeros":           make([]byte, len(sound)),
		"zeros but heads": slices.Concat(sound[:2*pageSize], make([]byte, len(sound))),
		"text":            bytes.Repeat([]byte("not a database\n"), 2000),
		"first header":    flipped(sound, 70),
		"second header":   flipped(sound, pageSize+70),
		"another program": must(os.ReadFile(filepath.Join(dir, fileName))),
		"newer":           newer,
	} {
		want, dir := ErrDamaged, folderWith(t, file)
		if name == "newer" {
			want = ErrNewerFormat
		}
		_, opening := Open(dir, Options{})
		_, verifying := Verify(t.Context(), dir, nil)
		_, _, compacting := Compact(t.Context(), dir, nil)
		if !errors.Is(opening, want) || !errors.Is(verifying, want) || !errors.Is(compacting, want) {
			t.Errorf("%s: got %v, %v and %v; want %v", name, opening, verifying, compacting, want)
		}
		if !bytes.Equal(must(os.ReadFile(filepath.Join(dir, fileName))), file) {
			t.Errorf("%s: the file has been written to", name)
		}
	}
}

func TestRestoringAFileWithADamagedHeaderReusesNoID(t *testing.T) {
	dir := populated(t, 2)
	s := open(t, dir, Options{})
	latest := update(t, s, func(tx *Tx) { register(tx, "last", 1, "acknowledged with id 5") })
	check(t, s.Close())
	var revisions []uint64
	for header := range 2 {
		mended := t.TempDir()
		broken := saved(t, flipped(fileIn(t, dir), header*pageSize+pageHeaderSize))
		done, err := Restore(t.Context(), broken, mended, RestoreOptions{})
		check(t, err)
		revisions = append(revisions, done.Revision)
		view(t, open(t, mended, Options{}), func(snapshot *Snapshot) {
			if last := snapshot.Context(DefaultContext).LastID; last < 5 {
				t.Errorf("the next id would be %d", last+1)
			}
		})
	}
	if slices.Sort(revisions); !slices.Equal(revisions, []uint64{latest - 1, latest}) {
		t.Errorf("the two headers lead to the revisions %v, and the latest is %d", revisions, latest)
	}
}

func TestAnAlteredKeyIsDamageAndNotAbsence(t *testing.T) {
	sound, key := fileIn(t, populated(t, 2)), KindContext.Key(".eu")
	for _, altered := range []Key{KindContext.Key(".et"), KindContext.Key(".ev"), KindKEK.Key(".eu")} {
		db, _, err := openToRead(saved(t, sound))
		check(t, err)
		var value []byte
		check(t, inspect(db, func(s *Snapshot) error {
			value = slices.Clone(bucket(s.file, stateBucket).Get([]byte(key)))
			return nil
		}))
		check(t, db.Close())
		broken := bytes.ReplaceAll(sound, append([]byte(key), value...), append([]byte(altered), value...))
		s := open(t, folderWith(t, broken), Options{})
		if _, err := s.Update(t.Context(), Write{}, putting(":.eu:new", nil)); !errors.Is(err, ErrDamaged) {
			t.Errorf("with the counter's key turned into %v, a write gives %v", altered, err)
		}
	}
}

// TestRandomDamageIsFoundOrHarmless flips bits and wipes sectors. Verify may pass
// only if every entry is as it was.
func TestRandomDamageIsFoundOrHarmless(t *testing.T) {
	dir := populated(t, 30)
	_, _, err := Compact(t.Context(), dir, nil)
	check(t, err)
	sound, want, random, found := fileIn(t, dir), dump(t, dir), rand.New(rand.NewPCG(2, 2)), 0
	const rounds = 300
	for round := range rounds {
		file, page := slices.Clone(sound), pageSize*random.IntN(len(sound)/pageSize)
		switch at := page + random.IntN(pageSize); round % 3 {
		case 0:
			file[at] ^= 1 << random.IntN(8)
		case 1: // Where a page describes itself.
			file[page+random.IntN(64)] ^= 1 << random.IntN(8)
		default:
			clear(file[at&^511:][:512])
		}
		check(t, os.WriteFile(filepath.Join(dir, fileName), file, 0o600))
		switch _, err := Verify(t.Context(), dir, nil); {
		case errors.Is(err, ErrDamaged), errors.Is(err, ErrNewerFormat):
			found++
		case err != nil || dump(t, dir) != want:
			t.Fatalf("round %d: page %d is damaged, and Verify gives %v", round, page/pageSize, err)
		}
	}
	if t.Logf("%d of %d faults mattered", found, rounds); found < rounds/4 {
		t.Error("the damage misses the data")
	}
}

func TestVerifyFindsWhatChecksumsCannot(t *testing.T) {
	sound, text := fileIn(t, populated(t, 2)), Blob{"AVRO", "base text"}
	put := func(key Key, record Record) func(*bolt.Tx) error {
		return func(file *bolt.Tx) error {
			return bucket(file, stateBucket).Put([]byte(key), entry{record, 1}.encode([]byte(key)))
		}
	}
	hold := func(holders uint64, blob Blob) func(*bolt.Tx) error {
		return func(file *bolt.Tx) error {
			digest := text.Digest()
			return bucket(file, blobBucket).Put(digest[:], heldBlob{1, holders, blob.appendTo(nil)}.encode(digest))
		}
	}
	dropFirst := func(name string) func(*bolt.Tx) error {
		return func(file *bolt.Tx) error {
			key, _ := bucket(file, name).Cursor().First()
			return bucket(file, name).Delete(key)
		}
	}
	recorded := func(fn func(*Tx)) func(*bolt.Tx) error {
		return func(file *bolt.Tx) error {
			tx := newTx(snapshotOf(file), snapshotOf(file).header(1).Time, true)
			fn(tx)
			return apply(file, tx.change(Intent{}, tx.Edits()), tx.fresh, nil)
		}
	}
	for _, c := range []struct {
		name, want string
		damage     func(*bolt.Tx) error
	}{
		{"a lost index entry", "is missing from", dropFirst(stateBucket)},
		{"a stray index entry", "does not lead to", put(indexSubject.Key("ghost"), Record{Value: flag(true)})},
		{"a record off the history", "does not lead to", put(KindConfig.Key("base"), Record{Value: "FORWARD"})},
		{"a lost past", "is missing from", dropFirst(pastBucket)},
		{"a lost change", "revision 1 is missing", dropFirst(changeBucket)},
		{"a lost blob", "is missing or", dropFirst(blobBucket)},
		{"another text", "does not match its digest", hold(2, Blob{"AVRO", "other"})},
		{"a wrong count of holders", "does not lead to", hold(1, text)},
		{"a counter behind", "counter stands at 1", recorded(func(tx *Tx) { tx.PutContext(Context{Name: ".", LastID: 1}) })},
		{"an id used twice", "shares the id 1", recorded(func(tx *Tx) {
			tx.PutVersion(Version{VersionKey: VersionKey{"twin", 1}, ID: 1, Content: tx.PutBlob(Blob{"other"})})
		})},
		{"a dangling reference", `version 9 of "gone", which does not exist`,
			recorded(func(tx *Tx) { register(tx, "a", 1, "", VersionKey{"gone", 9}) })},
	} {
		dir := folderWith(t, sound)
		tamper(t, dir, c.damage)
		report, err := Verify(t.Context(), dir, nil)
		got := fmt.Sprint(err, report.Warnings)
		if !strings.Contains(got, c.want) || errors.Is(err, ErrDamaged) == (len(report.Warnings) > 0) {
			t.Errorf("%s: got %s, want %q", c.name, got, c.want)
		}
	}
}

func TestCompactWipesErasedBlobsAndKeepsTheRest(t *testing.T) {
	dir := populated(t, 50)
	path, want := filepath.Join(dir, fileName), dump(t, dir)
	if !bytes.Contains(fileIn(t, dir), []byte(erasedText)) {
		t.Fatal("the erased text should linger in a free page")
	}
	check(t, errors.Join(os.Chmod(path, 0o640), os.WriteFile(path+".left"+draftSuffix, []byte(erasedText), 0o600)))
	old := must(os.Open(path))
	defer old.Close()
	before, after, err := Compact(t.Context(), dir, nil)
	check(t, err)
	if after >= before || bytes.Contains(must(os.ReadFile(path)), []byte(erasedText)) || dump(t, dir) != want {
		t.Errorf("from %d to %d bytes: the file should be smaller, without the erased text and otherwise equal", before, after)
	}
	if entries := must(os.ReadDir(dir)); len(entries) != 1 || must(os.Stat(path)).Mode() != 0o640 {
		t.Errorf("the folder holds %v, with the mode %v", entries, must(os.Stat(path)).Mode())
	}
	if !replaced(old) {
		t.Error("a process that was waiting for the old file's lock would use that file")
	}
}

func TestAFolderInUseOrWithoutADatabaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if _, err := Verify(t.Context(), dir, nil); !errors.Is(err, fs.ErrNotExist) || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("got %v", err)
	}
	open(t, dir, Options{})
	if _, _, err := Compact(t.Context(), dir, nil); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}
