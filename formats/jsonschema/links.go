package jsonschema

import (
	"net/url"
	"path"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// Outline lists the addresses that a text refers to, and the $id by which others can
// refer to it.
func (f format) Outline(text string) (compat.Outline, error) {
	links, err := f.Links(text)
	return links.Outline, err
}

// Links implements [compat.Linker].
func (format) Links(text string) (compat.Links, error) {
	set, err := document.Open(compat.Source{Text: text})
	if err != nil {
		return compat.Links{}, err
	}
	links := compat.Links{Naming: compat.URIReferences, Uses: set.Uses()}
	seen := map[string]bool{}
	for _, use := range links.Uses {
		if !seen[use.Name] {
			seen[use.Name] = true
			links.Needs = append(links.Needs, use.Name)
		}
	}
	id := strings.TrimSuffix(set.Root.Get(set.Root.Draft().IDKeyword()).Str(), "#")
	if id == "" {
		return links, nil
	}
	links.Defines = []string{id}
	links.Types = []string{id}
	if address, err := url.Parse(id); err == nil {
		dir, _ := path.Split(address.Path)
		links.Home = strings.Trim(dir, "/")
	}
	return links, nil
}

// Bindings implements [compat.Binder].
func (format) Bindings(src compat.Source) ([]compat.Binding, error) {
	set, err := document.Open(src)
	if err != nil {
		return nil, err
	}
	return set.Bindings(), nil
}

// Localize implements [compat.Binder].
func (format) Localize(text string, names []string) []compat.Replacement {
	set, err := document.Open(compat.Source{Text: text})
	if err != nil {
		return nil
	}
	return set.Localize(names)
}
