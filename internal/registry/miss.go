package registry

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Some clients look up before every registration, so misses are common. Explaining
// one reads at most this many versions and this much text.
const (
	missVersions = 32
	missBytes    = 256 << 10
)

// Miss is a lookup that found nothing, with the versions that it may have
// meant. It holds no snapshot, so it may be used after the view has ended.
type Miss struct {
	Sent       model.Content
	Schema     compat.Schema
	Normalized bool
	// Candidates runs from the newest version down, soft-deleted ones included.
	Candidates []Candidate
}

// Candidate is a version with its parse.
type Candidate struct {
	Version
	Schema compat.Schema
}

// Miss gathers what it takes to explain a [View.Lookup] that found nothing.
func (v *View) Miss(subject Subject, content model.Content, o LookupOptions) (Miss, error) {
	if err := v.Require(Read, subject); err != nil {
		return Miss{}, err
	}
	if len(content.Text) > missBytes {
		return Miss{}, nil
	}
	how := check.ParsingFor(v.EffectiveConfig(subject), o.Normalize).Lenient()
	proposal, err := v.propose(subject.Context(), content.Canonical(), how)
	if err != nil {
		return Miss{}, err
	}
	miss := Miss{Sent: proposal.Content, Schema: proposal.Schema, Normalized: proposal.Normalized}
	var versions, bytes int
	for record := range v.newestFirst(subject, LiveAndDeleted) {
		version, err := v.Load(record)
		if err != nil {
			return miss, err
		}
		versions++
		bytes += len(version.Text)
		if versions > missVersions || bytes > missBytes {
			break
		}
		if schema, err := v.Parse(version); err == nil {
			miss.Candidates = append(miss.Candidates, Candidate{Version: version, Schema: schema})
		}
	}
	return miss, nil
}
