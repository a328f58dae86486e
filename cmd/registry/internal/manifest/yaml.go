package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// YAML goes through JSON in both directions, so that metadata, rules and policies
// have one set of keys and one validation, those of the API.

const (
	maxDepth = 32
	// maxGrowth is how many times its own size a file may become when its aliases are expanded.
	maxGrowth = 100
)

// yamlFile converts a manifest to JSON, and remembers the line of each value for errors.
type yamlFile struct {
	path  string
	lines map[string]int // by JSON pointer
	json  []byte
	// budget is about how many more bytes the conversion may produce.
	budget int
}

func parse(path, text string) (*yamlFile, document, error) {
	y := &yamlFile{path: path, lines: map[string]int{}, budget: maxGrowth * (len(text) + 100)}
	root, err := y.root(text)
	if err != nil {
		return nil, document{}, err
	}
	if err := y.convert(root, "", 0); err != nil {
		return nil, document{}, err
	}
	var doc document
	if err := json.Unmarshal(y.json, &doc, json.RejectUnknownMembers(true), json.WithUnmarshalers(fromText)); err != nil {
		return nil, document{}, y.decodeError(err)
	}
	if doc.Subjects == nil {
		return nil, document{}, y.errorAt("", `the manifest has no "subjects"; list them, each with a "name" and a "file"`)
	}
	return y, doc, nil
}

// root returns the top node of the text's one document. Empty documents are skipped,
// and a text with no other counts as an empty mapping.
func (y *yamlFile) root(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return cmp.Or(root, &yaml.Node{Kind: yaml.MappingNode}), nil
		case err != nil:
			return nil, y.syntaxError(err)
		case len(next.Content) == 0 || next.Content[0].Tag == "!!null":
			continue
		case root != nil:
			return nil, y.errorOnLine(next.Line, "a second YAML document starts here; list all subjects in the first")
		}
		root = next.Content[0]
	}
}

// convert writes a node as JSON in which every scalar but null is a string, except in an example's record.
func (y *yamlFile) convert(node *yaml.Node, pointer jsontext.Pointer, depth int) error {
	y.budget -= 1 + len(node.Value)
	if y.budget < 0 || depth > maxDepth {
		return y.errorOnLine(node.Line, "the YAML is nested too deeply, or its aliases repeat too much; write it out")
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return y.convert(node.Alias, pointer, depth+1)
	case node.Kind == yaml.MappingNode:
		y.json = append(y.json, '{')
		err := y.members(node, pointer, depth, map[string]bool{}, false)
		y.json = append(y.json, '}')
		return err
	case node.Kind == yaml.SequenceNode:
		y.json = append(y.json, '[')
		err := y.elements(node, pointer, depth)
		y.json = append(y.json, ']')
		return err
	case node.Tag == "!!null":
		y.json = append(y.json, "null"...)
	case node.Tag != "!!str" && recordPattern.MatchString(string(pointer)):
		y.json = append(y.json, typedScalar(node)...)
	default:
		y.json = append(y.json, model.Encode(node.Value)...)
	}
	return nil
}

// recordPattern matches the pointers of an example's record, and of all inside it.
var recordPattern = regexp.MustCompile(`^/subjects/\d+/examples/\d+/record(/|$)`)

// typedScalar is the JSON of a number or a boolean. What JSON spells otherwise, such as 007 or a date, stays text.
func typedScalar(node *yaml.Node) string {
	if text := strings.ToLower(node.Value); node.Tag == "!!bool" && (text == "true" || text == "false") {
		return text
	}
	if value := jsontext.Value(node.Value); value.Kind() == '0' && value.IsValid() {
		return node.Value
	}
	return model.Encode(node.Value)
}

// elements writes the elements of a sequence.
func (y *yamlFile) elements(node *yaml.Node, pointer jsontext.Pointer, depth int) error {
	for i, element := range node.Content {
		if i > 0 {
			y.json = append(y.json, ',')
		}
		child := pointer.AppendToken(strconv.Itoa(i))
		y.lines[string(child)] = element.Line
		if err := y.convert(element, child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// members writes a mapping's own members, then those that it merges in with <<. written
// holds the keys of the JSON object so far, and merged is set for a mapping that is merged in.
func (y *yamlFile) members(node *yaml.Node, pointer jsontext.Pointer, depth int, written map[string]bool, merged bool) error {
	var bases []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		y.budget--
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		case key.Tag == "!!merge":
			bases = append(bases, value)
		case written[key.Value] && merged: // An earlier key overrides a merged one.
		case written[key.Value]:
			return y.errorOnLine(key.Line, `the key %.80q is given twice; remove one, or start a new entry with "- "`, key.Value)
		default:
			if len(written) > 0 {
				y.json = append(y.json, ',')
			}
			written[key.Value] = true
			child := pointer.AppendToken(key.Value)
			y.lines[string(child)] = key.Line
			y.json = append(y.json, model.Encode(key.Value)...)
			y.json = append(y.json, ':')
			if err := y.convert(value, child, depth+1); err != nil {
				return err
			}
		}
	}
	for _, base := range bases {
		mapping := cmp.Or(base.Alias, base)
		y.budget--
		if mapping.Kind != yaml.MappingNode || y.budget < 0 || depth > maxDepth {
			return y.errorOnLine(base.Line, "<< takes a mapping, which must not merge itself in")
		}
		if err := y.members(mapping, pointer, depth+1, written, true); err != nil {
			return err
		}
	}
	return nil
}

// fromText reads booleans and numbers from the strings that the conversion made of them.
// The only numbers in a manifest are the versions of references.
var fromText = json.JoinUnmarshalers(
	json.UnmarshalFromFunc(readBool),
	json.UnmarshalFromFunc(readVersion),
	json.UnmarshalFromFunc(readShortExample),
)

func readBool(decoder *jsontext.Decoder, target *bool) error {
	var text string
	if err := json.UnmarshalDecode(decoder, &text); err != nil {
		return err
	}
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		*target = true
	case "false", "no", "off", "":
		*target = false
	default:
		return fmt.Errorf("%.80q is neither true nor false", text)
	}
	return nil
}

// readVersion leaves the target at 0 for a reference that follows the latest version.
func readVersion(decoder *jsontext.Decoder, target *int32) error {
	var text string
	if err := json.UnmarshalDecode(decoder, &text); err != nil {
		return err
	}
	if text == "" || strings.EqualFold(text, "latest") {
		return nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	version := int32(number)
	valid := version >= 1 || version == registry.Latest
	if err != nil || !valid {
		return fmt.Errorf("%.80q is not a version; give a number from 1, or leave it out to follow the subject", text)
	}
	*target = version
	return nil
}

// plainScalar matches the texts that need no quotes in any YAML reader.
var plainScalar = regexp.MustCompile(`^[A-Za-z][\w./-]{3,}$`)

// toYAML reads the next JSON value as a node. The JSON is our own, so reading cannot fail.
func toYAML(decoder *jsontext.Decoder) *yaml.Node {
	token, _ := decoder.ReadToken()
	switch token.Kind() {
	case '{':
		return &yaml.Node{Kind: yaml.MappingNode, Content: childrenToYAML(decoder)}
	case '[':
		return &yaml.Node{Kind: yaml.SequenceNode, Content: childrenToYAML(decoder)}
	case '"':
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token.String()}
		if !plainScalar.MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	}
}

// childrenToYAML reads the rest of an array or object, with its closing bracket. An
// object's keys and values alternate, as they do in a YAML node.
func childrenToYAML(decoder *jsontext.Decoder) []*yaml.Node {
	var children []*yaml.Node
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		children = append(children, toYAML(decoder))
	}
	_, _ = decoder.ReadToken()
	return children
}
