package migrate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/cespare/xxhash/v2"
	"github.com/hamba/avro/v2"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// Version 3 of Karapace's backup is a metadata file and, beside it, a data file for each
// partition. Both consist of frames: a size in four bytes, and then one Avro record.
// The metadata file has a marker and one frame, and a data file has a frame for each message.
const v3Marker = "/V3\n"

// These schemas end with the last field that is needed. The frame's size skips the others.
const (
	v3MetadataSchema = `{"type": "record", "name": "Metadata", "fields": [
		{"name": "version", "type": "int"},
		{"name": "tool", "type": "string"},
		{"name": "toolVersion", "type": "string"},
		{"name": "started", "type": "long"},
		{"name": "finished", "type": "long"},
		{"name": "messages", "type": "int"},
		{"name": "topic", "type": "string"},
		{"name": "topicID", "type": ["string", "null"]},
		{"name": "partitions", "type": "int"},
		{"name": "replicas", "type": "int"},
		{"name": "settings", "type": {"type": "array", "items": {"type": "record", "name": "Setting", "fields": [
			{"name": "key", "type": "bytes"},
			{"name": "value", "type": "bytes"}]}}},
		{"name": "files", "type": {"type": "array", "items": {"type": "record", "name": "File", "fields": [
			{"name": "name", "type": "string"},
			{"name": "partition", "type": "long"},
			{"name": "checksum", "type": "bytes"},
			{"name": "messages", "type": "long"},
			{"name": "firstOffset", "type": "long"},
			{"name": "lastOffset", "type": "long"}]}}}]}`
	v3MessageSchema = `{"type": "record", "name": "Message", "fields": [
		{"name": "key", "type": ["bytes", "null"]},
		{"name": "value", "type": ["bytes", "null"]},
		{"name": "headers", "type": {"type": "array", "items": {"type": "record", "name": "Header", "fields": [
			{"name": "key", "type": "bytes"},
			{"name": "value", "type": "bytes"}]}}},
		{"name": "offset", "type": "long"},
		{"name": "timestamp", "type": "long"}]}`
)

// The lists that nothing uses are decoded too, since only decoding limits their length.
// For the same reason the map of settings is read as a list, which Avro encodes alike.
type (
	v3Metadata struct {
		Settings []struct{} `avro:"settings"`
		Files    []v3File   `avro:"files"`
	}
	v3File struct {
		Name string `avro:"name"`
		// Checksum is the XXH64 of the whole file.
		Checksum []byte `avro:"checksum"`
	}
	v3Message struct {
		Key       *[]byte    `avro:"key"`
		Value     *[]byte    `avro:"value"`
		Headers   []struct{} `avro:"headers"`
		Offset    int64      `avro:"offset"`
		Timestamp int64      `avro:"timestamp"`
	}
)

// isKarapaceV3 recognizes either file. The data file starts with the first frame's size,
// which is far below 16 MiB, and holds the keys as they are.
func isKarapaceV3(data []byte) bool {
	isData := bytes.HasPrefix(data, []byte{0}) && bytes.Contains(data, []byte(`"keytype"`))
	return isData || bytes.HasPrefix(data, []byte(v3Marker))
}

// replayKarapaceV3 replays the data file that a metadata file names.
func replayKarapaceV3(state *replay, metadata []byte, folder fs.FS) error {
	data, err := readV3DataFile(metadata, folder)
	if err != nil {
		return err
	}
	schema := avro.MustParse(v3MessageSchema)
	frames := newV3Frames(data)
	for number := 1; len(frames.rest) > 0; number++ {
		var message v3Message
		if err := frames.next(schema, &message); err != nil {
			return fmt.Errorf("record %d of the backup's data file cannot be read: %w", number, err)
		}
		position := record{offset: &message.Offset, time: max(message.Timestamp, 0)}
		at := place{unit: "offset", number: message.Offset}
		state.takeMessage(at, model.Or(message.Key, nil), model.Or(message.Value, nil), position)
	}
	return nil
}

// readV3DataFile reads the one data file of a backup, and checks that it is whole.
func readV3DataFile(metadata []byte, folder fs.FS) ([]byte, error) {
	frame, isMetadata := bytes.CutPrefix(metadata, []byte(v3Marker))
	if !isMetadata || folder == nil {
		return nil, errors.New("this is one file of a Karapace backup in format V3; " +
			"name the path of its .metadata file, and keep the .data file beside that")
	}
	var about v3Metadata
	if err := newV3Frames(frame).next(avro.MustParse(v3MetadataSchema), &about); err != nil {
		return nil, fmt.Errorf("it starts like the metadata of a Karapace backup in format V3, but is damaged: %w", err)
	}
	if len(about.Files) != 1 {
		return nil, fmt.Errorf("the backup has %d partitions with records, but a registry's topic has one", len(about.Files))
	}
	file := about.Files[0]
	data, err := fs.ReadFile(folder, file.Name)
	if err != nil {
		return nil, fmt.Errorf("the backup's data file must lie beside it: %w", err)
	}
	if !bytes.Equal(file.Checksum, binary.BigEndian.AppendUint64(nil, xxhash.Sum64(data))) {
		return nil, fmt.Errorf("the data file %.300q does not match its checksum; it is cut short, damaged or of another backup", file.Name)
	}
	return data, nil
}

// v3Frames reads the frames of a file in turn.
type v3Frames struct {
	rest  []byte
	codec avro.API
}

func newV3Frames(data []byte) *v3Frames {
	// A damaged length must not allocate more than the file could fill.
	limits := avro.Config{MaxByteSliceSize: len(data), MaxSliceAllocSize: len(data)}
	return &v3Frames{rest: data, codec: limits.Freeze()}
}

func (f *v3Frames) next(schema avro.Schema, into any) error {
	const sizeBytes = 4
	if len(f.rest) < sizeBytes {
		return io.ErrUnexpectedEOF
	}
	end := sizeBytes + int64(binary.BigEndian.Uint32(f.rest))
	if end > int64(len(f.rest)) {
		return io.ErrUnexpectedEOF
	}
	frame := f.rest[sizeBytes:end]
	f.rest = f.rest[end:]
	return f.codec.Unmarshal(schema, frame, into)
}
