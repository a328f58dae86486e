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

// A backup holds only the history, since replaying it rebuilds the rest. Inside gzip:
//
//	magic | header | for each change: the blobs that it added, the change | end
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

	gzipMagic        = "\x1f\x8b"
	backupBufferSize = 64 << 10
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
		// Read the file itself, not the view. The view hides a commit whose last sync
		// failed, but the blobs that this commit erased are gone, so a history without
		// it could not be restored. A restart would include the commit too.
		snapshot := snapshotOf(view.file)
		if s.replica != nil && snapshot.lacksBlobs() {
			return errCatchingUp
		}
		about = Summary{ID: s.ID(), Revision: snapshot.revision, Time: time.Now().Truncate(time.Millisecond).UTC()}
		return writeBackup(ctx, w, about, snapshot.history())
	})
	return about, err
}

// lacksBlobs reports whether a record points at a blob whose content is missing. That
// happens while a replica catches up: the log no longer has an erased blob, and the
// replica has not yet reached the change that erased it. A backup made then could not be
// restored.
func (s *Snapshot) lacksBlobs() bool {
	blobs := bucket(s.file, blobBucket).Cursor()
	for key, value := blobs.First(); key != nil; key, value = blobs.Next() {
		if len(decodeHeldBlob(Digest(key), value).encoded) == 0 {
			return true
		}
	}
	return false
}

// history returns the next change on each call, with the blobs that the change added, and
// io.EOF after the last.
type history func() (Change, map[Digest]Blob, error)

func (s *Snapshot) history() history {
	var revision uint64
	stored := bucket(s.file, blobBucket)
	return func() (Change, map[Digest]Blob, error) {
		revision++
		change, ok := s.Change(revision)
		if !ok {
			return Change{}, nil, io.EOF
		}
		blobs := map[Digest]Blob{}
		for _, e := range change.Edits {
			digest := blobOf(e.After)
			if blobs[digest] != nil {
				continue
			}
			// A blob is written once, with the change that stored it.
			held := decodeHeldBlob(digest, stored.Get(digest[:]))
			if held.since != revision {
				continue
			}
			if blob, ok := s.Blob(digest); ok {
				blobs[digest] = blob
			}
		}
		return change, blobs, nil
	}
}

// frameWriter writes the frames of a backup. After an error it writes nothing more,
// so that callers can check err once for several frames.
type frameWriter struct {
	out io.Writer
	err error
}

// write writes one frame. The content must have been started with unsealed.
func (w *frameWriter) write(kind byte, content []byte) {
	if w.err != nil {
		return
	}
	frame := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(content)))
	frame = append(frame, seal([]byte{kind}, content)...)
	_, w.err = w.out.Write(frame)
}

// writeBackup writes a history in the layout shown at the top of this file.
func writeBackup(ctx context.Context, w io.Writer, about Summary, next history) error {
	buffered := bufio.NewWriterSize(w, backupBufferSize)
	packed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // Only an unknown level fails.
	sum := sha256.New()
	frames := frameWriter{out: io.MultiWriter(packed, sum)}
	_, frames.err = io.WriteString(frames.out, backupMagic)

	header := binary.AppendUvarint(unsealed(64), changeFormat)
	header = appendString(header, about.ID)
	header = binary.AppendUvarint(header, about.Revision)
	header = binary.AppendVarint(header, about.Time.UnixMilli())
	frames.write(headerFrame, header)

	for {
		if err := errors.Join(frames.err, ctx.Err()); err != nil {
			return err
		}
		change, blobs, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return errors.Join(err, ctx.Err())
		}
		for _, blob := range blobs {
			frames.write(blobFrame, blob.appendTo(unsealed(blob.size())))
		}
		frames.write(changeFrame, change.encode(unsealed(usualChangeBytes)))
	}

	frames.write(endFrame, sum.Sum(unsealed(sha256.Size)))
	if frames.err != nil {
		return frames.err
	}
	if err := packed.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// CheckBackup reads a backup to its end and checks its checksums. [VerifyBackup] also
// replays the changes and checks the result.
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

// backupReader decodes a backup. It returns io.EOF only after the final checksum has
// matched, so a truncated backup never looks complete.
type backupReader struct {
	Summary
	in       io.Reader // Everything read from it is added to sum.
	sum      hash.Hash
	revision uint64 // of the last change read
}

func badBackup(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadBackup, fmt.Sprintf(format, args...))
}

// unreadable turns an error from reading a backup into ErrBadBackup.
func unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return badBackup("it is cut short")
	}
	return fmt.Errorf("%w: %w", ErrBadBackup, err)
}

// openBackup reads the header. It also takes a backup that has been unpacked,
// or packed once more, as browsers and archiving tools do.
func openBackup(r io.Reader) (*backupReader, error) {
	in := bufio.NewReaderSize(r, backupBufferSize)
	for range 2 {
		start, _ := in.Peek(len(gzipMagic))
		if string(start) != gzipMagic {
			break
		}
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, unreadable(err)
		}
		in = bufio.NewReaderSize(unpacked, backupBufferSize)
	}
	b := &backupReader{sum: sha256.New()}
	b.in = io.TeeReader(in, b.sum)
	magic := make([]byte, len(backupMagic))
	n, err := io.ReadFull(b.in, magic)
	if string(magic[:n]) != backupMagic[:n] {
		return nil, badBackup("it does not start as one does")
	}
	if err != nil {
		return nil, unreadable(err)
	}
	kind, content, err := b.frame()
	if err != nil {
		return nil, err
	}
	d := decoder{rest: content}
	if format := d.uint(); format > changeFormat {
		return nil, fmt.Errorf("%w: the backup's format is %d, and this release reads up to %d",
			ErrNewerFormat, format, changeFormat)
	}
	b.ID = d.string()
	b.Revision = d.uint()
	b.Time = time.UnixMilli(d.int()).UTC()
	if kind != headerFrame || d.broken {
		return nil, badBackup("it has no header")
	}
	return b, nil
}

// frame reads the next frame and verifies its checksum.
func (b *backupReader) frame() (kind byte, content []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(b.in, head[:]); err != nil {
		return 0, nil, unreadable(err)
	}
	// The buffer grows as bytes arrive, so a damaged size cannot cause a huge allocation.
	var sealed bytes.Buffer
	size := int64(binary.BigEndian.Uint32(head[1:]))
	if _, err := io.CopyN(&sealed, b.in, size); err != nil {
		return 0, nil, unreadable(err)
	}
	content, ok := tryUnseal(head[:1], sealed.Bytes())
	if !ok {
		return 0, nil, badBackup("the part after revision %d fails its checksum", b.revision)
	}
	return head[0], content, nil
}

// next is the backup's [history].
func (b *backupReader) next() (Change, map[Digest]Blob, error) {
	blobs := map[Digest]Blob{}
	for {
		sum := b.sum.Sum(nil) // The end frame's checksum covers what precedes that frame.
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

// end returns io.EOF if the backup is complete and nothing follows its end frame.
func (b *backupReader) end(sumMatches bool) error {
	if !sumMatches || b.revision != b.Revision {
		return badBackup("it fails its checksum")
	}
	_, err := io.ReadFull(b.in, make([]byte, 1))
	switch {
	case err == nil:
		return badBackup("it goes on after its end")
	case errors.Is(err, io.EOF):
		return io.EOF
	default:
		return unreadable(err)
	}
}
