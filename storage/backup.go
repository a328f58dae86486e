package storage

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"
)

// A backup is the history, from which everything else follows. Inside gzip:
//
//	magic | header | for each change: the blobs that it brought, the change | end
//	frame:  type | size 4 | checksum | content
//	header: format | registry's UUID | revision | time
//	end:    SHA-256 of all that came before
//
// Erased blobs are left out.
const (
	backupMagic = "schema-registry backup\n"

	headerFrame = 'H'
	blobFrame   = 'B'
	changeFrame = 'C'
	endFrame    = 'E'
)

// Summary says what a backup or a file holds.
type Summary struct {
	// ID is the registry's UUID.
	ID       string
	Revision uint64
	// Time is when a backup was made, or a file last written.
	Time time.Time
}

// Progress is told how far a stage of some long work has come. It may be nil.
type Progress func(stage string, done, total int64)

func (p Progress) report(stage string, done, total uint64) {
	if p != nil {
		p(stage, int64(done), int64(total))
	}
}

// Backup writes the registry with its whole history, while writes go on. It
// holds a snapshot throughout, so w should be a file and not a socket.
func (s *Store) Backup(ctx context.Context, w io.Writer) (about Summary, err error) {
	err = s.View(ctx, func(view *Snapshot) error {
		// A commit whose last sync failed is hidden from the view, but the blobs
		// that it erased are gone. The backup takes it in, as a restart would.
		snapshot := snapshotOf(view.file)
		if s.replica != nil && snapshot.lacksBlobs() {
			return errCatchingUp
		}
		about = Summary{ID: s.ID(), Revision: snapshot.revision, Time: time.Now().Truncate(time.Millisecond).UTC()}
		return writeBackup(ctx, w, about, snapshot.history())
	})
	return about, err
}

// lacksBlobs reports whether a replica has yet to apply the change that erased a
// blob which it never got. A backup made meanwhile could not be restored.
func (s *Snapshot) lacksBlobs() bool {
	blobs := bucket(s.file, blobBucket).Cursor()
	for key, value := blobs.First(); key != nil; key, value = blobs.Next() {
		if len(decodeHeldBlob(Digest(key), value).encoded) == 0 {
			return true
		}
	}
	return false
}

// history gives the changes in order, each with the blobs that it brought, and
// then io.EOF.
type history func() (Change, map[Digest]Blob, error)

func (s *Snapshot) history() history {
	revision, held := uint64(0), bucket(s.file, blobBucket)
	return func() (Change, map[Digest]Blob, error) {
		revision++
		change, ok := s.Change(revision)
		if !ok {
			return Change{}, nil, io.EOF
		}
		blobs := map[Digest]Blob{}
		for _, e := range change.Edits {
			digest := blobOf(e.After)
			if blobs[digest] != nil || decodeHeldBlob(digest, held.Get(digest[:])).since != revision {
				continue
			}
			if blob, ok := s.Blob(digest); ok {
				blobs[digest] = blob
			}
		}
		return change, blobs, nil
	}
}

func writeBackup(ctx context.Context, w io.Writer, about Summary, next history) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	packed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed)
	sum := sha256.New()
	out := io.MultiWriter(packed, sum)
	_, err := io.WriteString(out, backupMagic)
	frame := func(kind byte, content []byte) {
		if err == nil {
			_, err = out.Write(append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(content))), seal([]byte{kind}, content)...))
		}
	}
	header := appendString(binary.AppendUvarint(unsealed(64), formatVersion), about.ID)
	frame(headerFrame, binary.AppendVarint(binary.AppendUvarint(header, about.Revision), about.Time.UnixMilli()))
	for err == nil && ctx.Err() == nil {
		change, blobs, failure := next()
		if errors.Is(failure, io.EOF) {
			frame(endFrame, sum.Sum(unsealed(sha256.Size)))
			if err == nil {
				err = packed.Close()
			}
			if err == nil {
				err = buffered.Flush()
			}
			return err
		}
		err = failure
		for _, blob := range blobs {
			frame(blobFrame, blob.appendTo(unsealed(blob.size())))
		}
		frame(changeFrame, change.encode(unsealed(256)))
	}
	return errors.Join(err, ctx.Err())
}

// CheckBackup reads a backup to its end and checks its checksums. [VerifyBackup]
// also checks what it means.
func CheckBackup(r io.Reader, progress Progress) (Summary, error) {
	backup, err := openBackup(r)
	if err != nil {
		return Summary{}, err
	}
	for err == nil {
		_, _, err = backup.next()
		progress.report("changes", backup.revision, backup.Revision)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return backup.Summary, err
}

// backupReader decodes a backup. It gives io.EOF only after a sound end.
type backupReader struct {
	Summary
	in       io.Reader // feeds sum
	sum      hash.Hash
	revision uint64
}

func badBackup(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadBackup, fmt.Sprintf(format, args...))
}

func unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return badBackup("it is cut short")
	}
	return fmt.Errorf("%w: %w", ErrBadBackup, err)
}

// openBackup reads the header. It also takes a backup that has been unpacked,
// or packed once more, as browsers and archiving tools do.
func openBackup(r io.Reader) (*backupReader, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	for range 2 {
		if start, _ := in.Peek(2); string(start) == "\x1f\x8b" {
			unpacked, err := gzip.NewReader(in)
			if err != nil {
				return nil, unreadable(err)
			}
			in = bufio.NewReaderSize(unpacked, 64<<10)
		}
	}
	b := &backupReader{sum: sha256.New()}
	b.in = io.TeeReader(in, b.sum)
	magic := make([]byte, len(backupMagic))
	if n, err := io.ReadFull(b.in, magic); string(magic[:n]) != backupMagic[:n] {
		return nil, badBackup("it does not start as one does")
	} else if err != nil {
		return nil, unreadable(err)
	}
	kind, content, err := b.frame()
	if err != nil {
		return nil, err
	}
	d := decoder{rest: content}
	if format := d.uint(); format > formatVersion {
		return nil, fmt.Errorf("%w: the backup's format is %d, and this release reads up to %d", ErrNewerFormat, format, formatVersion)
	}
	if b.Summary = (Summary{d.string(), d.uint(), time.UnixMilli(d.int()).UTC()}); kind != headerFrame || d.broken {
		return nil, badBackup("it has no header")
	}
	return b, nil
}

func (b *backupReader) frame() (kind byte, content []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(b.in, head[:]); err != nil {
		return 0, nil, unreadable(err)
	}
	var sealed bytes.Buffer // It grows with what arrives, not with what a damaged size says.
	if _, err := io.CopyN(&sealed, b.in, int64(binary.BigEndian.Uint32(head[1:]))); err != nil {
		return 0, nil, unreadable(err)
	}
	if guard(func() error { content = unseal(head[:1], sealed.Bytes()); return nil }) != nil {
		return 0, nil, badBackup("the part after revision %d fails its checksum", b.revision)
	}
	return head[0], content, nil
}

// next is the backup's [history].
func (b *backupReader) next() (Change, map[Digest]Blob, error) {
	blobs := map[Digest]Blob{}
	for {
		sum := b.sum.Sum(nil)
		kind, content, err := b.frame()
		if err != nil {
			return Change{}, nil, err
		}
		switch kind {
		case blobFrame:
			if blob, whole := decodeBlob(content); whole {
				blobs[blob.Digest()] = blob
				continue
			}
		case changeFrame:
			change, err := decodeChange(content)
			if errors.Is(err, ErrNewerFormat) {
				return Change{}, nil, err
			}
			if err == nil && change.Revision == b.revision+1 {
				b.revision++
				return change, blobs, nil
			}
		case endFrame:
			return Change{}, nil, b.end(bytes.Equal(content, sum))
		}
		return Change{}, nil, badBackup("the part after revision %d is malformed", b.revision)
	}
}

func (b *backupReader) end(sumMatches bool) error {
	if !sumMatches || b.revision != b.Revision {
		return badBackup("it fails its checksum")
	}
	switch _, err := io.ReadFull(b.in, make([]byte, 1)); {
	case err == nil:
		return badBackup("it goes on after its end")
	case errors.Is(err, io.EOF):
		return io.EOF
	default:
		return unreadable(err)
	}
}
