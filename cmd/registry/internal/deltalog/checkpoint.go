package deltalog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/parquet"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// These are the columns of a checkpoint that are read, as [columnName] calls them.
const (
	schemaColumn    = "metaData.schemaString"
	partitionColumn = "metaData.partitionColumns"
	keyColumn       = "metaData.configuration.key"
	valueColumn     = "metaData.configuration.value"
	readerColumn    = "protocol.minReaderVersion"
	featureColumn   = "protocol.writerFeatures"
)

// columnName leaves out the groups that a list or a map is made of, which writers name differently.
func columnName(path []string) string {
	if len(path) < 2 {
		return ""
	}
	name := path[0] + "." + path[1]
	if path[1] == "configuration" {
		name += "." + path[len(path)-1]
	}
	return name
}

func isSought(path []string) bool {
	return slices.Contains([]string{schemaColumn, partitionColumn, keyColumn, valueColumn, readerColumn, featureColumn}, columnName(path))
}

// readCheckpoint goes through the Parquet files of a checkpoint until it has both actions.
func readCheckpoint(log fs.FS, parts []string) (actions, error) {
	var found actions
	failure := fmt.Errorf("the checkpoint %s in its log has no metadata or no protocol; copy all its parts", parts[0])
	for _, name := range parts {
		next, err := readPart(log, name)
		if err != nil {
			failure = fmt.Errorf("the checkpoint %s in its log cannot be read (%w); copy it again, or have a writer make a new one", name, err)
		}
		found = found.or(next)
		if found.complete() {
			return found, nil
		}
	}
	return actions{}, failure
}

func readPart(log fs.FS, name string) (actions, error) {
	file, err := log.Open(name)
	if err != nil {
		return actions{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return actions{}, err
	}
	content, ok := file.(io.ReaderAt)
	if !ok {
		return actions{}, errors.ErrUnsupported
	}
	columns, err := parquet.Read(io.NewSectionReader(content, 0, info.Size()), isSought)
	if err != nil {
		return actions{}, err
	}
	values := map[string][]string{}
	for _, column := range columns {
		values[columnName(column.Path)] = column.Values
	}
	return actionsOf(values)
}

// actionsOf puts the actions together. A checkpoint has each in one row, so all values of a column are that row's.
func actionsOf(values map[string][]string) (actions, error) {
	schemas := values[schemaColumn]
	readers := values[readerColumn]
	if len(schemas) > 1 || len(readers) > 1 {
		return actions{}, errors.New("it has the metadata or the protocol more than once")
	}
	if len(values[keyColumn]) != len(values[valueColumn]) {
		return actions{}, errors.New("its properties have more keys than values, or fewer")
	}

	var found actions
	if len(schemas) == 1 {
		properties := map[string]string{}
		for i, key := range values[keyColumn] {
			properties[key] = values[valueColumn][i]
		}
		found.Metadata = &table.DeltaMetadata{Schema: schemas[0], PartitionColumns: values[partitionColumn], Configuration: properties}
	}
	if len(readers) == 1 {
		version, err := strconv.Atoi(readers[0])
		if err != nil {
			return actions{}, errors.New("its protocol has no reader version")
		}
		found.Protocol = &table.DeltaProtocol{ReaderVersion: version, WriterFeatures: values[featureColumn]}
	}
	return found, nil
}
