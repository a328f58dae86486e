package association

import (
	"cmp"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

const (
	// Wildcard stands for any name or namespace.
	Wildcard = "-"

	topic       = "topic"
	defaultPart = "value"
)

// Filter narrows a list. Its zero value takes every association of a topic.
type Filter struct {
	ResourceType string
	Parts        []string
	Lifecycle    wire.Lifecycle
}

func (f Filter) admits(a wire.Association) bool {
	return a.Type == cmp.Or(f.ResourceType, topic) && (len(f.Parts) == 0 || slices.Contains(f.Parts, a.Part)) &&
		cmp.Or(f.Lifecycle, a.Lifecycle) == a.Lifecycle
}

// list sorts the associations that pass and whose subject the caller may read.
func (f Filter) list(v *registry.View, all iter.Seq[wire.Association]) []wire.Association {
	found := slices.DeleteFunc(slices.Collect(all), func(a wire.Association) bool {
		return !f.admits(a) || !v.Allows(registry.Read, registry.Subject(a.Subject))
	})
	slices.SortStableFunc(found, func(a, b wire.Association) int {
		return slices.CompareFunc(
			[]string{a.Name, a.Namespace, a.Type, a.Part, a.Subject},
			[]string{b.Name, b.Namespace, b.Type, b.Part, b.Subject}, model.CompareText)
	})
	return found
}

// OfSubject lists a subject's associations.
func OfSubject(v *registry.View, subject registry.Subject, f Filter) []wire.Association {
	return f.list(v, scan(v, bySubject, string(subject)))
}

// OfResource lists the associations of a resource id.
func OfResource(v *registry.View, id string, f Filter) []wire.Association {
	return f.list(v, scan(v, byResource, id))
}

// Named lists the associations of the resources with a namespace and a name,
// either of which may be the [Wildcard].
func Named(v *registry.View, namespace, name string, f Filter) []wire.Association {
	parts := []string{byName, name}
	if name == Wildcard {
		parts = parts[:1]
	}
	return slices.DeleteFunc(f.list(v, scan(v, parts...)), func(a wire.Association) bool {
		return namespace != Wildcard && a.Namespace != namespace
	})
}

// Query answers one request of a batch of reads. It completes the resource from
// the matches.
func Query(v *registry.View, q wire.AssociationQuery) (wire.AssociationResult, error) {
	f := Filter{ResourceType: q.Type, Parts: q.Parts, Lifecycle: q.Lifecycle}
	var found []wire.Association
	switch {
	case q.ID != "":
		found = OfResource(v, q.ID, f)
	case q.Name != "" && q.Namespace != "":
		found = Named(v, q.Namespace, q.Name, f)
	default:
		return wire.AssociationResult{}, invalid(`A request needs a "resourceId", or a "resourceName" and a "resourceNamespace".`)
	}
	result := wire.AssociationResult{Resource: q.Resource}
	for _, a := range found {
		result.Name, result.Namespace, result.ID = cmp.Or(result.Name, a.Name), cmp.Or(result.Namespace, a.Namespace), cmp.Or(result.ID, a.ID)
		result.Type = a.Type
		result.Ties = append(result.Ties, wire.TieWithSchema{Tie: a.Tie})
	}
	return result, nil
}

// Unassociated is the lifecycle by which a [Selection] asks for subjects that
// have no association.
const Unassociated wire.Lifecycle = "NONE"

// Selection picks subjects by their associations.
type Selection struct {
	Filter
	// Lifecycles takes any lifecycle if it is empty.
	Lifecycles []wire.Lifecycle
}

// Pick reports whether a subject is selected, and by which associations.
func (s Selection) Pick(v *registry.View, subject registry.Subject) ([]wire.Association, bool) {
	found := OfSubject(v, subject, s.Filter)
	if len(found) == 0 {
		return nil, slices.Contains(s.Lifecycles, Unassociated)
	}
	found = slices.DeleteFunc(found, func(a wire.Association) bool {
		return len(s.Lifecycles) > 0 && !slices.Contains(s.Lifecycles, a.Lifecycle)
	})
	return found, len(found) > 0
}
