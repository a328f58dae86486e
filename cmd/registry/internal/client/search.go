package client

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
)

// SearchOptions say what [Client.Search] looks for.
type SearchOptions struct {
	Text string
	// By lists the aspects to search. Empty means subjects, fields and tags.
	By          []string
	Exact       bool
	AllVersions bool
	// Deleted includes what is soft-deleted.
	Deleted bool
}

// Search asks our registry for all pages of a search, and joins them into one.
func (c *Client) Search(ctx context.Context, o SearchOptions) (catalog.SearchPage, error) {
	params := url.Values{
		"query":       {o.Text},
		"by":          o.By,
		"exact":       {strconv.FormatBool(o.Exact)},
		"allVersions": {strconv.FormatBool(o.AllVersions)},
		"deleted":     {strconv.FormatBool(o.Deleted)},
		"limit":       {"1000"},
	}
	all := catalog.SearchPage{Hits: []catalog.Hit{}}
	for {
		page, err := Get[catalog.SearchPage](ctx, c, extPath("search")+"?"+params.Encode())
		if err != nil {
			return catalog.SearchPage{}, err
		}
		all.Hits = append(all.Hits, page.Hits...)
		all.Gaps = append(all.Gaps, page.Gaps...)
		all.Count += page.Count
		all.Searched += page.Searched
		if !page.More {
			return all, nil
		}
		params.Set("after", page.Cursor)
		if page.CursorVersion != 0 {
			params.Set("afterVersion", fmt.Sprint(page.CursorVersion))
		}
	}
}
