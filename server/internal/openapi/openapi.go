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

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// Info is the document's heading.
type Info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

// Document is an OpenAPI document, ready to be written as JSON.
type Document struct {
	OpenAPI string `json:"openapi"`
	Info    Info   `json:"info"`
	// Paths maps a path and a method in lower case to an operation.
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		Schemas  map[string]*schema        `json:"schemas"`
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

// payload is a request's body or a response.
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

// requirement is one way to log in. The empty one stands for no login.
type requirement map[string][]string

// Describe builds the document of a site. It fails if two types with different JSON have one name.
func Describe(info Info, site transport.Site, names Names) (Document, error) {
	d := Document{
		OpenAPI:  "3.0.3",
		Info:     info,
		Paths:    map[string]map[string]operation{},
		Security: []requirement{{}, {"basic": nil}, {"bearer": nil}},
	}
	d.Components.Security = map[string]securityScheme{
		"basic":  {Type: "http", Scheme: "basic"},
		"bearer": {Type: "http", Scheme: "bearer"},
	}
	found := &components{names: names}
	for _, route := range site.Routes {
		if d.Paths[route.Path] == nil {
			d.Paths[route.Path] = map[string]operation{}
		}
		d.Paths[route.Path][strings.ToLower(route.Method)] = found.operation(route, site.MediaTypes)
	}
	var err error
	d.Components.Schemas, err = found.byName()
	return d, err
}

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	word          = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// operation describes a route, and adds the types that it uses to the components.
func (c *components) operation(route transport.Route, mediaTypes []string) operation {
	// The path's words name the operation, and the first of them groups it.
	words := word.FindAllString(route.Path, -1)
	tag := "root"
	if len(words) > 0 {
		tag = words[0]
	}
	refusal := c.schemaOf(reflect.TypeFor[errcode.Error](), inAnswer)
	op := operation{
		ID:         strings.Join(slices.Concat([]string{strings.ToLower(route.Method)}, words), "_"),
		Summary:    route.Summary,
		Tags:       []string{tag},
		Parameters: c.parameters(route),
		Responses:  map[string]payload{"default": {Description: "A refusal.", Content: content(mediaTypes, refusal)}},
	}
	if route.BodyType != nil {
		body := c.schemaOf(route.BodyType, inRequest)
		op.Body = &payload{Description: "JSON.", Required: true, Content: content(mediaTypes, body)}
	}
	status, response := c.success(route, mediaTypes)
	op.Responses[strconv.Itoa(status)] = response
	if route.IsPublic {
		op.Security = []requirement{} // An empty list lifts the document's requirements.
	}
	return op
}

// parameters describes a route's path and query parameters. By OpenAPI's default, a
// query parameter of type array is one that is repeated.
func (c *components) parameters(route transport.Route) []parameter {
	var all []parameter
	for _, match := range pathParameter.FindAllStringSubmatch(route.Path, -1) {
		all = append(all, parameter{Name: match[1], In: "path", Required: true, Schema: &schema{Type: "string"}})
	}
	for _, param := range route.Params {
		name, valueType := param.Describe()
		all = append(all, parameter{Name: name, In: "query", Schema: c.schemaOf(valueType, inRequest)})
	}
	return all
}

// success describes what a route answers when it succeeds.
func (c *components) success(route transport.Route, mediaTypes []string) (status int, response payload) {
	switch {
	case route.StreamedTypes != nil:
		return route.Status, payload{Description: "The content itself.", Content: content(route.StreamedTypes, nil)}
	case route.AnswerType == reflect.TypeFor[transport.Verbatim]():
		return route.Status, payload{Description: "The content itself.", Content: content(mediaTypes, nil)}
	case route.AnswerType == reflect.TypeFor[transport.NoContent]():
		return http.StatusNoContent, payload{Description: "Done."}
	default:
		answer := c.schemaOf(route.AnswerType, inAnswer)
		return route.Status, payload{Description: "Success.", Content: content(mediaTypes, answer)}
	}
}

// content gives each of some media types the same schema, or none.
func content(mediaTypes []string, s *schema) map[string]media {
	all := map[string]media{}
	for _, name := range mediaTypes {
		all[name] = media{Schema: s}
	}
	return all
}
