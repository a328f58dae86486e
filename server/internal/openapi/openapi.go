// Package openapi describes routes as an OpenAPI 3.0 document.
//
// The shapes come from the very Go types that the handlers read and return, by
// their JSON tags, so the description cannot fall behind the code.
package openapi

import (
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Route is what the document says of one method on one path.
type Route struct {
	// Path has its parameters in braces.
	Method, Path, Summary string
	// Query lists the query parameters.
	Query []Parameter
	// Body is nil for a route that takes none.
	Body reflect.Type
	// Answer is nil for a route that answers 204.
	Answer reflect.Type
	// Media replaces the API's media types for an answer that is no JSON value.
	Media  []string
	Status int
	Public bool
}

// Parameter is a query parameter.
type Parameter struct {
	Name string
	Type reflect.Type
}

// API is what all routes share.
type API struct {
	Title, Version, Description string
	// Media lists the content types of JSON bodies and answers.
	Media []string
	// Error is the shape of every answer that is no success.
	Error reflect.Type
}

// Document is an OpenAPI document, ready to be written as JSON.
type Document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description"`
	} `json:"info"`
	// Paths maps a path and a method in lower case to an operation.
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		Schemas  components                `json:"schemas"`
		Security map[string]securityScheme `json:"securitySchemes"`
	} `json:"components"`
	Security []requirement `json:"security"`
}

type operation struct {
	ID         string             `json:"operationId"`
	Summary    string             `json:"summary"`
	Tags       []string           `json:"tags"`
	Parameters []parameter        `json:"parameters,omitempty"`
	Body       *payload           `json:"requestBody,omitzero"`
	Responses  map[string]payload `json:"responses"`
	Security   []requirement      `json:"security,omitzero"`
}

type parameter struct {
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required,omitzero"`
	Schema   *schema `json:"schema"`
}

type payload struct {
	Description string           `json:"description"`
	Required    bool             `json:"required,omitzero"`
	Content     map[string]media `json:"content,omitempty"`
}

type media struct {
	Schema *schema `json:"schema,omitzero"`
}

type securityScheme struct {
	Type   string `json:"type"`
	Scheme string `json:"scheme"`
}

type requirement map[string][]string

// Describe builds the document.
func Describe(api API, routes []Route) Document {
	d := Document{OpenAPI: "3.0.3", Paths: map[string]map[string]operation{}}
	d.Info.Title, d.Info.Version, d.Info.Description = api.Title, api.Version, api.Description
	d.Components.Schemas = components{}
	d.Components.Security = map[string]securityScheme{"basic": {"http", "basic"}, "bearer": {"http", "bearer"}}
	d.Security = []requirement{{}, {"basic": nil}, {"bearer": nil}}
	for _, r := range routes {
		if d.Paths[r.Path] == nil {
			d.Paths[r.Path] = map[string]operation{}
		}
		d.Paths[r.Path][strings.ToLower(r.Method)] = d.Components.Schemas.operation(api, r)
	}
	return d
}

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	word          = regexp.MustCompile(`[A-Za-z0-9]+`)
)

func (c components) operation(api API, r Route) operation {
	words := word.FindAllString(r.Path, -1)
	op := operation{
		ID:      strings.Join(slices.Concat([]string{strings.ToLower(r.Method)}, words), "_"),
		Summary: r.Summary,
		Tags:    append(words, "root")[:1],
		Responses: map[string]payload{
			"default": {Description: "A refusal.", Content: content(api.Media, c.of(api.Error, answers))},
		},
	}
	for _, name := range pathParameter.FindAllStringSubmatch(r.Path, -1) {
		op.Parameters = append(op.Parameters, parameter{Name: name[1], In: "path", Required: true, Schema: &schema{Type: "string"}})
	}
	for _, p := range r.Query {
		op.Parameters = append(op.Parameters, parameter{Name: p.Name, In: "query", Schema: c.of(p.Type, requests)})
	}
	if r.Body != nil {
		op.Body = &payload{Description: "JSON.", Required: true, Content: content(api.Media, c.of(r.Body, requests))}
	}
	switch status := strconv.Itoa(r.Status); {
	case r.Media != nil:
		op.Responses[status] = payload{Description: "The content itself.", Content: content(r.Media, nil)}
	case r.Answer == nil:
		op.Responses[strconv.Itoa(http.StatusNoContent)] = payload{Description: "Done."}
	default:
		op.Responses[status] = payload{Description: "Success.", Content: content(api.Media, c.of(r.Answer, answers))}
	}
	if r.Public {
		op.Security = []requirement{}
	}
	return op
}

func content(types []string, s *schema) map[string]media {
	all := map[string]media{}
	for _, name := range types {
		all[name] = media{s}
	}
	return all
}
