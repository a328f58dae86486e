package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// tagRule is an entry of a version's metadata that gives tags to the fields which a pattern
// names. Clients compare the pattern with a field's full name: "shop.Order.email" in Avro and
// Protobuf, and "$.buyer.email" in JSON Schema.
type tagRule struct {
	pattern string
	tags    []string
	// ofReference is set if the metadata is that of a referenced version, and so only concerns imported fields.
	ofReference bool
	// names reports whether the pattern covers a full name.
	names func(fullName string) bool
}

func tagRulesOf(metadata *model.Metadata, ofReference bool) []tagRule {
	if metadata == nil {
		return nil
	}
	var rules []tagRule
	for _, pattern := range slices.Sorted(maps.Keys(metadata.Tags)) {
		rule := tagRule{pattern: pattern, tags: metadata.Tags[pattern], ofReference: ofReference}
		// The root of a referenced JSON Schema may lie at any path of its referrer.
		if rest, fromRoot := strings.CutPrefix(pattern, "$."); fromRoot && ofReference {
			pattern = "**." + rest
		}
		rule.names = model.TagMatcher(pattern)
		rules = append(rules, rule)
	}
	return rules
}
