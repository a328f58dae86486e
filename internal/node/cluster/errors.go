package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/schemaregistry/schema-registry/storage"
)

// errStandby counts as an outage. A standby may lag, so its head does not prove that a node is up to date.
var errStandby = errors.New("the URL leads to a standby, not to the primary")

// bouncerRefusal matches the messages with which PgBouncer turns down a login. It has
// one code, that of a protocol violation, for these and for outages alike.
var bouncerRefusal = regexp.MustCompile(`(?i)authentication failed|auth failed|no such (database|user)|login rejected|` +
	`unsupported startup parameter|SSL required|does not exist|permission denied|pg_hba\.conf`)

// classify wraps [storage.ErrLogDown] around an outage, but not around a refusal such
// as that of a wrong password.
func classify(err error) error {
	if err == nil || errors.Is(err, storage.ErrNewerFormat) {
		return err
	}
	// pgx gives a line to each address and TLS mode that it has tried.
	oneLine := strings.Join(strings.Fields(err.Error()), " ")
	answer, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case answered && isOutage(answer):
		return fmt.Errorf("%w (%w)", storage.ErrLogDown, answer)
	case answered:
		return fmt.Errorf("the database refuses: %w", answer)
	case isUntrusted(err):
		return fmt.Errorf("TLS to the database fails, so check sslmode, sslrootcert and the host's name (%s)", oneLine)
	default:
		return fmt.Errorf("%w (%s)", storage.ErrLogDown, oneLine)
	}
}

// isOutage reports whether an error from the server may pass without a change to the node's settings.
func isOutage(answer *pgconn.PgError) bool {
	const protocolViolation = "08P01"
	if answer.Code == protocolViolation {
		return !bouncerRefusal.MatchString(answer.Message)
	}
	class := answer.Code[:min(2, len(answer.Code))] // The first two characters of an SQLSTATE.
	switch class {
	case "08", "53", "57": // connection exception, insufficient resources, operator intervention
		return true
	default:
		return false
	}
}

// isUntrusted reports whether the server's TLS does not satisfy the URL.
func isUntrusted(err error) bool {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	// For sslmode=verify-ca, pgx checks the chain itself and returns the errors of package x509.
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, invalid := errors.AsType[x509.CertificateInvalidError](err)
	plainOnly := strings.Contains(err.Error(), "server refused TLS connection") // pgx has no value for it.
	return unverified || unknownAuthority || invalid || plainOnly
}
