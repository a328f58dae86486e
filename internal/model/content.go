package model

import (
	"cmp"
	"crypto/md5" // The GUID is defined as an MD5, and is never trusted as identity.
	"encoding/binary"
	"slices"
)

// DefaultType is the format of a schema that names none.
const DefaultType = "AVRO"

// Content is all that makes a schema the one it is. In a context, equal
// content has one id.
type Content struct {
	Type       string      `json:"schemaType,omitempty"`
	Text       string      `json:"schema,omitempty"`
	References []Reference `json:"references,omitempty"`
	// Absent metadata differs from empty metadata, and so do rule sets.
	Metadata *Metadata `json:"metadata,omitzero"`
	RuleSet  *RuleSet  `json:"ruleSet,omitzero"`
}

// Reference gives a name in a schema's text the version that it stands for.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	// Version is -1 in a request for the latest.
	Version int32 `json:"version"`
}

// Canonical fills in defaults and sorts sets, so that content that means the
// same is equal.
func (c Content) Canonical() Content {
	c.Type = cmp.Or(c.Type, DefaultType)
	c.Metadata = c.Metadata.Canonical()
	c.RuleSet = c.RuleSet.Canonical()
	return c
}

// Equal compares canonical content.
func (c Content) Equal(other Content) bool {
	return c.Type == other.Type &&
		c.Text == other.Text &&
		slices.Equal(c.References, other.References) &&
		c.Metadata.Equal(other.Metadata) &&
		c.RuleSet.Equal(other.RuleSet)
}

// NormalizeReferences sorts references by subject and version and drops repeats.
func NormalizeReferences(references []Reference) []Reference {
	var distinct []Reference
	seen := make(map[Reference]bool, len(references))
	for _, r := range references {
		if !seen[r] {
			seen[r] = true
			distinct = append(distinct, r)
		}
	}
	slices.SortStableFunc(distinct, func(a, b Reference) int {
		return cmp.Or(CompareText(a.Subject, b.Subject), cmp.Compare(a.Version, b.Version))
	})
	return distinct
}

// GUID is Confluent's digest of canonical content, which serializers put in Kafka
// headers. It joins the parts without separators and leaves the type out, so
// different content can share a GUID.
func (c Content) GUID() [16]byte {
	var space [4 << 10]byte // Most schemas fit, and so stay off the heap.
	input := append(space[:0], c.Text...)
	for _, r := range c.References {
		input = appendAll(input, r.Name, r.Subject)
		input = binary.BigEndian.AppendUint32(input, uint32(r.Version))
	}
	if m := c.Metadata; m != nil {
		input = append(input, 1) // This byte tells empty metadata from none.
		for _, path := range sortedKeys(m.Tags) {
			input = append(input, path...)
			input = appendAll(input, m.Tags[path]...)
		}
		input = m.Properties.appendTo(input)
		input = appendAll(input, m.Sensitive...)
	}
	if set := c.RuleSet; set != nil {
		input = append(input, 1)
		for _, r := range set.All() {
			input = appendAll(input, r.Name, r.Doc, string(r.Kind), string(r.Mode), r.Type)
			input = appendAll(input, r.Tags...)
			input = r.Params.appendTo(input)
			input = appendAll(input, r.Expr, r.OnSuccess, r.OnFailure)
			if r.Disabled {
				input = append(input, 1)
			}
		}
		input = append(input, set.EnableAt...)
	}
	return md5.Sum(input)
}

func appendAll(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(b, text...)
	}
	return b
}

// SubjectVersion names a version.
type SubjectVersion struct {
	Subject string `json:"subject"`
	Version int32  `json:"version"`
}

// Inherit completes a contract as a registration does: a part that is left out
// comes from the previous version, which may be nil, and the config's defaults
// and overrides are laid under and over it.
func (c Content) Inherit(previous *Content, config Config) Content {
	if previous != nil && c.Metadata == nil {
		c.Metadata = previous.Metadata
	}
	if previous != nil && c.RuleSet == nil {
		c.RuleSet = previous.RuleSet
	}
	c.Metadata = config.DefaultMetadata.Merge(c.Metadata).Merge(config.OverrideMetadata)
	c.RuleSet = config.DefaultRuleSet.Merge(c.RuleSet).Merge(config.OverrideRuleSet)
	return c
}
