package openapi

import (
	"encoding"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// schema is the part of OpenAPI's schema object that our types need.
type schema struct {
	Ref        string             `json:"$ref,omitempty"`
	AllOf      []*schema          `json:"allOf,omitempty"`
	Type       string             `json:"type,omitempty"`
	Format     string             `json:"format,omitempty"`
	Nullable   bool               `json:"nullable,omitzero"`
	Items      *schema            `json:"items,omitzero"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Values     *schema            `json:"additionalProperties,omitzero"`
}

// use is where a type occurs. An answer always has the keys that are never
// omitted, while a request may leave out any; so one type can be two components.
// The value is the suffix of the component's name.
type use string

const (
	inAnswer  use = ""
	inRequest use = "Input"
)

// Optional is a type that stands for a value or null, such as a patch's member.
type Optional interface{ ValueType() reflect.Type }

// schemaOf describes the JSON of a Go type.
func (c *components) schemaOf(t reflect.Type, u use) *schema {
	if t.Kind() == reflect.Pointer {
		return c.schemaOf(t.Elem(), u)
	}
	// These types have a JSON form that their kind does not tell.
	switch value := reflect.Zero(t).Interface().(type) {
	case time.Time:
		return &schema{Type: "string", Format: "date-time"}
	case jsontext.Value:
		return &schema{Nullable: true}
	case []byte:
		return &schema{Type: "string", Format: "byte"}
	case Optional:
		return nullable(c.schemaOf(value.ValueType(), u))
	case encoding.TextMarshaler:
		return &schema{Type: "string"}
	}
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return &schema{Type: "string"}
	case kind == reflect.Bool:
		return &schema{Type: "boolean"}
	case kind == reflect.Int32:
		return &schema{Type: "integer", Format: "int32"}
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return &schema{Type: "integer", Format: "int64"}
	case kind == reflect.Float64:
		return &schema{Type: "number"}
	case kind == reflect.Slice || kind == reflect.Array:
		return &schema{Type: "array", Items: c.schemaOf(t.Elem(), u)}
	case kind == reflect.Map:
		return &schema{Type: "object", Values: c.schemaOf(t.Elem(), u)}
	case kind == reflect.Struct:
		return c.object(t, u)
	default:
		return &schema{Nullable: true}
	}
}

// nullable allows null too. OpenAPI 3.0 ignores keys beside a $ref, so that is wrapped.
func nullable(s *schema) *schema {
	if s.Ref != "" {
		s = &schema{AllOf: []*schema{s}}
	}
	s.Nullable = true
	return s
}

// object describes a struct: by reference if it has a plain name, else in place.
func (c *components) object(t reflect.Type, u use) *schema {
	isGeneric := strings.Contains(t.Name(), "[")
	if t.Name() != "" && !isGeneric {
		return c.reference(t, u)
	}
	s := newObject()
	c.addFields(s, t, u)
	return s
}

func newObject() *schema { return &schema{Type: "object", Properties: map[string]*schema{}} }

// addFields adds a struct's fields to its schema, with those of the structs that it embeds.
func (c *components) addFields(s *schema, t reflect.Type, u use) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			c.addFields(s, field.Type, u)
		case field.IsExported() && name != "-":
			s.Properties[name] = c.schemaOf(field.Type, u)
			if strings.Contains(options, "omit") {
				continue // The key may be absent, and is never null.
			}
			if field.Type.Kind() == reflect.Pointer {
				s.Properties[name] = nullable(s.Properties[name])
			}
			if u == inAnswer {
				s.Required = append(s.Required, name)
			}
		}
	}
}
