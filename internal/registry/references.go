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

// closureSizeFactor bounds the text of a closure, in schemas of the largest size.
const closureSizeFactor = 4

// target is the version that a reference in a context names.
func target(context string, r model.Reference) storage.VersionKey {
	return storage.VersionKey{Subject: Qualify(context, r.Subject), Number: r.Version}
}

func targets(context string, references []model.Reference) []storage.VersionKey {
	var keys []storage.VersionKey
	for _, r := range references {
		keys = append(keys, target(context, r))
	}
	return keys
}

// pin checks a request's references and gives those to the latest their number.
func (v *View) pin(context string, references []model.Reference) ([]model.Reference, error) {
	if len(references) > v.registry.limits.References {
		return nil, v.tooManyReferences()
	}
	pinned := slices.Clone(references)
	for i, r := range references {
		if r.Name == "" || r.Subject == "" || r.Version == 0 {
			return nil, errcode.InvalidSchema.Errorf(`Reference %d needs a "name", a "subject" and a "version".`, i+1)
		}
		key := target(context, r)
		if err := v.Require(Read, key.Subject); err != nil {
			return nil, err
		}
		record, ok := v.find(key.Subject, key.Number, true)
		if !ok {
			return nil, unresolved(r, key, "does not exist. Register it first")
		}
		pinned[i].Version = record.Number
	}
	return pinned, nil
}

func (v *View) tooManyReferences() error {
	return errcode.InvalidSchema.Errorf("The schema's references, direct and indirect, exceed the limit of %d. Merge some of them.",
		v.registry.limits.References)
}

func unresolved(r model.Reference, key storage.VersionKey, fault string) error {
	return errcode.InvalidSchema.Errorf("The reference %.200q names version %d of %s, which %s.", r.Name, key.Number, Describe(key.Subject), fault)
}

// closure reads the texts behind references, within the registry's limits.
type closure struct {
	view *View
	// liveOnly refuses soft-deleted targets, and guarded those that the caller
	// may not read.
	liveOnly, guarded bool

	// fetched and bytes count the targets read so far, and their texts.
	fetched, bytes int
}

// of lists the imports of a schema in a context.
func (c *closure) of(context string, references []model.Reference) ([]compat.Import, error) {
	if len(references) == 0 {
		return nil, nil
	}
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

func (c *closure) links(user Version) []refs.Link[Version] {
	links := make([]refs.Link[Version], len(user.References))
	for i, r := range user.References {
		fetch := func() (Version, error) { return c.fetch(r, target(user.Subject.Context(), r)) }
		links[i] = refs.Link[Version]{Name: r.Name, Fetch: fetch}
	}
	return links
}

func (c *closure) fetch(r model.Reference, key storage.VersionKey) (Version, error) {
	limits := c.view.registry.limits
	c.fetched++
	if c.fetched > limits.References {
		return Version{}, c.view.tooManyReferences()
	}
	if c.guarded && !c.view.Allows(Read, key.Subject) {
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
	if c.bytes += len(version.Text); c.bytes > closureSizeFactor*limits.SchemaBytes {
		return Version{}, errcode.SchemaTooLarge.Errorf("The referenced schemas together exceed the limit of %d bytes. Refer to fewer.",
			closureSizeFactor*limits.SchemaBytes)
	}
	return version, err
}

// requireReferenced asks that the caller may read all that some versions refer
// to, directly or not. It reads no text.
func (v *View) requireReferenced(records ...storage.Version) error {
	if v.caller.Grants == nil {
		return nil
	}
	seen := map[storage.VersionKey]bool{}
	for pending := slices.Clone(records); len(pending) > 0; pending = pending[1:] {
		for _, key := range pending[0].References {
			if seen[key] {
				continue
			}
			if err := v.Require(Read, key.Subject); err != nil {
				return err
			}
			referenced, _ := v.Records.Version(key)
			seen[key], pending = true, append(pending, referenced)
		}
	}
	return nil
}

// signatures identifies stored versions together with all that they refer to,
// without reading a text.
type signatures struct {
	records *storage.Snapshot
	known   map[storage.VersionKey]storage.Digest
}

func (s *signatures) of(record storage.Version) storage.Digest {
	if len(record.References) == 0 {
		return record.Content
	}
	if s.known == nil {
		s.known = map[storage.VersionKey]storage.Digest{}
	}
	input := slices.Clone(record.Content[:])
	for _, key := range record.References {
		signature, ok := s.known[key]
		if !ok {
			s.known[key] = signature // Ends a cycle, which only migrated data can hold.
			if referenced, exists := s.records.Version(key); exists {
				signature = s.of(referenced)
			}
			s.known[key] = signature
		}
		input = append(input, signature[:]...)
	}
	return sha256.Sum256(input)
}

// Referrers lists the distinct ids of the schemas that refer to a version, which
// may be soft-deleted.
func (v *View) Referrers(subject Subject, number int32, deleted bool) ([]int32, error) {
	record, err := v.findAnywhere(subject, number, true)
	if err != nil {
		return nil, err
	}
	ids, last := []int32{}, ""
	for r := range v.Records.Referrers(record.VersionKey) {
		repeated := len(ids) > 0 && ids[len(ids)-1] == r.ID && last == r.Subject.Context()
		if !repeated && (deleted || !r.Deleted) && v.Allows(Read, r.Subject) {
			ids, last = append(ids, r.ID), r.Subject.Context()
		}
	}
	return ids, nil
}
