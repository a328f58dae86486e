package plan

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// ExportPage is one page of a registry's live subjects.
type ExportPage struct {
	// Revision is the one to ask the further pages for, so that all show one state.
	Revision uint64           `json:"revision"`
	Subjects []DesiredSubject `json:"subjects"`
	// Owns covers the subjects of all pages, and no others.
	Owns []string `json:"owns"`
}

// Export describes a live subject so that a plan leaves it unchanged. The prefix selects
// all the subjects of the export. A reference to the latest version of one of those loses
// its number, so that it follows that subject from then on.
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
	if options := config.WithoutEmptyTexts().Options; options != (model.Options{}) {
		desired.Config = &options
	}
	if original := sources.Get(v, latest); original.Kept {
		desired.Source = &original.Source
		desired.Normalize = original.Normalize
	}
	desired.Metadata = withoutStamp(latest.Metadata)
	desired.References = slices.Clone(latest.References)
	for i, reference := range latest.References {
		target := registry.Qualify(subject.Context(), reference.Subject)
		targetLatest, _ := v.LatestRecord(target)
		isExported := prefix.Matches(target) && v.Allows(registry.Read, target)
		if isExported && reference.Version == targetLatest.Number {
			desired.References[i].Version = 0
		}
	}
	return desired, nil
}

// RelativeTo takes a context out of the names of an exported subject and of its references,
// so that the export can be applied to another.
func (d DesiredSubject) RelativeTo(context string) DesiredSubject {
	if registry.Subject(d.Name).Context() != context {
		return d
	}
	d.Name = RelativeName(context, d.Name)
	d.References = slices.Clone(d.References)
	for i, reference := range d.References {
		d.References[i].Subject = RelativeName(context, reference.Subject)
	}
	return d
}

// RelativeName takes a context off the start of a name or a pattern, unless what is left would mean something else.
func RelativeName(context, name string) string {
	rest, inContext := strings.CutPrefix(name, ":"+context+":")
	if !inContext || rest == "" || strings.HasPrefix(rest, ":") {
		return name
	}
	return rest
}
