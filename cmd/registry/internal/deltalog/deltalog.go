// Package deltalog finds the latest metadata and protocol of a Delta table in its _delta_log folder.
//
// It goes back from the newest version until it has both. A version's checksum file has them,
// and so has a checkpoint, in JSON or in Parquet. A commit has those that it changes.
package deltalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

const (
	logFolder = "_delta_log"
	// versionDigits is the length of the version at the start of a file's name.
	versionDigits = 20
)

// Read reads the table in a folder, which may also be its _delta_log. It returns the table's own
// folder too, as an absolute path.
func Read(path string) (live *table.Live, folder string, err error) {
	if strings.Contains(path, "://") {
		return nil, "", errors.New("--delta-log takes a folder on disk; copy the table's _delta_log there, or mount its bucket")
	}
	folder, err = filepath.Abs(path)
	if err != nil {
		return nil, "", err
	}
	if filepath.Base(folder) == logFolder {
		folder = filepath.Dir(folder)
	}
	live, err = read(os.DirFS(filepath.Join(folder, logFolder)))
	if err != nil {
		return nil, "", fmt.Errorf("the Delta table in %s cannot be compared: %w", folder, err)
	}
	return live, folder, nil
}

// actions is what is sought. It is a line of a commit or a checkpoint, or a checksum file. That
// spells "metadata" without a capital, and package json takes either.
type actions struct {
	Metadata *table.DeltaMetadata `json:"metaData"`
	Protocol *table.DeltaProtocol `json:"protocol"`
}

func (a actions) complete() bool { return a.Metadata != nil && a.Protocol != nil }

// or fills in what is missing from the actions of an earlier time.
func (a actions) or(earlier actions) actions {
	return actions{Metadata: cmp.Or(a.Metadata, earlier.Metadata), Protocol: cmp.Or(a.Protocol, earlier.Protocol)}
}

// version names the files that the log has for one version.
type version struct {
	commit, checksum, jsonCheckpoint string
	// parquetCheckpoint has several files if it was written in parts.
	parquetCheckpoint []string
}

func read(log fs.FS) (*table.Live, error) {
	versions, latest, err := list(log)
	if err != nil {
		return nil, err
	}
	var found actions
	// A checkpoint may still be being written. That matters only if the commits before it are gone.
	var unreadCheckpoint error
	for n := latest; !found.complete(); n-- {
		v := versions[n]
		if len(v.parquetCheckpoint) > 0 {
			next, err := readCheckpoint(log, v.parquetCheckpoint)
			if err == nil {
				found = found.or(next)
				break
			}
			unreadCheckpoint = cmp.Or(unreadCheckpoint, err)
		}
		next, exists, err := v.read(log)
		switch {
		case err != nil:
			return nil, err
		case !exists && unreadCheckpoint != nil:
			return nil, unreadCheckpoint
		case !exists && n < 0:
			return nil, errors.New("its log has no metadata or no protocol")
		case !exists:
			return nil, fmt.Errorf("version %d is missing from its log; copy the whole of %s", n, logFolder)
		}
		found = found.or(next)
	}
	return table.ReadDelta(*found.Metadata, *found.Protocol)
}

// list sorts the log's files by version, and finds the latest.
func list(log fs.FS) (versions map[int64]version, latest int64, err error) {
	entries, err := fs.ReadDir(log, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("there is no %s; check the folder, or create the table with the statement of --as spark-sql", logFolder)
	}
	if err != nil {
		return nil, 0, err
	}
	versions = map[int64]version{}
	latest = -1
	for _, entry := range entries {
		name := entry.Name()
		digits, suffix, _ := strings.Cut(name, ".")
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || len(digits) != versionDigits {
			continue
		}
		v := versions[n]
		isCheckpoint := strings.HasPrefix(suffix, "checkpoint.")
		switch {
		case suffix == "json":
			v.commit = name
		case suffix == "crc":
			v.checksum = name
		case isCheckpoint && strings.HasSuffix(suffix, ".json"):
			v.jsonCheckpoint = name
		case isCheckpoint && strings.HasSuffix(suffix, ".parquet"):
			v.parquetCheckpoint = append(v.parquetCheckpoint, name)
		default:
			continue
		}
		versions[n] = v
		latest = max(latest, n)
	}
	if latest < 0 {
		return nil, 0, fmt.Errorf("its %s has no commit", logFolder)
	}
	return versions, latest, nil
}

// read gives what a version's JSON files say. exists is false if none of them can be read.
func (v version) read(log fs.FS) (found actions, exists bool, err error) {
	// A checksum is optional, and older writers left the metadata out of it.
	if v.checksum != "" {
		found, err = readActions(log, v.checksum)
		if err == nil && found.complete() {
			return found, true, nil
		}
	}
	name := cmp.Or(v.jsonCheckpoint, v.commit)
	if name == "" {
		return actions{}, false, nil
	}
	found, err = readActions(log, name)
	return found, true, err
}

// readActions goes through a file of JSON values. A commit may list millions of files, so it is not held in memory.
func readActions(log fs.FS, name string) (actions, error) {
	file, err := log.Open(name)
	if err != nil {
		return actions{}, err
	}
	defer file.Close()
	var found actions
	decoder := json.NewDecoder(file)
	for count := 0; ; count++ {
		var next actions
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) && count > 0 {
			return found, nil
		}
		if err != nil {
			return actions{}, fmt.Errorf("%s in its log is damaged or still being written (%w)", name, err)
		}
		found = next.or(found)
	}
}
