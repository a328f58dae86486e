// Package upstream checks and decodes with the schemas of any Confluent-compatible
// registry.
//
// Our registry explains its own verdicts. For any other, the subject's settings and
// versions are fetched and the change is explained locally. That registry's own verdict
// still wins, since it is the one that a deployment will meet. Nothing is ever written.
package upstream

import (
	"cmp"
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
)

// Registry reads from a registry, each version once. It is not safe for
// concurrent use.
type Registry struct {
	client   *client.Client
	versions map[model.SubjectVersion]api.Schema
}

// New wraps a connection.
func New(c *client.Client) *Registry {
	return &Registry{client: c, versions: map[model.SubjectVersion]api.Schema{}}
}

// version reads the latest live version, or one by its number. The latter may be
// soft-deleted, since a table's history includes such versions.
func (r *Registry) version(ctx context.Context, subject string, number int32) (api.Schema, error) {
	key := model.SubjectVersion{Subject: subject, Version: number}
	if schema, ok := r.versions[key]; ok {
		return schema, nil
	}
	version := client.Latest
	var visible client.Visibility
	if number != registry.Latest {
		version = fmt.Sprint(number)
		visible.Deleted = true
	}
	schema, err := r.client.Version(ctx, subject, version, visible)
	if err != nil {
		return api.Schema{}, err
	}
	r.versions[key] = schema
	return schema, nil
}

// inContextOf qualifies a reference's subject with the context of the subject that has
// the reference, unless it names a context itself.
func inContextOf(importer, subject string) string {
	return string(registry.Qualify(registry.Subject(importer).Context(), subject))
}

// imports fetches the texts that a subject's schema refers to, directly or not.
func (r *Registry) imports(ctx context.Context, subject string, references []model.Reference) ([]compat.Import, error) {
	fetched := 0
	fetch := func(importer string, reference model.Reference) (api.Schema, error) {
		fetched++
		if fetched > registry.DefaultReferences {
			return api.Schema{}, fmt.Errorf("the schema has over %d references, direct and indirect", registry.DefaultReferences)
		}
		target := inContextOf(importer, reference.Subject)
		schema, err := r.version(ctx, target, reference.Version)
		if err != nil {
			return schema, fmt.Errorf("the reference %.200q cannot be fetched: %w", reference.Name, err)
		}
		schema.Subject = target
		return schema, nil
	}
	root := api.Schema{Subject: subject, Content: model.Content{References: references}}
	closure, err := refs.Closure(root, func(schema api.Schema) (links []refs.Link[api.Schema]) {
		for _, reference := range schema.References {
			links = append(links, refs.Link[api.Schema]{
				Name:  reference.Name,
				Fetch: func() (api.Schema, error) { return fetch(schema.Subject, reference) },
			})
		}
		return links
	})
	imports := make([]compat.Import, len(closure))
	for i, imported := range closure {
		imports[i] = compat.Import{Name: imported.Name, Text: imported.Target.Text}
	}
	return imports, err
}

// parse parses a registered schema, with the imports that it has in the subject's context.
func (r *Registry) parse(ctx context.Context, subject string, content model.Content) (compat.Schema, error) {
	format, err := files.FormatNamed(cmp.Or(content.Type, model.DefaultType))
	if err != nil {
		return nil, err
	}
	imports, err := r.imports(ctx, subject, content.References)
	if err != nil {
		return nil, err
	}
	schema, err := format.Parse(ctx, compat.Source{Text: content.Text, Imports: imports, Lenient: true})
	if err != nil && ctx.Err() == nil {
		return nil, &registry.InvalidSchema{Type: format.Name(), Cause: err}
	}
	return schema, err
}
