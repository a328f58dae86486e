package catalog

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// SubjectSettings is what applies to a subject, and what the caller may do to it.
type SubjectSettings struct {
	// Subject is the one asked for, or the target of its alias.
	Subject string                `json:"subject"`
	Config  Setting[model.Config] `json:"config"`
	Mode    Setting[model.Mode]   `json:"mode"`
	Policy  Setting[model.Policy] `json:"policy"`
	// Floors bind the subject besides its config and policy. The widest comes first.
	Floors      []model.ScopedFloor `json:"floors,omitempty"`
	Permissions []string            `json:"permissions"`
}

// Setting is the value that applies to a subject, and where it comes from.
type Setting[T any] struct {
	Value T `json:"value"`
	// Scope is where it is set. It is absent for the registry's default.
	Scope *string `json:"scope,omitzero"`
}

// Settings says what applies to a subject, which need not exist, and from where.
func Settings(v *registry.View, subject registry.Subject) (SubjectSettings, error) {
	if err := cmp.Or(v.Require(registry.Read, subject), v.RequireLength(subject)); err != nil {
		return SubjectSettings{}, err
	}
	s := SubjectSettings{
		Subject: string(subject),
		Config:  Setting[model.Config]{Value: v.InForce(v.EffectiveConfig(subject))},
		Mode:    Setting[model.Mode]{Value: v.EffectiveMode(subject)},
		Floors:  policy.Floors{}.Of(v, subject),
	}
	// Going from the widest scope to the narrowest leaves the one that applies.
	scopes := registry.Scopes(subject)
	for _, scope := range slices.Backward(scopes[:]) {
		if _, set := v.OwnConfig(scope); set {
			s.Config.Scope = new(string(scope))
		}
		if v.OwnMode(scope) != "" {
			s.Mode.Scope = new(string(scope))
		}
	}
	if scoped, set := policy.Effective(v, subject); set {
		s.Policy = Setting[model.Policy]{Value: scoped.Policy, Scope: &scoped.Scope}
	}
	for _, permission := range registry.Permissions() {
		if v.Allows(permission, subject) {
			s.Permissions = append(s.Permissions, string(permission))
		}
	}
	return s, nil
}
