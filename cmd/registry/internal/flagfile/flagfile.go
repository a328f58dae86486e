// Package flagfile reads a command's flags from a YAML file, whose keys are the flags' names.
//
// Every scalar is read as the text that was typed, so it means what it would on the command line.
package flagfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Entry is one flag in a file.
type Entry struct {
	Key string
	// Values has the scalar, or the elements of a list.
	Values []string
	// Place is the file and the line.
	Place string
}

// Read reads a file that may have the given keys, each at most once.
func Read(path string, keys []string) ([]Entry, error) {
	text, _, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("the config file cannot be read: %w", err)
	}
	return parse(path, text, keys)
}

func parse(path, text string, keys []string) ([]Entry, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: there is more after the first YAML document; make it one", path)
	}
	root := document.Content[0]
	if isNull(root) {
		return nil, nil
	}
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s:%d: write one flag to a line, such as `listen: 0.0.0.0:8081`", path, root.Line)
	}
	var entries []Entry
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := pair[0], pair[1]
		place := fmt.Sprintf("%s:%d", path, key.Line)
		if !slices.Contains(keys, key.Value) {
			return nil, fmt.Errorf("%s: unknown key %.80q; %s", place, key.Value, adviceFor(key.Value, keys))
		}
		if slices.ContainsFunc(entries, func(earlier Entry) bool { return earlier.Key == key.Value }) {
			return nil, fmt.Errorf("%s: %s is set twice; keep one", place, key.Value)
		}
		values, ok := scalars(value)
		if !ok {
			return nil, fmt.Errorf("%s: %s needs a value or a list of values; put one that holds `: ` in quotes", place, key.Value)
		}
		entries = append(entries, Entry{Key: key.Value, Values: values, Place: place})
	}
	return entries, nil
}

// scalars reads a scalar or a list of them, and reports false for anything else.
func scalars(node *yaml.Node) ([]string, bool) {
	elements := []*yaml.Node{node}
	if node := followAlias(node); node.Kind == yaml.SequenceNode {
		elements = node.Content
	}
	values := make([]string, len(elements))
	for i, element := range elements {
		element := followAlias(element)
		if element.Kind != yaml.ScalarNode || isNull(element) {
			return nil, false
		}
		values[i] = element.Value
	}
	return values, true
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// adviceFor finds the key that was meant by one in another style, such as accessFile or --access-file.
func adviceFor(unknown string, keys []string) string {
	for _, key := range keys {
		if strings.EqualFold(separators.Replace(key), separators.Replace(unknown)) {
			return "write it as " + key
		}
	}
	return "the keys are the names of the flags"
}
