// Package parquet reads a few small columns of a Parquet file, which is all that a Delta checkpoint is needed for.
//
// The footer, the encodings and the codecs are decoded by the packages of parquet-go. This one only
// leads from the footer to the pages, since that library's own reader would add 2 MiB to the binary.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	magic = "PAR1"
	// lengthSize is the size of the length that follows the footer, or precedes a page's levels.
	lengthSize = 4
	// maxSize bounds the bytes of a footer, a column chunk or a page, and the entries of a page.
	maxSize = 256 << 20
)

var errMalformed = errors.New("it is cut short or malformed")

// Column is a column of strings or of 32-bit integers.
type Column struct {
	// Path leads from the root to the column, through the groups that lists and maps are made of.
	Path []string
	// Values has an entry for each time that the column's parent is present, in any row.
	// An integer is in decimal, and a null is empty.
	Values []string
}

// Read reads the columns whose paths are wanted, in the order of the file's schema.
func Read(file *io.SectionReader, wanted func(path []string) bool) (columns []Column, err error) {
	defer func() {
		// The library's decoders trust some of the lengths that they read.
		if recover() != nil {
			columns, err = nil, errMalformed
		}
	}()
	footer, err := readFooter(file)
	if err != nil {
		return nil, err
	}
	leaves, _, err := leaf{}.below(footer.Schema)
	if err != nil {
		return nil, err
	}
	for i, l := range leaves {
		if !wanted(l.path) {
			continue
		}
		reader := columnReader{leaf: l}
		for _, group := range footer.RowGroups {
			if err := reader.readChunk(file, group.Columns[i].MetaData); err != nil {
				return nil, err
			}
		}
		columns = append(columns, Column{Path: l.path, Values: reader.values})
	}
	return columns, nil
}

func readFooter(file *io.SectionReader) (footer format.FileMetaData, err error) {
	end := file.Size() - lengthSize - int64(len(magic))
	tail, err := readAt(file, end, file.Size()-end)
	if err != nil {
		return footer, err
	}
	if string(tail[lengthSize:]) != magic {
		return footer, errMalformed
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	encoded, err := readAt(file, end-length, length)
	if err != nil {
		return footer, err
	}
	_, err = decodeThrift(encoded, &footer)
	return footer, err
}

func readAt(file *io.SectionReader, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > min(maxSize, file.Size()-offset) {
		return nil, errMalformed
	}
	data := make([]byte, length)
	_, err := file.ReadAt(data, offset)
	return data, err
}

// decodeThrift decodes the structure at the start of some bytes, and returns those after it.
func decodeThrift[T any](data []byte, into *T) (rest []byte, err error) {
	reader := boundedReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	if err := thrift.NewDecoder(reader).Decode(into); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	return data[reader.BytesRead():], nil
}

// boundedReader refuses a list that is longer than its input, before the decoder allocates it.
type boundedReader struct {
	thrift.BytesReader
	size int
}

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && int(list.Size) > r.size {
		err = io.ErrUnexpectedEOF
	}
	return list, err
}

// leaf is a column's place in the schema.
type leaf struct {
	path []string
	// maxDefinition counts the fields on the path that may be absent, and maxRepetition those that repeat.
	maxDefinition, maxRepetition uint8
	isOptional                   bool
}

// maxDepth keeps the levels of a leaf within a byte.
const maxDepth = 255

// below lists the leaves of the first of some schema elements, which come depth first. The receiver
// describes that element. It also returns the elements that follow those leaves.
func (l leaf) below(elements []format.SchemaElement) (leaves []leaf, rest []format.SchemaElement, err error) {
	children, _ := elements[0].NumChildren.Get()
	_, hasType := elements[0].Type.Get()
	rest = elements[1:]
	if hasType && children == 0 {
		return []leaf{l}, rest, nil
	}
	if len(l.path) == maxDepth {
		return nil, nil, fmt.Errorf("it is nested more than %d levels deep", maxDepth)
	}
	for range children {
		var inner []leaf
		inner, rest, err = l.child(rest[0]).below(rest)
		if err != nil {
			return nil, nil, err
		}
		leaves = append(leaves, inner...)
	}
	return leaves, rest, nil
}

func (l leaf) child(element format.SchemaElement) leaf {
	repetition, _ := element.RepetitionType.Get()
	l.path = append(slices.Clip(l.path), element.Name)
	l.isOptional = repetition == format.Optional
	if repetition != format.Required {
		l.maxDefinition++
	}
	if repetition == format.Repeated {
		l.maxRepetition++
	}
	return l
}
