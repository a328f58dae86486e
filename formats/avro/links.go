package avro

import (
	"context"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Outline lists the names that a text defines and those that it needs from references.
func (f format) Outline(text string) (compat.Outline, error) {
	links, err := f.Links(text)
	return links.Outline, err
}

// Links implements [compat.Linker]. It parses leniently and tolerates undefined names.
func (format) Links(text string) (compat.Links, error) {
	p := newParser(context.Background(), true)
	root, err := p.read(text)
	if err != nil {
		return compat.Links{}, err
	}
	links := compat.Links{Naming: compat.TypeNames}
	for _, n := range p.types {
		if n.progress != notDefined {
			links.Defines = append(links.Defines, n.name.full)
		}
	}
	if root.kind.named() && root.progress != notDefined {
		links.Types = []string{root.name.full}
	}
	lines := jsontree.NewLocator(text)
	for _, u := range p.forward {
		if u.progress != notDefined {
			continue
		}
		links.Needs = append(links.Needs, u.name.full)
		links.Uses = append(links.Uses, compat.Use{
			Name:     u.name.full,
			Address:  u.at.Str(),
			Position: lines.Position(u.at.Start()),
			Mistake:  misusedKeyword(u.at.Str()),
		})
	}
	return links, nil
}
