package glue

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

type getTagsRequest struct{ ResourceArn string }

type getTagsAnswer struct{ Tags map[string]string }

func getTags(_ *transport.Request, v *registry.View, request getTagsRequest) (getTagsAnswer, error) {
	scope, err := parseARN(request.ResourceArn)
	if err != nil {
		return getTagsAnswer{}, err
	}
	tags, err := glue.Tags(v, v.Resolve(string(scope)))
	return getTagsAnswer{Tags: tags}, err
}

type tagRequest struct {
	ResourceArn string
	TagsToAdd   map[string]string
}

func tagResource(r *transport.Request, request tagRequest) (struct{}, error) {
	return retag(r, request.ResourceArn, request.TagsToAdd, nil)
}

type untagRequest struct {
	ResourceArn  string
	TagsToRemove []string
}

func untagResource(r *transport.Request, request untagRequest) (struct{}, error) {
	return retag(r, request.ResourceArn, nil, request.TagsToRemove)
}

func retag(r *transport.Request, arn string, add map[string]string, remove []string) (struct{}, error) {
	scope, err := parseARN(arn)
	if err != nil {
		return struct{}{}, err
	}
	return write(r, updateAction, scope, func(tx *registry.Tx, scope registry.Subject) (struct{}, error) {
		return struct{}{}, glue.Retag(tx, scope, add, remove)
	})
}
