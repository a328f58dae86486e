package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
)

// Writer is a schema that records are written with.
type Writer struct {
	// Found is the registry's answer, and Schema is its parse.
	Found  api.Schema
	Schema compat.Schema
}

// Writers finds the schemas that records are written with. It asks the registry once for each,
// even for one that the registry does not have.
type Writers struct {
	registry *Registry
	// subject is the one whose versions are asked for. It selects the context that an id belongs to.
	subject string
	// guessed is set if the subject was derived from a topic's name, and so need not exist.
	guessed bool
	// byFrame is keyed by the frame's text.
	byFrame   map[string]writerOrError
	byVersion map[int32]Writer
}

type writerOrError struct {
	writer Writer
	err    error
}

// Writers starts with no schema fetched. The subject may be empty if only frames are looked up.
func (r *Registry) Writers(subject string) *Writers {
	return &Writers{registry: r, subject: subject, byFrame: map[string]writerOrError{}, byVersion: map[int32]Writer{}}
}

// TopicWriters is [Registry.Writers] for a topic's keys or values. Like a deserializer, it asks
// with the subject that is named after the topic, unless the user has chosen one.
func (r *Registry) TopicWriters(named, chosen string) *Writers {
	w := r.Writers(cmp.Or(chosen, named))
	w.guessed = chosen == ""
	return w
}

// ByFrame gives the schema that a message names.
func (w *Writers) ByFrame(ctx context.Context, frame message.Frame) (Writer, error) {
	outcome, known := w.byFrame[frame.String()]
	if !known {
		outcome.writer, outcome.err = w.fetch(ctx, frame)
		w.byFrame[frame.String()] = outcome
	}
	return outcome.writer, outcome.err
}

func (w *Writers) fetch(ctx context.Context, frame message.Frame) (Writer, error) {
	var found api.Schema
	var err error
	switch {
	case frame.UUID != nil:
		found, err = w.registry.client.SchemaByUUID(ctx, frame.UUID.String())
	case frame.GUID != nil:
		found, err = w.registry.client.SchemaByGUID(ctx, frame.GUID.String())
	default:
		found, err = w.registry.client.SchemaByID(ctx, frame.ID, w.subject)
	}
	if !w.guessed && api.NeedsSubjectCheck(registry.ParseSubject(w.subject), found.Subject, err) {
		if err := w.checkSubject(ctx); err != nil {
			return Writer{}, err
		}
	}
	if err != nil {
		return Writer{}, fmt.Errorf("the message names %v: %w", frame, err)
	}
	schema, err := w.registry.parse(ctx, cmp.Or(found.Subject, w.subject), found.Content)
	if err != nil {
		return Writer{}, fmt.Errorf("%v cannot be read: %w", frame, err)
	}
	return Writer{Found: found, Schema: schema}, nil
}

// checkSubject fails unless the subject exists, if only as soft-deleted.
func (w *Writers) checkSubject(ctx context.Context) error {
	_, err := w.registry.client.Versions(ctx, w.subject, client.Visibility{Deleted: true})
	if errors.Is(err, errcode.SubjectNotFound) {
		return fmt.Errorf("%w A subject in a context is written as :.eu:orders-value", err)
	}
	return err
}

// ByVersion gives a version of the subject, or the [registry.Latest].
func (w *Writers) ByVersion(ctx context.Context, number int32) (Writer, error) {
	if writer, known := w.byVersion[number]; known {
		return writer, nil
	}
	found, err := w.registry.version(ctx, w.subject, number)
	if err != nil {
		return Writer{}, err
	}
	schema, err := w.registry.parse(ctx, cmp.Or(found.Subject, w.subject), found.Content)
	if err != nil {
		return Writer{}, fmt.Errorf("version %d of %.300q cannot be read: %w", found.Version, w.subject, err)
	}
	w.byVersion[number] = Writer{Found: found, Schema: schema}
	return w.byVersion[number], nil
}
