package conformance_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// Each rival's schema is compatible with what the subject holds and with no other rival's,
// so a check that is made against a stale history lets a second one in.
func TestConcurrentRivalsAdmitExactlyOne(t *testing.T) {
	t.Parallel()
	const rounds, rivals = 20, 64
	registry := harness.Start(t)
	for round := range rounds {
		subject, history := fmt.Sprint("orders-", round), round%2 // Half of the subjects start empty.
		if history > 0 {
			registry.Register(t, subject, harness.Schema{Text: `{"type":"record","name":"Order","fields":[]}`})
		}
		schemas := make([]harness.Schema, rivals)
		for i := range schemas {
			schemas[i].Text = fmt.Sprintf(`{"type":"record","name":"Order","fields":[`+
				`{"name":"state","type":{"type":"enum","name":"State","symbols":["S%[1]d"]},"default":"S%[1]d"}]}`, round*rivals+i)
		}

		var winners []string
		for i, answer := range registerAtOnce(t, registry.Client, subject, schemas) {
			if answer.Status == http.StatusOK {
				winners = append(winners, schemas[i].Text)
			} else if answer.Status != http.StatusConflict {
				t.Errorf("round %d: a loser got %v, want 409", round, answer)
			}
		}
		if len(winners) != 1 {
			t.Fatalf("round %d: %d rivals got in, want 1", round, len(winners))
		}
		if latest := registry.Latest(t, subject); latest.Text != winners[0] || latest.Number != history+1 {
			t.Fatalf("round %d: the subject ends with version %d, %s; want version %d, %s", round, latest.Number, latest.Text, history+1, winners[0])
		}
	}
	registry.Stop()
}

func registerAtOnce(t *testing.T, client harness.Client, subject string, schemas []harness.Schema) []harness.Answer {
	answers, start := make([]harness.Answer, len(schemas)), make(chan struct{})
	var writers sync.WaitGroup
	for i, schema := range schemas {
		writers.Go(func() {
			<-start
			var err error
			if answers[i], err = client.Send(http.MethodPost, harness.SubjectPath(subject)+"/versions", schema); err != nil {
				t.Error(err)
			}
		})
	}
	close(start)
	writers.Wait()
	return answers
}
