package formats

import (
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// Names lists the formats' names in lower case, as people type them in a flag or a manifest.
func Names() []string {
	var names []string
	for _, format := range All() {
		names = append(names, strings.ToLower(format.Name()))
	}
	return names
}

// Titles lists the formats' names as they are written in a sentence, such as "JSON Schema".
func Titles() []string {
	var titles []string
	for _, format := range All() {
		title := format.Name()
		if presenter, ok := format.(compat.Presenter); ok {
			title = presenter.Title()
		}
		titles = append(titles, title)
	}
	return titles
}
