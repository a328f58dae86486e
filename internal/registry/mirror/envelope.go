package mirror

import (
	"reflect"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
)

// Envelope is the JSON form of a [registry.Item]: an object with exactly one member,
// which is named after the item's kind. Code works with the item itself, and uses
// [Wrap] and [Envelope.Open] at the edges.
type Envelope struct {
	Context     *registry.ContextItem      `json:"context,omitzero"`
	Version     *registry.VersionItem      `json:"version,omitzero"`
	Config      *registry.ConfigItem       `json:"config,omitzero"`
	Mode        *registry.ModeItem         `json:"mode,omitzero"`
	Association *association.MigrationItem `json:"association,omitzero"`
	KEK         *keys.KEKItem              `json:"kek,omitzero"`
	DEK         *keys.DEKItem              `json:"dek,omitzero"`

	Glue         *glue.EntryItem      `json:"glue,omitzero"`
	GlueVersion  *glue.DefinitionItem `json:"glueVersion,omitzero"`
	GlueFailure  *glue.FailureItem    `json:"glueFailure,omitzero"`
	GlueMetadata *glue.MetadataItem   `json:"glueMetadata,omitzero"`
	GlueUUID     *glue.ClaimItem      `json:"glueUUID,omitzero"`
}

// Wrap puts an item into the member of its type. It returns nil for a nil item.
func Wrap(item registry.Item) *Envelope {
	if item == nil {
		return nil
	}
	envelope := new(Envelope)
	for field, member := range reflect.ValueOf(envelope).Elem().Fields() {
		if field.Type == reflect.TypeOf(item) {
			member.Set(reflect.ValueOf(item))
		}
	}
	return envelope
}

// Open returns the envelope's item, after [Canonicalize].
func (e Envelope) Open() (registry.Item, error) {
	var items []registry.Item
	for _, member := range reflect.ValueOf(e).Fields() {
		if !member.IsNil() {
			items = append(items, member.Interface().(registry.Item))
		}
	}
	if len(items) != 1 {
		return nil, errcode.Unprocessable.Errorf("An item has %d members. Give it one, such as a version or a config.", len(items))
	}
	return items[0], Canonicalize(items[0])
}

// maxKeyBytes keeps an item's key, and the index keys made from it, short enough to store.
const maxKeyBytes = 5 << 10

// Canonicalize validates an item that came from outside, and rewrites it in place as this
// registry would store it.
func Canonicalize(item registry.Item) error {
	err := item.Canonicalize()
	switch {
	case len(item.Key()) > maxKeyBytes || len(item.Owner()) > maxKeyBytes:
		return cannotStore(item, "its name is too long")
	case err != nil:
		return cannotStore(item, strings.TrimSuffix(err.Error(), "."))
	default:
		return nil
	}
}

func cannotStore(item registry.Item, reason string) error {
	return errcode.Unprocessable.Errorf("Cannot store %s: %s.", item.Describe(), reason)
}
