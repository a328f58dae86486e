package document

import (
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Walk visits every object at or below a site that may be a schema, outer ones
// first. It leaves out the keywords whose values are data.
func Walk(site Site, visit func(Site)) {
	for _, element := range site.Elements() {
		Walk(site.At(element), visit)
	}
	if site.Kind() != jsontree.Object {
		return
	}
	visit(site)
	site = site.Enter()
	for keyword, value := range site.Members() {
		switch keyword {
		case "enum", "const", "default", "examples": // These hold data.
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			// The keys here are names, so a property called "enum" is still a schema.
			for _, named := range value.Members() {
				Walk(site.At(named), visit)
			}
		default:
			Walk(site.At(value), visit)
		}
	}
}

// classicIDs returns the schemas of a classic document by their ids, as written. Of
// two with the same id, the first wins.
func (d *Document) classicIDs() map[string]Site {
	if d.ids != nil {
		return d.ids
	}
	d.ids = map[string]Site{}
	Walk(d.site(), func(site Site) {
		id := strings.TrimSuffix(site.Get(d.draft.IDKeyword()).Str(), "#")
		if _, taken := d.ids[id]; id != "" && !taken {
			d.ids[id] = site
		}
	})
	return d.ids
}

// indexModern indexes the schemas of a modern document by the resolved address of each
// $id and anchor. It refuses an address that is declared twice.
func (d *Document) indexModern() (err error) {
	d.ids = map[string]Site{}
	declare := func(site Site, keyword, address string) {
		other, taken := d.ids[address]
		switch {
		case err != nil:
		case taken && other.Value != site.Value:
			err = site.Errorf(site.Get(keyword), "another schema in this text has the same %s", keyword)
		case keyword != "$dynamicAnchor" && d.inDefinitions(site.Value):
			err = site.Errorf(site.Get(keyword),
				"Confluent allows no %s inside definitions in this draft; rename definitions to $defs", keyword)
		}
		d.ids[address] = site
	}
	Walk(d.site(), func(site Site) {
		base := site.Enter().base
		if site.Get("$id").Kind() == jsontree.String {
			declare(site, "$id", strings.TrimSuffix(base, "#"))
		}
		for _, keyword := range [...]string{"$anchor", "$dynamicAnchor"} {
			if anchor := site.Get(keyword); anchor.Kind() == jsontree.String {
				declare(site, keyword, resolve(base, "#"+anchor.Str()))
			}
		}
	})
	d.ids[withoutFragment(d.site().Enter().base)] = d.site()
	return err
}

// inDefinitions reports whether a value lies in the root's "definitions". Confluent
// copies those into $defs, so it takes any id in them for a duplicate.
func (d *Document) inDefinitions(v jsontree.Value) bool {
	definitions := d.Root.Get("definitions")
	return definitions.Exists() && definitions.Start() < v.Start() && v.Start() < definitions.End()
}
