package migrate

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

const (
	migrationPath = "/ext/v1/migration"
	keksPath      = "/dek-registry/v1/keks"

	// readAttempts is how often a read is tried while the server answers with a 5xx.
	readAttempts = 3
	// readPause is the wait after the first attempt. It grows with each further one.
	readPause = 250 * time.Millisecond
)

var contextSuffix = regexp.MustCompile(`/contexts/[^/]+$`)

// migrationStatus reports whether a registry is native, and if so returns its status.
func migrationStatus(ctx context.Context, c *client.Client) (status mirror.Status, native bool, err error) {
	if contextSuffix.MatchString(c.URL()) {
		return status, false, fmt.Errorf("%s names a context, but a migration copies all of them; leave /contexts/... out", c.URL())
	}
	status, err = get[mirror.Status](ctx, c, migrationPath)
	// A gateway may forbid a path that it does not know. A native registry lets any user in.
	if isAbsent(err) || isForbidden(err) {
		return status, false, nil
	}
	// Some servers answer every path with JSON, but only a native one has "items".
	native = err == nil && status.Items != nil
	return status, native, err
}

// get is the only request that a source is ever sent. It retries after a server error,
// and the client waits out a 429. It asks for a fresh answer, because a list from a stale
// node may be short, and would look like a complete copy or like deletes.
func get[A any](ctx context.Context, c *client.Client, path string) (answer A, err error) {
	for attempt := 1; ; attempt++ {
		answer, err = client.Get[A](ctx, c.Fresh(), path)
		serverFailed := httpStatus(err) >= http.StatusInternalServerError && !isAbsent(err)
		if !serverFailed || attempt == readAttempts {
			break
		}
		if err := pause(ctx, readPause*time.Duration(attempt)); err != nil {
			return answer, err
		}
	}
	if errcode.Of(err) != 0 {
		err = fmt.Errorf("GET %.300s: %w", path, err)
	}
	return answer, err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// httpStatus is the status with which a server refused a request, or 0 for any other error.
func httpStatus(err error) int { return errcode.Of(err).Status() }

func isForbidden(err error) bool { return httpStatus(err) == http.StatusForbidden }

// isAbsent reports whether an error means that there is no such route or resource.
func isAbsent(err error) bool {
	switch httpStatus(err) {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return true
	default:
		return false
	}
}

// optional turns an error for an absent route or resource into found being false.
// Being forbidden stays an error, since there may be something to copy.
func optional[A any](answer A, failure error) (_ A, found bool, err error) {
	if isAbsent(failure) {
		return answer, false, nil
	}
	return answer, failure == nil, failure
}
