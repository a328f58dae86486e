package model

import (
	"regexp"
	"strings"
	"sync"
)

// wildcards turns the wildcards of a quoted pattern into a regular expression. Only ** crosses dots.
var wildcards = strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^.]*`, `\?`, `[^.]`)

// TagMatcher gives the test of whether a key of [Metadata.Tags] covers a field's full name:
// "shop.Order.email" in Avro and Protobuf, and "$.buyer.email" in JSON Schema. The pattern
// is compiled when it is first used.
func TagMatcher(pattern string) func(string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return func(name string) bool { return name == pattern }
	}
	compile := sync.OnceValues(func() (*regexp.Regexp, error) {
		return regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	})
	return func(name string) bool {
		expression, err := compile()
		return err == nil && expression.MatchString(name)
	}
}
