package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"strconv"

	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// columnReader collects the values of one column.
type columnReader struct {
	leaf
	values []string

	// chunk and dictionary are those of the row group that is being read.
	chunk      format.ColumnMetaData
	dictionary []string
}

// dataPage is a page of either version, without its compression.
type dataPage struct {
	// entries counts the values, the nulls and the rows without the column's parent.
	entries           int32
	encoding          format.Encoding
	definitions, data []byte
}

func (r *columnReader) readChunk(file *io.SectionReader, chunk format.ColumnMetaData) error {
	r.chunk = chunk
	r.dictionary = nil
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = chunk.DictionaryPageOffset
	}
	pages, err := readAt(file, start, chunk.TotalCompressedSize)
	if err != nil {
		return err
	}
	for len(pages) > 0 {
		var header format.PageHeader
		pages, err = decodeThrift(pages, &header)
		if err != nil {
			return err
		}
		size := header.CompressedPageSize
		if err := r.readPage(header, pages[:size:size]); err != nil {
			return err
		}
		pages = pages[size:]
	}
	return nil
}

func (r *columnReader) readPage(header format.PageHeader, body []byte) (err error) {
	if v2, isV2 := header.DataPageHeaderV2.Get(); isV2 {
		return r.readPageV2(v2, body)
	}
	body, err = decompress(r.chunk.Codec, body)
	if err != nil {
		return err
	}
	if header.Type == format.DictionaryPage {
		r.dictionary, err = r.decode(format.Plain, body)
		return err
	}
	v1, isV1 := header.DataPageHeader.Get()
	if !isV1 {
		return errMalformed
	}
	page := dataPage{entries: v1.NumValues, encoding: v1.Encoding, data: body}
	if r.maxRepetition > 0 {
		_, page.data = cutLevels(page.data)
	}
	if r.maxDefinition > 0 {
		page.definitions, page.data = cutLevels(page.data)
	}
	return r.collect(page)
}

// cutLevels takes levels, which follow their length, off the start of a page of version 1.
func cutLevels(data []byte) (levels, rest []byte) {
	length := binary.LittleEndian.Uint32(data)
	data = data[lengthSize:]
	return data[:length], data[length:]
}

// readPageV2 reads a page whose levels are not compressed, and have their lengths in the header.
func (r *columnReader) readPageV2(header format.DataPageHeaderV2, body []byte) (err error) {
	body = body[header.RepetitionLevelsByteLength:]
	length := header.DefinitionLevelsByteLength
	page := dataPage{entries: header.NumValues, encoding: header.Encoding, definitions: body[:length], data: body[length:]}
	if isCompressed, isSet := header.IsCompressed.Get(); isCompressed || !isSet {
		page.data, err = decompress(r.chunk.Codec, page.data)
		if err != nil {
			return err
		}
	}
	return r.collect(page)
}

// collect keeps a page's values and nulls. An entry's definition level says how much of its path is present.
func (r *columnReader) collect(page dataPage) error {
	if page.entries < 0 || page.entries > maxSize {
		return errMalformed
	}
	levels := make([]uint8, page.entries)
	if r.maxDefinition > 0 {
		decoder := rle.Encoding{BitWidth: bits.Len8(r.maxDefinition)}
		var err error
		levels, err = decoder.DecodeLevels(levels, page.definitions)
		if err != nil || len(levels) < int(page.entries) {
			return errMalformed
		}
		levels = levels[:page.entries] // The last run may be padded.
	}

	var values []string
	if bytes.IndexByte(levels, r.maxDefinition) >= 0 {
		var err error
		values, err = r.decode(page.encoding, page.data)
		if err != nil {
			return err
		}
	}
	for _, level := range levels {
		switch {
		case level == r.maxDefinition:
			r.values = append(r.values, values[0])
			values = values[1:]
		case level == r.maxDefinition-1 && r.isOptional:
			r.values = append(r.values, "")
		}
	}
	return nil
}

// decode gives the values of a page as text. Padding may follow them.
func (r *columnReader) decode(name format.Encoding, data []byte) (values []string, err error) {
	var decoder encoding.Encoding
	switch name {
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // Spark still writes the deprecated one.
		indexes, err := new(rle.DictionaryEncoding).DecodeInt32(nil, data)
		for _, i := range indexes {
			if int(i) >= len(r.dictionary) {
				break // It is padding, or else the caller finds too few values.
			}
			values = append(values, r.dictionary[i])
		}
		return values, err
	case format.Plain:
		decoder = new(plain.Encoding)
	case format.DeltaBinaryPacked:
		decoder = new(delta.BinaryPackedEncoding)
	case format.DeltaLengthByteArray:
		decoder = new(delta.LengthByteArrayEncoding)
	case format.DeltaByteArray:
		decoder = new(delta.ByteArrayEncoding)
	default:
		return nil, fmt.Errorf("it has the encoding %v, which this command does not read", name)
	}

	if r.chunk.Type == format.Int32 {
		numbers, err := decoder.DecodeInt32(nil, data)
		for _, n := range numbers {
			values = append(values, strconv.Itoa(int(n)))
		}
		return values, err
	}
	text, offsets, err := decoder.DecodeByteArray(nil, data, nil)
	for i := 1; i < len(offsets); i++ {
		values = append(values, string(text[offsets[i-1]:offsets[i]]))
	}
	return values, err
}

func decompress(codec format.CompressionCodec, data []byte) ([]byte, error) {
	if codec == format.Uncompressed || len(data) == 0 {
		return data, nil
	}
	switch codec {
	case format.Snappy:
		return new(snappy.Codec).Decode(nil, data)
	case format.Zstd:
		return new(zstd.Codec).Decode(nil, data)
	case format.Gzip:
		return new(gzip.Codec).Decode(nil, data)
	}
	return nil, fmt.Errorf("it is compressed with %v, and this command reads only Snappy, gzip and Zstandard", codec)
}
