package registry

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// InvalidSchema is the error for a text that its format refuses. Cause is the
// format's own error, which has the line and column.
type InvalidSchema struct {
	Type  string
	Cause error
}

// Error names the format and the fault.
func (e *InvalidSchema) Error() string {
	return "The " + e.Type + " schema is invalid: " + e.Cause.Error()
}

// Unwrap gives the code and the format's own error.
func (e *InvalidSchema) Unwrap() []error { return []error{errcode.InvalidSchema, e.Cause} }

// invalid wraps a format's error. If the request was cancelled, the format gave up
// for that reason, and the text is not to blame.
func (v *View) invalid(formatName string, cause error) error {
	if err := v.ctx.Err(); err != nil {
		return err
	}
	return &InvalidSchema{Type: formatName, Cause: cause}
}

// sourceKey is the cache key of a parse. It covers all that the parse depends on.
func sourceKey(formatName string, src compat.Source) storage.Digest {
	parts := storage.Blob{
		"source",
		formatName,
		strconv.FormatBool(src.Lenient),
		strconv.FormatBool(src.Unvalidated),
		strconv.FormatBool(src.ValidateFields),
		src.Text,
	}
	for _, imported := range src.Imports {
		parts = append(parts, imported.Name, imported.Text)
	}
	return parts.Digest()
}

// parseSource parses a text from a request, and also returns its cache key.
func (v *View) parseSource(formatName string, src compat.Source) (compat.Schema, check.Key, error) {
	key := sourceKey(formatName, src)
	schema, err := v.cachedParse(key, func() (string, compat.Source, error) { return formatName, src, nil })
	return schema, check.Key(key), err
}

// ParseRecord parses a stored version. It checks no permission.
func (v *View) ParseRecord(record storage.Version) (compat.Schema, error) {
	return v.parseStored(record, v.closureDigest(record))
}

// parseStored parses a version whose closure digest is known. It reads the texts
// only if the parse is not cached.
func (v *View) parseStored(record storage.Version, digest storage.Digest) (compat.Schema, error) {
	schema, err := v.cachedParse(digest, func() (string, compat.Source, error) {
		version, err := v.Load(record)
		if err != nil {
			return "", compat.Source{}, err
		}
		reader := closure{view: v}
		imports, err := reader.of(version.Subject.Context(), version.References)
		return version.Type, compat.Source{Text: version.Text, Imports: imports, Lenient: true}, err
	})
	if errors.Is(err, errcode.InvalidSchema) {
		return nil, errcode.InvalidSchema.Errorf(
			"Version %d of %s was migrated as it was found and cannot be read; soft-delete it to go on. %v",
			record.Number, Describe(record.Subject), err)
	}
	return schema, err
}

// Parse parses a version for a caller who may read all that it refers to.
func (v *View) Parse(version Version) (compat.Schema, error) {
	if err := v.requireReferenced(version.record); err != nil {
		return nil, err
	}
	return v.ParseRecord(version.record)
}

// Render gives a version's text for a value of the format parameter.
func (v *View) Render(version Version, form string) (string, error) {
	if strings.TrimSpace(form) == "" {
		return version.Text, nil
	}
	schema, err := v.Parse(version)
	if err != nil {
		return "", err
	}
	digest := v.closureDigest(version.record)
	return Remember(v, storage.Blob{"rendered", string(digest[:]), form}.Digest(), func() (string, error) {
		text, err := schema.Render(form)
		switch {
		case err != nil:
			return "", errcode.InvalidSchema.Errorf("The schema cannot be given in the format %.80q: %v", form, err)
		case text == schema.Text():
			return version.Text, nil // The form changes nothing, so a migrated text keeps its own layout.
		default:
			return text, nil
		}
	})
}

// shortFingerprint is the 64 bits of a schema's fingerprint that a version's record
// keeps. It is never 0, which stands for a version that was stored unparsed.
func shortFingerprint(schema compat.Schema) uint64 {
	fingerprint := schema.Fingerprint()
	return binary.BigEndian.Uint64(fingerprint[:]) | 1
}
