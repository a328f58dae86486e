package confluent

import (
	"fmt"
	"net/http"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

// announceSunset adds the headers of RFC 9745 and RFC 8594 to an answer about a deprecated
// version or subject. If both are deprecated, the earlier of each date counts.
func announceSunset(r *transport.Request, v *registry.View, version storage.VersionKey) {
	var since, sunset time.Time
	for _, d := range deprecation.Covering(v, version) {
		since = earlier(since, d.Since)
		sunset = earlier(sunset, d.Sunset)
	}
	if since.IsZero() {
		return
	}
	// RFC 9745 allows no sunset before the deprecation.
	r.SetHeader("Deprecation", fmt.Sprintf("@%d", earlier(since, sunset).Unix()))
	if !sunset.IsZero() {
		r.SetHeader("Sunset", sunset.Format(http.TimeFormat))
	}
}

// earlier is the earlier of two times, where the zero time stands for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
