package history

import (
	"container/list"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on what is kept of refusals. All but the first are in bytes.
const (
	refusalsPerSubject = 10
	refusalBytes       = 8 << 20 // all refusals together
	refusalOverhead    = 512     // an estimate of one refusal's fixed cost
	maxRefusedContent  = 256 << 10
	maxRefusalMessage  = 4 << 10
	maxClientName      = 200
)

// RefusedAttempt is a registration that was turned down. Repeats are counted in one
// attempt, so a connector that retries for ever does not push out the others.
type RefusedAttempt struct {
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

// Refusals keeps the latest refused registrations of each subject, and drops the
// oldest of all when they take too much memory. The zero value is ready, and safe
// for concurrent use.
type Refusals struct {
	mu sync.Mutex
	// all holds every *Refusal, and bySubject points at its elements. Both have the
	// oldest first.
	all       list.List
	bySubject map[registry.Subject][]*list.Element
	bytes     int
}

// Refusal is an attempt that is ready for [Refusals.Note]. Making one costs by the size
// of the schema, and noting it does not, so one can be noted for each of its repeats.
type Refusal struct {
	attempt RefusedAttempt
	subject registry.Subject
	// fingerprint is equal for repeats: the same content, actor and reason.
	fingerprint storage.Digest
	bytes       int
}

// NewRefusal describes an actor's attempt to register content, and the error that ended it.
func NewRefusal(subject registry.Subject, actor string, content model.Content, cause error) Refusal {
	encoded := model.Encode(content)
	attempt := RefusedAttempt{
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
	return Refusal{
		attempt:     attempt,
		subject:     subject,
		fingerprint: storage.Blob{encoded, actor, unexplained}.Digest(),
		bytes:       refusalOverhead + len(subject) + len(attempt.Message) + min(len(encoded), maxRefusedContent),
	}
}

// Note keeps a refusal that a client got at some time.
func (r *Refusals) Note(refusal Refusal, client string, at time.Time) {
	refusal.attempt.Client = truncate(client, maxClientName)
	refusal.attempt.Time = at
	refusal.attempt.FirstTime = at
	refusal.attempt.Count = 1
	r.keep(&refusal)
}

// keep adds a refusal, in place of the one that it repeats, and then enforces the bounds.
func (r *Refusals) keep(next *Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.bySubject[next.subject]
	repeat := slices.IndexFunc(kept, func(e *list.Element) bool { return refusalIn(e).fingerprint == next.fingerprint })
	switch {
	case repeat >= 0:
		earlier := refusalIn(kept[repeat])
		next.attempt.FirstTime = earlier.attempt.FirstTime
		next.attempt.Count = earlier.attempt.Count + 1
		r.drop(kept[repeat])
	case len(kept) == refusalsPerSubject:
		r.drop(kept[0])
	}

	if r.bySubject == nil {
		r.bySubject = map[registry.Subject][]*list.Element{}
	}
	element := r.all.PushBack(next)
	r.bySubject[next.subject] = append(r.bySubject[next.subject], element)
	r.bytes += next.bytes
	for r.bytes > refusalBytes {
		r.drop(r.all.Front())
	}
}

func (r *Refusals) drop(element *list.Element) {
	dropped := refusalIn(element)
	r.all.Remove(element)
	r.bytes -= dropped.bytes
	rest := slices.DeleteFunc(r.bySubject[dropped.subject], func(e *list.Element) bool { return e == element })
	if len(rest) == 0 {
		delete(r.bySubject, dropped.subject)
	} else {
		r.bySubject[dropped.subject] = rest
	}
}

func refusalIn(e *list.Element) *Refusal { return e.Value.(*Refusal) }

// Of lists a subject's refusals, the newest first.
func (r *Refusals) Of(subject registry.Subject) []RefusedAttempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	attempts := []RefusedAttempt{}
	for _, e := range slices.Backward(r.bySubject[subject]) {
		attempts = append(attempts, refusalIn(e).attempt)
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
