package client

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

// Plan asks our registry what applying a manifest would do. It changes nothing.
func (c *Client) Plan(ctx context.Context, m plan.Manifest) (plan.Plan, error) {
	return c.sendManifest(ctx, "plan", m)
}

// Apply has our registry carry out a manifest as one change, or not at all.
func (c *Client) Apply(ctx context.Context, m plan.Manifest) (plan.Plan, error) {
	return c.sendManifest(ctx, "apply", m)
}

// sendManifest tries again without the sources if the request is refused as malformed, which
// changes nothing. The first release does not know their key, and stores the schemas all the same.
func (c *Client) sendManifest(ctx context.Context, route string, m plan.Manifest) (plan.Plan, error) {
	answer, err := Send[plan.Plan](ctx, c, http.MethodPost, extPath(route), m)
	if errcode.Of(err).Status() != http.StatusBadRequest {
		return answer, err
	}
	m.Subjects = slices.Clone(m.Subjects)
	for i := range m.Subjects {
		m.Subjects[i].Source = nil
	}
	answer, err = Send[plan.Plan](ctx, c, http.MethodPost, extPath(route), m)
	for i := range answer.Subjects {
		if s := &answer.Subjects[i]; s.Action == plan.NewVersion {
			s.Notes = append(s.Notes, "This registry is too old to keep the author's source.")
		}
	}
	return answer, err
}

// Promote has our registry take in versions as one change, or with dryRun only plan that.
func (c *Client) Promote(ctx context.Context, p plan.Promotion, dryRun bool) (plan.Plan, error) {
	params := query{"dryRun": ifTrue(dryRun)}
	return Send[plan.Plan](ctx, c, http.MethodPost, extPath("promote")+params.encode(), p)
}

// Export reads the subjects of our registry that start with a prefix, as a manifest.
// All pages are read at the revision of the first, so that they are consistent.
func (c *Client) Export(ctx context.Context, prefix string) (plan.Manifest, error) {
	var m plan.Manifest
	params := query{"subjectPrefix": prefix}
	for {
		params["offset"] = strconv.Itoa(len(m.Subjects))
		page, err := Get[plan.ExportPage](ctx, c, extPath("export")+params.encode())
		if err != nil {
			return plan.Manifest{}, err
		}
		m.Owns = page.Owns
		if len(page.Subjects) == 0 {
			return m, nil
		}
		m.Subjects = append(m.Subjects, page.Subjects...)
		params["asOf"] = strconv.FormatUint(page.Revision, 10)
	}
}
