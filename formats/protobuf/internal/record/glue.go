package record

import (
	"fmt"
	"sort"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// FromGlue reads the message index that AWS Glue's serializers put before a record, and gives
// Confluent's indexes for the same message. Glue's is one unsigned varint: the position of the
// message's full name among all those of the file, sorted.
func FromGlue(f *tree.File, payload []byte) (indexes, record []byte, err error) {
	position, length := protowire.ConsumeVarint(payload)
	if length < 0 {
		return nil, nil, &compat.DecodeError{Message: "the message index is cut short"}
	}
	all := appendNumbered(nil, f.Messages)
	if position >= uint64(len(all)) {
		return nil, nil, &compat.DecodeError{
			Message: fmt.Sprintf("the message index is %d, but the schema has %d messages", position, len(all)),
		}
	}
	sort.Slice(all, func(i, j int) bool { return all[i].fullName < all[j].fullName })
	chosen := all[position]
	if chosen.message == nil {
		return nil, nil, &compat.DecodeError{
			Message: fmt.Sprintf("the message index is %d, which is the map entry %.120s", position, chosen.fullName),
		}
	}
	return indexesOf(chosen.message), payload[length:], nil
}

// numbered is a message that Glue counts.
type numbered struct {
	fullName string
	// message is nil for the entry of a field that is written as a map.
	message *tree.Message
}

// appendNumbered appends some messages, those nested in them, and the entries of their maps.
func appendNumbered(all []numbered, messages []*tree.Message) []numbered {
	for _, m := range messages {
		all = append(all, numbered{fullName: m.FullName, message: m})
		for _, field := range m.Fields {
			if field.Key != 0 {
				all = append(all, numbered{fullName: tree.Join(m.FullName, protocEntryName(field.Name))})
			}
		}
		all = appendNumbered(all, m.Messages)
	}
	return all
}

// protocEntryName is the name that protoc gives the entry of a map, such as LinesBySkuEntry for lines_by_sku.
func protocEntryName(field string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(field, func(c rune) bool { return c == '_' }) {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String() + "Entry"
}
