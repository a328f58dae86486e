// Package sources keeps what a schema's author wrote beside the text that the registry
// stores, which has lost its comments and layout, or was translated from another language.
//
// A source belongs to one version and is no part of its identity: replacing it changes no
// id and makes no version. A source is kept only if it gives the text that was registered.
package sources

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
)

// Source is a schema as its author wrote it.
type Source struct {
	// Path and those of the imports have slashes, and start at the folder that holds them all.
	Path string `json:"path,omitempty"`
	// Text may be left out of a request in which it is the same as the schema.
	Text string `json:"text,omitempty"`
	// Language is empty for a text that a registry takes as it is. Otherwise it is a title
	// such as "Avro IDL", and Entry names the schema among those that the text declares.
	Language string `json:"language,omitempty"`
	Entry    string `json:"entry,omitempty"`
	// Imports holds the files that the translation reads.
	Imports []Import `json:"imports,omitempty"`
}

// Import is a file that a source needs for its translation.
type Import struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Original is the source of a version, as a route gives it.
type Original struct {
	Source
	// Kept is false if the version has no source of its own. Text is then the stored text.
	Kept bool `json:"kept"`
	// Normalize is set if the source was registered with that flag.
	Normalize bool `json:"normalize,omitzero"`
}

// ErrNotKept is wrapped by the error of [Keep] for a source that it passes over. That is
// worth telling the author, but no reason to refuse the schema.
var ErrNotKept = errors.New("the source was not kept")

// Get returns the source of a version that the caller has been allowed to read.
func Get(v *registry.View, version registry.Version) Original {
	if source, ok := load(v, version); ok {
		value, _, _ := find(v, version)
		return Original{Source: source, Kept: true, Normalize: value.Normalize}
	}
	return Original{Source: Source{Text: version.Text}}
}

// CameFrom reports whether a version's source was registered as exactly this text, with this flag.
func CameFrom(v *registry.View, version registry.Version, text string, normalize bool) bool {
	value, _, ok := find(v, version)
	return ok && value.Normalize == normalize && value.Sent == textDigest(text)
}

// Offer is a source with the registration that it came with.
type Offer struct {
	Source
	// Sent is the text that was sent, and Version is the one that was made or found for it.
	Sent    string
	Version registry.Version
	// Normalize is the registration's own flag.
	Normalize bool
	// IsNew is set if the same write has made the version.
	IsNew bool
}

// Keep stores a version's source, and reports whether it did. The source of an existing version
// is replaced only if comments are at stake, so that a change of layout stays no change.
func Keep(tx *registry.Tx, offer Offer) (bool, error) {
	source := offer.Source
	if source.Text == "" {
		source.Text = offer.Sent
	}
	current := Get(tx.View, offer.Version).Source
	worthKeeping := source.Text != current.Text
	if !offer.IsNew {
		hasComments := current.mayHaveComments() || source.mayHaveComments()
		// An export writes the stored text where it cannot write a translated source. Applying that must not lose the source.
		isStandIn := current.Language != "" && formats.SameButForLayout(source.Text, offer.Version.Text)
		worthKeeping = hasComments && !isStandIn && !source.sameButForLayout(current)
	}
	if !worthKeeping {
		return false, nil
	}
	err := mayWrite(tx, offer.Version.Subject)
	if err == nil {
		err = verify(tx.View, source, offer.Version.Type, offer.Sent)
	}
	if errcode.Of(err) != 0 {
		return false, notKept(err)
	}
	if err != nil {
		return false, err
	}
	store(tx, offer.Version, source, stored{Sent: textDigest(offer.Sent), Normalize: offer.Normalize, Later: !offer.IsNew})
	return true, nil
}

// Carry gives a new version the source of the earlier one whose text it repeats.
func Carry(tx *registry.Tx, from, to registry.Version) {
	_, hasOwn := load(tx.View, to)
	if source, ok := load(tx.View, from); ok && !hasOwn && from.Text == to.Text {
		value, _, _ := find(tx.View, from)
		value.Later = false
		store(tx, to, source, value)
	}
}

func mayWrite(tx *registry.Tx, subject registry.Subject) error {
	if err := tx.Require(registry.Write, subject); err != nil {
		return err
	}
	if tx.MayHaveOldNodes() {
		return errcode.Conflict.Errorf("A node of the first release would stop at it. " +
			"Once all are upgraded, start them with --postgres-upgraded.")
	}
	return tx.RequireWritable(subject)
}

// texts lists the source's own text, and then those of its imports.
func (s Source) texts() []string {
	texts := []string{s.Text}
	for _, imported := range s.Imports {
		texts = append(texts, imported.Text)
	}
	return texts
}

// mayHaveComments is true of any translated source, since even its language is lost otherwise.
func (s Source) mayHaveComments() bool {
	if s.Language != "" {
		return true
	}
	hasMarks := strings.Contains(s.Text, "//") || strings.Contains(s.Text, "/*") || strings.Contains(s.Text, "#")
	return hasMarks && !jsontext.Value(s.Text).IsValid()
}

// sameButForLayout ignores white space, and the names of the files.
func (s Source) sameButForLayout(other Source) bool {
	return slices.EqualFunc(s.texts(), other.texts(), func(a, b string) bool {
		return formats.SameButForLayout(a, b) || slices.Equal(strings.Fields(a), strings.Fields(b))
	})
}
