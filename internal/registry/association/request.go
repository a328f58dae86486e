package association

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Request creates or updates the associations of one resource.
type Request struct {
	model.Resource
	Items []Item
}

// Item asks for one association. Empty and nil mean unstated.
type Item struct {
	Subject *string
	// Part is "key" or "value".
	Part      string
	Lifecycle model.Lifecycle
	Frozen    *bool
	// Schema is registered under the subject in the same write.
	Schema *registry.Request
	// Operation and Cascade are for batches.
	Operation Operation
	Cascade   bool
}

// Operation is what an item of a batch does.
type Operation string

// The operations.
const (
	OpCreate Operation = "CREATE"
	OpUpsert Operation = "UPSERT"
	OpDelete Operation = "DELETE"
)

// UnmarshalText takes only the known names.
func (o *Operation) UnmarshalText(text []byte) error {
	return model.SetEnum(o, text, OpCreate, OpUpsert, OpDelete)
}
