package usage

import (
	"hash/maphash"
	"unique"
)

// mark is all that is kept of a request, apart from its time.
type mark struct {
	use Use
	// client is shared by all marks of one client. It has copies of the request's strings.
	client unique.Handle[client]
}

// client is the zero value if there was no room for it.
type client struct {
	name string
	Origin
}

// counter is some requests of one mark.
type counter struct {
	tally tally
	mark  mark
}

// fingerprint stands for a mark in memory. Comparing the marks themselves would fetch several
// scattered strings for each request, which takes 3% of a cached read.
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
