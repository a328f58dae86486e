package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Listing is what a manifest says of one subject, for a check without a registry.
type Listing struct {
	Name string
	File *files.File
	// Level is empty if the manifest sets none.
	Level     compat.Level
	Options   model.Options
	Normalize bool
	Policy    model.Policy
	Metadata  *model.Metadata
	RuleSet   *model.RuleSet
	Examples  []plan.Sample
	Accept    *plan.Accept
}

// ListingsIn reads the manifest at the top of a tree, if there is one. It adds the include roots,
// the listed files and their references to the tree, which should be linked afterwards.
// unlisted has the settings of all other files.
func ListingsIn(tree *files.Tree) (listings []Listing, unlisted Listing, err error) {
	path := tree.Path(FileName)
	data, err := tree.Bytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Listing{}, nil
	}
	if err != nil {
		return nil, Listing{}, err
	}
	text, _, err := textfile.Decode(data)
	if err != nil {
		return nil, Listing{}, fmt.Errorf("%s: %w", path, err)
	}
	y, doc, err := parse(path, text)
	if err != nil {
		return nil, Listing{}, err
	}
	l := &loader{yamlFile: y, doc: doc, folder: tree.Folder, schemas: tree, skipsInvalid: true}
	// A revision may lack a root that git ignores. The imports that it would hold are reported as missing.
	_, _ = l.findRoots()
	tree.AddRoots(l.roots)
	items, err := l.items()
	if err != nil {
		return nil, Listing{}, err
	}

	bySubject := map[string]*files.File{}
	for _, it := range items {
		listing := it.listing()
		listing.Name = it.Name
		listing.File = it.source
		listing.Examples = it.desired.Examples
		listing.Accept = it.desired.Accept
		listings = append(listings, listing)
		bySubject[it.Name] = it.source
	}
	for _, it := range items {
		for _, r := range it.References {
			// A fixed version is in the registry, and need not be the file.
			if target := bySubject[r.Subject]; target != nil && r.Version <= 0 {
				it.source.Give(files.Reference{Name: r.Name, File: target})
			}
		}
	}
	return listings, doc.forImports().listing(), nil
}

// SameContract reports whether two listings have the same examples, metadata and rules.
func (l Listing) SameContract(other Listing) bool {
	sameRecord := func(a, b plan.Sample) bool { return a.Record == b.Record && a.Type == b.Type }
	return slices.EqualFunc(l.Examples, other.Examples, sameRecord) && l.Metadata.Equal(other.Metadata) && l.RuleSet.Equal(other.RuleSet)
}

// listing converts settings that have been validated.
func (s settings) listing() Listing {
	listing := Listing{Normalize: model.Or(s.Normalize, false), Metadata: s.Metadata, RuleSet: s.RuleSet}
	listing.Level, _ = compat.ParseLevel(s.Compatibility) // Only a level that is left out fails here.
	listing.Policy, _ = policy.Canonical(model.Or(s.Policy, model.Policy{}))
	config, _ := s.config()
	listing.Options = config.Options
	return listing
}
