package ext

import "github.com/schemaregistry/schema-registry/server/internal/transport"

// The query parameters that choose versions. Each is a number or "latest".
var (
	versionParam = transport.Text{Name: "version"}
	fromParam    = transport.Text{Name: "from"}
	toParam      = transport.Text{Name: "to"}
	sinceParam   = transport.Text{Name: "since"}
)

// The query parameters of checks, policies and tables.
var (
	normalizeParam = transport.Flag{Name: "normalize"}
	effectiveParam = transport.Flag{Name: "effective"}
	tablesParam    = transport.Texts{Name: "table"}
	asParam        = transport.Text{Name: "as"}
	nameParam      = transport.Text{Name: "name"}

	forceStatusParam = transport.Flag{Name: "forceStatus"}
	withNamesParam   = transport.Flag{Name: "withNames"}
)

// The query parameters of the history.
var (
	subjectParam = transport.Text{Name: "subject"}
	actorParam   = transport.Text{Name: "actor"}
	actionParam  = transport.Text{Name: "action"}
	beforeParam  = transport.Text{Name: "before"}
	orderParam   = transport.Text{Name: "order"}
	waitParam    = transport.Text{Name: "wait"}
	messageParam = transport.Text{Name: "message"}
	dryRunParam  = transport.Flag{Name: "dryRun"}
	blockParam   = transport.Flag{Name: "block"}

	inheritedParam  = transport.Flag{Name: "inherited"}
	undoStatusParam = transport.Flag{Name: "undoStatus"}
)

// The query parameters of the search.
var (
	queryParam        = transport.Text{Name: "query"}
	byParam           = transport.Texts{Name: "by"}
	exactParam        = transport.Flag{Name: "exact"}
	allVersionsParam  = transport.Flag{Name: "allVersions"}
	afterVersionParam = transport.Text{Name: "afterVersion"}
)

// The query parameters of single sign-on. All but afresh are named as a provider names them.
var (
	issuerParam = transport.Text{Name: "iss"}
	stateParam  = transport.Text{Name: "state"}
	codeParam   = transport.Text{Name: "code"}
	errorParam  = transport.Text{Name: "error"}
	afreshParam = transport.Flag{Name: "afresh"}
)

var (
	// afterParam is the cursor of a list: a revision or a time in the history, and a subject in a search.
	afterParam = transport.Text{Name: "after"}
	// fieldParam is the path of a field, such as "customer.email".
	fieldParam = transport.Text{Name: "field"}
	// runParam identifies one run of a migration.
	runParam = transport.Text{Name: "run"}
)
