package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// noAnswer is a request that got no complete answer. The catalog may have carried it out.
type noAnswer struct{ message string }

func (e *noAnswer) Error() string { return e.message }

// refusal is an answer with a status of 300 or above.
type refusal struct {
	status int
	// exception is the catalog's name for the error, such as NoSuchTableException. It is empty
	// if something else has answered, such as a proxy.
	exception string
	message   string
}

func (e *refusal) Error() string { return e.message }

func (c *Catalog) readRefusal(doing string, status int, answer []byte) *refusal {
	var body struct {
		Error struct{ Type, Message string }
	}
	_ = json.Unmarshal(answer, &body) // Any other body says no more than its status.
	message := fmt.Sprintf("the catalog at %s answered %d %s while %s", c.http.URL(), status, http.StatusText(status), doing)
	if body.Error.Message != "" {
		message += " (" + phrase.Clip(body.Error.Message, 300) + ")"
	}
	switch status {
	case http.StatusUnauthorized:
		message += "; check REGISTRY_CATALOG_TOKEN, or --catalog-oauth-client-id and its secret"
	case http.StatusForbidden:
		message += "; grant the login that right in the catalog"
	}
	return &refusal{status: status, exception: body.Error.Type, message: message}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// isAbsent reports whether the catalog itself says that a table or its namespace does not exist.
// A NotFoundException is about something else, such as the table's metadata file.
func isAbsent(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == http.StatusNotFound && r.exception != "" && r.exception != "NotFoundException"
}

// isConflict reports whether another writer came first.
func isConflict(err error) bool { return statusOf(err) == http.StatusConflict }

// isUncertain reports whether a failed request may have been carried out all the same.
func isUncertain(err error) bool {
	_, lost := errors.AsType[*noAnswer](err)
	return lost || statusOf(err) >= http.StatusInternalServerError
}

// mayPass reports whether a failure may be gone by the next attempt.
func mayPass(err error) bool {
	return isUncertain(err) || isConflict(err) || statusOf(err) == http.StatusTooManyRequests
}
