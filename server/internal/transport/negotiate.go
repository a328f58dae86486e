package transport

import (
	"slices"
	"strconv"
	"strings"
)

// negotiate picks the offered content type that an Accept header likes best. If
// the header likes none, it returns the first one and false.
//
// It does not use munnerz/goautoneg. That library's Negotiate picks types that
// q=0 rules out and minds letter case, and its parser allocates for every entry
// of the list that Java's clients send with each cached read.
func negotiate(accept, offered []string) (contentType string, acceptable bool) {
	header := strings.Join(accept, ",")
	best := offered[0]
	if header == "" || header == "*/*" || header == best {
		return best, true
	}
	bestQuality := 0.0
	for _, offer := range offered {
		if q := quality(header, offer); q > bestQuality {
			best = offer
			bestQuality = q
		}
	}
	return best, bestQuality > 0
}

// quality is the q of the header's most specific entry that covers a content
// type, or 0 if none does.
func quality(header, offer string) float64 {
	// From the least specific to the most. Old JDKs send the bare star.
	ranges := [...]string{"*", "*/*", "application/*", offer}
	q := 0.0
	bestRank := -1
	for entry := range strings.SplitSeq(header, ",") {
		name, parameters, _ := strings.Cut(entry, ";")
		if rank := slices.Index(ranges[:], fold(name)); rank > bestRank {
			bestRank = rank
			q = qParameter(parameters)
		}
	}
	return q
}

// qParameter reads the q among an entry's parameters. It is 1 if there is none,
// and 0 if it is no number.
func qParameter(parameters string) float64 {
	q := 1.0
	for parameter := range strings.SplitSeq(parameters, ";") {
		if text, ok := strings.CutPrefix(fold(parameter), "q="); ok {
			q, _ = strconv.ParseFloat(text, 64)
		}
	}
	return q
}

// readable reports whether a body of some Content-Type is read as JSON.
func readable(contentType string, offered []string) bool {
	name, _, _ := strings.Cut(contentType, ";")
	name = fold(name)
	unspecified := name == "" || name == "application/octet-stream"
	return unspecified || slices.Contains(offered, name)
}

// fold removes the spacing and the letter case that mean nothing in a media type.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
