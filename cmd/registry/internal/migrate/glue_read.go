package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/awsglue"
)

// FromGlue is a source that reads some registries of AWS Glue, or without names all of them.
func FromGlue(c *awsglue.Client, registries []string) *Source {
	registries = slices.Compact(slices.Sorted(slices.Values(registries)))
	return &Source{name: "Glue at " + c.Endpoint(), glue: &glueSource{client: c, registries: registries}}
}

type glueSource struct {
	client     *awsglue.Client
	registries []string
}

// glueRegistry, glueSchema and glueVersion are all that Glue tells of one. Of what is being
// deleted, and of a version that is not available, they have only what a list tells.
type (
	glueRegistry struct {
		awsglue.Registry
		tags    map[string]string
		schemas []*glueSchema
	}
	glueSchema struct {
		awsglue.Schema
		tags map[string]string
		// versions is sorted by number.
		versions []glueVersion
	}
	glueVersion struct {
		awsglue.Version
		metadata []awsglue.Pair
	}
)

// readSidesFromGlue reads Glue first. That may take minutes, and the ids are to be chosen from
// a fresh reading of the target.
func (m *migration) readSidesFromGlue(ctx context.Context) (sides, error) {
	if !m.native {
		return sides{}, errNoPlaceForGlue
	}
	registries, err := m.Source.glue.read(ctx, m.Progress)
	if err != nil {
		return sides{}, fmt.Errorf("cannot read %s: %w", m.Source.name, err)
	}
	target, err := read(ctx, m.Target, targetSide, nil, m.Progress)
	if err != nil {
		return sides{}, err
	}
	if !target.listsGlue() {
		return sides{}, errNoPlaceForGlue
	}
	return sides{source: convertGlue(ctx, registries, target), target: target}, nil
}

var errNoPlaceForGlue = errors.New("the target has no place for Glue's UUIDs; give as --url a registry of this release")

func (s *glueSource) read(ctx context.Context, progress Progress) ([]glueRegistry, error) {
	listed, err := s.listRegistries(ctx)
	if err != nil {
		return nil, err
	}
	registries := make([]glueRegistry, len(listed))
	for i, found := range listed {
		registries[i].Registry = found
		if err := s.readRegistry(ctx, &registries[i], progress); err != nil {
			return nil, fmt.Errorf("the registry %.300q: %w", found.RegistryName, err)
		}
	}
	if !slices.ContainsFunc(registries, func(r glueRegistry) bool { return len(r.schemas) > 0 }) {
		return nil, errors.New("no schema was found; check AWS_REGION, and that the key is of the right account")
	}
	return registries, nil
}

func (s *glueSource) listRegistries(ctx context.Context) ([]awsglue.Registry, error) {
	if len(s.registries) == 0 {
		return s.client.Registries(ctx)
	}
	var listed []awsglue.Registry
	for _, name := range s.registries {
		found, err := s.client.Registry(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("the registry %.300q: %w", name, err)
		}
		listed = append(listed, found)
	}
	return listed, nil
}

func (s *glueSource) readRegistry(ctx context.Context, r *glueRegistry, progress Progress) (err error) {
	if r.Status == awsglue.Deleting {
		return nil
	}
	r.tags, err = s.client.Tags(ctx, r.RegistryArn)
	if err != nil {
		return err
	}
	listed, err := s.client.Schemas(ctx, r.RegistryName)
	if err != nil {
		return err
	}
	sort.Slice(listed, func(i, j int) bool { return listed[i].SchemaName < listed[j].SchemaName })
	for _, found := range listed {
		r.schemas = append(r.schemas, &glueSchema{Schema: found})
	}
	reporter := &reader{progress: progress, side: sourceSide}
	return forEach(ctx, reporter, "schemas", r.schemas, func(ctx context.Context, schema *glueSchema) error {
		name := schema.SchemaName
		if err := s.readSchema(ctx, r.RegistryName, schema); err != nil {
			return fmt.Errorf("the schema %.300q: %w", name, err)
		}
		return nil
	})
}

func (s *glueSource) readSchema(ctx context.Context, registry string, schema *glueSchema) (err error) {
	if schema.SchemaStatus == awsglue.Deleting {
		return nil
	}
	// The settings come before the versions, so that no new version is taken for a gap.
	schema.Schema, err = s.client.Schema(ctx, registry, schema.SchemaName)
	if err != nil {
		return err
	}
	schema.tags, err = s.client.Tags(ctx, schema.SchemaArn)
	if err != nil {
		return err
	}
	listed, err := s.client.Versions(ctx, registry, schema.SchemaName)
	if err != nil {
		return err
	}
	sort.Slice(listed, func(i, j int) bool { return listed[i].VersionNumber < listed[j].VersionNumber })
	for _, found := range listed {
		version, err := s.readVersion(ctx, found)
		if err != nil {
			return fmt.Errorf("version %d: %w", found.VersionNumber, err)
		}
		schema.versions = append(schema.versions, version)
	}
	return nil
}

func (s *glueSource) readVersion(ctx context.Context, listed awsglue.Version) (glueVersion, error) {
	if listed.Status != awsglue.Available {
		return glueVersion{Version: listed}, nil
	}
	version, err := s.client.Version(ctx, listed.SchemaVersionId)
	if err != nil {
		return glueVersion{}, err
	}
	metadata, err := s.client.Metadata(ctx, listed.SchemaVersionId)
	return glueVersion{Version: version, metadata: metadata}, err
}
