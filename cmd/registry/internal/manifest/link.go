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

// link adds the references that the schemas need, and orders the items so that each
// comes after those that it refers to.
func (y *yamlFile) link(items []*item) ([]*item, error) {
	// Contexts often hold copies of the same types, so each is tried alone first.
	groups := groupByContext(items)
	for _, group := range groups {
		err := inferReferences(group, nil)
		if err != nil && len(groups) > 1 {
			err = inferReferences(group, items)
		}
		if err != nil {
			return nil, y.errorAt(pointerTo(err, items), "%w", err)
		}
	}
	return y.order(items)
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

// inferReferences adds references to the importers. They may refer to each other, and
// to the others.
func inferReferences(importers, others []*item) error {
	// Each file is linked once, as a copy that needs only the names to infer. A file that
	// several subjects list stands for the first of them, importers before others.
	var copies []*files.File
	byPath := map[string]*files.File{}
	owners := map[*files.File]*item{}
	for _, it := range slices.Concat(importers, others) {
		if it.source == nil || byPath[it.path] != nil {
			continue
		}
		file := new(*it.source)
		file.Outline.Needs = nil
		file.References = nil
		copies = append(copies, file)
		byPath[it.path] = file
		owners[file] = it
	}

	importers = slices.DeleteFunc(slices.Clone(importers), func(it *item) bool { return it.source == nil || !it.infers() })
	for _, it := range importers {
		outline := &byPath[it.path].Outline
		for _, name := range it.source.Outline.Needs {
			if !it.hasReference(name) && !slices.Contains(outline.Needs, name) {
				outline.Needs = append(outline.Needs, name)
			}
		}
	}
	if _, err := files.Order(copies, nil); err != nil {
		return err
	}
	for _, it := range importers {
		it.desired.Text = byPath[it.path].Text // Linking takes a file's own name out of its $refs.
		for _, r := range byPath[it.path].References {
			if !it.hasReference(r.Name) {
				subject := relativeName(owners[r.File].subject, it.subject)
				it.desired.References = append(it.desired.References, model.Reference{Name: r.Name, Subject: subject})
			}
		}
	}
	return nil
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
