package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// ReferrerList is one page of the subjects that refer to a subject.
type ReferrerList struct {
	// Count is the number of those subjects on all pages.
	Count     int        `json:"count"`
	Referrers []Referrer `json:"referrers"`
}

// Referrer is a subject that refers to another directly.
type Referrer struct {
	Subject string `json:"subject"`
	// Latest is the number of its latest version, or 0 without a live one.
	Latest int32 `json:"latestVersion,omitzero"`
	// Versions are those that refer to the other subject, the oldest first.
	Versions []ReferringVersion `json:"versions"`
}

// ReferringVersion is a version of a [Referrer], and the version of the other subject that it uses.
type ReferringVersion struct {
	Version int32 `json:"version"`
	Uses    int32 `json:"uses"`
	Deleted bool  `json:"deleted,omitzero"`
}

// Referrers lists, sorted by name, the subjects that refer to any version of a subject.
// Soft-deleted versions count on both sides.
func Referrers(v *registry.View, subject registry.Subject) ([]Referrer, error) {
	if err := requireVersions(v, subject); err != nil {
		return nil, err
	}
	referring := map[registry.Subject][]ReferringVersion{}
	for target := range v.Records.Versions(subject) {
		for holder := range v.Records.Referrers(target.VersionKey) {
			if v.Allows(registry.Read, holder.Subject) {
				version := ReferringVersion{Version: holder.Number, Uses: target.Number, Deleted: holder.Deleted}
				referring[holder.Subject] = append(referring[holder.Subject], version)
			}
		}
	}
	var referrers []Referrer
	for _, name := range slices.SortedFunc(maps.Keys(referring), compareSubjects) {
		versions := referring[name]
		slices.SortStableFunc(versions, func(a, b ReferringVersion) int { return cmp.Compare(a.Version, b.Version) })
		latest, _ := v.LatestRecord(name)
		referrers = append(referrers, Referrer{Subject: string(name), Latest: latest.Number, Versions: versions})
	}
	return referrers, nil
}

// requireVersions refuses a subject that the caller may not read, or that has not even a soft-deleted version.
func requireVersions(v *registry.View, subject registry.Subject) error {
	const includeDeleted = true
	_, err := v.Versions(subject, includeDeleted)
	return err
}
