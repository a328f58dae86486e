package catalog

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// byID lists the subjects that hold the id, and gives each one's holder as its hit.
func (s *search) byID() (iter.Seq[registry.Subject], func(registry.Subject) (*Hit, error)) {
	holders := map[registry.Subject]storage.VersionKey{}
	for _, identity := range s.identities() {
		if found, err := s.view.Holders(identity.ID, storage.NewSubject(identity.Context, ""), true); err == nil {
			for h := range found {
				if s.After == nil || compareSubjects(h.Subject, *s.After) > 0 {
					holders[h.Subject] = h.VersionKey
				}
			}
		}
	}
	subjects := slices.SortedFunc(maps.Keys(holders), compareSubjects)
	return slices.Values(subjects), func(subject registry.Subject) (*Hit, error) {
		version, err := s.view.Version(subject, holders[subject].Number, true)
		return newHit(version), err
	}
}

func compareSubjects(a, b registry.Subject) int { return model.CompareText(string(a), string(b)) }

// identities lists the ids that the text may mean.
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
