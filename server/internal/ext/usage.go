package ext

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// usagePageSize is the most subjects in a page of usage. Each may have a thousand clients.
const usagePageSize = 100

var (
	unusedForParam     = transport.Text{Name: "unusedFor"}
	wholeSubjectsParam = transport.Flag{Name: "wholeSubjects"}
)

func (a *API) usageRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/subjects/{subject}/usage", "Show who uses a subject's versions", transport.Plain(a.getUsage)).
			With(unusedForParam).Bulky(),
		transport.Get("/ext/v1/usage", "List usage across subjects", transport.Plain(a.listUsage)).
			With(transport.SubjectPrefixParam, unusedForParam, wholeSubjectsParam, afterParam, transport.LimitParam).Bulky(),
	}
}

func (a *API) getUsage(r *transport.Request) (usage.Subject, error) {
	period := unusedPeriod(r)
	question, err := transport.Read(r, func(v *registry.View) (usage.Question, error) {
		subject := r.Subject(v)
		if _, err := v.Versions(subject, true); err != nil {
			return usage.Question{}, err
		}
		return usage.Ask(v, subject)
	})
	if err != nil {
		return usage.Subject{}, err
	}
	report, err := a.Usage.Answer(r.Context(), question)
	if period > 0 {
		report = report.UnusedFor(period, time.Now())
	}
	return report, err
}

func (a *API) listUsage(r *transport.Request) (usage.Page, error) {
	period := unusedPeriod(r)
	wholeSubjects := r.Flag(wholeSubjectsParam)
	question, err := transport.Read(r, func(v *registry.View) (usage.PageQuestion, error) {
		after := registry.Subject(r.Text(afterParam))
		return usage.AskPage(v, r.SubjectPrefix(registry.AnyContext), after, r.Limit(usagePageSize, usagePageSize))
	})
	if err != nil {
		return usage.Page{}, err
	}
	page, err := a.Usage.AnswerPage(r.Context(), question)
	switch {
	case period > 0 && wholeSubjects:
		page = page.WhollyUnusedFor(period, time.Now())
	case period > 0:
		page = page.UnusedFor(period, time.Now())
	}
	return page, err
}

// unusedPeriod is the unusedFor parameter, or 0 without one.
func unusedPeriod(r *transport.Request) time.Duration {
	if !r.Has(unusedForParam) {
		return 0
	}
	period, err := when.Period(r.Text(unusedForParam))
	if err != nil {
		r.Malformed("%v.", err)
	}
	return period
}
