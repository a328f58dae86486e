package plan

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// Export describes a live subject so that a plan leaves it unchanged. A reference
// follows its subject if it names that one's latest version and the prefix, which
// selects all that is exported, covers it.
func Export(v *registry.View, subject registry.Subject, prefix registry.Prefix) (DesiredSubject, error) {
	latest, err := v.Version(subject, registry.Latest, false)
	if err != nil {
		return DesiredSubject{}, err
	}
	config, _ := v.OwnConfig(subject)
	desired := DesiredSubject{Name: string(subject), Content: latest.Content, Compatibility: string(config.Level)}
	if own, ok := policy.Own(v, subject); ok {
		desired.Policy = &own.Policy
	}
	if desired.Metadata = latest.Metadata.Unstamped(); desired.Metadata.Equal(&model.Metadata{}) {
		desired.Metadata = nil
	}
	desired.References = slices.Clone(latest.References)
	for i, reference := range latest.References {
		target := registry.Qualify(subject.Context(), reference.Subject)
		if record, _ := v.LatestRecord(target); record.Number == reference.Version && prefix.Matches(target) && v.Allows(registry.Read, target) {
			desired.References[i].Version = 0
		}
	}
	return desired, nil
}
