package rollback

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// identity recognizes a schema whatever its layout, metadata and rules. It is the stored value
// of a block. It holds only digests, so a permanent delete still erases the text.
type identity struct {
	// Fingerprints are those of the schema as it is and, if that differs, as normalized.
	Fingerprints []string `json:"fingerprints"`
	// Imports is a digest of the texts that the schema refers to, or empty if there are none.
	Imports string `json:"imports,omitempty"`
}

// covers reports whether a block of this schema applies to another. As in a lookup, a schema
// without references may have the referenced types inline.
func (i identity) covers(other identity) bool {
	sameText := slices.ContainsFunc(other.Fingerprints, func(f string) bool { return slices.Contains(i.Fingerprints, f) })
	return sameText && (other.Imports == "" || other.Imports == i.Imports)
}

func identify(ctx context.Context, schema compat.Schema) (identity, error) {
	fingerprints := []string{fingerprint(schema)}
	imports := schema.Source().Imports
	// A schema that cannot be normalized is known by its own text alone.
	if text, err := schema.Normalized(); err == nil {
		if normalized, err := schema.Format().Parse(ctx, check.Parsing{}.Source(text, imports)); err == nil {
			fingerprints = append(fingerprints, fingerprint(normalized))
		}
	}
	return identity{Fingerprints: slices.Compact(fingerprints), Imports: importsDigest(imports)}, ctx.Err()
}

func fingerprint(schema compat.Schema) string { return fmt.Sprintf("%x", schema.Fingerprint()) }

func importsDigest(imports []compat.Import) string {
	if len(imports) == 0 {
		return ""
	}
	byName := func(a, b compat.Import) int { return cmp.Compare(a.Name, b.Name) }
	var parts storage.Blob
	for _, imported := range slices.SortedFunc(slices.Values(imports), byName) {
		parts = append(parts, imported.Name, imported.Text)
	}
	digest := parts.Digest()
	return fmt.Sprintf("%x", digest[:])
}

// identifyStored identifies a version's schema, outside the single writer.
func identifyStored(v *registry.View, version storage.Version) (identity, error) {
	key := storage.Blob{"block identity", string(version.Key()), string(version.Content[:])}.Digest()
	return registry.Remember(v, key, func() (identity, error) {
		schema, err := v.ParseRecord(version)
		if err != nil {
			return identity{}, err
		}
		return identify(v.Context(), schema)
	})
}
