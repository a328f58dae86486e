package protobuf

import (
	"context"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Outline lists the imports that need a reference, which are all but the built-in files.
func (f format) Outline(source string) (compat.Outline, error) {
	links, err := f.Links(source)
	return links.Outline, err
}

// Links implements [compat.Linker].
func (format) Links(source string) (compat.Links, error) {
	file, err := link.Read(context.Background(), source)
	if err != nil {
		return compat.Links{}, err
	}
	links := compat.Links{Naming: compat.ImportPaths, Home: strings.ReplaceAll(file.Package, ".", "/")}
	seen := map[string]bool{}
	for _, i := range file.Imports {
		if !seen[i.Path] && !link.IsBuiltin(i.Path) {
			seen[i.Path] = true
			links.Needs = append(links.Needs, i.Path)
			links.Uses = append(links.Uses, compat.Use{Name: i.Path, Address: i.Path, Position: i.Position()})
		}
	}
	declare := func(name string) { links.Types = append(links.Types, tree.Join(file.Package, name)) }
	for _, message := range file.Messages {
		declare(message.Name)
	}
	for _, enum := range file.Enums {
		declare(enum.Name)
	}
	for _, service := range file.Services {
		declare(service.Name)
	}
	return links, nil
}
