package awsglue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// The types have the names of the members in AWS's model of the API.

// The largest pages that Glue allows.
const (
	listPage     = 100
	metadataPage = 50
)

// request has the members of all the operations that are sent.
type request struct {
	RegistryId      identifier `json:",omitzero"`
	SchemaId        identifier `json:",omitzero"`
	SchemaVersionId string     `json:",omitempty"`
	ResourceArn     string     `json:",omitempty"`
	MaxResults      int        `json:",omitzero"`
	NextToken       string     `json:",omitempty"`
}

type identifier struct {
	RegistryName string
	SchemaName   string `json:",omitempty"`
}

// Status is that of a registry, a schema or a version.
type Status string

// The statuses that matter to a reader. There is also PENDING.
const (
	Available Status = "AVAILABLE"
	Failure   Status = "FAILURE"
	Deleting  Status = "DELETING"
)

// Time is a time as Glue writes it.
type Time string

// Millis is the time in Unix milliseconds, or 0 if it is missing or not in RFC 3339.
func (t Time) Millis() int64 {
	parsed, err := time.Parse(time.RFC3339, string(t))
	if err != nil {
		return 0
	}
	return parsed.UnixMilli()
}

// Registry is a group of schemas.
type Registry struct {
	RegistryName, RegistryArn, Description string
	Status                                 Status
	CreatedTime, UpdatedTime               Time
}

// Schema is a schema's settings.
type Schema struct {
	SchemaName, SchemaArn, Description  string
	DataFormat, Compatibility           string
	SchemaCheckpoint, NextSchemaVersion int32
	SchemaStatus                        Status
	CreatedTime, UpdatedTime            Time
}

// Version is a schema version. In a list it lacks its definition.
type Version struct {
	SchemaVersionId, SchemaDefinition string
	VersionNumber                     int32
	Status                            Status
	CreatedTime                       Time
}

// Pair is one key and value of a version's metadata.
type Pair struct {
	MetadataKey, MetadataValue string
	CreatedTime                Time
}

// Registries lists the registries.
func (c *Client) Registries(ctx context.Context) ([]Registry, error) {
	type page struct {
		Registries []Registry
		NextToken  string
	}
	return list(ctx, c, "ListRegistries", request{MaxResults: listPage}, func(p page) ([]Registry, string) {
		return p.Registries, p.NextToken
	})
}

// Registry reads one registry.
func (c *Client) Registry(ctx context.Context, name string) (Registry, error) {
	return call[Registry](ctx, c, "GetRegistry", request{RegistryId: identifier{RegistryName: name}})
}

// schemasPage is a page of schemas or of versions, which Glue both calls Schemas.
type schemasPage[E any] struct {
	Schemas   []E
	NextToken string
}

func (p schemasPage[E]) split() ([]E, string) { return p.Schemas, p.NextToken }

// Schemas lists a registry's schemas, without their formats, compatibility and numbers.
func (c *Client) Schemas(ctx context.Context, registry string) ([]Schema, error) {
	input := request{RegistryId: identifier{RegistryName: registry}, MaxResults: listPage}
	return list(ctx, c, "ListSchemas", input, schemasPage[Schema].split)
}

// Schema reads one schema.
func (c *Client) Schema(ctx context.Context, registry, name string) (Schema, error) {
	return call[Schema](ctx, c, "GetSchema", request{SchemaId: identifier{RegistryName: registry, SchemaName: name}})
}

// Versions lists a schema's versions, in no particular order.
func (c *Client) Versions(ctx context.Context, registry, name string) ([]Version, error) {
	input := request{SchemaId: identifier{RegistryName: registry, SchemaName: name}, MaxResults: listPage}
	return list(ctx, c, "ListSchemaVersions", input, schemasPage[Version].split)
}

// Version reads the version with a UUID.
func (c *Client) Version(ctx context.Context, id string) (Version, error) {
	return call[Version](ctx, c, "GetSchemaVersion", request{SchemaVersionId: id})
}

// Metadata lists the metadata of the version with a UUID.
func (c *Client) Metadata(ctx context.Context, id string) ([]Pair, error) {
	type page struct {
		MetadataInfoMap map[string]struct {
			Pair
			OtherMetadataValueList []Pair
		}
		NextToken string
	}
	input := request{SchemaVersionId: id, MaxResults: metadataPage}
	return list(ctx, c, "QuerySchemaVersionMetadata", input, func(p page) (pairs []Pair, nextToken string) {
		for _, key := range slices.Sorted(maps.Keys(p.MetadataInfoMap)) {
			info := p.MetadataInfoMap[key]
			for _, pair := range append(info.OtherMetadataValueList, info.Pair) {
				pair.MetadataKey = key
				pairs = append(pairs, pair)
			}
		}
		return pairs, p.NextToken
	})
}

// Tags reads the tags of the registry or the schema with an ARN.
func (c *Client) Tags(ctx context.Context, arn string) (map[string]string, error) {
	answer, err := call[struct{ Tags map[string]string }](ctx, c, "GetTags", request{ResourceArn: arn})
	return answer.Tags, err
}

// list reads every page of a list. split gives a page's elements and the token of the next.
// Only a missing token ends the list, since a page in its middle may be empty.
func list[P, E any](ctx context.Context, c *Client, operation string, input request, split func(P) ([]E, string)) ([]E, error) {
	var all []E
	seen := map[string]bool{}
	for {
		page, err := call[P](ctx, c, operation, input)
		if err != nil {
			return nil, err
		}
		elements, token := split(page)
		all = append(all, elements...)
		if token == "" {
			return all, nil
		}
		if seen[token] {
			return nil, fmt.Errorf("the pages of %s go round in a circle; check that the endpoint is Glue's", operation)
		}
		seen[token] = true
		input.NextToken = token
	}
}
