package openapi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Names gives types their names in the document. A type that is not listed keeps its Go name.
type Names map[reflect.Type]string

// component is a named struct, as it occurs in either requests or answers.
type component struct {
	goType reflect.Type
	name   string
	schema *schema
}

// components collects the named structs that the routes use.
type components struct {
	names Names
	all   []component
}

// reference refers to the component of a struct, and adds that component if it is new.
func (c *components) reference(t reflect.Type, u use) *schema {
	name, listed := c.names[t]
	if !listed {
		name = strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	}
	name += string(u)
	known := slices.ContainsFunc(c.all, func(other component) bool { return other.goType == t && other.name == name })
	if !known {
		s := newObject()
		c.all = append(c.all, component{goType: t, name: name, schema: s}) // Before its fields, which may lead back to it.
		c.addFields(s, t, u)
	}
	return &schema{Ref: "#/components/schemas/" + name}
}

// byName returns each component's schema. Several types may share a name if their JSON is the same.
func (c *components) byName() (map[string]*schema, error) {
	schemas := map[string]*schema{}
	owners := map[string]reflect.Type{}
	for _, next := range c.all {
		earlier, taken := schemas[next.name]
		if taken && !reflect.DeepEqual(earlier, next.schema) {
			return nil, fmt.Errorf("the types %v and %v differ, but are both described as %s: give the newer one another name",
				owners[next.name], next.goType, next.name)
		}
		schemas[next.name] = next.schema
		owners[next.name] = next.goType
	}
	return schemas, nil
}
