package deltalog

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// checkpoint reads one of the files that testdata/checkpoints.py wrote.
func checkpoint(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readParts(parts ...string) (actions, error) {
	files := map[string]string{}
	for i, part := range parts {
		files["1.checkpoint."+strings.Repeat("1", i+1)+".parquet"] = part
	}
	log := logOf(files)
	versions, latest, err := list(log)
	if err != nil {
		return actions{}, err
	}
	return readCheckpoint(log, versions[latest].parquetCheckpoint)
}

func TestAParquetCheckpointIsReadInEveryForm(t *testing.T) {
	for name, parts := range map[string][]string{
		"by deltalake":          {checkpoint(t, "deltalake")},
		"in several row groups": {checkpoint(t, "gzip-groups")},
		"in pages of version 2": {checkpoint(t, "zstd-v2")},
		"in parts":              {checkpoint(t, "only-protocol"), "", checkpoint(t, "only-metadata")},
	} {
		found, err := readParts(parts...)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		metadata, protocol := found.Metadata, found.Protocol
		properties := map[string]string{"delta.appendOnly": "false", "delta.constraints.positive": "total > 0"}
		if !strings.Contains(metadata.Schema, `"timestamp_ntz"`) || !slices.Equal(metadata.PartitionColumns, []string{"shop"}) ||
			!maps.Equal(metadata.Configuration, properties) {
			t.Errorf("%s: the metadata is %+v", name, metadata)
		}
		if protocol.ReaderVersion != 3 || !slices.Contains(protocol.WriterFeatures, "timestampNtz") {
			t.Errorf("%s: the protocol is %+v", name, protocol)
		}
	}
}

func TestADamagedCheckpointIsAnError(t *testing.T) {
	whole := checkpoint(t, "deltalake")
	hugeList := "\x29\xfc\xff\xff\xff\xff\x07" // A footer whose schema claims two billion elements.
	for name, c := range map[string]struct{ file, want string }{
		"cut short":       {whole[:len(whole)/2], "cut short"},
		"without a start": {whole[len(whole)/8:], "malformed"},
		"a huge list":     {"PAR1" + hugeList + "\x07\x00\x00\x00PAR1", "malformed"},
		"a part missing":  {checkpoint(t, "only-metadata"), "copy all its parts"},
	} {
		if _, err := readParts(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", name, err, c.want)
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	for _, name := range []string{"gzip-groups", "zstd-v2", "only-protocol"} {
		f.Add(checkpoint(f, name))
	}
	f.Fuzz(func(t *testing.T, file string) {
		found, err := readParts(file)
		if found.complete() != (err == nil) {
			t.Errorf("got %v and %v", found, err)
		}
	})
}
