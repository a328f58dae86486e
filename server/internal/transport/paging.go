package transport

import (
	"iter"
	"math"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// The most items that one page of a list holds: Uncapped for lists of names and
// numbers, and PageCap for lists of larger items.
const (
	Uncapped = math.MaxInt32
	PageCap  = 1000
)

var (
	offsetParam = Number{Name: "offset"}
	// LimitParam is read by [Request.Limit].
	LimitParam = Number{Name: "limit"}
)

// Paged gives a route the offset and limit parameters, which [Page] reads.
func (route Route) Paged() Route { return route.With(offsetParam, LimitParam) }

// Limit is the limit parameter. A limit below 1 or above the most means the most.
func (r *Request) Limit(fallback, most int32) int {
	limit := r.Number(LimitParam, fallback)
	if limit < 1 || limit > most {
		limit = most
	}
	return int(limit)
}

// Page takes the items that offset and limit ask for, and reads no further.
func Page[T any](r *Request, most int32, items iter.Seq[T]) []T {
	offset := r.Number(offsetParam, 0)
	limit := r.Limit(most, most)
	if offset < 0 {
		r.Fail(errcode.BadRequest.Errorf("The offset %d is negative. Count from 0.", offset))
	}
	page := []T{}
	for item := range items {
		if offset > 0 {
			offset--
			continue
		}
		page = append(page, item)
		if len(page) == limit {
			break
		}
	}
	return page
}
