package confluent

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// javaString is what Java's generated classes add to each string of a schema.
const javaString = `,"avro.java.string":"String"`

// explainMiss names the version nearest to a schema that a lookup did not find,
// how the two differ, and the setting that would bridge the difference. It is
// empty if there is no version to name.
func explainMiss(ctx context.Context, miss registry.Miss) string {
	if len(miss.Candidates) == 0 {
		return ""
	}
	n := nearMiss{Miss: miss, sentNormalized: normalized(miss.Schema)}
	n.nearest = n.findNearest()
	difference, advice := n.diagnose(ctx)
	text := fmt.Sprintf("The nearest is version %d (id %d), %s. %s", n.nearest.Number, n.nearest.ID, difference, advice)
	return escapeErrorType(terminal.Line(text))
}

// nearMiss is a failed lookup with the version that came closest.
type nearMiss struct {
	registry.Miss
	// sentNormalized is the normalized text of the schema that was looked up.
	sentNormalized string
	nearest        registry.Candidate
}

// findNearest compares normalized texts. Among equally near versions a live one
// wins over a soft-deleted one, and then the newest.
func (n *nearMiss) findNearest() registry.Candidate {
	sent := readTree(n.sentNormalized)
	var best registry.Candidate
	bestDistance := math.MaxInt
	for _, candidate := range n.Candidates { // The newest comes first.
		distance := 0
		if candidate.Schema.Fingerprint() != n.Schema.Fingerprint() {
			distance = 1 + sent.against(readTree(normalized(candidate.Schema))).count
		}
		winsTie := distance == bestDistance && best.Deleted && !candidate.Deleted
		if distance < bestDistance || winsTie {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

// normalized is a schema's normalized text, or its plain text if it has none.
func normalized(schema compat.Schema) string {
	if text, err := schema.Normalized(); err == nil {
		return text
	}
	return schema.Text()
}

// diagnose says how the nearest version differs, and what to do. It advises a
// setting that changes the request only after trying that the lookup would then succeed.
func (n *nearMiss) diagnose(ctx context.Context) (difference, advice string) {
	sent := n.Schema.Text()
	switch {
	case n.Sent.Type != n.nearest.Type:
		return fmt.Sprintf("which is %s where this schema is %s", n.nearest.Type, n.Sent.Type),
			`Check the request's "schemaType" and the subject.`
	case n.Schema.Fingerprint() == n.nearest.Schema.Fingerprint():
		return n.diagnoseSameText()
	case strings.Contains(sent, javaString) && n.wouldFind(ctx, strings.ReplaceAll(sent, javaString, "")):
		return "which only lacks the avro.java.string properties that Java's generated classes add",
			"Set avro.remove.java.properties=true in the serializer."
	case n.sentNormalized != normalized(n.nearest.Schema):
		differences := readTree(sent).against(readTree(n.nearest.Schema.Text()))
		return "which differs " + differences.String(), n.registerOrPin()
	case !n.Normalized && n.wouldFind(ctx, n.sentNormalized):
		return "which differs only in " + n.spellingDifference(),
			"Set normalize.schemas=true in the serializer, or add ?normalize=true."
	default:
		return "which differs only in " + n.spellingDifference() + ", and was not stored normalized",
			"With normalize.schemas=true on every client, registering it once more ends such differences. " + n.registerOrPin()
	}
}

// diagnoseSameText is diagnose for a version that has the text that was sent.
func (n *nearMiss) diagnoseSameText() (difference, advice string) {
	switch part := n.contractDifference(); {
	case part != "":
		return "which has the same text but differs in its " + part, "Send the same, or none at all. " + n.registerOrPin()
	case n.nearest.Deleted:
		return "which has this schema but is soft-deleted", "Add ?deleted=true to find it, or register it again."
	default:
		return "which has the same text but other metadata or rules", "Send the same. " + n.registerOrPin()
	}
}

// registerOrPin is the advice that always holds: to register the schema, or to pin
// the serializer to the nearest version.
func (n *nearMiss) registerOrPin() string {
	if n.nearest.Deleted {
		return "That version is soft-deleted; register this schema."
	}
	advice := fmt.Sprintf(
		"Register this schema, or have the serializer use that one with auto.register.schemas=false and use.schema.id=%d",
		n.nearest.ID)
	latest := slices.IndexFunc(n.Candidates, func(c registry.Candidate) bool { return !c.Deleted })
	if n.Candidates[latest].Number == n.nearest.Number {
		advice += " or use.latest.version=true"
	}
	return advice + "."
}

// wouldFind reports whether the lookup would have found the nearest version with another text.
func (n *nearMiss) wouldFind(ctx context.Context, text string) bool {
	source := n.Schema.Source()
	source.Text = text
	schema, err := n.Schema.Format().Parse(ctx, source)
	if err != nil {
		return false
	}
	sameText := schema.Fingerprint() == n.nearest.Schema.Fingerprint()
	return sameText && !n.nearest.Deleted && n.contractDifference() == ""
}

// contractDifference names the part beside the text that keeps the lookup from
// matching, if there is one. A request that leaves a part out inherits it.
func (n *nearMiss) contractDifference() string {
	sent, stored := n.Sent, n.nearest
	switch {
	case len(sent.References) > 0 && !slices.Equal(sent.References, stored.References):
		return "references"
	case sent.RuleSet != nil && !sent.RuleSet.Equal(stored.RuleSet):
		return "ruleSet"
	case sent.Metadata != nil && !sent.Metadata.Unstamped().Equal(stored.Metadata.Unstamped()):
		return "metadata"
	default:
		return ""
	}
}

// spellingDifference says how two schemas differ that have the same normalized text.
func (n *nearMiss) spellingDifference() string {
	// A Protobuf descriptor is sent in base64, which has none of these characters.
	if !strings.ContainsAny(n.Schema.Source().Text, `{;"`) {
		return "form: this schema came as a descriptor, which spells type names and options otherwise than text"
	}
	sent := readTree(n.Schema.Text())
	differences := sent.against(readTree(n.nearest.Schema.Text()))
	if sent.isJSON && differences.count == 0 {
		return "the order of its keys"
	}
	return "spelling or order, " + differences.String()
}
