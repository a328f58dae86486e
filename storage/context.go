package storage

import (
	"encoding/binary"
	"iter"
)

// Context is a namespace of subjects with its own ids.
type Context struct {
	Name string
	// Listed is unset once the context has been deleted; its counter survives.
	Listed bool
	// LastID is the highest id that the context has ever held, or that a
	// restore has skipped.
	LastID int32
}

// Context reads a record of [KindContext], such as one side of an [Edit].
func (r Record) Context(key Key) Context {
	name, _ := cutPart(string(key[1:]))
	d := decoder{rest: []byte(r.Value)}
	return d.context(name)
}

func (d *decoder) context(name string) Context {
	return Context{Name: name, Listed: d.bool(), LastID: d.int32()}
}

func (c Context) appendTo(b []byte) []byte {
	b = appendBool(b, c.Listed)
	return binary.AppendVarint(b, int64(c.LastID))
}

// unusedContexts names the record that holds the first id counter of every new context.
// Only a restore writes it, to skip ids in contexts that its backup does not know. The
// name is the scope of the global settings, which cannot hold schemas, so it collides with
// no real context.
const unusedContexts = ".__GLOBAL"

// Context reads a context. One that was never written is unlisted and empty.
func (s *Snapshot) Context(name string) Context {
	key := KindContext.Key(name)
	if e, ok := s.table.get(key); ok {
		return e.Context(key)
	}
	if name == unusedContexts {
		return Context{Name: name}
	}
	return Context{Name: name, LastID: s.Context(unusedContexts).LastID}
}

// Contexts lists the contexts that were ever written, sorted by name.
func (s *Snapshot) Contexts() iter.Seq[Context] {
	return func(yield func(Context) bool) {
		for key, record := range s.Scan(KindContext.Key()) {
			c := record.Context(key)
			if c.Name != unusedContexts && !yield(c) {
				return
			}
		}
	}
}

// ContextNames lists the names of [Snapshot.Contexts]. Every new id changes a context's
// counter, so a [ReadSet] lasts much longer if it has read only the names.
func (s *Snapshot) ContextNames() iter.Seq[string] {
	s.reads.add(namesRange(KindContext))
	untracked := s.table
	if tracked, ok := untracked.(*trackedTable); ok {
		untracked = tracked.base
	}
	return func(yield func(string) bool) {
		for key := range untracked.scan(under(KindContext.Key()), ascending) {
			name, _ := cutPart(string(key[1:]))
			if name != unusedContexts && !yield(name) {
				return
			}
		}
	}
}

// PutContext writes a context.
func (tx *Tx) PutContext(c Context) {
	tx.Put(KindContext.Key(c.Name), Record{Value: string(c.appendTo(nil))})
}
