package registry

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Some clients look up before every registration, so a miss looks only this far.
const (
	missVersions = 32
	missBytes    = 256 << 10
)

// Miss is a lookup that found nothing, with the versions that it may have
// meant. Like a verdict, it holds no snapshot.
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
	if err := v.Require(Read, subject); err != nil || len(content.Text) > missBytes {
		return Miss{}, err
	}
	d, err := v.propose(subject.Context(), content.Canonical(), check.ParsingFor(v.EffectiveConfig(subject), o.Normalize).Lenient())
	if err != nil {
		return Miss{}, err
	}
	miss, versions, bytes := Miss{Sent: d.Content, Schema: d.Schema, Normalized: d.Normalized}, 0, 0
	for record := range v.newestFirst(subject, true) {
		version, err := v.Load(record)
		if versions, bytes = versions+1, bytes+len(version.Text); err != nil || versions > missVersions || bytes > missBytes {
			return miss, err
		}
		if schema, err := v.Parse(version); err == nil {
			miss.Candidates = append(miss.Candidates, Candidate{version, schema})
		}
	}
	return miss, nil
}
