package manifest

import (
	"errors"
	"fmt"
	"io"
	"reflect"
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
	// maxGrowth bounds how far aliases may blow a file up.
	maxGrowth = 100
)

// yamlFile knows the line of each value of a manifest.
type yamlFile struct {
	path  string
	lines map[string]int // by JSON pointer
	json  []byte
	room  int
}

// line is that of a value, or of the nearest one around it.
func (y *yamlFile) line(pointer string) int {
	for pointer != "" && y.lines[pointer] == 0 {
		pointer = string(jsontext.Pointer(pointer).Parent())
	}
	return max(y.lines[pointer], 1)
}

func (y *yamlFile) fault(pointer, format string, args ...any) error {
	return y.faultOn(y.line(pointer), format, args...)
}

func (y *yamlFile) faultOn(line int, format string, args ...any) error {
	return &Fault{Path: y.path, Line: line, Cause: fmt.Errorf(format, args...)}
}

// Fault is a place in a manifest with what is wrong there.
type Fault struct {
	Path  string
	Line  int
	Cause error
}

// Error starts with the place, as compilers write it.
func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %v", f.Path, f.Line, f.Cause) }

// Unwrap leads to a *sources.Fault if the cause is in a file that the line names.
func (f *Fault) Unwrap() error { return f.Cause }

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func parse(path, text string) (*yamlFile, document, error) {
	y := &yamlFile{path: path, lines: map[string]int{}, room: maxGrowth * (len(text) + 100)}
	var doc document
	root, err := y.root(text)
	if err == nil {
		err = y.convert(root, "", 0)
	}
	if err != nil {
		return nil, doc, err
	}
	if err := json.Unmarshal(y.json, &doc, json.RejectUnknownMembers(true), json.WithUnmarshalers(fromText)); err != nil {
		return nil, doc, y.misfit(err)
	}
	if doc.Subjects == nil {
		return nil, doc, y.fault("", `the manifest has no "subjects"; list them, each with a "name" and a "file"`)
	}
	return y, doc, nil
}

func (y *yamlFile) root(text string) (*yaml.Node, error) {
	decoder, root := yaml.NewDecoder(strings.NewReader(text)), &yaml.Node{Kind: yaml.MappingNode}
	for found := false; ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			return nil, y.faultOn(max(line, 1), "the YAML is malformed: %s; check the indentation (spaces, no tabs) and the quotes", parts[2])
		case len(next.Content) == 0 || next.Content[0].Tag == "!!null":
		case found:
			return nil, y.faultOn(next.Line, "a second YAML document starts here; list all subjects in the first")
		default:
			root, found = next.Content[0], true
		}
	}
}

// convert writes a node as JSON in which every scalar but null is a string.
func (y *yamlFile) convert(node *yaml.Node, pointer jsontext.Pointer, depth int) error {
	if y.room -= 1 + len(node.Value); y.room < 0 || depth > maxDepth {
		return y.faultOn(node.Line, "the YAML is nested too deeply, or its aliases repeat too much; write it out")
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
		for i, element := range node.Content {
			if err := y.element(element, pointer.AppendToken(strconv.Itoa(i)), depth); err != nil {
				return err
			}
		}
		y.json = append(y.json, ']')
	case node.Tag == "!!null":
		y.json = append(y.json, "null"...)
	default:
		y.json = append(y.json, model.Encode(node.Value)...)
	}
	return nil
}

func (y *yamlFile) element(node *yaml.Node, pointer jsontext.Pointer, depth int) error {
	if y.lines[string(pointer)] = node.Line; y.json[len(y.json)-1] != '[' {
		y.json = append(y.json, ',')
	}
	return y.convert(node, pointer, depth+1)
}

// members writes a mapping's own members, then those that it merges in with <<.
func (y *yamlFile) members(node *yaml.Node, pointer jsontext.Pointer, depth int, written map[string]bool, merged bool) error {
	var bases []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch y.room--; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		case key.Tag == "!!merge":
			bases = append(bases, value)
		case written[key.Value] && merged:
		case written[key.Value]:
			return y.faultOn(key.Line, `the key %.80q is given twice; remove one, or start a new entry with "- "`, key.Value)
		default:
			if len(written) > 0 {
				y.json = append(y.json, ',')
			}
			member := pointer.AppendToken(key.Value)
			written[key.Value], y.lines[string(member)] = true, key.Line
			y.json = append(append(y.json, model.Encode(key.Value)...), ':')
			if err := y.convert(value, member, depth+1); err != nil {
				return err
			}
		}
	}
	for _, base := range bases {
		line := base.Line
		if base.Alias != nil {
			base = base.Alias
		}
		if y.room--; base.Kind != yaml.MappingNode || y.room < 0 || depth > maxDepth {
			return y.faultOn(line, "<< takes a mapping, which must not merge itself in")
		}
		if err := y.members(base, pointer, depth+1, written, true); err != nil {
			return err
		}
	}
	return nil
}

var fromText = json.JoinUnmarshalers(
	json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, flag *bool) error {
		var text string
		err := json.UnmarshalDecode(decoder, &text)
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			*flag = true
		case "false", "no", "off", "":
		default:
			err = fmt.Errorf("%.80q is neither true nor false", text)
		}
		return err
	}),
	json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, version *int32) error {
		var text string
		if err := json.UnmarshalDecode(decoder, &text); err != nil || text == "" || strings.EqualFold(text, "latest") {
			return err
		}
		number, err := strconv.ParseInt(text, 10, 32)
		if *version = int32(number); err != nil || number < 1 && *version != registry.Latest {
			return fmt.Errorf("%.80q is not a version; give a number from 1, or leave it out to follow the subject", text)
		}
		return nil
	}),
)

// misfit places and words an error of decoding the JSON.
func (y *yamlFile) misfit(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return y.fault("", "%v", err)
	}
	at, name := string(semantic.JSONPointer), semantic.JSONPointer.LastToken()
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return y.fault(at, "unknown key %.80q; the keys here are %s", name, strings.Join(keysOf(semantic.GoType), ", "))
	case semantic.Err != nil:
		return y.fault(at, "%v", semantic.Err)
	case semantic.GoType != nil && semantic.GoType.Kind() == reflect.Slice:
		return y.fault(at, `%.80q must be a list, with "- " before each entry`, name)
	case semantic.JSONKind == '{' || semantic.GoType != nil && semantic.GoType.Kind() == reflect.String:
		return y.fault(at, "%.80q must be a single value; put it in quotes if it holds brackets or a colon", name)
	default:
		return y.fault(at, `keys with values are expected here, such as "subjects:" at the top or "name:" in a subject`)
	}
}

func keysOf(t reflect.Type) (keys []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, name)
	}
	return keys
}

// plainScalar matches the texts that need no quotes in any YAML reader.
var plainScalar = regexp.MustCompile(`^[A-Za-z][\w./-]{3,}$`)

// toYAML reads the next JSON value as a node.
func toYAML(decoder *jsontext.Decoder) *yaml.Node {
	token, _ := decoder.ReadToken() // The JSON is our own.
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch token.Kind() {
	case '{':
		node = &yaml.Node{Kind: yaml.MappingNode}
	case '[':
		node = &yaml.Node{Kind: yaml.SequenceNode}
	case '"':
		if node.Tag = "!!str"; !plainScalar.MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	default:
		return node
	}
	for kind := decoder.PeekKind(); kind != '}' && kind != ']'; kind = decoder.PeekKind() {
		node.Content = append(node.Content, toYAML(decoder))
	}
	_, _ = decoder.ReadToken()
	return node
}
