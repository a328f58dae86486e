package registry

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

var errEmptySchema = errcode.InvalidSchema.Errorf(`The schema is empty. Send its text as a string in "schema".`)

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// parsingFor says how a request's text is read under a config.
func parsingFor(config model.Config, normalize, ignoreNormalizeConfig bool) check.Parsing {
	if ignoreNormalizeConfig {
		config.Normalize = nil
	}
	return check.ParsingFor(config, normalize)
}

// propose turns canonical content into what a subject in a context would store:
// it resolves the references, parses the text, and normalizes it if asked to.
func (v *View) propose(context string, content model.Content, how check.Parsing) (check.Proposal, error) {
	if blank(content.Text) {
		return check.Proposal{}, errEmptySchema
	}
	if err := v.checkSize(len(content.Text)); err != nil {
		return check.Proposal{}, err
	}
	// Only a search among the stored versions goes on with a format that is disabled.
	disabled := v.registry.requireEnabled(content.Type)
	if isNew := how.Strict || how.Unvalidated; isNew && disabled != nil {
		return check.Proposal{}, disabled
	}
	references, err := v.pin(context, content.References)
	if err != nil {
		return check.Proposal{}, err
	}
	reader := closure{view: v, liveOnly: how.Strict, checkGrants: true}
	imports, err := reader.of(context, references)
	if err != nil {
		return check.Proposal{}, err
	}
	schema, key, err := v.parseSource(content.Type, how.Source(content.Text, imports))
	if err != nil {
		return check.Proposal{}, cmp.Or(disabled, err)
	}
	content.References = references
	content.Text = schema.Text()
	proposal := check.Proposal{Content: content, Sent: schema, Schema: schema, Key: key}
	if how.Normalize {
		return v.normalize(proposal)
	}
	return proposal, nil
}

// normalize replaces a proposal's text with the normalized one. That text is parsed
// again, because it is what will be stored and can mean something else.
func (v *View) normalize(proposal check.Proposal) (check.Proposal, error) {
	key := storage.Blob{"normalized", string(proposal.Key[:])}.Digest()
	text, err := Remember(v, key, func() (string, error) {
		text, err := proposal.Sent.Normalized()
		if err != nil {
			return "", v.invalid(proposal.Type, err)
		}
		return text, nil
	})
	if err != nil {
		return check.Proposal{}, err
	}
	proposal.Normalized = true
	proposal.Text = text
	proposal.References = model.NormalizeReferences(proposal.References)
	src := compat.Source{Text: text, Imports: proposal.Sent.Source().Imports, Lenient: true}
	proposal.Schema, proposal.Key, err = v.parseSource(proposal.Type, src)
	return proposal, err
}

// Validate parses a text with imports that are given, not stored, within the registry's limits.
func (v *View) Validate(schemaType string, source compat.Source) error {
	if err := v.checkSize(len(source.Text)); err != nil {
		return err
	}
	_, _, err := v.parseSource(schemaType, source)
	return err
}

func (v *View) checkSize(bytes int) error {
	if limit := v.registry.limits.SchemaBytes; bytes > limit {
		return errcode.SchemaTooLarge.Errorf(
			"The schema has %d bytes, over the limit of %d. Split it with references, or raise --max-schema-bytes.", bytes, limit)
	}
	return nil
}
