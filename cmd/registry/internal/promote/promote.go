// Package promote is the client's half of a promotion. It reads versions, with all that
// they refer to, from a context of any registry that has Confluent's routes.
package promote

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// Read lists the chosen versions of the source's context and their closure, each after those
// that it refers to. Subjects of that context lose its name, so that they land in the target's.
// A referenced subject of another context keeps its full name.
func Read(ctx context.Context, source *client.Client, chosen []model.SubjectVersion) ([]plan.PromotedVersion, error) {
	r := reader{source: source, context: source.Context(), contents: map[storage.VersionKey]model.Content{}}
	var roots []storage.VersionKey
	latest := map[registry.Subject]int32{} // the version of each chosen subject that is to be the target's latest
	for _, choice := range chosen {
		subject := registry.Qualify(r.context, choice.Subject)
		if subject.Context() != r.context {
			return nil, fmt.Errorf("%s is not in the source's context; name its context with --from", registry.Describe(subject))
		}
		key, err := r.fetch(ctx, storage.VersionKey{Subject: subject, Number: choice.Version}, client.Visibility{})
		if err != nil {
			return nil, err
		}
		if other, twice := latest[subject]; twice && other != key.Number {
			return nil, fmt.Errorf("versions %d and %d of %s cannot both be the latest; choose one",
				other, key.Number, registry.Describe(subject))
		}
		latest[subject] = key.Number
		roots = append(roots, key)
	}
	ordered, err := r.order(ctx, roots)
	if err != nil {
		return nil, err
	}

	versions := make([]plan.PromotedVersion, len(ordered))
	for i, key := range ordered {
		number, isChosen := latest[key.Subject]
		if isChosen && key.Number > number {
			return nil, fmt.Errorf("version %d of %s is referred to, so version %d cannot be the latest; leave that subject out",
				key.Number, registry.Describe(key.Subject), number)
		}
		versions[i], err = r.forTarget(key)
		if err != nil {
			return nil, err
		}
		versions[i].OnlyReferenced = key.Number != number
		versions[i].Source, err = r.authorSource(ctx, key)
		if err != nil {
			return nil, err
		}
	}
	return versions, nil
}

type reader struct {
	source *client.Client
	// context is the source's context.
	context  string
	contents map[storage.VersionKey]model.Content
}

// fetch reads a version once, and gives its key with "latest" replaced by a number.
func (r *reader) fetch(ctx context.Context, key storage.VersionKey, visible client.Visibility) (storage.VersionKey, error) {
	if _, known := r.contents[key]; known {
		return key, nil
	}
	schema, err := r.source.ExactVersion(ctx, key, visible)
	if err != nil {
		return key, err
	}
	key.Number = schema.Version
	r.contents[key] = schema.Content
	return key, nil
}

// authorSource reads what a version's author wrote. It is nil if that was not kept, or if the
// registry refuses the request, as one without our routes does.
func (r *reader) authorSource(ctx context.Context, key storage.VersionKey) (*sources.Source, error) {
	original, err := r.source.InContext(storage.DefaultContext).Source(ctx, string(key.Subject), key.Number, "")
	switch code := errcode.Of(err); {
	case code != 0 && code.Status() < http.StatusInternalServerError:
		return nil, nil
	case err != nil || !original.Kept:
		return nil, err
	}
	return &original.Source, nil
}

// order fetches the closure of some versions, and sorts it so that a version follows those that it
// refers to and the earlier ones of its subject.
func (r *reader) order(ctx context.Context, roots []storage.VersionKey) ([]storage.VersionKey, error) {
	closure, _, err := refs.Order(roots, func(key storage.VersionKey) ([]storage.VersionKey, error) {
		_, err := r.fetch(ctx, key, client.Visibility{Deleted: true})
		return r.referenced(key), err
	})
	if err != nil {
		return nil, err
	}
	bySubject := map[registry.Subject][]storage.VersionKey{}
	for _, key := range closure {
		bySubject[key.Subject] = append(bySubject[key.Subject], key)
	}
	ordered, cycle := refs.Sort(closure, func(key storage.VersionKey) []storage.VersionKey {
		notEarlier := func(other storage.VersionKey) bool { return other.Number >= key.Number }
		return append(slices.DeleteFunc(slices.Clone(bySubject[key.Subject]), notEarlier), r.referenced(key)...)
	})
	if cycle != nil {
		return nil, fmt.Errorf("version %d of %s depends on itself through its references, so no order can register it",
			cycle[0].Number, registry.Describe(cycle[0].Subject))
	}
	return ordered, nil
}

func (r *reader) referenced(key storage.VersionKey) []storage.VersionKey {
	var keys []storage.VersionKey
	for _, reference := range r.contents[key].References {
		subject := registry.Qualify(key.Subject.Context(), reference.Subject)
		keys = append(keys, storage.VersionKey{Subject: subject, Number: reference.Version})
	}
	return keys
}

// forTarget names a version and its references so that nothing points back into the source's context.
func (r *reader) forTarget(key storage.VersionKey) (plan.PromotedVersion, error) {
	version := plan.PromotedVersion{Name: key.Subject.Name(), Version: key.Number, Content: r.contents[key]}
	moves := key.Subject.Context() == r.context
	if !moves {
		version.Name = client.FullName(key.Subject)
	}
	version.References = slices.Clone(version.References)
	for i, target := range r.referenced(key) {
		if target.Subject.Context() != r.context {
			continue
		}
		if !moves {
			return version, fmt.Errorf("%s, which is not in the source's context, refers back to %s; move it into that context",
				registry.Describe(key.Subject), registry.Describe(target.Subject))
		}
		version.References[i].Subject = target.Subject.Name()
	}
	return version, nil
}
