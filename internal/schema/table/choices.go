package table

import "slices"

// Choices lists the names that [ParseFormats] takes, for a help text.
func Choices() []string {
	names := Names(formats)
	names[slices.Index(names, icebergV2.name)] += " (or iceberg)"
	return names
}
