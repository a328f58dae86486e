package ext

import (
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// impactRoutes answers who depends on a subject, and who still uses what is deprecated.
func (a *API) impactRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/subjects/{subject}/impact", "List what depends on a subject or a field", transport.Plain(a.getImpact)).
			With(fieldParam).Bulky(),
		transport.Get("/ext/v1/deprecations/users", "List the deprecations with those who still use them",
			transport.Plain(a.listDeprecatedUse)).With(transport.SubjectPrefixParam).Paged().Bulky(),
	}
}

func (a *API) getImpact(r *transport.Request) (impact.Impact, error) {
	return a.Evidence.Of(r.Context(), r.Registry(), r.Subject, r.Text(fieldParam))
}

func (a *API) listDeprecatedUse(r *transport.Request) ([]impact.DeprecatedUse, error) {
	page, err := transport.Read(r, func(v *registry.View) ([]deprecation.Deprecation, error) {
		return transport.Page(r, transport.PageCap, deprecation.List(v, r.SubjectPrefix(registry.AnyContext))), nil
	})
	if err != nil {
		return nil, err
	}
	return a.Evidence.StillUsing(r.Context(), r.Registry(), page)
}

// sunsetCensusLifetime keeps frequent scrapes from reading the observations each time.
const sunsetCensusLifetime = 10 * time.Second

// sunsetCensus is the gauges about deprecations, as they were at one time.
type sunsetCensus struct {
	taken  time.Time
	gauges []metrics.Gauge
}

// deprecationGauges counts the users of what is deprecated, whoever scrapes. It gives none
// if it cannot tell, since a zero would say that all have moved on.
func (a *API) deprecationGauges(r *transport.Request) []metrics.Gauge {
	if kept := a.sunsetCensus.Load(); kept != nil && time.Since(kept.taken) < sunsetCensusLifetime {
		return kept.gauges
	}
	ctx := registry.WithCaller(r.Context(), registry.Caller{})
	var all []deprecation.Deprecation
	err := r.Registry().Read(ctx, func(v *registry.View) error {
		all = slices.Collect(deprecation.List(v, registry.AnyContext))
		return nil
	})
	if err != nil {
		return nil
	}
	uses, err := a.Evidence.StillUsing(ctx, r.Registry(), all)
	if err != nil {
		return nil
	}
	users, overdue, unchecked := 0, 0, 0
	for _, use := range uses {
		if use.Unchecked {
			unchecked++
		}
		users += len(use.Users)
		if !use.Sunset.IsZero() && use.Sunset.Before(time.Now()) {
			overdue += len(use.Users)
		}
	}
	gauges := []metrics.Gauge{
		{Name: "deprecations", Value: float64(len(uses)), Help: "Deprecated subjects, versions and fields."},
		{Name: "deprecations_unchecked", Value: float64(unchecked), Help: "Deprecations whose clients or topics were not looked at in full."},
		{Name: "deprecated_users", Value: float64(users), Help: "Uses of what is deprecated by clients, topics and declared consumers."},
		{Name: "deprecated_users_after_sunset", Value: float64(overdue), Help: "Those of the uses whose sunset has passed."},
	}
	if len(uses) > 0 {
		a.sunsetCensus.Store(&sunsetCensus{taken: time.Now(), gauges: gauges})
	}
	return gauges
}
