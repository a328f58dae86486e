package manifest

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Listing is what a manifest says of one subject, for a check without a registry.
type Listing struct {
	Name string
	File *files.File
	// Level is empty if the manifest sets none.
	Level     compat.Level
	Normalize bool
	Policy    model.Policy
	Metadata  *model.Metadata
	RuleSet   *model.RuleSet
}

// ListingsIn reads the manifest at the top of a tree, if there is one. It adds the listed files
// and their references to the tree, which should be linked afterwards.
func ListingsIn(tree *files.Tree) ([]Listing, error) {
	path := tree.Path(FileName)
	data, err := tree.Bytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text, _, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	y, doc, err := parse(path, text)
	if err != nil {
		return nil, err
	}

	var listings []Listing
	bySubject := map[string]*files.File{}
	for i, e := range *doc.Subjects {
		it := &item{entry: e, pointer: fmt.Sprint("/subjects/", i), path: e.pathFrom(tree.Dir)}
		if err := y.validate(it); err != nil {
			return nil, err
		}
		listing, err := it.listing(tree)
		if err != nil {
			return nil, y.errorAt(it.pointer+"/file", "%w", err)
		}
		listings = append(listings, listing)
		bySubject[e.Name] = listing.File
	}
	for _, e := range *doc.Subjects {
		for _, r := range e.References {
			// A fixed version is in the registry, and need not be the file.
			if target := bySubject[r.Subject]; target != nil && r.Version <= 0 {
				bySubject[e.Name].Give(files.Reference{Name: r.Name, File: target})
			}
		}
	}
	return listings, nil
}

// listing finds the file of a valid item in a tree.
func (it *item) listing(tree *files.Tree) (listing Listing, err error) {
	if !fs.ValidPath(tree.Name(it.path)) {
		return Listing{}, fmt.Errorf("%.300q is outside the folder that is checked; keep the manifest above its files", it.File)
	}
	listing = Listing{Name: it.Name, Normalize: it.Normalize, Metadata: it.Metadata, RuleSet: it.RuleSet}
	listing.Level, _ = compat.ParseLevel(it.Compatibility) // Only a level that is left out fails here.
	listing.Policy, err = policy.Canonical(model.Or(it.Policy, model.Policy{}))
	if err != nil {
		return Listing{}, err
	}
	var format compat.Format
	if it.Type != "" {
		format, err = files.FormatNamed(it.Type)
	}
	if err == nil {
		listing.File, err = tree.Pick(it.path, format)
	}
	return listing, err
}
