package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// SubjectSettings is what applies to a subject, and what the caller may do to it.
type SubjectSettings struct {
	// Subject is the one asked for, or the target of its alias.
	Subject string                `json:"subject"`
	Config  Setting[model.Config] `json:"config"`
	// DefaultLevel is set if Config has the registry's default level, because its record has none.
	DefaultLevel bool `json:"defaultLevel,omitzero"`
	// Shadowed is the config that would apply without the record of Config, if there is such a record.
	Shadowed *Setting[model.Config] `json:"shadowed,omitzero"`
	Mode     Setting[model.Mode]    `json:"mode"`
	Policy   Setting[model.Policy]  `json:"policy"`
	// Floors bind the subject besides its config and policy. The widest comes first.
	Floors      []model.ScopedFloor `json:"floors,omitempty"`
	Permissions []string            `json:"permissions"`
	// Latest is the number of the latest version, or 0 without a live one.
	Latest int32 `json:"latestVersion,omitzero"`
	// Sensitive names the metadata properties whose values are to be hidden: see [registry.View.Sensitive].
	Sensitive []string `json:"sensitive,omitempty"`
	// Digest changes with Config, Shadowed, Mode and Policy: see [RequireUnchanged].
	Digest string `json:"digest"`
}

// Setting is the value that applies to a subject, and where it comes from.
type Setting[T any] struct {
	Value T `json:"value"`
	// Scope is where it is set. It is absent for the registry's default.
	Scope *string `json:"scope,omitzero"`
}

// Settings says what applies to a subject, which need not exist, and from where.
func Settings(v *registry.View, subject registry.Subject) (SubjectSettings, error) {
	s, err := settingsInForce(v, subject)
	if err != nil {
		return SubjectSettings{}, err
	}
	s.Sensitive = sortedSet(v.Sensitive(subject))
	return s, nil
}

// settingsInForce leaves out the sensitive properties, which may take too long to find in a write.
func settingsInForce(v *registry.View, subject registry.Subject) (SubjectSettings, error) {
	if err := cmp.Or(v.Require(registry.Read, subject), v.RequireLength(subject)); err != nil {
		return SubjectSettings{}, err
	}
	s := SubjectSettings{
		Subject: string(subject),
		Mode:    Setting[model.Mode]{Value: v.EffectiveMode(subject)},
		Floors:  policy.Floors{}.Of(v, subject),
	}
	s.addConfig(v, subject)
	for _, scope := range registry.Scopes(subject) {
		if v.OwnMode(scope) != "" {
			s.Mode.Scope = new(string(scope))
			break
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
	if record, live := v.LatestRecord(subject); live {
		s.Latest = record.Number
	}
	editable := SubjectSettings{Config: s.Config, Shadowed: s.Shadowed, Mode: s.Mode, Policy: s.Policy}
	s.Digest = fmt.Sprintf("%.16x", sha256.Sum256([]byte(model.Encode(editable))))
	return s, nil
}

// RequireUnchanged refuses a write whose author has not seen the subject's present settings.
// The digest is that of the settings that they saw. An empty one sets no condition.
func RequireUnchanged(v *registry.View, subject registry.Subject, digest string) error {
	if digest == "" {
		return nil
	}
	settings, err := settingsInForce(v, subject)
	if err != nil || settings.Digest == digest {
		return err
	}
	return errcode.Conflict.Errorf(
		"The settings of %s have changed since they were read. Look at them again, and repeat the change.", registry.Describe(subject))
}

// addConfig goes from the widest scope to the narrowest, where each record shadows the one before it.
func (s *SubjectSettings) addConfig(v *registry.View, subject registry.Subject) {
	s.Config = Setting[model.Config]{Value: v.InForce(model.Config{})}
	s.DefaultLevel = true
	scopes := registry.Scopes(subject)
	// A subject without a name is the scope of its context too.
	for _, scope := range slices.Backward(slices.Compact(scopes[:])) {
		if config, set := v.OwnConfig(scope); set {
			s.Shadowed = new(s.Config)
			s.Config = Setting[model.Config]{Value: v.InForce(config), Scope: new(string(scope))}
			s.DefaultLevel = config.Level == ""
		}
	}
}
