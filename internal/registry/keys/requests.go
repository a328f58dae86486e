package keys

import "github.com/schemaregistry/schema-registry/internal/model"

// KEKPatch is an update of a KEK.
type KEKPatch struct {
	KMSProps model.Patch[model.Properties] `json:"kmsProps,omitzero"`
	Doc      model.Patch[string]           `json:"doc,omitzero"`
	Shared   model.Patch[bool]             `json:"shared,omitzero"`
}

// NewDEK is a DEK to create in a [Series].
type NewDEK struct {
	// Version is 1 if it is nil.
	Version  *int32
	Material string
	Deleted  bool
}
