package manifest

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// example is a sample record, or a glob of files with such records. A glob alone may be written as a string.
type example struct {
	Files  string         `json:"files,omitempty"`
	Record jsontext.Value `json:"record,omitzero"`
	// Type picks a Protobuf message.
	Type string `json:"type,omitempty"`
}

func readShortExample(decoder *jsontext.Decoder, target *example) error {
	if decoder.PeekKind() != '"' {
		return errors.ErrUnsupported // The decoder goes on as usual.
	}
	return json.UnmarshalDecode(decoder, &target.Files)
}

// readExamples adds an entry's examples to its items. Under a glob, not every subject needs to have some.
func (l *loader) readExamples(e entry, pointer string, items []*item) error {
	for i, x := range e.Examples {
		at := fmt.Sprint(pointer, "/examples/", i)
		hasFiles, hasRecord := x.Files != "", x.Record != nil
		if hasFiles == hasRecord {
			return l.errorAt(at, `an example is a path or glob, or has one of "files" and "record"`)
		}
		found := 0
		for _, it := range items {
			samples, err := l.samples(x, at, it)
			if err != nil {
				return l.errorAt(at, "%w", err)
			}
			it.desired.Examples = append(it.desired.Examples, samples...)
			found += len(samples)
		}
		if found == 0 && len(items) > 0 {
			return l.errorAt(at, "%.300q matches no file with a record in %s; correct it, or remove it", x.Files, l.folder.Title())
		}
	}
	return nil
}

func (l *loader) samples(x example, pointer string, it *item) ([]plan.Sample, error) {
	if x.Record != nil {
		return []plan.Sample{{Name: fmt.Sprint(l.path, ":", l.line(pointer)), Record: string(x.Record), Type: x.Type}}, nil
	}
	glob := x.Files
	if it.source != nil {
		var err error
		glob, err = l.placeOf(it.source).fill(glob, escapeGlob)
		if err != nil {
			return nil, err
		}
	}
	names, err := match(l.folder.FS, glob, nil)
	if err != nil {
		return nil, err
	}
	var samples []plan.Sample
	for _, name := range names {
		inFile, err := l.readSamples(name, x.Type)
		if err != nil {
			return nil, err
		}
		samples = append(samples, inFile...)
	}
	return samples, nil
}

// readSamples reads a file with one record in JSON, or with one on each line.
func (l *loader) readSamples(name, recordType string) ([]plan.Sample, error) {
	file := l.folder.Path(name)
	data, err := l.folder.Bytes(file)
	if err != nil {
		return nil, err
	}
	text, _, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	samples := []plan.Sample{{Name: file, Record: text, Type: recordType}}
	if extension := strings.ToLower(path.Ext(name)); extension == ".jsonl" || extension == ".ndjson" {
		samples = nil
		for i, line := range strings.Split(text, "\n") {
			if strings.TrimSpace(line) != "" {
				samples = append(samples, plan.Sample{Name: fmt.Sprint(file, ":", i+1), Record: line, Type: recordType})
			}
		}
	}
	for _, sample := range samples {
		if !jsontext.Value(sample.Record).IsValid() {
			const advice = "write one record to a file, or one to a line of a .jsonl file"
			return nil, fmt.Errorf("%s: this is not one JSON value; %s", sample.Name, advice)
		}
	}
	return samples, nil
}
