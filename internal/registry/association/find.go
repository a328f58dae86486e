package association

import (
	"cmp"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

const (
	// Wildcard stands for any name or namespace.
	Wildcard = "-"

	// Topic is the only type of resource, and the default.
	Topic = "topic"

	defaultPart = "value"
)

// Filter narrows a list. Its zero value takes every association of a topic.
type Filter struct {
	ResourceType string
	Parts        []string
	Lifecycle    model.Lifecycle
}

func (f Filter) admits(a model.Association) bool {
	typeMatches := a.Type == cmp.Or(f.ResourceType, Topic)
	partMatches := len(f.Parts) == 0 || slices.Contains(f.Parts, a.Part)
	lifecycleMatches := f.Lifecycle == "" || f.Lifecycle == a.Lifecycle
	return typeMatches && partMatches && lifecycleMatches
}

// list keeps the associations that pass the filter and whose subject the caller may
// read, and sorts them.
func (f Filter) list(v *registry.View, all iter.Seq[model.Association]) []model.Association {
	found := slices.DeleteFunc(slices.Collect(all), func(a model.Association) bool {
		return !f.admits(a) || !v.Allows(registry.Read, registry.Subject(a.Subject))
	})
	slices.SortStableFunc(found, func(a, b model.Association) int {
		return slices.CompareFunc(
			[]string{a.Name, a.Namespace, a.Type, a.Part, a.Subject},
			[]string{b.Name, b.Namespace, b.Type, b.Part, b.Subject}, model.CompareText)
	})
	return found
}

// OfSubject lists a subject's associations.
func OfSubject(v *registry.View, subject registry.Subject, f Filter) []model.Association {
	return f.list(v, scan(v, bySubject, string(subject)))
}

// OfResource lists the associations of a resource id.
func OfResource(v *registry.View, id string, f Filter) []model.Association {
	return f.list(v, scan(v, byResource, id))
}

// Named lists the associations of the resources with a namespace and a name,
// either of which may be the [Wildcard].
func Named(v *registry.View, namespace, name string, f Filter) []model.Association {
	parts := []string{byName, name}
	if name == Wildcard {
		parts = parts[:1]
	}
	return slices.DeleteFunc(f.list(v, scan(v, parts...)), func(a model.Association) bool {
		return namespace != Wildcard && a.Namespace != namespace
	})
}

// Query lists the associations of a resource that is given by its id, or else by
// its namespace and name.
func Query(v *registry.View, resource model.Resource, f Filter) ([]model.Association, error) {
	switch {
	case resource.ID != "":
		return OfResource(v, resource.ID, f), nil
	case resource.Name != "" && resource.Namespace != "":
		return Named(v, resource.Namespace, resource.Name, f), nil
	default:
		return nil, invalid(`A request needs a "resourceId", or a "resourceName" and a "resourceNamespace".`)
	}
}

// Unassociated is the lifecycle by which a [Selection] asks for subjects that
// have no association.
const Unassociated model.Lifecycle = "NONE"

// Selection picks subjects by their associations.
type Selection struct {
	Filter
	// Lifecycles lists the lifecycles to select. An empty list selects all.
	Lifecycles []model.Lifecycle
}

// Pick reports whether a subject is selected, and by which associations.
func (s Selection) Pick(v *registry.View, subject registry.Subject) ([]model.Association, bool) {
	found := OfSubject(v, subject, s.Filter)
	if len(found) == 0 {
		return nil, slices.Contains(s.Lifecycles, Unassociated)
	}
	found = slices.DeleteFunc(found, func(a model.Association) bool {
		return len(s.Lifecycles) > 0 && !slices.Contains(s.Lifecycles, a.Lifecycle)
	})
	return found, len(found) > 0
}
