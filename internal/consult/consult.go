// Package consult checks and decodes with the schemas of any Confluent-compatible
// registry.
//
// Ours explains its own verdicts. From any other, the subject's level and
// history are fetched and explained here, and that registry's own verdict has
// the last word, since it is the one that a deploy will meet. Nothing is ever
// written.
package consult

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/decode"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/sources"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// Registry reads from a registry, each version once. It is not safe for
// concurrent use.
type Registry struct {
	client   *client.Client
	versions map[wire.SubjectVersion]wire.Schema
}

// New wraps a connection.
func New(c *client.Client) *Registry {
	return &Registry{c, map[wire.SubjectVersion]wire.Schema{}}
}

// version reads a version by number, also a soft-deleted one, or the latest.
func (r *Registry) version(ctx context.Context, subject string, number int32) (schema wire.Schema, err error) {
	key := wire.SubjectVersion{Subject: subject, Version: number}
	if schema, ok := r.versions[key]; ok {
		return schema, nil
	}
	path := client.Path("subjects", subject, "versions", "latest")
	if number != registry.Latest {
		path = client.Path("subjects", subject, "versions", fmt.Sprint(number)) + "?deleted=true"
	}
	if schema, err = client.Get[wire.Schema](ctx, r.client, path); err == nil {
		r.versions[key] = schema
	}
	return schema, err
}

// beside names a reference's subject from the subject that holds the reference.
func beside(holder, subject string) string {
	return string(registry.Qualify(registry.Subject(holder).Context(), subject))
}

// imports fetches the closure of the references of a subject's schema.
func (r *Registry) imports(ctx context.Context, subject string, references []model.Reference) ([]compat.Import, error) {
	var imports []compat.Import
	named := map[string]bool{}
	var add func(holder string, references []model.Reference) error
	add = func(holder string, references []model.Reference) error {
		for _, reference := range references {
			if named[reference.Name] {
				continue
			}
			if named[reference.Name] = true; len(named) > registry.DefaultReferences {
				return fmt.Errorf("the schema has over %d references, direct and indirect", registry.DefaultReferences)
			}
			target := beside(holder, reference.Subject)
			schema, err := r.version(ctx, target, reference.Version)
			if err != nil {
				return fmt.Errorf("the reference %.200q cannot be fetched: %w", reference.Name, err)
			}
			if err := add(target, schema.References); err != nil {
				return err
			}
			imports = append(imports, compat.Import{Name: reference.Name, Text: schema.Text})
		}
		return nil
	}
	err := add(subject, references)
	return imports, err
}

// parse reads content that a subject holds.
func (r *Registry) parse(ctx context.Context, subject string, content model.Content) (compat.Schema, error) {
	format, err := sources.Named(cmp.Or(content.Type, model.DefaultType))
	if err != nil {
		return nil, err
	}
	imports, err := r.imports(ctx, subject, content.References)
	if err != nil {
		return nil, err
	}
	return format.Parse(ctx, compat.Source{Text: content.Text, Imports: imports, Lenient: true})
}

// Writer fetches the schema that a message names. The subject, if any, picks
// the context that an id counts in.
func (r *Registry) Writer(ctx context.Context, message decode.Message, subject string) (wire.Schema, compat.Schema, error) {
	path := client.Path("schemas", "ids", strconv.Itoa(int(message.ID)))
	if message.GUID != nil {
		path = client.Path("schemas", "guids", message.GUID.String())
	} else if subject != "" {
		path += "?subject=" + url.QueryEscape(subject)
	}
	found, err := client.Get[wire.Schema](ctx, r.client, path)
	if err != nil {
		return found, nil, fmt.Errorf("the message names %v: %w", message, err)
	}
	schema, err := r.parse(ctx, cmp.Or(found.Subject, subject), found.Content)
	if err != nil {
		return found, nil, fmt.Errorf("%v cannot be read: %w", message, err)
	}
	return found, schema, nil
}
