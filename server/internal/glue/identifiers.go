package glue

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
)

// arnPrefix starts the ARNs in answers. A registry has no region or account, so a request may name any.
const arnPrefix = "arn:aws:glue:us-east-1:000000000000:"

func registryARN(subject registry.Subject) string {
	return arnPrefix + "registry/" + glue.RegistryName(subject)
}

func schemaARN(subject registry.Subject) string {
	return arnPrefix + "schema/" + glue.RegistryName(subject) + "/" + subject.Name()
}

// parseARN gives the scope of a registry's ARN, or the subject of a schema's.
func parseARN(arn string) (registry.Subject, error) {
	// The parts are "arn", the partition, the service, the region, the account and the resource.
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) == 6 && parts[0] == "arn" && parts[2] == "glue" {
		switch resource := strings.SplitN(parts[5], "/", 3); {
		case len(resource) == 2 && resource[0] == "registry":
			return glue.Scope(resource[1])
		case len(resource) == 3 && resource[0] == "schema":
			return glue.Subject(resource[1], resource[2])
		}
	}
	return "", invalid("%.600q is not the ARN of a registry or a schema. Write it like %sschema/REGISTRY/SCHEMA.", arn, arnPrefix)
}

// registryID names a registry, by default the default one.
type registryID struct{ RegistryName, RegistryArn string }

func (id registryID) scope() (registry.Subject, error) {
	if id.RegistryArn == "" {
		return glue.Scope(cmp.Or(id.RegistryName, glue.DefaultRegistry))
	}
	scope, err := parseARN(id.RegistryArn)
	if err == nil && (id.RegistryName != "" || scope.Name() != "") {
		return "", invalid("The RegistryId needs either a RegistryName or the ARN of a registry, and not both.")
	}
	return scope, err
}

// namedScope is [registryID.scope] for a request that must not fall back on the default registry.
func (id registryID) namedScope() (registry.Subject, error) {
	if id == (registryID{}) {
		return "", invalid("The request names no registry. Give a RegistryId with a RegistryName.")
	}
	return id.scope()
}

// schemaID names a schema.
type schemaID struct{ SchemaArn, SchemaName, RegistryName string }

// subject does not follow an alias.
func (id schemaID) subject() (registry.Subject, error) {
	if id.SchemaArn == "" && id.SchemaName != "" {
		return glue.Subject(cmp.Or(id.RegistryName, glue.DefaultRegistry), id.SchemaName)
	}
	misnamed := invalid("The SchemaId needs either a SchemaName with its RegistryName or the ARN of a schema, and not both.")
	if id.SchemaArn == "" || id.SchemaName != "" || id.RegistryName != "" {
		return "", misnamed
	}
	subject, err := parseARN(id.SchemaArn)
	if err == nil && subject.Name() == "" {
		return "", misnamed
	}
	return subject, err
}

// resolve is the subject with its alias followed.
func (id schemaID) resolve(v *registry.View) (registry.Subject, error) {
	subject, err := id.subject()
	return v.Resolve(string(subject)), err
}

// schemaNames are the members by which answers name a schema.
type schemaNames struct{ SchemaArn, SchemaName, RegistryName string }

func namesOf(subject registry.Subject) schemaNames {
	return schemaNames{SchemaArn: schemaARN(subject), SchemaName: subject.Name(), RegistryName: glue.RegistryName(subject)}
}

// versionNumber picks a version of a schema.
type versionNumber struct {
	LatestVersion bool
	VersionNumber int32
}

// number is a positive number or [registry.Latest].
func (n versionNumber) number() (int32, error) {
	switch {
	case n.LatestVersion && n.VersionNumber == 0:
		return registry.Latest, nil
	case !n.LatestVersion && n.VersionNumber > 0:
		return n.VersionNumber, nil
	default:
		return 0, invalid("The SchemaVersionNumber needs either a VersionNumber from 1 up or LatestVersion, and not both.")
	}
}

// versionID is the members by which requests name a version.
type versionID struct {
	SchemaVersionId     string
	SchemaId            schemaID
	SchemaVersionNumber versionNumber
}

// uuidLength is that of the only spelling that Glue takes.
const uuidLength = 36

func (id versionID) find(v *registry.View) (glue.Version, error) {
	if id.SchemaVersionId == "" {
		subject, subjectErr := id.SchemaId.resolve(v)
		number, numberErr := id.SchemaVersionNumber.number()
		if err := cmp.Or(subjectErr, numberErr); err != nil {
			return glue.Version{}, err
		}
		return glue.ByNumber(v, subject, number)
	}
	if id != (versionID{SchemaVersionId: id.SchemaVersionId}) {
		return glue.Version{}, invalid("A SchemaVersionId names a version by itself. Leave out the SchemaId and the SchemaVersionNumber.")
	}
	parsed, err := uuid.Parse(id.SchemaVersionId)
	if err != nil || len(id.SchemaVersionId) != uuidLength {
		return glue.Version{}, invalid("%.80q is not a SchemaVersionId. Give a UUID with its dashes.", id.SchemaVersionId)
	}
	return glue.ByUUID(v, parsed)
}

// timestamp is a time as Glue writes it, or empty for the zero time.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
