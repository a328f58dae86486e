// Package glue serves the schema registry's part of the AWS Glue API, in the protocol that AWS
// calls JSON 1.1: every request is a POST to /, and a header names its operation.
//
// The types have the names of the members in AWS's model of the API, so they need no JSON tags
// but to leave a member out. The rules are in internal/registry/glue.
package glue

import (
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// API holds what the operations need beside the registry.
type API struct {
	// Refusals is told of each refused registration.
	Refusals *history.Refusals
}

// Site is the table of the operations, with how they are found, signed and refused.
func (a *API) Site() transport.Site {
	routes := []transport.Route{
		operation("CreateRegistry", transport.PlainBody(createRegistry)),
		operation("GetRegistry", transport.ReadsBody(getRegistry)),
		operation("ListRegistries", transport.ReadsBody(listRegistries)),
		operation("UpdateRegistry", transport.PlainBody(updateRegistry)),
		operation("DeleteRegistry", transport.PlainBody(deleteRegistry)),

		operation("CreateSchema", transport.PlainBody(a.createSchema)),
		operation("GetSchema", transport.ReadsBody(getSchema)),
		operation("ListSchemas", transport.ReadsBody(listSchemas)).Bulky(),
		operation("UpdateSchema", transport.PlainBody(updateSchema)),
		operation("DeleteSchema", transport.PlainBody(deleteSchema)),

		operation("RegisterSchemaVersion", transport.PlainBody(a.registerSchemaVersion)).Cached(),
		operation("GetSchemaByDefinition", transport.ReadsBody(getSchemaByDefinition)).Cached(),
		operation("GetSchemaVersion", transport.ReadsBody(getSchemaVersion)).Bulky().Cached(),
		operation("ListSchemaVersions", transport.ReadsBody(listSchemaVersions)),
		operation("DeleteSchemaVersions", transport.PlainBody(deleteSchemaVersions)),
		operation("CheckSchemaVersionValidity", transport.ReadsBody(checkSchemaVersionValidity)),
		operation("GetSchemaVersionsDiff", transport.PlainBody(getSchemaVersionsDiff)),

		operation("PutSchemaVersionMetadata", transport.PlainBody(putSchemaVersionMetadata)),
		operation("RemoveSchemaVersionMetadata", transport.PlainBody(removeSchemaVersionMetadata)),
		operation("QuerySchemaVersionMetadata", transport.ReadsBody(querySchemaVersionMetadata)),

		operation("GetTags", transport.ReadsBody(getTags)),
		operation("TagResource", transport.PlainBody(tagResource)),
		operation("UntagResource", transport.PlainBody(untagResource)),
	}
	return transport.Site{
		Routes:          routes,
		MediaTypes:      []string{"application/x-amz-json-1.1", "application/x-amz-json-1.0", "application/json"},
		RouteHeader:     "X-Amz-Target",
		SignedFor:       "glue",
		RequestIDHeader: "X-Amzn-Requestid",
		EncodeError:     encodeError,
	}
}

func operation(name string, handler transport.Handler) transport.Route {
	return transport.Post("AWSGlue."+name, name, handler)
}

// The actions under which the history lists the writes.
const (
	registerAction = "register"
	deleteAction   = "delete"
	updateAction   = "glue"
)

// write makes one change to a registry's scope or to a schema. A schema's alias is followed,
// and fn is given the subject that the request ends at.
func write[A any](
	r *transport.Request, action string, scope registry.Subject, fn func(*registry.Tx, registry.Subject) (A, error),
) (A, error) {
	return transport.WriteTo(r, scope, action, func(tx *registry.Tx) (A, error) { return fn(tx, tx.Resolve(string(scope))) })
}

func invalid(format string, args ...any) error { return errcode.Unprocessable.Errorf(format, args...) }
