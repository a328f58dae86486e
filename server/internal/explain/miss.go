package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// javaString is what Java's generated classes add to each string of a schema.
const javaString = `,"avro.java.string":"String"`

// Miss names the version nearest to a schema that a lookup did not find, how
// the two differ, and the setting that would bridge the difference. It is empty
// if there is no version to name.
func Miss(ctx context.Context, m registry.Miss) string {
	if len(m.Candidates) == 0 {
		return ""
	}
	near, wanted := nearest(m)
	difference, remedy := diagnose(ctx, m, near, wanted)
	words := fmt.Sprintf("The nearest is version %d (id %d), %s. %s", near.Number, near.ID, difference, remedy)
	return registry.Untokenized(terminal.Line(words))
}

// nearest compares normalized texts, and also gives the request's. The newest
// of equals wins, unless it is soft-deleted.
func nearest(m registry.Miss) (best registry.Candidate, wanted string) {
	wanted = normalized(m.Schema)
	tree, least := readTree(wanted), -1
	for _, c := range m.Candidates {
		distance := 0
		if c.Schema.Fingerprint() != m.Schema.Fingerprint() {
			distance = 1 + tree.against(readTree(normalized(c.Schema))).count
		}
		if distance *= 2; c.Deleted {
			distance++
		}
		if least < 0 || distance < least {
			best, least = c, distance
		}
	}
	return best, wanted
}

func normalized(schema compat.Schema) string {
	if text, err := schema.Normalized(); err == nil {
		return text
	}
	return schema.Text()
}

// diagnose names a setting that changes the request only after trying it.
func diagnose(ctx context.Context, m registry.Miss, near registry.Candidate, wanted string) (difference, remedy string) {
	pin := fmt.Sprintf("Register this schema, or have the serializer use that one with auto.register.schemas=false and use.schema.id=%d", near.ID)
	if live := slices.IndexFunc(m.Candidates, func(c registry.Candidate) bool { return !c.Deleted }); near.Deleted {
		pin = "That version is soft-deleted; register this schema"
	} else if m.Candidates[live].Number == near.Number {
		pin += " or use.latest.version=true"
	}
	finds := func(text string) bool {
		src := m.Schema.Source()
		src.Text = text
		schema, err := m.Schema.Format().Parse(ctx, src)
		return err == nil && schema.Fingerprint() == near.Schema.Fingerprint() && !near.Deleted && contractDifference(m, near) == ""
	}
	switch sent := m.Schema.Text(); {
	case m.Sent.Type != near.Type:
		return fmt.Sprintf("which is %s where this schema is %s", near.Type, m.Sent.Type), `Check the request's "schemaType" and the subject.`
	case m.Schema.Fingerprint() == near.Schema.Fingerprint():
		if part := contractDifference(m, near); part != "" {
			return "which has the same text but differs in its " + part, "Send the same, or none at all. " + pin + "."
		}
		if near.Deleted {
			return "which has this schema but is soft-deleted", "Add ?deleted=true to find it, or register it again."
		}
		return "which has the same text but other metadata or rules", "Send the same. " + pin + "."
	case strings.Contains(sent, javaString) && finds(strings.ReplaceAll(sent, javaString, "")):
		return "which only lacks the avro.java.string properties that Java's generated classes add", "Set avro.remove.java.properties=true in the serializer."
	case wanted != normalized(near.Schema):
		return "which differs " + readTree(sent).against(readTree(near.Schema.Text())).String(), pin + "."
	case !m.Normalized && finds(wanted):
		return "which differs only in " + spelling(m, near), "Set normalize.schemas=true in the serializer, or add ?normalize=true."
	default:
		return "which differs only in " + spelling(m, near) + ", and was not stored normalized",
			"With normalize.schemas=true on every client, registering it once more ends such differences. " + pin + "."
	}
}

// contractDifference names the part beside the text that keeps a lookup from
// matching. A request that leaves a part out inherits it.
func contractDifference(m registry.Miss, near registry.Candidate) string {
	switch sent := m.Sent; {
	case len(sent.References) > 0 && !slices.Equal(sent.References, near.References):
		return "references"
	case sent.RuleSet != nil && !sent.RuleSet.Equal(near.RuleSet):
		return "ruleSet"
	case sent.Metadata != nil && !sent.Metadata.Unstamped().Equal(near.Metadata.Unstamped()):
		return "metadata"
	default:
		return ""
	}
}

// spelling says how two schemas differ that normalize alike.
func spelling(m registry.Miss, near registry.Candidate) string {
	sent, stored := readTree(m.Schema.Text()), readTree(near.Schema.Text())
	switch {
	case !strings.ContainsAny(m.Schema.Source().Text, `{;"`):
		return "form: this schema came as a descriptor, which spells type names and options otherwise than text"
	case sent.isJSON && sent.against(stored).count == 0:
		return "the order of its keys"
	default:
		return "spelling or order, " + sent.against(stored).String()
	}
}
