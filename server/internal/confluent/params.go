package confluent

import "github.com/schemaregistry/schema-registry/server/internal/transport"

// The query parameters of subjects and schemas.
var (
	deletedParam           = transport.DeletedParam
	deletedAsNegativeParam = transport.Flag{Name: "deletedAsNegative"}
	permanentParam         = transport.Flag{Name: "permanent"}
	normalizeParam         = transport.Flag{Name: "normalize"}
	verboseParam           = transport.Flag{Name: "verbose"}
	formatParam            = transport.Text{Name: "format"}
	referenceFormatParam   = transport.Text{Name: "referenceFormat"}
	findTagsParam          = transport.Texts{Name: "findTags"}
	keysParam              = transport.Texts{Name: "key"}
	valuesParam            = transport.Texts{Name: "value"}
	subjectParam           = transport.Text{Name: "subject"}
	fetchMaxIDParam        = transport.Flag{Name: "fetchMaxId"}
	latestOnlyParam        = transport.Flag{Name: "latestOnly"}
	aliasesParam           = transport.Flag{Name: "aliases"}
	ruleTypeParam          = transport.Text{Name: "ruleType"}
	// messageParam is ours: the reason for a forced registration.
	messageParam = transport.Text{Name: "message"}
	// ifLatestParam is ours: the version that a registration must follow.
	ifLatestParam = transport.Number{Name: "ifLatest"}
)

// The query parameters of configs, modes and contexts.
var (
	defaultToGlobalParam = transport.Flag{Name: "defaultToGlobal"}
	forceParam           = transport.Flag{Name: "force"}
	recursiveParam       = transport.Flag{Name: "recursive"}
	contextPrefixParam   = transport.Text{Name: "contextPrefix"}
	ifSettingsParam      = transport.IfSettingsParam
)

// The query parameters of associations. Their own routes take one lifecycle,
// while GET /schemas takes several.
var (
	resourceTypeParam     = transport.Text{Name: "resourceType"}
	associationTypesParam = transport.Texts{Name: "associationType"}
	lifecycleParam        = transport.Text{Name: "lifecycle"}
	lifecyclesParam       = transport.Texts{Name: "lifecycle"}
	contextParam          = transport.Text{Name: "context"}
	dryRunParam           = transport.Flag{Name: "dryRun"}
	cascadeLifecycleParam = transport.Flag{Name: "cascadeLifecycle"}
	includeSchemasParam   = transport.Flag{Name: "includeSchemas"}
)

// The query parameters of encryption keys. Only here may subjectPrefix be repeated.
var (
	subjectPrefixesParam = transport.Texts{Name: "subjectPrefix"}
	testSharingParam     = transport.Flag{Name: "testSharing"}
	algorithmParam       = transport.Text{Name: "algorithm"}
	rewrapParam          = transport.Flag{Name: "rewrap"}
)
