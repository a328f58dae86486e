package history

import (
	"container/list"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// What is kept of refusals. A connector that retries for ever takes one entry.
const (
	refusalsPerSubject = 10
	refusalBytes       = 8 << 20
	refusalOverhead    = 512
	maxRefusedContent  = 256 << 10
	maxRefusalMessage  = 4 << 10
	maxClientName      = 200
)

// Refusals keeps the latest refused registrations of each subject, and drops the
// oldest of all when they outgrow its bound. The zero value is ready, and safe
// for concurrent use.
type Refusals struct {
	mu sync.Mutex
	// all holds each *refusal, and bySubject its elements; both the oldest first.
	all       list.List
	bySubject map[registry.Subject][]*list.Element
	bytes     int
}

type refusal struct {
	RefusedAttempt
	subject registry.Subject
	// key is equal for attempts that differ only in their time.
	key   storage.Digest
	bytes int
}

// Note keeps an attempt whose time, actor, client and content are filled in,
// with the error that ended it.
func (r *Refusals) Note(subject registry.Subject, attempt RefusedAttempt, cause error) {
	attempt.Code, attempt.Message = errcode.Of(cause), cut(Reason(cause), maxRefusalMessage)
	attempt.Client, attempt.FirstTime, attempt.Count = cut(attempt.Client, maxClientName), attempt.Time, 1
	content := model.Encode(attempt.Content)
	key := storage.Blob{content, attempt.Actor, attempt.Message}.Digest()
	if attempt.Truncated = len(content) > maxRefusedContent; attempt.Truncated {
		attempt.Content = model.Content{Type: cut(attempt.Type, maxClientName), Text: cut(attempt.Text, maxRefusedContent)}
	}
	size := refusalOverhead + len(subject) + len(attempt.Message) + min(len(content), maxRefusedContent)
	r.keep(&refusal{RefusedAttempt: attempt, subject: subject, key: key, bytes: size})
}

func (r *Refusals) keep(next *refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.bySubject[next.subject]
	if i := slices.IndexFunc(kept, func(e *list.Element) bool { return refusalIn(e).key == next.key }); i >= 0 {
		repeated := refusalIn(kept[i])
		next.FirstTime, next.Count = repeated.FirstTime, repeated.Count+1
		r.drop(kept[i])
	} else if len(kept) == refusalsPerSubject {
		r.drop(kept[0])
	}
	if r.bySubject == nil {
		r.bySubject = map[registry.Subject][]*list.Element{}
	}
	r.bySubject[next.subject] = append(r.bySubject[next.subject], r.all.PushBack(next))
	for r.bytes += next.bytes; r.bytes > refusalBytes; {
		r.drop(r.all.Front())
	}
}

func (r *Refusals) drop(e *list.Element) {
	gone := refusalIn(e)
	r.all.Remove(e)
	r.bytes -= gone.bytes
	r.bySubject[gone.subject] = slices.DeleteFunc(r.bySubject[gone.subject], func(kept *list.Element) bool { return kept == e })
	if len(r.bySubject[gone.subject]) == 0 {
		delete(r.bySubject, gone.subject)
	}
}

func refusalIn(e *list.Element) *refusal { return e.Value.(*refusal) }

// Of lists a subject's refusals, the newest first.
func (r *Refusals) Of(subject registry.Subject) []RefusedAttempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	attempts := []RefusedAttempt{}
	for _, e := range slices.Backward(r.bySubject[subject]) {
		attempts = append(attempts, refusalIn(e).RefusedAttempt)
	}
	return attempts
}

// Reason is a refusal's message without the old schema that an incompatibility
// quotes, which is long and may be erased later.
func Reason(cause error) string {
	incompatible, ok := errors.AsType[*registry.Refusal](cause)
	if !ok {
		return cause.Error()
	}
	var reasons []string
	for _, finding := range slices.Concat(incompatible.Objections, incompatible.Findings) {
		reasons = append(reasons, finding.Message)
	}
	return strings.Join(reasons, "\n")
}

// cut copies the start of a text, so that the rest can be freed.
func cut(text string, most int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), most)], ""))
}
