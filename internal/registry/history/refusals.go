package history

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on what is kept of refusals. All but the first are in bytes.
const (
	refusalsPerSubject = 10
	refusalBytes       = 8 << 20 // all refusals together
	refusalIDBytes     = 12
	maxRefusedContent  = 256 << 10
	maxRefusalMessage  = 4 << 10
	maxClientName      = 200
)

// RefusedAttempt is a registration that was turned down. Repeats are counted in one
// attempt, so a connector that retries for ever does not push out the others.
type RefusedAttempt struct {
	// ID is the same for all repeats, on every node: the same subject, content, actor and reason.
	ID      string           `json:"id"`
	Subject registry.Subject `json:"subject"`
	// Time is that of the latest repeat.
	Time      time.Time    `json:"time"`
	FirstTime time.Time    `json:"firstTime"`
	Count     int          `json:"count"`
	Actor     string       `json:"actor"`
	Client    string       `json:"client"`
	Code      errcode.Code `json:"errorCode"`
	Message   string       `json:"message"`
	model.Content
	// Truncated is set if only the start of the schema's text was kept.
	Truncated bool `json:"truncated,omitzero"`
}

// RefusalList is the refused attempts of many subjects, the newest first.
type RefusalList struct {
	observed.Coverage
	Refusals []RefusedAttempt `json:"refusals"`
}

// Refusals keeps the latest refused registrations of each subject as observations, and
// drops the oldest of all when they take too much room. It is safe for concurrent use.
type Refusals struct {
	table *observed.Table[refusalRow]
}

// NewRefusals declares the table of refusals in a store.
func NewRefusals(store *observed.Store) *Refusals {
	spec := observed.Spec[refusalRow]{Name: "refusals", Merge: refusalRow.merge, MaxBytes: refusalBytes, MaxPerGroup: refusalsPerSubject}
	return &Refusals{table: observed.NewTable(store, spec)}
}

// refusalRow is a [RefusedAttempt] as it is stored.
type refusalRow struct {
	ID        string           `json:"id"`
	Subject   registry.Subject `json:"subject"`
	First     time.Time        `json:"first"`
	Last      time.Time        `json:"last"`
	Count     int              `json:"count"`
	Actor     string           `json:"actor"`
	Client    string           `json:"client"`
	Code      errcode.Code     `json:"code"`
	Message   string           `json:"message"`
	Content   model.Content    `json:"content"`
	Truncated bool             `json:"truncated,omitzero"`
}

// merge joins two repeats of one attempt. The client and the message are those of the later one.
func (r refusalRow) merge(added refusalRow) refusalRow {
	merged := added
	if r.Last.After(added.Last) {
		merged = r
	}
	merged.First = slices.MinFunc([]time.Time{r.First, added.First}, time.Time.Compare)
	merged.Count = r.Count + added.Count
	return merged
}

func (r refusalRow) attempt() RefusedAttempt {
	return RefusedAttempt{
		ID:        r.ID,
		Subject:   r.Subject,
		Time:      r.Last.Truncate(time.Millisecond),
		FirstTime: r.First.Truncate(time.Millisecond),
		Count:     r.Count,
		Actor:     r.Actor,
		Client:    r.Client,
		Code:      r.Code,
		Message:   r.Message,
		Content:   r.Content,
		Truncated: r.Truncated,
	}
}

// Refusal is an attempt that is ready for [Refusals.Note]. Making one costs by the size
// of the schema, and noting it does not, so one can be noted for each of its repeats.
type Refusal struct{ row refusalRow }

// NewRefusal describes an actor's attempt to register content, and the error that ended it.
func NewRefusal(subject registry.Subject, actor string, content model.Content, cause error) Refusal {
	encoded := model.Encode(content)
	attempt := refusalRow{
		Subject:   subject,
		Actor:     actor,
		Code:      errcode.Of(cause),
		Message:   truncate(Reason(cause), maxRefusalMessage),
		Content:   content,
		Truncated: len(encoded) > maxRefusedContent,
	}
	if attempt.Truncated {
		attempt.Content = model.Content{
			Type: truncate(content.Type, maxClientName),
			Text: truncate(content.Text, maxRefusedContent),
		}
	}
	// An attempt is the same one whether or not the registry had time to explain it.
	unexplained := attempt.Message
	if incompatible, ok := errors.AsType[*registry.Refusal](cause); ok {
		unexplained = incompatible.Error()
	}
	fingerprint := storage.Blob{string(subject), encoded, actor, unexplained}.Digest()
	attempt.ID = hex.EncodeToString(fingerprint[:refusalIDBytes])
	return Refusal{row: attempt}
}

// ID is the [RefusedAttempt.ID] that the refusal gets.
func (r Refusal) ID() string { return r.row.ID }

// Note keeps a refusal that a client got at some time. It does not wait.
func (r *Refusals) Note(refusal Refusal, client string, at time.Time) {
	row := refusal.row
	row.Client = truncate(client, maxClientName)
	row.First = at.UTC()
	row.Last = at.UTC()
	row.Count = 1
	r.table.Note(string(row.Subject), row.ID, row)
}

// Of lists a subject's refusals, the newest first. It checks no permission.
func (r *Refusals) Of(ctx context.Context, subject registry.Subject) ([]RefusedAttempt, error) {
	rows, _, err := r.table.Groups(ctx, string(subject))
	return newestFirst(rows), err
}

// Under lists the refusals of the subjects that a prefix selects and the context's caller may
// read, including those that have no version.
func (r *Refusals) Under(ctx context.Context, prefix registry.Prefix) (RefusalList, error) {
	caller := registry.CallerOf(ctx)
	rows, coverage, err := r.table.All(ctx)
	rows = slices.DeleteFunc(rows, func(row refusalRow) bool {
		return !prefix.Matches(row.Subject) || !caller.Allows(registry.Read, row.Subject)
	})
	return RefusalList{Coverage: coverage, Refusals: newestFirst(rows)}, err
}

// newestFirst sorts rows, and leaves out those that the next flush will drop from their subject.
func newestFirst(rows []refusalRow) []RefusedAttempt {
	slices.SortFunc(rows, func(a, b refusalRow) int { return cmp.Or(b.Last.Compare(a.Last), strings.Compare(a.ID, b.ID)) })
	attempts := []RefusedAttempt{}
	counts := map[registry.Subject]int{}
	for _, row := range rows {
		counts[row.Subject]++
		if counts[row.Subject] <= refusalsPerSubject {
			attempts = append(attempts, row.attempt())
		}
	}
	return attempts
}

// Reason is the message of a refusal. For an incompatible schema it starts with the causes and
// the fix. It leaves out the old schema that the full message quotes, which is long and may
// have to be erased later.
func Reason(cause error) string {
	incompatible, ok := errors.AsType[*registry.Refusal](cause)
	if !ok {
		return cause.Error()
	}
	reasons := slices.Concat(incompatible.Causes, incompatible.WaysOut)
	for _, finding := range slices.Concat(incompatible.Objections, incompatible.Findings) {
		if !slices.Contains(incompatible.Causes, finding.Message) {
			reasons = append(reasons, finding.Message)
		}
	}
	return strings.Join(reasons, "\n")
}

// truncate copies the first maxBytes of a text, so that the rest can be freed.
func truncate(text string, maxBytes int) string {
	start := text[:min(len(text), maxBytes)]
	return strings.Clone(strings.ToValidUTF8(start, ""))
}
