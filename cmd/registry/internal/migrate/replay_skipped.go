package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// skippedVersion is a version that a record names, but that cannot be copied.
type skippedVersion struct {
	*registry.VersionItem
	at place
	// reason completes the sentence "The record is skipped, because ...".
	reason string
}

// skip remembers a version that cannot be copied. Whether that is a loss is known only at the
// end of the topic, since a later record may write, delete or purge that version.
func (p *replay) skip(v *registry.VersionItem, reason string) {
	if p.skipped[v.Owner()] == nil {
		p.skipped[v.Owner()] = map[int32]skippedVersion{}
	}
	p.skipped[v.Owner()][v.Version] = skippedVersion{VersionItem: v, at: p.at, reason: reason}
}

// reportSkipped makes a loss of each skipped version that is live, and a note of the others.
func (p *replay) reportSkipped() {
	var all []skippedVersion
	for _, versions := range p.skipped {
		all = slices.AppendSeq(all, maps.Values(versions))
	}
	slices.SortFunc(all, func(a, b skippedVersion) int { return cmp.Compare(a.at.number, b.at.number) })
	for _, v := range all {
		if v.Deleted {
			p.note("The soft-deleted %s (%s) is skipped, because %s.", v.Describe(), v.at, v.reason)
		} else {
			p.lose("The live %s (%s) is skipped, because %s.", v.Describe(), v.at, v.reason)
		}
	}
}

// ignored counts records that the registry itself passed over, so that no client has seen them.
type ignored struct {
	count int
	first place
}

func (i *ignored) add(at place) {
	if i.count == 0 {
		i.first = at
	}
	i.count++
}

// String is like "2 records, from line 3 on".
func (i *ignored) String() string {
	if i.count == 1 {
		return "the record at " + i.first.String()
	}
	return fmt.Sprintf("%d records, from %s on", i.count, i.first)
}
