package registry

import (
	"iter"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// reprinted is a parsed schema whose format has corrected the text that it stores. Stored
// versions are never rewritten, so a client that sends what it always sent must still find
// the version with the former text.
type reprinted interface {
	// FormerText is the text that the first release stored for the same source, or empty
	// if that is the text of today.
	FormerText(normalize bool) string
}

// matchFormerText finds the first candidate that the first release would have stored for
// the proposal. Nil means no match.
func (v *View) matchFormerText(proposal check.Proposal, candidates iter.Seq[storage.Version]) (*Version, error) {
	sent, ok := proposal.Sent.(reprinted)
	if !ok {
		return nil, nil
	}
	text := sent.FormerText(proposal.Normalized)
	if text == "" {
		return nil, nil
	}
	src := compat.Source{Text: text, Imports: proposal.Sent.Source().Imports, Lenient: true}
	former, _, err := v.parseSource(proposal.Type, src)
	if err != nil {
		return nil, err
	}
	proposal.Schema = former
	return v.matchFingerprint(proposal, candidates)
}
