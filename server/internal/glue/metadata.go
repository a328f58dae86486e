package glue

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

type metadataPair struct{ MetadataKey, MetadataValue string }

type metadataRequest struct {
	versionID
	MetadataKeyValue metadataPair
}

type metadataAnswer struct {
	schemaNames
	metadataPair
	SchemaVersionId string
	VersionNumber   int32
	LatestVersion   bool
}

func putSchemaVersionMetadata(r *transport.Request, request metadataRequest) (metadataAnswer, error) {
	return editMetadata(r, request, glue.PutMetadata)
}

func removeSchemaVersionMetadata(r *transport.Request, request metadataRequest) (metadataAnswer, error) {
	return editMetadata(r, request, glue.RemoveMetadata)
}

func editMetadata(
	r *transport.Request, request metadataRequest, edit func(*registry.Tx, glue.Version, glue.Pair) error,
) (metadataAnswer, error) {
	return transport.Write(r, updateAction, func(tx *registry.Tx) (metadataAnswer, error) {
		version, err := request.find(tx.View)
		if err != nil {
			return metadataAnswer{}, err
		}
		pair := request.MetadataKeyValue
		answer := metadataAnswer{
			schemaNames:     namesOf(version.Subject),
			metadataPair:    pair,
			SchemaVersionId: version.UUID.String(),
			VersionNumber:   version.Number,
			LatestVersion:   request.SchemaVersionNumber.LatestVersion,
		}
		return answer, edit(tx, version, glue.Pair{Key: pair.MetadataKey, Value: pair.MetadataValue})
	})
}

type queryMetadataRequest struct {
	versionID
	MetadataList []metadataPair
	pageRequest
}

// selects reports whether a pair is asked for. An empty key or value in the list stands for any.
func (q queryMetadataRequest) selects(pair glue.Pair) bool {
	return len(q.MetadataList) == 0 || slices.ContainsFunc(q.MetadataList, func(wanted metadataPair) bool {
		return cmp.Or(wanted.MetadataKey, pair.Key) == pair.Key && cmp.Or(wanted.MetadataValue, pair.Value) == pair.Value
	})
}

type metadataValue struct{ MetadataValue, CreatedTime string }

// metadataInfo has the newest value of a key, and then the others.
type metadataInfo struct {
	metadataValue
	OtherMetadataValueList []metadataValue `json:",omitempty"`
}

// with adds a value. The texts of times sort as the times do.
func (info metadataInfo) with(value metadataValue) metadataInfo {
	if value.CreatedTime > info.CreatedTime {
		info.metadataValue, value = value, info.metadataValue
	}
	if value != (metadataValue{}) {
		info.OtherMetadataValueList = append(info.OtherMetadataValueList, value)
	}
	return info
}

type queryMetadataAnswer struct {
	MetadataInfoMap map[string]metadataInfo
	SchemaVersionId string
	NextToken       string `json:",omitempty"`
}

func querySchemaVersionMetadata(_ *transport.Request, v *registry.View, request queryMetadataRequest) (queryMetadataAnswer, error) {
	version, versionErr := request.find(v)
	page, pageErr := request.page()
	if err := cmp.Or(pageErr, versionErr); err != nil {
		return queryMetadataAnswer{}, err
	}
	infos := map[string]metadataInfo{}
	for _, item := range glue.Metadata(v, version) {
		if item.Key > page.after && request.selects(item.Pair) {
			infos[item.Key] = infos[item.Key].with(metadataValue{MetadataValue: item.Value, CreatedTime: timestamp(item.Created)})
		}
	}
	keys, nextToken := cut(page, slices.Sorted(maps.Keys(infos)), func(key string) string { return key })
	maps.DeleteFunc(infos, func(key string, _ metadataInfo) bool { return !slices.Contains(keys, key) })
	return queryMetadataAnswer{MetadataInfoMap: infos, SchemaVersionId: version.UUID.String(), NextToken: nextToken}, nil
}
