package registry

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// InvalidSchema is the refusal of a text. It keeps the place of the fault.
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

func (v *View) invalid(formatName string, err error) error {
	if gone := v.ctx.Err(); gone != nil {
		return gone
	}
	return &InvalidSchema{formatName, err}
}

func sourceKey(formatName string, src compat.Source) storage.Digest {
	parts := storage.Blob{"source", formatName, strconv.FormatBool(src.Lenient), strconv.FormatBool(src.Unvalidated), strconv.FormatBool(src.ValidateFields), src.Text}
	for _, imported := range src.Imports {
		parts = append(parts, imported.Name, imported.Text)
	}
	return parts.Digest()
}

func (v *View) parseSource(formatName string, src compat.Source) (compat.Schema, check.Key, error) {
	key := sourceKey(formatName, src)
	schema, err := v.cachedParse(key, func() (string, compat.Source, error) { return formatName, src, nil })
	return schema, check.Key(key), err
}

// ParseRecord parses a stored version. It checks no permission.
func (v *View) ParseRecord(record storage.Version) (compat.Schema, error) {
	return v.parseStored(record, (&signatures{records: v.Records}).of(record))
}

func (v *View) parseStored(record storage.Version, signature storage.Digest) (compat.Schema, error) {
	schema, err := v.cachedParse(signature, func() (string, compat.Source, error) {
		version, err := v.Load(record)
		if err != nil {
			return "", compat.Source{}, err
		}
		imports, err := (&closure{view: v}).of(version.Subject.Context(), version.References)
		return version.Type, compat.Source{Text: version.Text, Imports: imports, Lenient: true}, err
	})
	if errors.Is(err, errcode.InvalidSchema) {
		return nil, errcode.InvalidSchema.Errorf("Version %d of %s was migrated as it was found and cannot be read; soft-delete it to go on. %v",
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
	signature := (&signatures{records: v.Records}).of(version.record)
	return Remember(v, storage.Blob{"rendered", string(signature[:]), form}.Digest(), func() (string, error) {
		switch text, err := schema.Render(form); {
		case err != nil:
			return "", errcode.InvalidSchema.Errorf("The schema cannot be given in the format %.80q: %v", form, err)
		case text == schema.Text():
			return version.Text, nil // A migrated text may not be our print of it.
		default:
			return text, nil
		}
	})
}

// likeness is the part of a fingerprint that a version's record keeps. It is never 0.
func likeness(schema compat.Schema) uint64 {
	fingerprint := schema.Fingerprint()
	return binary.BigEndian.Uint64(fingerprint[:]) | 1
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

var errEmptySchema = errcode.InvalidSchema.Errorf(`The schema is empty. Send its text as a string in "schema".`)

// propose parses canonical content for a subject in a context.
func (v *View) propose(context string, content model.Content, how check.Parsing) (d check.Proposal, err error) {
	if blank(content.Text) {
		return d, errEmptySchema
	}
	if err := v.checkSize(len(content.Text)); err != nil {
		return d, err
	}
	if content.References, err = v.pin(context, content.References); err != nil {
		return d, err
	}
	c := closure{view: v, liveOnly: how.Strict, guarded: true}
	imports, err := c.of(context, content.References)
	if err != nil {
		return d, err
	}
	src := how.Source(content.Text, imports)
	d.Content = content
	if d.Sent, d.Key, err = v.parseSource(content.Type, src); err != nil {
		return d, err
	}
	d.Schema, d.Text = d.Sent, d.Sent.Text()
	if how.Normalize {
		return v.normalize(d)
	}
	return d, nil
}

func (v *View) normalize(d check.Proposal) (_ check.Proposal, err error) {
	d.References, d.Normalized = model.NormalizeReferences(d.References), true
	d.Text, err = Remember(v, storage.Blob{"normalized", string(d.Key[:])}.Digest(), func() (string, error) {
		text, err := d.Sent.Normalized()
		if err != nil {
			return "", v.invalid(d.Type, err)
		}
		return text, nil
	})
	if err != nil {
		return d, err
	}
	d.Schema, d.Key, err = v.parseSource(d.Type, compat.Source{Text: d.Text, Imports: d.Sent.Source().Imports, Lenient: true})
	return d, err
}

func (v *View) checkSize(bytes int) error {
	if limit := v.registry.limits.SchemaBytes; bytes > limit {
		return errcode.SchemaTooLarge.Errorf("The schema has %d bytes, over the limit of %d. Split it with references, or raise --max-schema-bytes.", bytes, limit)
	}
	return nil
}
