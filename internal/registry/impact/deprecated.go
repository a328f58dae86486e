package impact

import (
	"context"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/storage"
)

// DeprecatedUse is a deprecation with those who still use its target.
type DeprecatedUse struct {
	deprecation.Deprecation
	Users []User `json:"users"`
	// Unchecked is set if the target's clients or topics were not looked at in full, so that Users may lack some.
	Unchecked bool `json:"unchecked,omitzero"`
	// Unseen says how far the list of users can be trusted.
	Unseen []string `json:"unseen"`
}

// StillUsing finds the users of some deprecations, which must be sorted by subject. Each
// subject gets a view of its own, because observations may take a round trip.
func (e Evidence) StillUsing(ctx context.Context, r *registry.Registry, deprecations []deprecation.Deprecation) ([]DeprecatedUse, error) {
	uses := []DeprecatedUse{}
	if len(deprecations) == 0 {
		return uses, nil
	}
	known, err := e.Scans.Known(ctx)
	for err == nil && len(deprecations) > 0 {
		subject := deprecations[0].Subject
		end := slices.IndexFunc(deprecations, func(d deprecation.Deprecation) bool { return d.Subject != subject })
		if end < 0 {
			end = len(deprecations)
		}
		err = r.Read(ctx, func(v *registry.View) error {
			found, err := e.newSurvey(v, known).stillUsing(subject, deprecations[:end])
			uses = append(uses, found...)
			return err
		})
		deprecations = deprecations[end:]
	}
	return uses, err
}

func (s *survey) stillUsing(subject registry.Subject, deprecations []deprecation.Deprecation) ([]DeprecatedUse, error) {
	if exists, _ := s.view.Records.Subject(subject); !exists {
		return nil, nil // It has been purged since the deprecations were listed.
	}
	seen, err := s.observe(subject)
	if err != nil {
		return nil, err
	}
	uses := make([]DeprecatedUse, len(deprecations))
	for i, d := range deprecations {
		versions := []int32{d.Version}
		if d.Version == 0 {
			versions = slices.Collect(maps.Keys(seen.blindSpots))
		}
		uses[i] = DeprecatedUse{Deprecation: d, Users: s.usersOf(d.Target, seen.users)}
		uses[i].Unchecked = seen.blindSpotOf(versions) != blindSpot{}
		uses[i].Unseen = slices.Clone(s.gaps)
	}
	return uses, nil
}

// usersOf picks a target's users among those of its subject. Those of a field are the declared
// consumers that read it, and the clients and topics of the versions that have it.
func (s *survey) usersOf(target deprecation.Target, seen []User) []User {
	var test fieldTest
	if target.Field != "" {
		var err error
		if _, test, err = s.findField(target.Subject, target.Field); err != nil {
			s.addGap("No version that can be read has the field %.300q, so all users of the subject are listed for it.", target.Field)
		}
	}
	passed := map[int32]bool{}
	all := slices.Concat(s.declared(target.Subject, test), where(seen, func(u User) bool {
		if _, tested := passed[u.Version]; !tested {
			passed[u.Version] = s.versionPasses(test, storage.VersionKey{Subject: target.Subject, Number: u.Version})
		}
		return passed[u.Version]
	}))
	return where(all, func(u User) bool { return target.Version == 0 || u.Version == target.Version })
}
