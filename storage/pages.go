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
	bucketLeaf   = 0x01 // the flag of a leaf element whose value is a bucket

	// Offsets in a page.
	typeOffset     = 8
	countOffset    = 10
	overflowOffset = 12

	// Offsets in the content of a header page.
	rootOffset        = 16
	freeListOffset    = 32
	pageCountOffset   = 40
	transactionOffset = 48
	checksumOffset    = 56

	headerPages      = 2 // Pages 0 and 1 are the headers.
	pageIDSize       = 8
	bucketHeaderSize = 16 // A bucket's value starts with its root page and its sequence.
)

var native = binary.NativeEndian

// pages checks the structure of a bbolt file without trusting any of it.
// bbolt's own check ends the process on a wild offset or a cycle.
type pages struct {
	file *os.File
	size uint64 // of one page

	// These are from the newer header.
	root, freeList, count, transaction uint64
	// claimed says of each page whether the tree or the free list has led to it.
	claimed []bool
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

// checkHead checks the two headers and the list of free pages. A writer relies on them,
// and no record's checksum covers them.
//
// bbolt silently uses the older header if the newer is damaged, which would undo an
// acknowledged write and hand its id out again. A damaged header does not show whether it
// was the newer, so both must be intact. A crash cannot leave one half written, since it
// lies within one disk sector.
func (p *pages) checkHead() {
	for id := range uint64(headerPages) {
		if !p.readHeader(id) {
			panic(damaged("one of its two headers fails its checksum, so the last write may be missing"))
		}
	}
	page := p.claim(p.freeList)
	count := uint64(native.Uint16(page[countOffset:]))
	ids := page[pageHeaderSize:]
	if count == 0xFFFF {
		count = native.Uint64(ids)
		ids = ids[pageIDSize:]
	}
	if native.Uint16(page[typeOffset:]) != freeListPage || count > uint64(len(ids)/pageIDSize) {
		panic(damaged("the list of free pages is malformed"))
	}
	for i := range count {
		p.mark(native.Uint64(ids[pageIDSize*i:]))
	}
}

// checkAll checks that every page is free or in the tree, and only once.
func (p *pages) checkAll() {
	p.checkHead()
	p.walk(p.root)
	for id := uint64(headerPages); id < p.count; id++ {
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

// readHeader reports whether a header's checksum matches. If it does and the header
// is the newest so far, p takes its values.
func (p *pages) readHeader(id uint64) bool {
	header := p.read(id, 1)[pageHeaderSize:]
	sum := fnv.New64a()
	sum.Write(header[:checksumOffset])
	if sum.Sum64() != native.Uint64(header[checksumOffset:]) {
		return false
	}
	transaction := native.Uint64(header[transactionOffset:])
	if transaction >= p.transaction {
		p.root = native.Uint64(header[rootOffset:])
		p.freeList = native.Uint64(header[freeListOffset:])
		p.count = native.Uint64(header[pageCountOffset:])
		p.transaction = transaction
		p.claimed = make([]bool, p.count)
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

// mark records that a page is accounted for. No page may be reached twice, which also
// rules out cycles.
func (p *pages) mark(id uint64) {
	if id < headerPages || id >= p.count || p.claimed[id] {
		panic(damaged("page %d is used twice or lies outside the file", id))
	}
	p.claimed[id] = true
}

// claim marks and reads a page, together with the overflow pages that continue it.
func (p *pages) claim(id uint64) []byte {
	p.mark(id)
	page := p.read(id, 1)
	if native.Uint64(page) != id {
		panic(damaged("page %d has been overwritten", id))
	}
	overflow := uint64(native.Uint32(page[overflowOffset:]))
	if overflow == 0 {
		return page
	}
	for i := range overflow {
		p.mark(id + 1 + i)
	}
	return p.read(id, 1+overflow)
}

// walk checks a page and all the pages below it.
func (p *pages) walk(id uint64) { p.walkElements(id, p.claim(id)) }

// walkElements checks a page, or the part of one that holds a small bucket.
func (p *pages) walkElements(id uint64, page []byte) {
	// part returns a range of the page, after checking its bounds.
	part := func(from, size uint64) []byte {
		if from+size > uint64(len(page)) {
			panic(damaged("an entry of page %d runs over its end", id))
		}
		return page[from : from+size]
	}
	header := part(0, pageHeaderSize)
	kind := native.Uint16(header[typeOffset:])
	count := uint64(native.Uint16(header[countOffset:]))
	isBranch := kind == branchPage && count > 0
	if kind != leafPage && !isBranch {
		panic(damaged("page %d is of the wrong type", id))
	}
	for i := range count {
		at := pageHeaderSize + i*elementSize
		element := part(at, elementSize)
		field := func(n int) uint64 { return uint64(native.Uint32(element[4*n:])) }
		if isBranch {
			keyOffset, keySize := field(0), field(1)
			part(at+keyOffset, keySize)
			child := native.Uint64(element[8:])
			p.walk(child)
			continue
		}
		flags := field(0)
		keyOffset, keySize := field(1), field(2)
		valueAt := at + keyOffset + keySize
		valueSize := field(3)
		part(valueAt, valueSize)
		if flags&bucketLeaf == 0 {
			continue
		}
		root := native.Uint64(part(valueAt, bucketHeaderSize))
		if root != 0 {
			p.walk(root)
		} else {
			// A small bucket has no root page. Its only page follows inside the value.
			inlineSize := max(valueSize, bucketHeaderSize) - bucketHeaderSize
			p.walkElements(id, part(valueAt+bucketHeaderSize, inlineSize))
		}
	}
}
