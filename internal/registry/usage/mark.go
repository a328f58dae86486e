package usage

import "hash/maphash"

// mark is all that is kept of a request, apart from its time.
type mark struct {
	use                      Use
	kind                     Kind // empty if the client was not kept
	name, address, userAgent string
}

// counter is some requests of one mark.
type counter struct {
	tally tally
	mark  mark
}

// fingerprint stands for a mark in memory. Comparing the marks themselves would fetch five
// scattered strings for each request, which takes several percent of a cached read.
//
// The seed is new in each process, so no client can aim at another's fingerprint. By chance,
// fewer than one in 10¹⁴ new marks meets one that is in use.
type fingerprint uint64

var seed = maphash.MakeSeed()

func fingerprintOf(use Use, name []byte, from Origin) fingerprint {
	type parts struct {
		use, name uint64
		from      Origin
	}
	return fingerprint(maphash.Comparable(seed, parts{use: use.hash, name: maphash.Bytes(seed, name), from: from}))
}
