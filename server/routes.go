package server

import (
	"net/http"
	"slices"
)

// routes is the table of the whole API.
func routes() []route {
	return slices.Concat(
		metadataRoutes(),
		subjectRoutes(),
		schemaRoutes(),
		compatibilityRoutes(),
		settingRoutes(),
		contextRoutes(),
		associationRoutes(),
		keyRoutes(),
		policyRoutes(),
		tableRoutes(),
		explainRoutes(),
		historyRoutes(),
		planRoutes(),
		migrationRoutes(),
		healthRoutes(),
		operationRoutes(),
		descriptionRoutes(),
		catalogRoutes(),
		uiRoutes(),
	)
}

// route is one method on one path.
type route struct {
	// path has its parameters in braces, as OpenAPI spells them.
	method, path string
	summary      string
	handler
	// query names the parameters that the handler reads.
	query  []string
	status int
	// media lists the content types of an answer that the handler streams.
	media []string
	// cacheable is set where the answer depends on nothing but the request, its
	// caller and the revision.
	cacheable bool
	// public is set where no login is needed.
	public bool
}

func newRoute(method, path, summary string, h handler) route {
	return route{method: method, path: path, summary: summary, handler: h, status: http.StatusOK}
}

func get(path, summary string, h handler) route {
	return newRoute(http.MethodGet, path, summary, h)
}

func post(path, summary string, h handler) route {
	return newRoute(http.MethodPost, path, summary, h)
}

func put(path, summary string, h handler) route {
	return newRoute(http.MethodPut, path, summary, h)
}

func del(path, summary string, h handler) route {
	return newRoute(http.MethodDelete, path, summary, h)
}

func (r route) with(query ...string) route {
	r.query = slices.Concat(r.query, query)
	return r
}

func (r route) paged() route { return r.with("offset", "limit") }

func (r route) answering(status int) route {
	r.status = status
	return r
}

func (r route) streaming(media ...string) route {
	r.media = media
	return r
}

func (r route) cached() route {
	r.cacheable = true
	return r
}

func (r route) open() route {
	r.public = true
	return r
}
