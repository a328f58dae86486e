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

// link adds the references that the texts need, and orders the items so that each
// comes after those that it follows.
func (y *yamlFile) link(items []*item) ([]*item, error) {
	var contexts []string
	byContext := map[string][]*item{}
	for _, it := range items {
		context := it.subject.Context()
		if byContext[context] = append(byContext[context], it); len(byContext[context]) == 1 {
			contexts = append(contexts, context)
		}
	}
	// Contexts often hold copies of the same types, so each is tried alone first.
	for _, context := range contexts {
		own := byContext[context]
		err := infer(own, own)
		if err != nil && len(contexts) > 1 {
			err = infer(own, items)
		}
		if fault, ok := errors.AsType[*files.Fault](err); ok {
			if i := slices.IndexFunc(items, func(it *item) bool { return it.path == fault.Path }); i >= 0 {
				return nil, y.fault(items[i].at+"/file", "%w", err)
			}
		}
		if err != nil {
			return nil, y.fault("/subjects", "%w", err)
		}
	}
	return y.order(items)
}

// infer gives users their references, among the files of a shelf that holds them.
func infer(users, shelf []*item) error {
	var listed []*files.File
	// A file that several subjects list stands for the first, the users before others.
	byPath, owners := map[string]*files.File{}, map[*files.File]*item{}
	for i, it := range slices.Concat(users, shelf) {
		if it.source == nil {
			continue
		}
		file := byPath[it.path]
		if file == nil {
			file = new(*it.source)
			file.Outline.Needs, file.References = nil, nil
			listed = append(listed, file)
			byPath[it.path] = file
			owners[file] = it
		}
		for _, name := range it.source.Outline.Needs {
			if i < len(users) && it.infers() && !it.refersTo(name) && !slices.Contains(file.Outline.Needs, name) {
				file.Outline.Needs = append(file.Outline.Needs, name)
			}
		}
	}
	if _, err := files.Order(listed, nil); err != nil {
		return err
	}
	for _, it := range users {
		if it.source == nil || !it.infers() {
			continue
		}
		for _, r := range byPath[it.path].References {
			if !it.refersTo(r.Name) {
				it.desired.References = append(it.desired.References, model.Reference{Name: r.Name, Subject: spelt(owners[r.File].subject, it.subject)})
			}
		}
	}
	return nil
}

func (e entry) refersTo(name string) bool {
	return slices.ContainsFunc(e.References, func(r reference) bool { return r.Name == name })
}

// spelt is how a reference of one subject names another. In the same context it
// names none, so that a manifest can be applied to any.
func spelt(target, user registry.Subject) string {
	context, name := target.Split()
	if context == user.Context() && name != "" && !strings.HasPrefix(name, ":.") {
		return name
	}
	return ":" + context + ":" + name
}

// order puts each item after those that its references follow.
func (y *yamlFile) order(items []*item) ([]*item, error) {
	named := map[registry.Subject]*item{}
	for _, it := range items {
		named[it.subject] = it
	}
	ordered, cycle := refs.Sort(items, func(it *item) (followed []*item) {
		for _, r := range it.desired.References {
			target := named[registry.Qualify(it.subject.Context(), r.Subject)]
			if target != nil && r.Version <= 0 {
				followed = append(followed, target)
			}
		}
		return followed
	})
	if cycle == nil {
		return ordered, nil
	}
	names := make([]string, len(cycle))
	for i, it := range cycle {
		names[i] = it.Name
	}
	const advice = "the references form a cycle: %s; give one of them a version, or move what they share into one file"
	return nil, y.fault(cycle[0].at, advice, strings.Join(names, " -> "))
}
