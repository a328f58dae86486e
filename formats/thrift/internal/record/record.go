// Package record turns Thrift records into JSON and back. Apache's Go library reads and writes
// every byte. That library has no notion of a schema, so this package calls it as generated code does.
//
// In JSON, a struct or a union is an object, an enum value is its name, binary is base64, and a map
// is an object if its keys are strings, and otherwise an array of pairs.
package record

import (
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Protocol is an encoding of records. A record does not say which one it has.
type Protocol string

// The protocols that stored records commonly have.
const (
	Binary  Protocol = "binary"
	Compact Protocol = "compact"
)

// maxDepth bounds the nesting of a record's values, as the library does when it skips one.
const maxDepth = thrift.DEFAULT_RECURSION_DEPTH

func (p Protocol) over(buffer *thrift.TMemoryBuffer) thrift.TProtocol {
	if p == Compact {
		return thrift.NewTCompactProtocolConf(buffer, nil)
	}
	return thrift.NewTBinaryProtocolConf(buffer, nil)
}

// wireType is the mark that a type's values have in a record.
func wireType(t *tree.Type) thrift.TType {
	return [...]thrift.TType{
		tree.Bool: thrift.BOOL, tree.I8: thrift.BYTE, tree.I16: thrift.I16, tree.I32: thrift.I32, tree.I64: thrift.I64,
		tree.Double: thrift.DOUBLE, tree.String: thrift.STRING, tree.UUID: thrift.UUID,
		tree.List: thrift.LIST, tree.Set: thrift.SET, tree.Map: thrift.MAP, tree.Struct: thrift.STRUCT,
	}[t.Kind.Wire()]
}
