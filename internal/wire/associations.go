package wire

import (
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Lifecycle says whether an association owns its subject.
type Lifecycle string

// The lifecycles.
const (
	Strong Lifecycle = "STRONG"
	Weak   Lifecycle = "WEAK"
)

// UnmarshalText takes only the known names.
func (l *Lifecycle) UnmarshalText(text []byte) error {
	return model.SetEnum(l, text, Strong, Weak)
}

// Resource is what a subject is associated with: a topic.
type Resource struct {
	Name      string `json:"resourceName,omitempty"`
	Namespace string `json:"resourceNamespace,omitempty"`
	ID        string `json:"resourceId,omitempty"`
	Type      string `json:"resourceType,omitempty"`
}

// Tie is an association apart from its resource.
type Tie struct {
	Subject string `json:"subject"`
	// Part is "key" or "value".
	Part      string    `json:"associationType"`
	Lifecycle Lifecycle `json:"lifecycle"`
	Frozen    bool      `json:"frozen"`
}

// Association ties a topic's keys or values to a subject.
type Association struct {
	Tie
	Resource
	GUID    string `json:"guid"`
	Created int64  `json:"createTs"`
	Updated int64  `json:"updateTs"`
}

// AssociationRequest creates or updates the associations of one resource.
type AssociationRequest struct {
	Resource
	Items []AssociationItem `json:"associations"`
}

// AssociationItem asks for one association. Empty and nil mean unstated.
type AssociationItem struct {
	Subject   *string        `json:"subject,omitzero"`
	Part      string         `json:"associationType,omitempty"`
	Lifecycle Lifecycle      `json:"lifecycle,omitempty"`
	Frozen    *bool          `json:"frozen,omitzero"`
	Schema    *SchemaRequest `json:"schema,omitzero"`
	Normalize bool           `json:"normalize,omitzero"`
	// Operation and Cascade are for batches.
	Operation Mutation `json:"opType,omitempty"`
	Cascade   bool     `json:"cascadeLifecycle,omitzero"`
}

// Mutation is what an item of a batch does.
type Mutation string

// The mutations.
const (
	CreateAssociation Mutation = "CREATE"
	UpsertAssociation Mutation = "UPSERT"
	DeleteAssociation Mutation = "DELETE"
)

// UnmarshalText takes only the known names.
func (m *Mutation) UnmarshalText(text []byte) error {
	return model.SetEnum(m, text, CreateAssociation, UpsertAssociation, DeleteAssociation)
}

// AssociationResult lists associations of one resource.
type AssociationResult struct {
	Resource
	Ties []TieWithSchema `json:"associations,omitempty"`
}

// TieWithSchema is an association in a result.
type TieWithSchema struct {
	Tie
	Schema *Schema `json:"schema,omitzero"`
}

// AssociationQuery is one request of a batch of reads.
type AssociationQuery struct {
	Resource
	Parts     []string  `json:"associationTypes,omitempty"`
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`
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
