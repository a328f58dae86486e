package registry

import (
	"crypto/sha256"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// closureSizeFactor bounds the total text of all that a schema refers to, as a
// multiple of the limit on one schema.
const closureSizeFactor = 4

// closure reads the texts behind references, within the registry's limits.
type closure struct {
	view *View
	// liveOnly refuses soft-deleted targets.
	liveOnly bool
	// checkGrants refuses targets that the caller may not read.
	checkGrants bool

	// fetched and bytes count the targets read so far, and their texts.
	fetched, bytes int
}

// of lists the imports of a schema in a context.
func (c *closure) of(context string, references []model.Reference) ([]compat.Import, error) {
	if len(references) == 0 {
		return nil, nil
	}
	// The schema may not be stored yet, so a version with only its context stands for it.
	var root Version
	root.Subject = storage.NewSubject(context, "")
	root.References = references
	versions, err := refs.Closure(root, c.links)
	imports := make([]compat.Import, len(versions))
	for i, imported := range versions {
		imports[i] = compat.Import{Name: imported.Name, Text: imported.Target.Text}
	}
	return imports, err
}

// links lists the direct references of a version, for [refs.Closure].
func (c *closure) links(referrer Version) []refs.Link[Version] {
	links := make([]refs.Link[Version], len(referrer.References))
	for i, r := range referrer.References {
		fetch := func() (Version, error) { return c.fetch(r, target(referrer.Subject.Context(), r)) }
		links[i] = refs.Link[Version]{Name: r.Name, Fetch: fetch}
	}
	return links
}

// fetch reads one target and counts it against the limits.
func (c *closure) fetch(r model.Reference, key storage.VersionKey) (Version, error) {
	limits := c.view.registry.limits
	c.fetched++
	if c.fetched > limits.References {
		return Version{}, c.view.tooManyReferences()
	}
	if c.checkGrants && !c.view.Allows(Read, key.Subject) {
		return Version{}, c.view.Require(Read, key.Subject)
	}
	record, ok := c.view.Records.Version(key)
	switch {
	case !ok:
		return Version{}, unresolved(r, key, "does not exist. Register it first")
	case record.Deleted && c.liveOnly:
		return Version{}, unresolved(r, key, "is soft-deleted. Refer to a live version")
	}
	version, err := c.view.Load(record)
	c.bytes += len(version.Text)
	if c.bytes > closureSizeFactor*limits.SchemaBytes {
		return Version{}, errcode.SchemaTooLarge.Errorf(
			"The referenced schemas together exceed the limit of %d bytes. Refer to fewer.",
			closureSizeFactor*limits.SchemaBytes)
	}
	return version, err
}

// closureDigests computes closure digests. Such a digest covers a stored version's
// content and all that it refers to, so it can be the key of the version's parse.
// Computing one reads no text.
type closureDigests struct {
	records *storage.Snapshot
	// known has the digests of the targets that were visited.
	known map[storage.VersionKey]storage.Digest
}

// closureDigest is the closure digest of a single version.
func (v *View) closureDigest(record storage.Version) storage.Digest {
	digests := closureDigests{records: v.Records}
	return digests.of(record)
}

func (s *closureDigests) of(record storage.Version) storage.Digest {
	if len(record.References) == 0 {
		return record.Content
	}
	if s.known == nil {
		s.known = map[storage.VersionKey]storage.Digest{}
	}
	input := slices.Clone(record.Content[:])
	for _, key := range record.References {
		digest, ok := s.known[key]
		if !ok {
			// The placeholder ends a cycle, which only migrated data can hold.
			s.known[key] = storage.Digest{}
			if referenced, exists := s.records.Version(key); exists {
				digest = s.of(referenced)
			}
			s.known[key] = digest
		}
		input = append(input, digest[:]...)
	}
	return sha256.Sum256(input)
}
