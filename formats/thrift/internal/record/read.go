package record

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// maxJSONBytes bounds a decoded record, in which one byte can stand for a long name.
const maxJSONBytes = 16 << 20

// Decode reads a record that was written as the struct t, and tells its protocol. It takes only
// what such a writer can write, which is how it tells the protocols apart.
func Decode(t *tree.Type, payload []byte) (string, Protocol, error) {
	binary, binaryErr := read(t, payload, Binary, true)
	compact, compactErr := read(t, payload, Compact, true)
	switch {
	case binaryErr == nil && compactErr == nil && binary != compact:
		return "", "", &compat.DecodeError{Field: t.Label, Message: "the binary and the compact protocol read different records here"}
	case binaryErr == nil:
		return binary, Binary, nil
	case compactErr == nil:
		return compact, Compact, nil
	}
	// The binary protocol starts a record with a wire type, and the compact one mostly with a larger byte.
	if len(payload) > 0 && payload[0] > thrift.UUID {
		compactErr.Message += " (in the compact protocol)"
		return "", "", compactErr
	}
	binaryErr.Message += " (in the binary protocol)"
	return "", "", binaryErr
}

// ReadAs reads a record in the binary protocol as the generated code of the struct t does,
// whichever schema wrote it. That skips a field of an unknown id or another wire type, and
// does not look at the type of a container's elements.
func ReadAs(t *tree.Type, payload []byte) (string, *compat.DecodeError) {
	return read(t, payload, Binary, false)
}

func read(t *tree.Type, payload []byte, protocol Protocol, exact bool) (string, *compat.DecodeError) {
	buffer := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(payload)}
	r := reader{ctx: context.Background(), in: protocol.over(buffer), exact: exact, unread: buffer.Len}
	root := jsonrecord.Root(t.Label)
	fault := r.value(t, root)
	if fault == nil && exact && buffer.Len() > 0 {
		fault = r.refuse(root, "the record has ended, but %d more bytes follow", buffer.Len())
	}
	if fault != nil {
		return "", &compat.DecodeError{Offset: len(payload) - r.unreadAtFault, Field: fault.Path.String(), Message: fault.Reason}
	}
	return string(r.out), nil
}

type reader struct {
	ctx context.Context // The library asks for one, and never waits on a buffer.
	in  thrift.TProtocol
	// exact refuses all that the schema itself would not write.
	exact bool
	out   []byte

	// unread counts the bytes that are left, and unreadAtFault is that count where the fault is.
	unread        func() int
	unreadAtFault int
}

func (r *reader) refuse(at *jsonrecord.Path, format string, args ...any) *jsonrecord.Refusal {
	r.unreadAtFault = r.unread()
	return at.Refuse(format, args...)
}

// failed turns an error of the library, which may be nil, into a refusal.
func (r *reader) failed(at *jsonrecord.Path, err error) *jsonrecord.Refusal {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return r.refuse(at, "the record ends too early")
	default:
		return r.refuse(at, "%v", err)
	}
}

func (r *reader) value(t *tree.Type, at *jsonrecord.Path) *jsonrecord.Refusal {
	switch {
	case at.Depth() > maxDepth:
		return r.refuse(at, "the values nest more than %d deep", maxDepth)
	case len(r.out) > maxJSONBytes:
		return r.refuse(at, "the record's JSON would be longer than %d MiB", maxJSONBytes>>20)
	case t.Kind == tree.Struct:
		return r.fields(t, at)
	case t.Kind == tree.Map:
		return r.entries(t, at)
	case t.Element != nil:
		return r.elements(t, at)
	}
	before := r.unread()
	text, err := r.scalar(t)
	r.out = append(r.out, text...)
	fault := r.failed(at, err)
	r.unreadAtFault = before
	return fault
}

func (r *reader) scalar(t *tree.Type) (string, error) {
	switch t.Kind {
	case tree.Bool:
		value, err := r.in.ReadBool(r.ctx)
		return strconv.FormatBool(value), err
	case tree.I8:
		value, err := r.in.ReadByte(r.ctx)
		return fmt.Sprint(value), err
	case tree.I16:
		value, err := r.in.ReadI16(r.ctx)
		return fmt.Sprint(value), err
	case tree.I32, tree.Enum:
		value, err := r.in.ReadI32(r.ctx)
		if named := t.Value(value); named != nil {
			return jsontree.Quote(named.Name), err
		}
		return fmt.Sprint(value), err
	case tree.I64:
		value, err := r.in.ReadI64(r.ctx)
		return fmt.Sprint(value), err
	case tree.Double:
		value, err := r.in.ReadDouble(r.ctx)
		return string(jsontree.AppendFloat(nil, value, 64)), err
	case tree.UUID:
		value, err := r.in.ReadUUID(r.ctx)
		return jsontree.Quote(value.String()), err
	case tree.Binary:
		value, err := r.in.ReadBinary(r.ctx)
		return jsontree.Quote(base64.StdEncoding.EncodeToString(value)), err
	default:
		value, err := r.in.ReadBinary(r.ctx)
		if err == nil && r.exact && !utf8.Valid(value) {
			err = errors.New("this string is not UTF-8")
		}
		return jsontree.Quote(strings.ToValidUTF8(string(value), "\uFFFD")), err
	}
}

// fields reads a struct. In both protocols, the library's calls that end a field or a container do nothing.
func (r *reader) fields(t *tree.Type, at *jsonrecord.Path) *jsonrecord.Refusal {
	if _, err := r.in.ReadStructBegin(r.ctx); err != nil {
		return r.failed(at, err)
	}
	r.out = append(r.out, '{')
	found := map[*tree.Field]bool{}
	count := 0
	for ; ; count++ {
		_, wire, id, err := r.in.ReadFieldBegin(r.ctx)
		if err != nil {
			return r.failed(at, err)
		}
		if wire == thrift.STOP {
			break
		}
		if fault := r.field(t, id, wire, found, at); fault != nil {
			return fault
		}
	}
	r.out = jsontree.Close(r.out, '}')
	if t.IsUnion() && count != 1 {
		return r.refuse(at, "a union has exactly one member, but this one has %d", count)
	}
	if missing := t.FirstMissing(found); missing != nil {
		return r.refuse(at, "the required field %s is not set", missing.Name)
	}
	return r.failed(at, r.in.ReadStructEnd(r.ctx))
}

// field reads or skips one field, and notes it as found if it was read.
func (r *reader) field(t *tree.Type, id int16, wire thrift.TType, found map[*tree.Field]bool, at *jsonrecord.Path) *jsonrecord.Refusal {
	f := t.Field(id)
	readable := f != nil && wireType(f.Type) == wire
	switch {
	case !readable && !r.exact:
		return r.failed(at, r.in.Skip(r.ctx, wire))
	case f == nil:
		return r.refuse(at, "%s has no field with the id %d", t.Label, id)
	case !readable:
		return r.refuse(at.Member(f.Name), "the field is %s, but its value is marked as %s", f.Type.Label, wire)
	case found[f]:
		return r.refuse(at.Member(f.Name), "the field is written twice")
	}
	found[f] = true
	r.out = jsontree.AppendKey(r.out, f.Name)
	fault := r.value(f.Type, at.Member(f.Name))
	r.out = append(r.out, ',')
	return fault
}

// elements reads a list or a set, which start alike in both protocols.
func (r *reader) elements(t *tree.Type, at *jsonrecord.Path) *jsonrecord.Refusal {
	wire, size, err := r.in.ReadListBegin(r.ctx)
	if err != nil {
		return r.failed(at, err)
	}
	if r.exact && size > 0 && wire != wireType(t.Element) {
		return r.refuse(at, "the type is %s, but the elements are marked as %s", t.Label, wire)
	}
	r.out = append(r.out, '[')
	for i := range size {
		if fault := r.value(t.Element, at.Element(i)); fault != nil {
			return fault
		}
		r.out = append(r.out, ',')
	}
	r.out = jsontree.Close(r.out, ']')
	return nil
}

func (r *reader) entries(t *tree.Type, at *jsonrecord.Path) *jsonrecord.Refusal {
	keyWire, valueWire, size, err := r.in.ReadMapBegin(r.ctx)
	if err != nil {
		return r.failed(at, err)
	}
	if r.exact && size > 0 && (keyWire != wireType(t.Key) || valueWire != wireType(t.Element)) {
		return r.refuse(at, "the type is %s, but the entries are marked as %s and %s", t.Label, keyWire, valueWire)
	}
	layout := t.MapLayout()
	r.out = append(r.out, layout.Open)
	for i := range size {
		r.out = append(r.out, layout.BeforeKey...)
		if fault := r.value(t.Key, at.Element(i)); fault != nil {
			return fault
		}
		r.out = append(r.out, layout.AfterKey...)
		if fault := r.value(t.Element, at.Element(i)); fault != nil {
			return fault
		}
		r.out = append(r.out, layout.AfterValue+","...)
	}
	r.out = jsontree.Close(r.out, layout.Close)
	return nil
}
