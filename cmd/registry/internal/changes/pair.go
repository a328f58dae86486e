package changes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/compat"
)

// pair is a schema's two versions. An added schema has no old one, and a deleted one no newer.
type pair struct {
	old, newer *files.File
	// listing has only the defaults unless the manifest lists the newer file.
	listing manifest.Listing
}

// pairs matches each new schema with the old ones that it replaces, and then lists those that are gone.
func (c *comparison) pairs() []pair {
	m := c.match()
	var pairs []pair
	replaced := map[*files.File]bool{}
	for _, newer := range c.newer.schemas {
		listings := c.newer.subjects[newer]
		if listings == nil {
			listings = []manifest.Listing{c.newer.unlisted}
		}
		for _, listing := range listings {
			// A subject's history follows the manifest, even from order-v1.avsc to order-v2.avsc.
			old := cmp.Or(c.old.bySubject[listing.Name], m.earlier[newer])
			pairs = append(pairs, pair{old: old, newer: newer, listing: listing})
			replaced[old] = true
		}
		replaced[m.earlier[newer]] = true
	}
	for _, old := range m.gone {
		if replaced[old] {
			continue
		}
		// A file that was merged into another is still compared, since its types may have changed on the way.
		if heir := mostAlike(old, c.holdersOf(old), sharedTypes); heir != nil {
			pairs = append(pairs, pair{old: old, newer: heir, listing: c.firstListing(heir)})
		} else {
			pairs = append(pairs, pair{old: old})
		}
	}
	return pairs
}

func (c *comparison) firstListing(f *files.File) manifest.Listing {
	if listings := c.newer.subjects[f]; len(listings) > 0 {
		return listings[0]
	}
	return c.newer.unlisted
}

// oldListing is what the old manifest said of the subject. It is empty if that did not list it.
func (c *comparison) oldListing(p pair) manifest.Listing {
	if p.listing.Name == "" {
		return c.old.unlisted
	}
	for _, listing := range c.old.subjects[p.old] {
		if listing.Name == p.listing.Name {
			return listing
		}
	}
	return manifest.Listing{}
}

// holdersOf lists the new schemas that have gained a top-level type of an old one.
func (c *comparison) holdersOf(old *files.File) []*files.File {
	var holders []*files.File
	for _, name := range old.Types() {
		holders = append(holders, c.gainers(name)...)
	}
	return holders
}

// gainers lists the new schemas that define a type, and did not before.
func (c *comparison) gainers(name string) []*files.File {
	return slices.DeleteFunc(slices.Clone(c.newer.byType[name]), func(holder *files.File) bool {
		before := c.old.byKey[c.newer.key(holder)]
		return before != nil && slices.Contains(typesOf(before), name)
	})
}

// matching is the schemas of two trees while they are being matched.
type matching struct {
	// earlier has the old version of each new schema that has one.
	earlier map[*files.File]*files.File
	// gone and fresh are the old and the new schemas that have no match so far.
	gone, fresh []*files.File
}

// match pairs schemas by their paths, and those that are left by ever weaker signs of a move.
func (c *comparison) match() *matching {
	m := &matching{earlier: map[*files.File]*files.File{}}
	for _, newer := range c.newer.schemas {
		if old := c.old.byKey[c.newer.key(newer)]; old != nil {
			m.earlier[newer] = old
		} else if c.old.invalidAt(c.old.counterpart(c.newer, newer.Path)) == nil {
			m.fresh = append(m.fresh, newer)
		}
	}
	for _, old := range c.old.schemas {
		unreadable := c.newer.invalidAt(c.newer.counterpart(c.old, old.Path)) != nil
		if c.newer.byKey[c.old.key(old)] == nil && !unreadable {
			m.gone = append(m.gone, old)
		}
	}
	m.by(func(old, newer *files.File) int { return count(sameText(old.Text, newer.Text)) })
	m.by(sharedTypes)
	m.by(func(old, newer *files.File) int {
		// A type that was renamed in its file, or a file in another language, is in the same place.
		samePlace := filepath.Dir(c.old.Name(old.Path)) == filepath.Dir(c.newer.Name(newer.Path))
		return count(old.Stem() == newer.Stem() && (samePlace || nameless(old, newer)) && old.Main && newer.Main)
	})
	m.by(fieldCounter{}.sharedFields)
	return m
}

// likeness scores how much two schemas of one format have in common. Zero means that they are unrelated.
type likeness func(old, newer *files.File) int

// by matches each schema that is gone with the fresh one that is most like it.
func (m *matching) by(score likeness) {
	m.gone = slices.DeleteFunc(m.gone, func(old *files.File) bool {
		newer := mostAlike(old, m.fresh, score)
		if newer == nil {
			return false
		}
		m.earlier[newer] = old
		m.fresh = slices.DeleteFunc(m.fresh, func(f *files.File) bool { return f == newer })
		return true
	})
}

// mostAlike returns the candidate with the best score, or nil. The same file name breaks a tie.
func mostAlike(old *files.File, candidates []*files.File, score likeness) *files.File {
	var best *files.File
	bestScore := 0
	for _, newer := range candidates {
		if newer.Format.Name() != old.Format.Name() {
			continue
		}
		points := score(old, newer)
		if points > bestScore || points > 0 && points == bestScore && newer.Stem() == old.Stem() {
			best = newer
			bestScore = points
		}
	}
	return best
}

func sharedTypes(old, newer *files.File) int { return shared(old.Types(), newer.Types()) }

// nameless reports whether one of two schemas has no name of its own, as a JSON Schema without an $id.
func nameless(old, newer *files.File) bool { return len(old.Types()) == 0 || len(newer.Types()) == 0 }

// fieldCounter remembers the top-level fields of the schemas that it has parsed.
type fieldCounter map[*files.File][]string

// sharedFields counts the fields of two nameless schemas, if they share more than half of all that they have.
func (known fieldCounter) sharedFields(old, newer *files.File) int {
	if !nameless(old, newer) {
		return 0
	}
	before := known.fields(old)
	after := known.fields(newer)
	both := shared(before, after)
	if 2*both <= len(before)+len(after)-both {
		return 0
	}
	return both
}

func (known fieldCounter) fields(f *files.File) []string {
	if _, parsed := known[f]; !parsed {
		known[f] = nil
		if schema, err := f.Parse(context.Background(), true); err == nil {
			known[f] = schema.FieldNames()
		}
	}
	return known[f]
}

func shared(a, b []string) int {
	n := 0
	for _, name := range a {
		n += count(slices.Contains(b, name))
	}
	return n
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// sameText ignores line endings, which git may convert between a commit and the working tree.
func sameText(a, b string) bool {
	return a == b || strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

// moved reports whether the two versions are in files of different names.
func (c *comparison) moved(p pair) bool { return c.old.key(p.old) != c.newer.key(p.newer) }

// skipUnchanged reports whether a pair needs no check, and then counts it.
func (c *comparison) skipUnchanged(p pair) bool {
	if p.old == nil || p.newer == nil || c.moved(p) || !sameText(p.old.Text, p.newer.Text) {
		return false
	}
	sameImport := func(a, b compat.Import) bool { return a.Name == b.Name && sameText(a.Text, b.Text) }
	if !slices.EqualFunc(p.old.Source().Imports, p.newer.Source().Imports, sameImport) {
		return false
	}
	if p.newer.Unlinked() == nil && !p.listing.SameContract(c.oldListing(p)) {
		return false
	}
	if p.newer.Unlinked() != nil {
		if p.old.Unlinked() == nil {
			return false
		}
		c.unsound = append(c.unsound, p.newer.Path)
	}
	c.unchanged++
	return true
}
