package glue

import (
	"errors"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/auth"
)

// exception is the body of an error. SDKs make an exception of that type from it.
type exception struct {
	Type    string `json:"__type"`
	Message string
}

func encodeError(err error, envelope errcode.Error) (status int, body []byte) {
	// The advice names routes and parameters of Confluent's API.
	message, _ := api.CutAdvice(envelope.Message)
	body, _ = api.Marshal(exception{Type: exceptionType(err, envelope.Code), Message: message})
	// Glue answers every fault of the client with 400, and SDKs try again after any 5xx.
	if status := envelope.Code.Status(); status >= http.StatusInternalServerError {
		return status, body
	}
	return http.StatusBadRequest, body
}

func exceptionType(err error, code errcode.Code) string {
	switch {
	case errors.Is(err, auth.ErrUnsigned):
		return "MissingAuthenticationTokenException"
	case code == errcode.Unauthenticated:
		return "InvalidSignatureException" // After this one, SDKs correct their clocks by the answer's Date.
	case code == errcode.Forbidden:
		return "AccessDeniedException"
	case code == errcode.NoRoute, code == errcode.MethodNotAllowed:
		return "UnknownOperationException"
	case code.Status() == http.StatusNotFound:
		return "EntityNotFoundException"
	case code == errcode.AlreadyExists:
		return "AlreadyExistsException"
	case code == errcode.TooManyItems:
		return "ResourceNumberLimitExceededException"
	case code == errcode.TooManyRequests:
		return "ThrottlingException"
	case code == errcode.RequestTimeout:
		return "OperationTimeoutException"
	case code.Status() >= http.StatusInternalServerError:
		return "InternalServiceException"
	default:
		return "InvalidInputException"
	}
}
