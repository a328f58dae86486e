package server

import (
	"reflect"

	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/server/internal/confluent"
	"github.com/schemaregistry/schema-registry/server/internal/openapi"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// componentNames lists the types whose name in the OpenAPI description is not their Go name.
// Generated clients name their classes after the components, so a released name never changes.
var componentNames = openapi.Names{
	reflect.TypeFor[association.MigrationItem](): "Association",
	reflect.TypeFor[catalog.FieldList]():         "Fields",
	reflect.TypeFor[catalog.ReferenceGraph]():    "Graph",
	reflect.TypeFor[catalog.SubjectSettings]():   "Settings",
	reflect.TypeFor[consumer.Declaration]():      "ConsumerDeclaration",
	reflect.TypeFor[glue.ClaimItem]():            "MigratedGlueClaim",
	reflect.TypeFor[glue.DefinitionItem]():       "MigratedGlueDefinition",
	reflect.TypeFor[glue.EntryItem]():            "MigratedGlueEntry",
	reflect.TypeFor[glue.FailureItem]():          "MigratedGlueFailure",
	reflect.TypeFor[glue.MetadataItem]():         "MigratedGlueMetadata",
	reflect.TypeFor[history.Page]():              "Changes",
	reflect.TypeFor[impact.User]():               "ImpactUser",
	reflect.TypeFor[keys.DEKItem]():              "DEK",
	reflect.TypeFor[keys.KEKItem]():              "KEK",
	reflect.TypeFor[mirror.Batch]():              "MigrationBatch",
	reflect.TypeFor[mirror.Change]():             "MigrationChange",
	reflect.TypeFor[mirror.Envelope]():           "MigrationItem",
	reflect.TypeFor[mirror.Query]():              "MigrationQuery",
	reflect.TypeFor[mirror.Status]():             "MigrationState",
	reflect.TypeFor[plan.ExportPage]():           "Export",
	reflect.TypeFor[policy.Scoped]():             "ScopedPolicy",
	reflect.TypeFor[registry.ConfigItem]():       "MigratedConfig",
	reflect.TypeFor[registry.ContextItem]():      "MigratedContext",
	reflect.TypeFor[registry.ModeItem]():         "MigratedMode",
	reflect.TypeFor[registry.VersionItem]():      "MigratedVersion",
	reflect.TypeFor[scans.Count]():               "ScanCount",
	reflect.TypeFor[scans.Holding]():             "ScanHolding",
	reflect.TypeFor[scans.Partition]():           "ScanPartition",
	reflect.TypeFor[scans.Position]():            "ScanPosition",
	reflect.TypeFor[scans.Report]():              "ScanReport",
	reflect.TypeFor[notify.Status]():             "WebhookStatus",
	reflect.TypeFor[webhook.Request]():           "WebhookRequest",
	reflect.TypeFor[webhook.Saved]():             "SavedWebhook",
	reflect.TypeFor[table.Finding]():             "TableFinding",
}

// describe makes the OpenAPI description of a site's routes.
func describe(release string, site transport.Site) (openapi.Document, error) {
	info := openapi.Info{
		Title:   "Schema registry",
		Version: release,
		Description: "The API of Confluent Schema Registry " + confluent.Version + ", and this registry's own under /ext/v1/. " +
			"Any path may be prefixed with /contexts/{context}.",
	}
	return openapi.Describe(info, site, componentNames)
}
