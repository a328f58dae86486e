package registry

import (
	"cmp"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Version is a version of a subject with its content.
type Version struct {
	storage.VersionKey
	ID      int32
	GUID    storage.GUID
	Deleted bool
	Time    time.Time
	model.Content

	// record is what the version was loaded from.
	record storage.Version
}

// The parts of a content's blob. All but the first two are JSON, or empty for
// an absent value.
const (
	typePart = iota
	textPart
	referencesPart
	metadataPart
	ruleSetPart
	contentParts
)

// contentBlob is the stored form of content. Its digest is the content's identity.
func contentBlob(c model.Content) storage.Blob {
	blob := make(storage.Blob, contentParts)
	blob[typePart] = c.Type
	blob[textPart] = c.Text
	if len(c.References) > 0 {
		blob[referencesPart] = model.Encode(c.References)
	}
	if c.Metadata != nil {
		blob[metadataPart] = model.Encode(c.Metadata)
	}
	if c.RuleSet != nil {
		blob[ruleSetPart] = model.Encode(c.RuleSet)
	}
	return blob
}

// Load reads the content of a version's record. It gives [errcode.Erased] for a
// version in the history that has been purged since. It checks no permission.
func (v *View) Load(record storage.Version) (Version, error) {
	blob, ok := v.Records.Blob(record.Content)
	if !ok || len(blob) < contentParts {
		return Version{}, errcode.Erased.Errorf("The text of version %d of %s has been erased by a permanent delete.",
			record.Number, Describe(record.Subject))
	}
	return Version{
		VersionKey: record.VersionKey,
		ID:         record.ID,
		GUID:       record.GUID,
		Deleted:    record.Deleted,
		Time:       record.Time,
		Content: model.Content{
			Type:       blob[typePart],
			Text:       blob[textPart],
			References: model.Decode[[]model.Reference](blob[referencesPart]),
			Metadata:   model.Decode[*model.Metadata](blob[metadataPart]),
			RuleSet:    model.Decode[*model.RuleSet](blob[ruleSetPart]),
		},
		record: record,
	}, nil
}

// Repeats reports whether the version has some content, apart from the version stamp in its
// metadata. An empty part of a contract counts as absent.
func (v *Version) Repeats(content model.Content) bool {
	bare := func(c model.Content) model.Content {
		c.Metadata = c.Metadata.Unstamped()
		c.RuleSet = cmp.Or(c.RuleSet, &model.RuleSet{})
		return c
	}
	return bare(v.Content).Equal(bare(content))
}

// content returns the version's content, or nil if there is no version.
func (v *Version) content() *model.Content {
	if v == nil {
		return nil
	}
	return &v.Content
}

// found turns the result of a load into that of a search, where nil means that
// nothing was found.
func found(version Version, err error) (*Version, error) {
	if err != nil {
		return nil, err
	}
	return &version, nil
}
