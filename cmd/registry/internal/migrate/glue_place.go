package migrate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// placer makes versions of Glue's definitions. Glue has no ids, so it takes them from the target:
// the one that a schema has there already, or else the next free one.
type placer struct {
	sides
	// holders has a version of each schema that has an id.
	holders map[contextSchema]*registry.VersionItem
	// imported has the versions of Glue's built-in files that were needed so far.
	imported map[registry.Subject]*registry.VersionItem
}

// contextSchema is some content in the context that its id counts in.
type contextSchema struct {
	context string
	content storage.Digest
}

func schemaOf(v *registry.VersionItem) contextSchema {
	return contextSchema{context: contextOf(v), content: v.Digest()}
}

func newPlacer(source, target *inventory) *placer {
	p := &placer{
		sides:    sides{source: source, target: target},
		holders:  map[contextSchema]*registry.VersionItem{},
		imported: map[registry.Subject]*registry.VersionItem{},
	}
	source.idsAfter = map[string]int32{}
	for _, item := range target.sorted() {
		if v, ok := item.(*registry.VersionItem); ok {
			p.holders[schemaOf(v)] = v
		}
	}
	return p
}

// place adds a definition's version to the source, with the files that it imports.
func (p *placer) place(ctx context.Context, item *glue.DefinitionItem, format string, created int64) (*registry.VersionItem, error) {
	provide := func(subject registry.Subject, file model.Content) (registry.Version, error) {
		version, err := p.placeImport(ctx, subject, file)
		return registry.Version{VersionKey: version.VersionKey()}, err
	}
	definition := glue.Definition{Format: format, Text: item.Text}
	content, err := definition.Referring(item.Owner().Context(), provide)
	if err != nil {
		return nil, err
	}
	version := &registry.VersionItem{SubjectVersion: model.SubjectVersion(item.OfVersion), Content: content, Time: created}
	version.Text, err = storedText(ctx, content, definition.Imports())
	if err != nil {
		p.source.note("The definition of %s is copied, but this registry cannot parse it, and so cannot decode its records: %v",
			version.Describe(), err)
	}
	if own, ok := p.target.get(version.Key()); ok {
		// An earlier release may have printed the same definition in another way.
		copied, wasCopied := p.target.get(item.Key())
		have := *own.(*registry.VersionItem)
		if have.Type == version.Type && (have.Text == version.Text || wasCopied && copied.Same(item)) {
			have.Deleted = false
			p.source.put(&have)
			return &have, nil
		}
	}
	return version, p.addWithID(version)
}

// placeImport gives the version that has one of Glue's built-in files, and adds it if the target has none.
func (p *placer) placeImport(ctx context.Context, subject registry.Subject, file model.Content) (*registry.VersionItem, error) {
	if version, ok := p.imported[subject]; ok {
		return version, nil
	}
	version := &registry.VersionItem{SubjectVersion: model.SubjectVersion{Subject: string(subject), Version: 1}, Content: file}
	var err error
	version.Text, err = storedText(ctx, file, nil)
	if err != nil {
		return version, err
	}
	for _, item := range p.target.sorted() {
		own, ok := item.(*registry.VersionItem)
		if !ok || own.Owner() != subject {
			continue
		}
		if !own.Deleted && own.Equal(version.Content) {
			p.imported[subject] = own
			p.source.put(own)
			return own, nil
		}
		version.Version = max(version.Version, own.Version+1)
	}
	if err := p.addWithID(version); err != nil {
		return version, err
	}
	p.imported[subject] = version
	return version, nil
}

// addWithID gives a version its id, and adds it to the source.
func (p *placer) addWithID(version *registry.VersionItem) error {
	if err := mirror.Canonicalize(version); err != nil {
		return err
	}
	if holder, ok := p.holders[schemaOf(version)]; ok {
		version.ID = holder.ID
		version.GUID = holder.GUID
		p.source.put(version)
		return nil
	}
	counter := p.source.context(contextOf(version))
	if _, started := p.source.idsAfter[counter.Name]; !started {
		counter.LastID = p.lastIDInTarget(counter.Name)
		p.source.idsAfter[counter.Name] = counter.LastID
	}
	if counter.LastID == math.MaxInt32 {
		return fmt.Errorf("the target has no id left in %s", describeContext(counter.Name))
	}
	counter.LastID++
	version.ID = counter.LastID
	p.holders[schemaOf(version)] = version
	p.source.put(version)
	return nil
}

// lastIDInTarget is a context's counter. After a restore, that of a new context starts at the one for all contexts.
func (p *placer) lastIDInTarget(context string) int32 {
	for _, name := range []string{context, registry.Everywhere.Context()} {
		if counter, ok := p.target.get(storage.KindContext.Key(name)); ok {
			return counter.(*registry.ContextItem).LastID
		}
	}
	return 0
}

// storedText is the text that registering some content would store. After an error it is the text as it is.
func storedText(ctx context.Context, content model.Content, imports []compat.Import) (string, error) {
	all := formats.All()
	i := slices.IndexFunc(all, func(format compat.Format) bool { return format.Name() == content.Type })
	if i < 0 {
		return content.Text, fmt.Errorf("%.80q is no known format", content.Type)
	}
	proposal, err := check.Propose(ctx, all[i], content, imports, check.Parsing{})
	if err != nil {
		return content.Text, err
	}
	return proposal.Text, nil
}
