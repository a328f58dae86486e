package client

import (
	"context"

	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

// Usage reads who uses a subject's versions in our registry. Unless unusedFor is empty, it is
// a period such as "90d", and selects the versions that nobody has used in it.
func (c *Client) Usage(ctx context.Context, subject, unusedFor string) (usage.Subject, error) {
	params := query{"unusedFor": unusedFor}
	return Get[usage.Subject](ctx, c, extPath("subjects", subject, "usage")+params.encode())
}

// AllUsage is [Client.Usage] for the subjects that start with a prefix. It joins all pages into one.
func (c *Client) AllUsage(ctx context.Context, prefix, unusedFor string) (usage.Page, error) {
	params := query{"subjectPrefix": prefix, "unusedFor": unusedFor}
	all := usage.Page{Subjects: []usage.Subject{}}
	for {
		page, err := Get[usage.Page](ctx, c, extPath("usage")+params.encode())
		if err != nil {
			return usage.Page{}, err
		}
		all.Watch = page.Watch
		all.Subjects = append(all.Subjects, page.Subjects...)
		all.Undecided += page.Undecided
		if page.Next == "" || page.Off {
			return all, nil
		}
		params["after"] = string(page.Next)
	}
}
