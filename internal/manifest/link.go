package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/sources"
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
		if fault, ok := errors.AsType[*sources.Fault](err); ok {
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
	var files []*sources.File
	// A file that several subjects list stands for the first, the users before others.
	byPath, owners := map[string]*sources.File{}, map[*sources.File]*item{}
	for i, it := range slices.Concat(users, shelf) {
		if it.source == nil {
			continue
		}
		file := byPath[it.path]
		if file == nil {
			file = new(*it.source)
			file.Outline.Needs, file.References = nil, nil
			files, byPath[it.path], owners[file] = append(files, file), file, it
		}
		for _, name := range it.source.Outline.Needs {
			if i < len(users) && it.infers() && !it.refersTo(name) && !slices.Contains(file.Outline.Needs, name) {
				file.Outline.Needs = append(file.Outline.Needs, name)
			}
		}
	}
	if _, err := sources.Order(files, nil); err != nil {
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

func (y *yamlFile) order(items []*item) ([]*item, error) {
	o := ordering{file: y, named: map[registry.Subject]*item{}, placed: map[*item]bool{}}
	for _, it := range items {
		o.named[it.subject] = it
	}
	for _, it := range items {
		if err := o.place(it); err != nil {
			return nil, err
		}
	}
	return o.ordered, nil
}

type ordering struct {
	file  *yamlFile
	named map[registry.Subject]*item
	// placed is false for the items on the trail.
	placed  map[*item]bool
	trail   []string
	ordered []*item
}

func (o *ordering) place(it *item) error {
	if placed, met := o.placed[it]; placed {
		return nil
	} else if met {
		cycle := slices.Concat(o.trail[slices.Index(o.trail, it.Name):], []string{it.Name})
		return o.file.fault(it.at, "the references form a cycle: %s; give one of them a version, or move what they share into one file", strings.Join(cycle, " -> "))
	}
	o.placed[it], o.trail = false, append(o.trail, it.Name)
	for _, r := range it.desired.References {
		if followed := o.named[registry.Qualify(it.subject.Context(), r.Subject)]; followed != nil && r.Version <= 0 {
			if err := o.place(followed); err != nil {
				return err
			}
		}
	}
	o.placed[it], o.trail, o.ordered = true, o.trail[:len(o.trail)-1], append(o.ordered, it)
	return nil
}
