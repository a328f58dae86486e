package migrate

import (
	"context"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/awsglue"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

// glueConverter turns what Glue holds into the items that a target should hold.
type glueConverter struct {
	*inventory
	target *inventory
	placer *placer
	// failures names the versions that Glue has refused.
	failures []string
}

func convertGlue(ctx context.Context, registries []glueRegistry, target *inventory) *inventory {
	source := newInventory()
	// The target's failures are no extras, because those of Glue are not in the inventory.
	source.unlisted = []storage.Kind{storage.KindGlueFailure}
	c := &glueConverter{inventory: source, target: target, placer: newPlacer(source, target)}
	for _, r := range registries {
		c.addRegistry(ctx, r)
	}
	if len(c.failures) > 0 {
		c.note("Glue has %s with the status FAILURE: %s. No record has their UUIDs, so only their numbers are kept.",
			phrase.Count(len(c.failures), "version"), phrase.Clip(strings.Join(c.failures, ", "), 1000))
	}
	c.normalize()
	return source
}

// addOrLose adds an item, unless the target cannot store it.
func (c *glueConverter) addOrLose(item registry.Item) {
	if err := c.add(item); err != nil {
		c.lose("%v", err)
	}
}

func (c *glueConverter) addRegistry(ctx context.Context, r glueRegistry) {
	scope, err := glue.Scope(r.RegistryName)
	switch {
	case r.Status == awsglue.Deleting:
		c.note("Glue is deleting the registry %.300q, so it is left out.", r.RegistryName)
		return
	case err != nil:
		c.lose("The registry %.300q is left out. %v", r.RegistryName, err)
		return
	}
	c.context(scope.Context()).Listed = true
	// The default registry exists without an entry.
	if scope != "" || r.Description != "" || len(r.tags) > 0 {
		c.addOrLose(&glue.EntryItem{
			Scope:       string(scope),
			Description: r.Description,
			Tags:        r.tags,
			Created:     r.CreatedTime.Millis(),
			Updated:     r.UpdatedTime.Millis(),
		})
	}
	for _, schema := range r.schemas {
		subject, err := glue.Subject(r.RegistryName, schema.SchemaName)
		switch {
		case schema.SchemaStatus == awsglue.Deleting:
			c.note("Glue is deleting the schema of %s, so it is left out.", registry.Describe(subject))
		case err != nil:
			c.lose("A schema of the registry %.300q is left out. %v", r.RegistryName, err)
		default:
			c.addSchema(ctx, subject, schema)
		}
	}
}

func (c *glueConverter) addSchema(ctx context.Context, subject registry.Subject, schema *glueSchema) {
	var latest int32
	for _, version := range schema.versions {
		key := storage.VersionKey{Subject: subject, Number: version.VersionNumber}
		name := fmt.Sprintf("version %d of %s", key.Number, registry.Describe(subject))
		switch version.Status {
		case awsglue.Available:
			latest = key.Number
			if err := c.addVersion(ctx, key, schema.DataFormat, version); err != nil {
				c.lose("The copy lacks %s. %v", name, err)
			}
		case awsglue.Failure:
			c.failures = append(c.failures, name)
		case awsglue.Deleting:
			c.note("Glue is deleting %s, so it is left out.", name)
		default:
			c.lose("The copy lacks %s, whose status is %.80q. Run the command again once it is AVAILABLE.", name, version.Status)
		}
	}
	if used := schema.NextSchemaVersion - 1; used > latest {
		c.keepUsed(glue.OfVersion{Subject: string(subject), Version: used})
	}

	entry := &glue.EntryItem{
		Scope:       string(subject),
		Description: schema.Description,
		Tags:        schema.tags,
		Created:     schema.CreatedTime.Millis(),
		Updated:     schema.UpdatedTime.Millis(),
		Disabled:    glue.Compatibility(schema.Compatibility) == glue.Disabled,
	}
	if schema.SchemaCheckpoint > 1 { // Glue's first checkpoint hides no version.
		entry.Checkpoint = schema.SchemaCheckpoint
	}
	if latest == 0 {
		entry.Format = schema.DataFormat
		entry.First = int64(max(schema.NextSchemaVersion, 1))
	}
	c.addOrLose(entry)
	if !entry.Disabled {
		c.addLevel(subject, glue.Compatibility(schema.Compatibility))
	}
}

// keepUsed keeps the target from handing out a number that Glue has used for a failed or deleted version.
func (c *glueConverter) keepUsed(number glue.OfVersion) {
	used := &glue.FailureItem{OfVersion: number, Deleted: true}
	if own, ok := c.target.get(used.Key()); ok {
		c.put(own)
		return
	}
	c.addOrLose(used)
}

// addLevel gives a subject a level of its own, as every schema has in Glue. The rest of its config stays.
func (c *glueConverter) addLevel(subject registry.Subject, compatibility glue.Compatibility) {
	level, err := compatibility.Level()
	if err != nil {
		c.lose("The copy lacks the compatibility of %s. %v", registry.Describe(subject), err)
		return
	}
	config := registry.ConfigItem{Scope: string(subject)}
	if own, ok := c.target.get(config.Key()); ok {
		config = *own.(*registry.ConfigItem)
	}
	config.Level = level
	c.addOrLose(&config)
}

func (c *glueConverter) addVersion(ctx context.Context, key storage.VersionKey, format string, found glueVersion) error {
	of := glue.OfVersion{Subject: string(key.Subject), Version: key.Number}
	definition := &glue.DefinitionItem{OfVersion: of, UUID: found.SchemaVersionId, Text: found.SchemaDefinition}
	if err := mirror.Canonicalize(definition); err != nil {
		return err
	}
	version, err := c.placer.place(ctx, definition, format, found.CreatedTime.Millis())
	if err != nil {
		return err
	}
	c.put(definition)
	c.addOrLose(glue.NewClaimItem(definition.UUID, version))
	for _, pair := range found.metadata {
		c.addOrLose(&glue.MetadataItem{OfVersion: of, Name: pair.MetadataKey, Value: pair.MetadataValue, Time: pair.CreatedTime.Millis()})
	}
	return nil
}
