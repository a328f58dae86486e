//go:build lakehouse

package lakehouse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	subjectsPerFormat = 80
	changesPerSubject = 7
	sinkFormat        = "iceberg-connect"
)

// history is a random one that ends early if the policy refuses a version.
type history struct {
	Format string `json:"format"`
	// Fields has each version as the generator made it, and Tables the registry's table for each that passed.
	// Both are Iceberg schemas.
	Fields []string `json:"fields"`
	Tables []string `json:"tables"`

	refusal string
}

// verdict says how many versions of a history Iceberg followed, and why no more.
type verdict struct {
	Followed int
	Reason   string
}

// Iceberg's library, or its sink, must follow each random history exactly as far as the policy lets it go.
func TestThePolicyAgreesWithIceberg(t *testing.T) {
	t.Parallel()
	iceberg := program{jdk: defaultJDK(t), jars: "spark", source: "Histories.java", class: "org.apache.iceberg.connect.data.Histories"}
	var histories []history
	for _, format := range []string{"iceberg-v2", "iceberg-v3", sinkFormat} {
		histories = append(histories, randomHistories(t, format)...)
	}

	verdicts := run[[]verdict](t, iceberg, encode(t, histories))
	for i, h := range histories {
		if v := verdicts[i]; v.Followed != len(h.Tables) {
			t.Errorf("%s: the policy passes %d versions: %.300s\nIceberg follows %d: %s\n%s",
				h.Format, len(h.Tables), h.refusal, v.Followed, v.Reason, strings.Join(h.Fields, "\n"))
		}
	}
	for _, reason := range []string{
		"cannot read its old files", "cannot rule them out", "cannot add it", "Java library refuses",
		"is gone but stays required", "may be null but stays required", "would start a second column", "keeps the old type",
		"changes inside at once",
	} {
		if !slices.ContainsFunc(histories, func(h history) bool { return strings.Contains(h.refusal, reason) }) {
			t.Errorf("no history is refused with %q", reason)
		}
	}
}

// randomHistories offers random changes to many subjects. Each refusal ends a history, and the subject
// then goes on from the version before it.
func randomHistories(t *testing.T, format string) []history {
	registry := startWithPolicy(t, format)
	g := generator{random: rand.New(rand.NewPCG(1, 2)), types: len(primitives)}
	if format == sinkFormat {
		g.types--
	}
	var histories []history
	refusals := 0
	for i := range subjectsPerFormat {
		subject := fmt.Sprint("history", i)
		passed := history{Format: format}
		current := g.newStruct(0)
		for attempt := range 1 + changesPerSubject {
			next := current.clone()
			for range min(attempt, 1+g.random.IntN(2)) {
				g.change(next)
			}
			// Without a doc of its own, a change back would be taken for the earlier version.
			text := fmt.Sprintf(`{"doc":"%d",%s`, attempt, next.avro()[1:])
			h := passed
			h.Fields = append(slices.Clip(h.Fields), next.iceberg(format != sinkFormat))
			h.refusal = offer(t, registry, subject, text)
			if h.refusal != "" {
				histories = append(histories, h)
				refusals++
				continue
			}
			h.Tables = append(slices.Clip(h.Tables), tableOf(t, registry, subject, "").Text)
			passed, current = h, next
		}
		histories = append(histories, passed)
	}
	const changes = subjectsPerFormat * changesPerSubject
	t.Logf("%s refuses %d of %d changes", format, refusals, changes)
	if refusals > changes*3/4 {
		t.Errorf("%s passes too few changes to tell", format)
	}
	return histories
}
