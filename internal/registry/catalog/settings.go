package catalog

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// Settings says what applies to a subject, which need not exist, and from where.
func Settings(v *registry.View, subject registry.Subject) (s SubjectSettings, err error) {
	if err := cmp.Or(v.Require(registry.Read, subject), v.RequireLength(subject)); err != nil {
		return s, err
	}
	s.Subject = string(subject)
	s.Config.Value, s.Mode.Value = v.EffectiveConfig(subject).InForce(), v.EffectiveMode(subject)
	scopes := registry.Scopes(subject)
	for _, scope := range slices.Backward(scopes[:]) { // The narrowest is noted last.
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
