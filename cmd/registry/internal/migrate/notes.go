package migrate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
)

// notes tells what the reading of the source missed, and what may surprise users later.
func (m *migration) notes(source *inventory) []string {
	notes := slices.Clone(source.notes)
	for _, scope := range []registry.Subject{"", registry.Everywhere} {
		if mode := source.mode(scope); mode.Frozen() || mode.Imports() {
			notes = append(notes, fmt.Sprintf("The mode of %s is %s, and is copied. "+
				"Set it to READWRITE on the target when producers should register there.", registry.Describe(scope), mode))
		}
	}
	if m.native && hasSharedKEK(source) {
		notes = append(notes, "A KEK is shared, but the target contacts no KMS. "+
			"Clients that use it need access to the KMS themselves.")
	}
	if scopes := logicalScopes(source); m.native && len(scopes) > 0 {
		notes = append(notes, fmt.Sprintf("The compatibilityPolicy LOGICAL is kept (%d in all, the first on %s), but checks nothing "+
			"beyond STRICT here. Set a `tables` policy to check changes against a table.", len(scopes), registry.Describe(scopes[0])))
	}
	if hasOnlySortedJSONSchemas(source) {
		notes = append(notes, "The JSON Schemas have their keys sorted, as Karapace stores them. If the source is Karapace, "+
			"a producer that sends another order will not find its schema on the target. "+
			`Set {"normalize":true} in the config of those subjects there.`)
	}
	if m.Source.glue != nil {
		notes = append(notes, "For a topic such as orders, Confluent's serializers would start a new subject orders-value beside the "+
			"copied schema orders, and nothing would check it against the old records. Give each topic an alias before you move "+
			"its producers to them. In a Glue registry named shop, that is `registry config orders-value --set alias=:.shop:orders`.")
	}
	return notes
}

func hasSharedKEK(inv *inventory) bool {
	for kek := range itemsOf[*keys.KEKItem](inv) {
		if kek.Shared {
			return true
		}
	}
	return false
}

// logicalScopes lists the scopes whose compatibility policy is LOGICAL, in order.
func logicalScopes(inv *inventory) []registry.Subject {
	var scopes []registry.Subject
	for config := range itemsOf[*registry.ConfigItem](inv) {
		if config.Logical() {
			scopes = append(scopes, config.Owner())
		}
	}
	slices.Sort(scopes)
	return scopes
}

// hasOnlySortedJSONSchemas reports whether there are JSON Schemas of objects, and all have
// sorted keys. People seldom write them so, but Karapace sorts what it stores and what it
// is asked to look up.
func hasOnlySortedJSONSchemas(inv *inventory) bool {
	found := false
	for v := range itemsOf[*registry.VersionItem](inv) {
		if v.Type != "JSON" || !strings.Contains(v.Text, `"properties"`) {
			continue
		}
		compact, sorted := jsontext.Value(v.Text), jsontext.Value(v.Text)
		if compact.Format() != nil || sorted.Format(jsontext.ReorderRawObjects(true)) != nil || !bytes.Equal(compact, sorted) {
			return false
		}
		found = true
	}
	return found
}
