package table

import (
	"maps"
	"slices"
)

// Choices lists the names that [ParseFormats] takes, for a help text.
func Choices() []string {
	names := Names(formats)
	names[slices.Index(names, icebergV2.name)] += " (or iceberg)"
	return names
}

// FormatOffer is a value of [Request.Format], with the values of [Request.As] that suit it.
type FormatOffer struct {
	Name string   `json:"name"`
	As   []string `json:"as"`
}

// Offers lists all formats, for a menu.
func Offers() []FormatOffer {
	var offers []FormatOffer
	for _, f := range formats {
		offer := FormatOffer{Name: f.name}
		for _, as := range slices.Sorted(maps.Keys(outputs)) {
			if outputs[as].suits(f) {
				offer.As = append(offer.As, as)
			}
		}
		offers = append(offers, offer)
	}
	return offers
}
