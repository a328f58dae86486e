package api

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
)

// Association is a [model.Association] in an answer. The two convert to each
// other, so a change to one alone does not compile.
type Association struct {
	model.Tie
	model.Resource
	GUID    string `json:"guid"`
	Created int64  `json:"createTs"`
	Updated int64  `json:"updateTs"`
}

// AssociationRequest creates or updates the associations of one resource.
type AssociationRequest struct {
	model.Resource
	Items []AssociationItem `json:"associations"`
}

// AssociationItem asks for one association. Empty and nil mean unstated.
type AssociationItem struct {
	Subject   *string         `json:"subject,omitzero"`
	Part      string          `json:"associationType,omitempty"`
	Lifecycle model.Lifecycle `json:"lifecycle,omitempty"`
	Frozen    *bool           `json:"frozen,omitzero"`
	Schema    *SchemaRequest  `json:"schema,omitzero"`
	Normalize bool            `json:"normalize,omitzero"`
	// Operation and Cascade are for batches.
	Operation association.Operation `json:"opType,omitempty"`
	Cascade   bool                  `json:"cascadeLifecycle,omitzero"`
}

// AssociationResult lists associations of one resource.
type AssociationResult struct {
	model.Resource
	Ties []TieWithSchema `json:"associations,omitempty"`
}

// TieWithSchema is an association in a result.
type TieWithSchema struct {
	model.Tie
	Schema *Schema `json:"schema,omitzero"`
}

// AssociationQuery is one request of a batch of reads.
type AssociationQuery struct {
	model.Resource
	Parts     []string        `json:"associationTypes,omitempty"`
	Lifecycle model.Lifecycle `json:"lifecycle,omitempty"`
}

// Batch is several requests, each of which succeeds or fails alone.
type Batch[R any] struct {
	Requests []R `json:"requests"`
}

// BatchResults answers a [Batch] in its order.
type BatchResults struct {
	Results []BatchResult `json:"results"`
}

// BatchResult has a result or an error.
type BatchResult struct {
	Result *AssociationResult `json:"result,omitzero"`
	Error  *errcode.Error     `json:"error,omitzero"`
}
