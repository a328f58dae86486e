package catalog

import (
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// pageByID has one hit for each subject that has a version with the id or GUID.
func (s *search) pageByID() (SearchPage, error) {
	numbers := map[registry.Subject]int32{}
	for _, identity := range s.identities() {
		holders, err := s.view.Holders(identity.ID, storage.NewSubject(identity.Context, ""), true)
		if err != nil {
			continue // The context has no such id, or none that the caller may read.
		}
		for holder := range holders {
			if s.After == nil || compareSubjects(holder.Subject, *s.After) > 0 {
				numbers[holder.Subject] = holder.Number
			}
		}
	}
	var candidates []storage.VersionKey
	for _, subject := range slices.SortedFunc(maps.Keys(numbers), compareSubjects) {
		candidates = append(candidates, storage.VersionKey{Subject: subject})
	}
	return s.fillPage(slices.Values(candidates), func(key storage.VersionKey) (*Hit, error) {
		version, err := s.view.Version(key.Subject, numbers[key.Subject], true)
		return newHit(version), err
	})
}

func compareSubjects(a, b registry.Subject) int { return model.CompareText(string(a), string(b)) }

// identities lists the ids that the search text may mean: those of a GUID, or a number
// in every context.
func (s *search) identities() (found []storage.Identity) {
	if guid, err := uuid.Parse(s.Text); err == nil {
		return s.view.Identities(storage.GUID(guid))
	}
	if id, err := strconv.ParseUint(s.Text, 10, 31); err == nil {
		for context := range s.view.Contexts("") {
			found = append(found, storage.Identity{Context: context, ID: int32(id)})
		}
	}
	return found
}
