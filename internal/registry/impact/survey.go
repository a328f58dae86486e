package impact

import (
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxParses bounds the schemas that one answer searches for a field.
const maxParses = 2000

// survey is the state of one answer about who uses what. It runs in a read, never in a write.
type survey struct {
	Evidence
	view   *registry.View
	known  scans.Known
	budget *compat.Budget
	parses int
	// gaps are sentences on what could not be seen.
	gaps []string
}

func (e Evidence) newSurvey(v *registry.View, known scans.Known) *survey {
	return &survey{Evidence: e, view: v, known: known, budget: v.Budget(), gaps: []string{}}
}

func (s *survey) addGap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(s.gaps, gap) {
		s.gaps = append(s.gaps, gap)
	}
}

// observe lists the clients and topics of a subject.
func (s *survey) observe(subject registry.Subject) (observed, error) {
	seen, err := s.observeWith(s.view, subject, s.known)
	for _, sentence := range seen.watched {
		s.addGap("%s", sentence)
	}
	return seen, err
}

// fieldTest tells whether a schema has some field. known is false if it cannot tell.
type fieldTest func(compat.Description) (has, known bool)

// passes applies a test, or passes everything if it is nil. A schema that cannot be
// searched passes too, since leaving it out would say that it is safe.
func (s *survey) passes(test fieldTest, subject registry.Subject, parse func() (compat.Schema, error)) bool {
	if test == nil {
		return true
	}
	s.parses++
	if s.parses <= maxParses {
		if schema, err := parse(); err == nil {
			if has, known := test(compat.Describe(schema)); known {
				return has
			}
		}
	}
	s.addGap("Some schemas of %s could not be searched for the field, and are listed as if they had it.", registry.Describe(subject))
	return true
}

func (s *survey) versionPasses(test fieldTest, key storage.VersionKey) bool {
	return s.passes(test, key.Subject, func() (compat.Schema, error) {
		record, _ := s.view.Records.Version(key)
		return parse(s.view, record)
	})
}

// declared lists a subject's declared consumers whose schemas pass a test.
func (s *survey) declared(subject registry.Subject, test fieldTest) []User {
	users := []User{}
	for _, c := range unexpired(consumer.Of(s.view, subject), time.Now()) {
		if s.passes(test, subject, func() (compat.Schema, error) { return c.Parse(s.view) }) {
			users = append(users, declaredUser(c))
		}
	}
	return users
}

// findField finds a path in the newest version that has it. The test is for other schemas of
// the same subject, and follows renames as a diff does.
func (s *survey) findField(subject registry.Subject, path string) (readers.Field, fieldTest, error) {
	searched, unreadable := 0, 0
	for record := range s.view.Records.NewestFirst(subject) {
		if searched == maxParses {
			break
		}
		searched++
		schema, err := parse(s.view, record)
		if err != nil {
			unreadable++
			continue
		}
		description := compat.Describe(schema)
		if field, found := readers.FindField(description, path); found {
			test := func(other compat.Description) (bool, bool) { return readers.Reads(other, description, field, s.budget) }
			return field, test, nil
		}
	}
	return readers.Field{}, nil, errcode.Unprocessable.Errorf(
		"The field %.300q is in none of the %d newest versions of %s, of which %d could not be read. "+
			"Write its path from the top, such as customer.email.", path, searched, registry.Describe(subject), unreadable)
}
