package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Latest stands for the number of a subject's latest version.
const Latest = "latest"

// Visibility says which subjects and versions a read sees. The zero value is those
// that are live now.
type Visibility struct {
	// Deleted includes the soft-deleted ones.
	Deleted bool
	// AsOf is a revision or an RFC 3339 time to read at. Other registries ignore it.
	AsOf string
}

func (v Visibility) query() query {
	return query{"deleted": ifTrue(v.Deleted), "asOf": v.AsOf}
}

// Subjects lists the subjects whose names start with a prefix.
func (c *Client) Subjects(ctx context.Context, prefix string, visible Visibility) ([]string, error) {
	params := visible.query()
	params["subjectPrefix"] = prefix
	return Get[[]string](ctx, c, "/subjects"+params.encode())
}

// Versions lists the numbers of a subject's versions.
func (c *Client) Versions(ctx context.Context, subject string, visible Visibility) ([]int32, error) {
	return Get[[]int32](ctx, c, Path("subjects", subject, "versions")+visible.query().encode())
}

// Version reads one version of a subject, given as a number or as [Latest].
func (c *Client) Version(ctx context.Context, subject, version string, visible Visibility) (api.Schema, error) {
	return Get[api.Schema](ctx, c, Path("subjects", subject, "versions", version)+visible.query().encode())
}

// SchemaByID reads a schema by its id. The subject, if any, selects the context
// that the id belongs to.
func (c *Client) SchemaByID(ctx context.Context, id int32, subject string) (api.Schema, error) {
	params := query{"subject": subject}
	return Get[api.Schema](ctx, c, Path("schemas", "ids", fmt.Sprint(id))+params.encode())
}

// SchemaByGUID reads a schema by its GUID, which is the same in every context.
func (c *Client) SchemaByGUID(ctx context.Context, guid string) (api.Schema, error) {
	return Get[api.Schema](ctx, c, Path("schemas", "guids", guid))
}

// SchemaByUUID reads the version that has a UUID of AWS Glue's. A registry without that route has none.
func (c *Client) SchemaByUUID(ctx context.Context, uuid string) (api.Schema, error) {
	found, err := Get[api.Schema](ctx, c, extPath("glue", "versions", uuid))
	if NotFound(err) && !errors.Is(err, errcode.SchemaNotFound) {
		return found, errcode.SchemaNotFound.Errorf("%s does not know Glue's UUIDs. Use a registry that does.", c.base)
	}
	return found, err
}

// Register adds a schema to a subject, unless the subject has it already. Older
// registries answer with the id alone.
func (c *Client) Register(ctx context.Context, subject string, request api.SchemaRequest, normalize bool) (api.Schema, error) {
	params := query{"normalize": ifTrue(normalize)}
	return Send[api.Schema](ctx, c, http.MethodPost, Path("subjects", subject, "versions")+params.encode(), request)
}

// Force is [Client.Register] as a deliberate break. Only our registry keeps the reason.
func (c *Client) Force(ctx context.Context, subject string, request api.SchemaRequest, normalize bool, reason string) (api.Schema, error) {
	params := query{"normalize": ifTrue(normalize), "force": "true", "message": reason}
	return Send[api.Schema](ctx, c, http.MethodPost, Path("subjects", subject, "versions")+params.encode(), request)
}

// LookUp finds the version of a subject that has the given content.
func (c *Client) LookUp(ctx context.Context, subject string, content model.Content, normalize bool) (api.Schema, error) {
	params := query{"normalize": strconv.FormatBool(normalize)}
	return Send[api.Schema](ctx, c, http.MethodPost, Path("subjects", subject)+params.encode(), content)
}

// DeleteVersion soft-deletes a version, or permanently deletes one that is soft-deleted.
func (c *Client) DeleteVersion(ctx context.Context, subject string, version int32, permanent bool) error {
	params := query{"permanent": ifTrue(permanent)}
	return c.remove(ctx, Path("subjects", subject, "versions", fmt.Sprint(version))+params.encode())
}

// DeleteSubject soft-deletes a subject, or permanently deletes one that is soft-deleted.
func (c *Client) DeleteSubject(ctx context.Context, subject string, permanent bool) error {
	params := query{"permanent": ifTrue(permanent)}
	return c.remove(ctx, Path("subjects", subject)+params.encode())
}
