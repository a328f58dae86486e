package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
)

// link adds the references that the schemas need, and an item for each imported file that
// has none. It orders the items so that each comes after those that it refers to.
func (l *loader) link(listed []*item) ([]*item, error) {
	items := slices.Clone(listed)
	// Contexts often hold copies of the same types, so each prefers its own.
	for _, group := range groupByContext(listed) {
		imported, err := l.inferReferences(group, listed)
		if err != nil {
			return nil, l.errorAt(pointerTo(err, listed), "%w", err)
		}
		items = append(items, imported...)
	}
	if err := l.checkDistinct(items); err != nil {
		return nil, err
	}
	return l.order(items)
}

// groupByContext keeps the items, and the groups, in the manifest's order.
func groupByContext(items []*item) [][]*item {
	var groups [][]*item
	position := map[string]int{}
	for _, it := range items {
		context := it.subject.Context()
		if _, seen := position[context]; !seen {
			position[context] = len(groups)
			groups = append(groups, nil)
		}
		i := position[context]
		groups[i] = append(groups[i], it)
	}
	return groups
}

// pointerTo returns the JSON pointer of the entry whose file an error is about, or else
// that of the whole list.
func pointerTo(err error, items []*item) string {
	if invalid, ok := errors.AsType[*files.Error](err); ok {
		for _, it := range items {
			if it.path == invalid.Path {
				return it.pointer + "/file"
			}
		}
	}
	return "/subjects"
}

// inferReferences adds references to the items of one context, and returns the items of the
// unlisted files that they import.
func (l *loader) inferReferences(group, all []*item) ([]*item, error) {
	// Each file is linked once, as a copy that needs only the names to infer. A file that
	// several subjects list stands for the first of them, those of the group before others.
	copies := map[string]*files.File{}
	owners := map[*files.File]*item{}
	copyAll := func(items []*item) (tier []*files.File) {
		for _, it := range items {
			if it.source == nil || copies[it.source.Address()] != nil {
				continue
			}
			file := new(*it.source)
			file.Outline.Needs = nil
			file.References = nil
			tier = append(tier, file)
			copies[file.Address()] = file
			owners[file] = it
		}
		return tier
	}
	own := copyAll(group)
	others := copyAll(all)

	importers := slices.DeleteFunc(slices.Clone(group), func(it *item) bool { return it.source == nil || !it.infers() })
	for _, it := range importers {
		outline := &copies[it.source.Address()].Outline
		for _, name := range it.source.Outline.Needs {
			if !it.hasReference(name) && !slices.Contains(outline.Needs, name) {
				outline.Needs = append(outline.Needs, name)
			}
		}
	}
	listing := files.Listing{
		Folder:    l.folder,
		Roots:     l.roots,
		Libraries: l.libraries,
		Tiers:     [][]*files.File{own, others},
		// A glob matches too many files for a like name to mean much.
		ByBaseName: !slices.ContainsFunc(all, func(it *item) bool { return it.unlisted }),
	}
	linked, err := listing.Link(own)
	if err != nil {
		return nil, err
	}

	imported := l.importedItems(linked, owners, group[0].subject.Context())
	for _, it := range importers {
		it.source = copies[it.source.Address()]
	}
	for _, it := range slices.Concat(importers, imported) {
		for _, r := range it.source.References {
			if !it.hasReference(r.Name) {
				subject := relativeName(owners[r.File].subject, it.subject)
				it.desired.References = append(it.desired.References, model.Reference{Name: r.Name, Subject: subject})
			}
		}
	}
	return imported, nil
}

// importedItems makes an item in a context for each linked file that has no owner, and adds it to the owners.
func (l *loader) importedItems(linked []*files.File, owners map[*files.File]*item, context string) []*item {
	// Of several names for one file the least counts, so that the order of the entries does not matter.
	names := map[*files.File]string{}
	for _, importer := range linked {
		for _, r := range importer.References {
			name := strings.TrimPrefix(r.Name, "./")
			if strings.HasPrefix(name, "../") { // This means nothing away from its importer.
				name = l.placeOf(r.File).path
			}
			if known := names[r.File]; known == "" || name < known {
				names[r.File] = name
			}
		}
	}
	var items []*item
	for _, file := range linked {
		if owners[file] == nil {
			name := string(registry.Qualify(context, names[file]))
			owners[file] = l.unlistedItem(entry{Name: name, settings: l.doc.forImports()}, "/subjects", file)
			items = append(items, owners[file])
		}
	}
	return items
}

// hasReference reports whether the entry itself gives a reference for a name.
func (e entry) hasReference(name string) bool {
	return slices.ContainsFunc(e.References, func(r reference) bool { return r.Name == name })
}

// relativeName is how the importer's reference names the target. It leaves out a context
// that the two share, so that the manifest can be applied to any context.
func relativeName(target, importer registry.Subject) string {
	context, name := target.Split()
	needsPrefix := name == "" || strings.HasPrefix(name, ":.")
	if context == importer.Context() && !needsPrefix {
		return name
	}
	return ":" + context + ":" + name
}

// order puts each item after the subjects whose latest version it refers to. A reference
// to a fixed version does not depend on what the manifest registers.
func (y *yamlFile) order(items []*item) ([]*item, error) {
	bySubject := map[registry.Subject]*item{}
	for _, it := range items {
		bySubject[it.subject] = it
	}
	ordered, cycle := refs.Sort(items, func(it *item) (dependencies []*item) {
		for _, r := range it.desired.References {
			target := bySubject[registry.Qualify(it.subject.Context(), r.Subject)]
			if target != nil && r.Version <= 0 {
				dependencies = append(dependencies, target)
			}
		}
		return dependencies
	})
	if cycle == nil {
		return ordered, nil
	}
	names := make([]string, len(cycle))
	for i, it := range cycle {
		names[i] = it.Name
	}
	const advice = "the references form a cycle: %s; give one of them a version, or move what they share into one file"
	return nil, y.errorAt(cycle[0].pointer, advice, strings.Join(names, " -> "))
}
