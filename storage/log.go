package storage

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// Log is the history that several stores share, each keeping its file as a replica. It
// stores changes in order, and their blobs, without decoding either. Every method must
// time out by itself when the log does not answer.
type Log interface {
	// Head reads the end of the log. It is zero until Create has been called. The
	// head may not be durable yet, so it only tells whether there is something to read.
	Head(ctx context.Context) (LogHead, error)
	// Read returns the changes that follow a revision. If there are many, it may return
	// only the earliest of them. The log is durable up to the page's head.
	Read(ctx context.Context, after uint64) (LogPage, error)
	// Lock is Read under a lock that keeps every other store from appending, except that
	// the page is only known to be durable once the lock's Commit has succeeded.
	Lock(ctx context.Context, after uint64) (LogPage, LogLock, error)
	// Create begins a registry's log with all the given changes or with none.
	// It fails if the log has changes already.
	Create(ctx context.Context, registry string, history iter.Seq2[[]LogEntry, error]) error
}

// LogLock is the right to append to a [Log]. It is lost if it is held for long.
type LogLock interface {
	// Commit appends entries and ends the lock. If it succeeds, the whole log is
	// durable, even if there were no entries. If not, all or none were appended.
	Commit(ctx context.Context, entries []LogEntry) error
	// Release ends the lock, unless Commit has.
	Release(ctx context.Context)
}

// LogHead is the end of one registry's history.
type LogHead struct {
	Registry string
	Revision uint64
	Token    Token
}

// LogPage is a part of a [Log] as it was at one moment.
type LogPage struct {
	Head LogHead
	// Follows is the token of the revision that the entries come after.
	Follows Token
	Entries []LogEntry
}

// LogEntry is one encoded change.
type LogEntry struct {
	Revision uint64
	Token    Token
	Change   []byte
	// Blobs holds the blobs that the change's records start to point at, except those that
	// have been erased since.
	Blobs map[Digest][]byte
	// Erased names the blobs that no record points at any more, so that the log can delete
	// them. It is empty in entries that are read from the log.
	Erased []Digest
}

var (
	// ErrStale wraps every reason why a replica may lack changes of its log. A
	// write that fails with it has written nothing.
	ErrStale = errors.New("this node cannot follow the shared log")
	// ErrLogDown is for a [Log] to wrap when it gets no answer.
	ErrLogDown = errors.New("the database does not answer")
	// ErrDiverged means that the log does not continue the history in the file.
	ErrDiverged = errors.New("the database does not continue this node's history")
	// ErrOutcomeUnknown means that the log may or may not have taken a write.
	ErrOutcomeUnknown = errors.New("the outcome of the write is unknown")
)

var errHalfCopied = errors.New("the folder's node was stopped while it was catching up, so it lacks schemas; " +
	"seed from another node's folder or from a restored backup")

// Seed copies the history in a folder, which must not be in use, into a log
// that has none. The folder can then be opened as a replica of that log.
func Seed(ctx context.Context, dir string, log Log, progress Progress) (LogHead, error) {
	if _, err := os.Stat(filepath.Join(dir, fileName)); err != nil {
		return LogHead{}, err
	}
	s, err := Open(dir, Options{})
	if err != nil {
		return LogHead{}, err
	}
	defer s.Close()
	var end LogHead
	err = s.View(ctx, func(snapshot *Snapshot) error {
		end = snapshot.logHead(s.ID())
		head, err := log.Head(ctx)
		if err != nil {
			return err
		}
		if head == end {
			// The log was seeded from this history before. Reading makes sure that it is durable.
			_, err := log.Read(ctx, end.Revision)
			return err
		}
		if snapshot.lacksBlobs() {
			return errHalfCopied
		}
		return log.Create(ctx, end.Registry, func(yield func([]LogEntry, error) bool) {
			snapshot.logHistory(progress, yield)
		})
	})
	return end, err
}

func (s *Snapshot) logHead(registry string) LogHead {
	return LogHead{Registry: registry, Revision: s.revision, Token: s.header(s.revision).Token}
}

// logHistory yields all changes, a few megabytes at a time.
func (s *Snapshot) logHistory(progress Progress, yield func([]LogEntry, error) bool) {
	const chunkBytes = 2 << 20
	var chunk []LogEntry
	size := 0
	for revision := uint64(1); revision <= s.revision; revision++ {
		var entry LogEntry
		err := guard(func() error {
			entry = s.logEntry(revision)
			return nil
		})
		if err != nil {
			yield(nil, err)
			return
		}
		chunk = append(chunk, entry)
		size += entry.Size()
		if size >= chunkBytes || revision == s.revision {
			if !yield(chunk, nil) {
				return
			}
			progress.report("copying changes", revision, s.revision)
			chunk, size = nil, 0
		}
	}
}

// Size is the bytes of the change and its blobs.
func (e LogEntry) Size() int {
	size := len(e.Change)
	for _, blob := range e.Blobs {
		size += len(blob)
	}
	return size
}

// logEntry prepares a change for the log. The file counts the holders of each
// blob, so the log need not. The entry is valid as long as the snapshot.
func (s *Snapshot) logEntry(revision uint64) LogEntry {
	change, _ := s.Change(revision)
	entry := LogEntry{
		Revision: revision,
		Token:    change.Token,
		Change:   change.sealed(),
		Blobs:    map[Digest][]byte{},
	}
	blobs := bucket(s.file, blobBucket)
	for _, e := range change.Edits {
		before, after := blobOf(e.Before), blobOf(e.After)
		if before == after {
			continue
		}
		if held := decodeHeldBlob(after, blobs.Get(after[:])); len(held.encoded) > 0 {
			entry.Blobs[after] = held.encoded
		}
		if before != (Digest{}) && blobs.Get(before[:]) == nil {
			entry.Erased = append(entry.Erased, before)
		}
	}
	return entry
}

// decode undoes logEntry. It verifies the checksum and every blob's digest, since the
// log's database may have been edited.
func (e LogEntry) decode() (change Change, blobs map[Digest]Blob, err error) {
	err = guard(func() (err error) {
		change, err = decodeChange(unseal(revisionKey(e.Revision), e.Change))
		return err
	})
	if errors.Is(err, ErrNewerFormat) {
		return Change{}, nil, err
	}
	intact := err == nil && change.Revision == e.Revision && change.Token == e.Token
	blobs = make(map[Digest]Blob, len(e.Blobs))
	for digest, encoded := range e.Blobs {
		blob, whole := decodeBlob(encoded)
		if !whole || sha256.Sum256(encoded) != digest {
			intact = false
		}
		blobs[digest] = blob
	}
	if !intact {
		return Change{}, nil, fmt.Errorf("%w: its change %d has been altered", ErrDiverged, e.Revision)
	}
	return change, blobs, nil
}

// continues returns ErrDiverged, with the reason, unless the page continues the history of
// a file that ends at the given position. A file without changes fits any registry's log.
func (p LogPage) continues(at LogHead) error {
	var why string
	switch {
	case p.Head.Registry == "":
		why = fmt.Sprintf("it is empty, and this node is at revision %d", at.Revision)
	case at.Revision > 0 && p.Head.Registry != at.Registry:
		why = fmt.Sprintf("it holds the registry %s, and this node the registry %s", p.Head.Registry, at.Registry)
	case p.Head.Revision < at.Revision:
		why = fmt.Sprintf("it ends at revision %d, and this node has seen revision %d", p.Head.Revision, at.Revision)
	case p.Follows != at.Token:
		why = fmt.Sprintf("its revision %d is not the one that this node has seen", at.Revision)
	case !p.leadsToHead(at):
		why = fmt.Sprintf("its changes after revision %d do not lead to its head", at.Revision)
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrDiverged, why)
}

// leadsToHead reports whether the entries have no gap, and either reach the head
// or get nearer to it.
func (p LogPage) leadsToHead(at LogHead) bool {
	last := LogEntry{Revision: at.Revision, Token: at.Token}
	if len(p.Entries) > 0 {
		last = p.Entries[len(p.Entries)-1]
	}
	if last.Revision != p.end(at) {
		return false
	}
	if last.Revision == p.Head.Revision {
		return last.Token == p.Head.Token
	}
	return at.Revision < last.Revision && last.Revision < p.Head.Revision
}

// size is the bytes of the page's changes and their blobs.
func (p LogPage) size() int {
	size := 0
	for _, entry := range p.Entries {
		size += entry.Size()
	}
	return size
}

// end is the revision that a file at the given position has after applying the page.
func (p LogPage) end(at LogHead) uint64 { return at.Revision + uint64(len(p.Entries)) }
