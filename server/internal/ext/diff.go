package ext

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func diffRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/subjects/{subject}/diff", "Compare two versions field by field", transport.Reads(diffVersions)).
			With(fromParam, toParam).Historic().Bulky(),
	}
}

// diffVersions compares the latest version with the live one before it, unless
// told otherwise. A version that is named may be soft-deleted.
func diffVersions(r *transport.Request, v *registry.View) (api.Diff, error) {
	to, err := versionNamedBy(toParam, r, v)
	if err != nil {
		return api.Diff{}, err
	}
	fromNumber := previousLive(v, to)
	if r.Text(fromParam) != "" {
		fromNumber = r.VersionOrLatest(fromParam)
	}
	if fromNumber == 0 { // A first version has nothing to be compared with.
		return api.Diff{To: api.NewSchema(to), Differences: []diff.Difference{}}, nil
	}
	const includeDeleted = true
	from, err := v.Version(to.Subject, fromNumber, includeDeleted)
	if err != nil {
		return api.Diff{}, err
	}
	fromSchema, err := v.Parse(from)
	if err != nil {
		return api.Diff{}, err
	}
	toSchema, err := v.Parse(to)
	if err != nil {
		return api.Diff{}, err
	}
	between := versionsBetween{view: v, from: from, to: to}
	differences := diff.Through(fromSchema, between.schemas, toSchema)
	return api.Diff{
		From:        new(api.NewSchema(from)),
		To:          api.NewSchema(to),
		Differences: append(differences, diff.Contracts(from.Content, to.Content)...),
		Notes:       between.notes(),
	}, v.Context().Err()
}

// maxTextBetween bounds the bytes of the schemas that one diff follows renames through.
const maxTextBetween = 16 << 20

// versionsBetween reads the versions between two of a subject, soft-deleted ones included.
type versionsBetween struct {
	view     *registry.View
	from, to registry.Version
	// skipped counts the versions that could not be read, or lay beyond maxTextBetween.
	skipped int
}

// schemas yields the versions in the order that leads from the one to the other.
func (b *versionsBetween) schemas(yield func(compat.Schema) bool) {
	low, high := min(b.from.Number, b.to.Number), max(b.from.Number, b.to.Number)
	if high-low < 2 {
		return
	}
	records := b.view.Records.Versions(b.to.Subject)
	if b.from.Number > b.to.Number {
		records = b.view.Records.NewestFirst(b.to.Subject)
	}
	spent := 0
	for record := range records {
		if record.Number <= low || record.Number >= high {
			continue
		}
		if spent > maxTextBetween {
			b.skipped++
			continue
		}
		schema, err := b.parse(record)
		if err != nil {
			b.skipped++
			continue
		}
		spent += len(schema.Text())
		for _, imported := range schema.Source().Imports {
			spent += len(imported.Text)
		}
		if !yield(schema) {
			return
		}
	}
}

func (b *versionsBetween) parse(record storage.Version) (compat.Schema, error) {
	version, err := b.view.Load(record)
	if err != nil {
		return nil, err
	}
	return b.view.Parse(version)
}

func (b *versionsBetween) notes() []string {
	if b.skipped == 0 {
		return nil
	}
	const note = "Renames were not followed through %s in between (unreadable, or too much text), " +
		"so a renamed field may show as removed and added."
	return []string{fmt.Sprintf(note, phrase.Count(b.skipped, "version"))}
}

// previousLive is the number of the highest live version below a given one, or 0.
func previousLive(v *registry.View, version registry.Version) int32 {
	for earlier := range v.Records.NewestFirst(version.Subject) {
		if earlier.Number < version.Number && !earlier.Deleted {
			return earlier.Number
		}
	}
	return 0
}
