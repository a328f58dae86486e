package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
)

var errBadURL = errors.New("the PostgreSQL URL cannot be used; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"percent-encode any of @ / ? # % in its parts, and check its options and the files that they name")

// pgx takes an option of libpq that it lacks for a setting of the server, which then
// refuses the connection. These two tables list such options.
var (
	// needlessOptions are dropped. A node finds a dead connection by its own timeouts,
	// has only one primary to choose from, and uses neither GSSAPI nor compression.
	needlessOptions = []string{
		"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
		"load_balance_hosts", "gsslib", "gssdelegation", "sslcompression",
	}
	// unsupportedOptions decide where a connection goes or how safe it is, so they must not
	// be dropped, except with the listed values, which ask for what a node does anyway.
	unsupportedOptions = map[string][]string{
		"gssencmode":               {"disable", "prefer"},
		"requiressl":               {"0"},
		"ssl_min_protocol_version": {"TLSv1", "TLSv1.1", "TLSv1.2"},
		"ssl_max_protocol_version": {"TLSv1.3"},
		"hostaddr":                 nil,
		"requirepeer":              nil,
		"sslcrl":                   nil,
		"sslcrldir":                nil,
		"sslkeylogfile":            nil,
		"oauth_issuer":             nil,
		"oauth_client_id":          nil,
		"oauth_client_secret":      nil,
		"oauth_scope":              nil,
		"scram_client_key":         nil,
		"scram_server_key":         nil,
	}
)

// parseURL refuses a URL in which a piece of the password could be taken for a
// host or a database, since errors name those.
func parseURL(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url) // A secret often ends in a newline.
	scheme, rest, _ := strings.Cut(url, "://")
	isPostgres := scheme == "postgres" || scheme == "postgresql"
	login, address, hasLogin := strings.Cut(rest, "@")
	ambiguous := hasLogin && (strings.ContainsAny(login, "/?#") || strings.Contains(address, "@"))
	if !isPostgres || ambiguous {
		return nil, errBadURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	if err := removeLibpqOptions(config.ConnConfig.RuntimeParams); err != nil {
		return nil, err
	}
	return config, nil
}

// removeLibpqOptions leaves only the server's settings among the options that pgx did not know.
func removeLibpqOptions(options map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(unsupportedOptions)) {
		value := options[name]
		if value != "" && !slices.Contains(unsupportedOptions[name], value) {
			return fmt.Errorf("the option %s in the PostgreSQL URL asks for something that a node cannot do; "+
				"remove it, and protect the connection with sslmode=verify-full", name)
		}
		delete(options, name)
	}
	for _, name := range needlessOptions {
		delete(options, name)
	}
	options["application_name"] = cmp.Or(options["application_name"], options["fallback_application_name"], "schema-registry")
	delete(options, "fallback_application_name")
	return nil
}
