package glue

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

type listedVersion struct {
	SchemaArn       string
	SchemaVersionId string
	VersionNumber   int32
	Status          glue.Status
	CreatedTime     string
}

func presentVersion(version glue.Version) listedVersion {
	return listedVersion{
		SchemaArn:       schemaARN(version.Subject),
		SchemaVersionId: version.UUID.String(),
		VersionNumber:   version.Number,
		Status:          version.Status,
		CreatedTime:     timestamp(version.Created),
	}
}

type getVersionAnswer struct {
	listedVersion
	DataFormat       string
	SchemaDefinition string
}

func getSchemaVersion(r *transport.Request, v *registry.View, request versionID) (getVersionAnswer, error) {
	version, err := request.find(v)
	if err != nil {
		return getVersionAnswer{}, err
	}
	stored, isStored := version.Stored()
	switch {
	case !isStored:
		warn(r, glue.Reasons(v, version))
	case request.SchemaVersionId != "":
		r.Uses(usage.ConsumedByID(v, stored, stored.Subject))
	default:
		r.Uses(usage.Fetched(stored))
	}
	definition, err := glue.Load(v, version)
	return getVersionAnswer{listedVersion: presentVersion(version), DataFormat: definition.Format, SchemaDefinition: definition.Text}, err
}

type listVersionsRequest struct {
	SchemaId schemaID
	pageRequest
}

type listVersionsAnswer struct {
	Schemas   []listedVersion
	NextToken string `json:",omitempty"`
}

func listSchemaVersions(_ *transport.Request, v *registry.View, request listVersionsRequest) (answer listVersionsAnswer, err error) {
	subject, subjectErr := request.SchemaId.resolve(v)
	page, pageErr := request.page()
	if err := cmp.Or(subjectErr, pageErr); err != nil {
		return answer, err
	}
	below := int64(math.MaxInt64)
	if page.after != "" {
		below, err = strconv.ParseInt(page.after, 10, 64)
		if err != nil {
			return answer, errBadToken()
		}
	}
	versions, err := glue.Versions(v, subject, below, page.limit())
	versions, answer.NextToken = cut(page, versions, func(last glue.Version) string { return fmt.Sprint(last.Number) })
	for _, version := range versions {
		answer.Schemas = append(answer.Schemas, presentVersion(version))
	}
	return answer, err
}

type deleteVersionsRequest struct {
	SchemaId schemaID
	Versions string
}

type errorDetails struct{ ErrorCode, ErrorMessage string }

type versionError struct {
	VersionNumber int32
	ErrorDetails  errorDetails
}

type deleteVersionsAnswer struct{ SchemaVersionErrors []versionError }

func deleteSchemaVersions(r *transport.Request, request deleteVersionsRequest) (answer deleteVersionsAnswer, err error) {
	subject, subjectErr := request.SchemaId.subject()
	from, to, rangeErr := parseRange(request.Versions)
	if err := cmp.Or(subjectErr, rangeErr); err != nil {
		return answer, err
	}
	missing, err := write(r, deleteAction, subject, func(tx *registry.Tx, subject registry.Subject) ([]int32, error) {
		return glue.DeleteVersions(tx, subject, from, to)
	})
	details := errorDetails{ErrorCode: "EntityNotFoundException", ErrorMessage: "Schema version is not found."}
	for _, number := range missing {
		answer.SchemaVersionErrors = append(answer.SchemaVersionErrors, versionError{VersionNumber: number, ErrorDetails: details})
	}
	return answer, err
}

// parseRange reads "5" or "5-8".
func parseRange(text string) (from, to int32, err error) {
	low, high, isRange := strings.Cut(text, "-")
	if !isRange {
		high = low
	}
	first, lowErr := strconv.ParseUint(low, 10, 31)
	last, highErr := strconv.ParseUint(high, 10, 31)
	if lowErr != nil || highErr != nil {
		return 0, 0, invalid("Versions is %.80q. Give a number such as 5, or a range such as 5-8.", text)
	}
	return int32(first), int32(last), nil
}

// getSchemaVersionsDiff is there to say what takes its place.
func getSchemaVersionsDiff(*transport.Request, schemaRequest) (struct{}, error) {
	return struct{}{}, invalid("This registry gives no SYNTAX_DIFF. Compare two versions with `registry diff`.")
}
