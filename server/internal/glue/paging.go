package glue

import (
	"encoding/base64"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/internal/model"
)

const (
	defaultPageSize = 25
	maxPageSize     = 100
)

// pageRequest is the members by which requests ask for a page.
//
// A token holds the key of the last item of a page, not a position. So an item that exists
// throughout is listed exactly once, whatever is added or deleted between the pages.
type pageRequest struct {
	MaxResults *int32
	NextToken  string
}

// page is a request that has been checked.
type page struct {
	size int
	// after is empty for the first page.
	after string
}

func (p pageRequest) page() (page, error) {
	size := model.Or(p.MaxResults, defaultPageSize)
	if size < 1 || size > maxPageSize {
		return page{}, invalid("MaxResults is %d. Ask for 1 to %d.", size, maxPageSize)
	}
	after, err := base64.RawURLEncoding.DecodeString(p.NextToken)
	if err != nil || !utf8.Valid(after) {
		return page{}, errBadToken()
	}
	return page{size: int(size), after: string(after)}, nil
}

func errBadToken() error {
	return invalid("The NextToken is not from this list. Start again without one.")
}

// limit is how many items to read. One more than fits shows that another page follows.
func (p page) limit() int { return p.size + 1 }

// cut returns the items that fit on a page, and the token for the next if there are more.
func cut[T any](p page, items []T, key func(T) string) (fitting []T, nextToken string) {
	if len(items) <= p.size {
		return items, ""
	}
	last := items[p.size-1]
	return items[:p.size], base64.RawURLEncoding.EncodeToString([]byte(key(last)))
}
