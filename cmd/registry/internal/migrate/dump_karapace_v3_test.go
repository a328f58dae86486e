package migrate_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/cespare/xxhash/v2"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

// avroFields encodes numbers and strings as Avro does. A union's branch and the size of a
// list's block are numbers too.
func avroFields(fields ...any) (data []byte) {
	for _, field := range fields {
		switch field := field.(type) {
		case int:
			data = binary.AppendVarint(data, int64(field))
		case string:
			data = append(binary.AppendVarint(data, int64(len(field))), field...)
		}
	}
	return data
}

func v3Frame(fields ...any) []byte {
	data := avroFields(fields...)
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}

func v3Metadata(fileName string, data []byte) []byte {
	checksum := string(binary.BigEndian.AppendUint64(nil, xxhash.Sum64(data)))
	return append([]byte("/V3\n"), v3Frame(
		3, "karapace", "5.0.3", 1700000000000, 1700000000001, 3, "_schemas", 1, 1, 1,
		1, "cleanup.policy", "compact", 0,
		1, fileName, 0, checksum, 3, 0, 5, 0,
		1)...)
}

const v3DataName = "_schemas:0.data"

// v3Data has a version with a header, and another that a tombstone with a checkpoint erases.
var v3Data = slices.Concat(
	v3Frame(0, schemaKey("s", 1), 0, `{"id":7,"schema":"\"int\""}`, 1, "host", "a", 0, 0, 1700000000123, 1),
	v3Frame(0, schemaKey("s", 2), 0, `{"id":9,"schema":"\"long\""}`, 0, 1, 1700000000124, 1),
	v3Frame(0, schemaKey("s", 2), 1, 0, 5, 1700000000125, 0, "12345678"),
)

func v3Folder(data []byte) fstest.MapFS { return fstest.MapFS{v3DataName: {Data: data}} }

func TestKarapaceV3(t *testing.T) {
	t.Parallel()
	source, err := migrate.FromDump(v3Metadata(v3DataName, v3Data), v3Folder(v3Data))
	must(t, err)
	to := start(t)
	mentions(t, succeed(t, source, to.via()).Added, "1 version, 1 context")
	to.expect("GET /schemas/ids/7?fetchMaxId=true", `"maxId":9,"ts":1700000000123`)
}

func TestKarapaceV3ThatIsNotWhole(t *testing.T) {
	metadata := v3Metadata(v3DataName, v3Data)
	firstFrame := v3Data[:4+binary.BigEndian.Uint32(v3Data)]
	endlessHeaders := v3Frame(1, 1, 1<<30)
	for want, files := range map[string]struct{ named, beside []byte }{
		"name the path of its .metadata": {named: v3Data, beside: v3Data},
		"is damaged":                     {named: metadata[:len(metadata)-1], beside: v3Data},
		"must lie beside it":             {named: v3Metadata("../"+v3DataName, v3Data), beside: v3Data},
		"does not match its checksum":    {named: metadata, beside: firstFrame},
		"record 1 of the backup's data":  {named: v3Metadata(v3DataName, endlessHeaders), beside: endlessHeaders},
	} {
		_, err := migrate.FromDump(files.named, v3Folder(files.beside))
		mentions(t, err, want)
	}
}

func FuzzKarapaceV3(f *testing.F) {
	f.Add(v3Metadata(v3DataName, v3Data), v3Data)
	f.Fuzz(func(t *testing.T, metadata, data []byte) {
		// A changed data file gets past the checksum only with metadata that is made for it.
		for _, metadata := range [][]byte{metadata, v3Metadata(v3DataName, data)} {
			if source, err := migrate.FromDump(metadata, v3Folder(data)); (source == nil) == (err == nil) {
				t.Errorf("got the source %v and the error %v", source, err)
			}
		}
	})
}
