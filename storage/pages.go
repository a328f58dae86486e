package storage

import (
	"encoding/binary"
	"hash/fnv"
	"os"

	bolt "go.etcd.io/bbolt"
)

// The layout of bbolt's pages, in the machine's byte order:
//
//	page:    id 8 | type 2 | count 2 | overflow pages 4 | content
//	header:  magic, version, page size, flags 16 | root 8 | sequence 8 | free list 8 | pages 8 | transaction 8 | checksum 8
//	branch:  count times (key's offset 4 | key's size 4 | child 8)
//	leaf:    count times (flags 4 | key's offset 4 | key's size 4 | value's size 4)
//	free:    count times (page 8), or with a count of 0xFFFF the real count first
const (
	minPageSize    = 512
	pageHeaderSize = 16
	elementSize    = 16

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
	bucketLeaf   = 0x01
)

var native = binary.NativeEndian

// pages checks the structure of a bbolt file without trusting any of it.
// bbolt's own check ends the process on a wild offset or a cycle.
type pages struct {
	file *os.File
	size uint64
	// These are from the newer header.
	root, freeList, count, transaction uint64
	claimed                            []bool
}

// withPages runs a check on a file that is open to read.
func withPages(db *bolt.DB, check func(*pages)) error {
	file, err := os.Open(db.Path())
	if err != nil {
		return err
	}
	defer file.Close()
	return guard(func() error {
		check(&pages{file: file, size: uint64(db.Info().PageSize)})
		return nil
	})
}

// checkHead checks what a writer relies on and no record's checksum covers.
//
// bbolt keeps two headers and silently uses the older if the newer is damaged,
// which would undo an acknowledged write and hand its id out again. A damaged
// header cannot say which of the two it was, and no crash tears one, since it
// lies within a sector. So both have to be sound.
func (p *pages) checkHead() {
	for id := range uint64(2) {
		if !p.readHeader(id) {
			panic(damaged("one of its two headers fails its checksum, so the last write may be missing"))
		}
	}
	page := p.claim(p.freeList)
	count, ids := uint64(native.Uint16(page[10:])), page[pageHeaderSize:]
	if count == 0xFFFF {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if native.Uint16(page[8:]) != freeListPage || count > uint64(len(ids)/8) {
		panic(damaged("the list of free pages is malformed"))
	}
	for i := range count {
		p.mark(native.Uint64(ids[8*i:]))
	}
}

// checkAll checks that every page is free or in the tree, and only once.
func (p *pages) checkAll() {
	p.checkHead()
	p.walk(p.root)
	for id := uint64(2); id < p.count; id++ {
		if !p.claimed[id] {
			panic(damaged("page %d is neither in use nor free", id))
		}
	}
}

// checkTree checks that the tree can be read, whichever header leads to it.
func (p *pages) checkTree() {
	p.readHeader(0)
	p.readHeader(1)
	p.walk(p.root)
}

// readHeader reports whether a header is sound, and adopts it if it is newer.
func (p *pages) readHeader(id uint64) bool {
	header, sum := p.read(id, 1)[pageHeaderSize:], fnv.New64a()
	if sum.Write(header[:56]); sum.Sum64() != native.Uint64(header[56:]) {
		return false
	}
	if transaction := native.Uint64(header[48:]); transaction >= p.transaction {
		p.root, p.freeList, p.count = native.Uint64(header[16:]), native.Uint64(header[32:]), native.Uint64(header[40:])
		p.transaction, p.claimed = transaction, make([]bool, p.count)
	}
	return true
}

func (p *pages) read(id, count uint64) []byte {
	page := make([]byte, count*p.size)
	if _, err := p.file.ReadAt(page, int64(id*p.size)); err != nil {
		panic(damaged("page %d cannot be read: %v", id, err))
	}
	return page
}

func (p *pages) mark(id uint64) {
	if id < 2 || id >= p.count || p.claimed[id] {
		panic(damaged("page %d is used twice or lies outside the file", id))
	}
	p.claimed[id] = true
}

// claim reads a page with its overflow.
func (p *pages) claim(id uint64) []byte {
	p.mark(id)
	page := p.read(id, 1)
	if native.Uint64(page) != id {
		panic(damaged("page %d has been overwritten", id))
	}
	overflow := uint64(native.Uint32(page[12:]))
	if overflow == 0 {
		return page
	}
	for i := range overflow {
		p.mark(id + 1 + i)
	}
	return p.read(id, 1+overflow)
}

func (p *pages) walk(id uint64) { p.walkElements(id, p.claim(id)) }

// walkElements checks a page, or the part of one that holds a small bucket.
func (p *pages) walkElements(id uint64, page []byte) {
	part := func(from, size uint64) []byte {
		if from+size > uint64(len(page)) {
			panic(damaged("an entry of page %d runs over its end", id))
		}
		return page[from : from+size]
	}
	header := part(0, pageHeaderSize)
	kind, count := native.Uint16(header[8:]), uint64(native.Uint16(header[10:]))
	if kind != leafPage && (kind != branchPage || count == 0) {
		panic(damaged("page %d is of the wrong type", id))
	}
	for i := range count {
		at := pageHeaderSize + i*elementSize
		element := part(at, elementSize)
		field := func(n int) uint64 { return uint64(native.Uint32(element[4*n:])) }
		if kind == branchPage {
			part(at+field(0), field(1))
			p.walk(native.Uint64(element[8:]))
			continue
		}
		value := at + field(1) + field(2)
		if part(value, field(3)); field(0)&bucketLeaf == 0 {
			continue
		}
		// A bucket is its root and its sequence, and without a root its only page.
		if root := native.Uint64(part(value, 16)); root != 0 {
			p.walk(root)
		} else {
			p.walkElements(id, part(value+16, max(field(3), 16)-16))
		}
	}
}
