package check

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Parsing says how the text of a new schema is read.
type Parsing struct {
	// Strict applies the checks that a new schema must pass and a stored one need not.
	Strict bool
	// Unvalidated and ValidateFields are those of [compat.Source].
	Unvalidated    bool
	ValidateFields bool
	// Normalize is set when the normalized text is the one to store.
	Normalize bool
}

// ParsingFor says how a new schema is read under a config. A request may ask to normalize
// where the config does not.
func ParsingFor(config model.Config, normalize bool) Parsing {
	strict := model.Or(config.ValidateNewSchemas, true)
	return Parsing{
		Strict:         strict,
		Unvalidated:    !strict,
		ValidateFields: model.Or(config.ValidateFields, false),
		Normalize:      normalize || model.Or(config.Normalize, false),
	}
}

// Lenient is p without its checks, which is how a stored text is read.
func (p Parsing) Lenient() Parsing { return Parsing{Normalize: p.Normalize} }

// Source is what a format needs to parse a text in this way.
func (p Parsing) Source(text string, imports []compat.Import) compat.Source {
	return compat.Source{
		Text:           text,
		Imports:        imports,
		Lenient:        !p.Strict,
		Unvalidated:    p.Unvalidated,
		ValidateFields: p.ValidateFields,
	}
}

// Proposal is a new schema as it would be stored.
type Proposal struct {
	model.Content
	// Sent is the parse of the text as its author wrote it, and Schema that of the
	// text to store. They differ only if Normalized is set.
	Sent, Schema compat.Schema
	Normalized   bool
	// Key is a digest of all that Schema was parsed from. Only a [Memo] needs it.
	Key Key
}

// Propose parses content with the texts behind its references. The store parses
// through its cache instead.
func Propose(
	ctx context.Context, format compat.Format, content model.Content, imports []compat.Import, how Parsing,
) (Proposal, error) {
	sent, err := format.Parse(ctx, how.Source(content.Text, imports))
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{Content: content, Sent: sent, Schema: sent, Normalized: how.Normalize}
	if how.Normalize {
		p.Schema, err = normalized(ctx, sent)
		if err != nil {
			return Proposal{}, fmt.Errorf("the schema cannot be normalized: %w", err)
		}
	}
	p.Text = p.Schema.Text()
	return p, nil
}

// normalized parses a schema's normalized text, which is what a normalizing registry judges.
func normalized(ctx context.Context, schema compat.Schema) (compat.Schema, error) {
	text, err := schema.Normalized()
	if err != nil {
		return nil, err
	}
	return schema.Format().Parse(ctx, Parsing{}.Source(text, schema.Source().Imports))
}
