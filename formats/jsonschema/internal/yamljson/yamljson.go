// Package yamljson translates a YAML document to JSON. Keys keep their order and numbers their
// digits. Aliases and merge keys are written out, within limits.
package yamljson

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

const (
	// maxSourceBytes bounds what the YAML library is given.
	maxSourceBytes = 8 << 20
	// maxSteps bounds the nodes that are visited, which aliases can multiply.
	maxSteps = 500_000
	// keyBytesPerStep is the length of a merged key that counts as one more step.
	keyBytesPerStep = 256
)

// Translate returns a document as JSON. The error is a [*compat.ParseError].
func Translate(doc compat.Document) (compat.Translation, error) {
	t := &translator{path: doc.Path, entered: map[*yaml.Node]bool{}}
	root, err := t.parse(doc.Text)
	if err != nil {
		return compat.Translation{}, err
	}
	if err := t.value(root); err != nil {
		return compat.Translation{}, err
	}
	return t.out.Translation(), nil
}

type translator struct {
	path  string
	out   jsonmap.Writer
	steps int
	// entered holds the nodes that enclose the one being visited.
	entered map[*yaml.Node]bool
}

func (t *translator) origin(n *yaml.Node) compat.Origin {
	return compat.Origin{Path: t.path, Position: compat.Position{Line: n.Line, Column: n.Column}}
}

// parse returns the top node of the only document in a text.
func (t *translator) parse(text string) (*yaml.Node, error) {
	whole := compat.Origin{Path: t.path}
	if len(text) > maxSourceBytes {
		return nil, jsonmap.Errorf(whole, "the file is longer than the limit of %d MiB", maxSourceBytes>>20)
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(hideSlashes.Replace(text)))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, jsonmap.Errorf(whole, "the file has no value; it should hold a schema")
		case errors.Is(err, io.EOF):
			restoreSlashes(root)
			return root, nil
		case err != nil:
			return nil, t.syntaxError(err)
		case document.Content[0].Tag == "!!null": // An empty document, as after a final "---".
		case root != nil:
			return nil, jsonmap.Errorf(t.origin(&document), "a second document starts here; give each schema its own file")
		default:
			root = document.Content[0]
		}
	}
}

// libraryError matches the library's errors, which have their line only in their text.
var libraryError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (t *translator) syntaxError(err error) error {
	parts := libraryError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // Without a line, 0 stands for the whole file.
	return jsonmap.Errorf(compat.Origin{Path: t.path, Position: compat.Position{Line: line}}, "%.300s", parts[2])
}

// visit calls a function with a node, or with the node that an alias stands for.
func (t *translator) visit(n *yaml.Node, use func(*yaml.Node) error) error {
	at := t.origin(n)
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	t.steps++
	switch {
	case t.steps > maxSteps:
		return jsonmap.Errorf(at, "with its aliases written out, the schema has more than the limit of %d values", maxSteps)
	case t.entered[n]:
		return jsonmap.Errorf(at, "this alias is inside the value that it stands for; use $ref for a recursive schema")
	case len(t.entered) > jsontree.MaxDepth:
		return jsonmap.Errorf(at, "this is nested deeper than the limit of %d", jsontree.MaxDepth)
	case n.Kind != yaml.ScalarNode && n.Tag != "!!map" && n.Tag != "!!seq":
		return jsonmap.Errorf(at, "JSON has nothing for the tag %.80q; remove it", n.Tag)
	}
	t.entered[n] = true
	defer delete(t.entered, n)
	return use(n)
}

func (t *translator) value(n *yaml.Node) error {
	return t.visit(n, func(n *yaml.Node) error {
		switch n.Kind {
		case yaml.MappingNode:
			return t.mapping(n)
		case yaml.SequenceNode:
			return t.sequence(n)
		default:
			return t.scalar(n)
		}
	})
}

func (t *translator) sequence(n *yaml.Node) error {
	if err := t.out.Array(t.origin(n)); err != nil {
		return err
	}
	for _, element := range n.Content {
		if err := t.value(element); err != nil {
			return err
		}
	}
	t.out.Close()
	return nil
}

func (t *translator) mapping(n *yaml.Node) error {
	members, err := t.members(n)
	if err != nil {
		return err
	}
	if err := t.out.Object(t.origin(n)); err != nil {
		return err
	}
	for _, m := range members {
		t.out.Key(t.origin(m.key), m.key.Value)
		if err := t.value(m.value); err != nil {
			return err
		}
	}
	t.out.Close()
	return nil
}

type member struct {
	key, value *yaml.Node
}

// members lists the members of a mapping, with those that "<<" merges in at its place.
// The mapping's own keys win over merged ones, and earlier merged ones over later ones.
func (t *translator) members(n *yaml.Node) ([]member, error) {
	written, err := t.writtenMembers(n)
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, m := range written {
		if taken[m.key.Value] {
			return nil, jsonmap.Errorf(t.origin(m.key), "the key %.80q is given twice; remove one", m.key.Value)
		}
		taken[m.key.Value] = true
	}
	var members []member
	for _, m := range written {
		if m.key.Tag != "!!merge" {
			members = append(members, m)
			continue
		}
		merged, err := t.merged(m.value)
		if err != nil {
			return nil, err
		}
		for _, m := range merged {
			if !taken[m.key.Value] {
				taken[m.key.Value] = true
				members = append(members, m)
			}
		}
	}
	return members, nil
}

// writtenMembers pairs the keys of a mapping with their values.
func (t *translator) writtenMembers(n *yaml.Node) ([]member, error) {
	var members []member
	for pair := range slices.Chunk(n.Content, 2) {
		err := t.visit(pair[0], func(key *yaml.Node) error {
			if key.Kind != yaml.ScalarNode {
				return jsonmap.Errorf(t.origin(key), "a key must be a string; put it in quotes")
			}
			members = append(members, member{key: key, value: pair[1]})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// merged lists the members of the value of "<<", which is a mapping or a list of them.
func (t *translator) merged(n *yaml.Node) (members []member, err error) {
	err = t.visit(n, func(n *yaml.Node) error {
		switch n.Kind {
		case yaml.MappingNode:
			members, err = t.members(n)
			return err
		case yaml.ScalarNode:
			return jsonmap.Errorf(t.origin(n), "<< takes a mapping or a list of mappings")
		}
		for _, element := range n.Content {
			more, err := t.merged(element)
			if err != nil {
				return err
			}
			members = append(members, more...)
		}
		return nil
	})
	// Each level of merging copies the members, and reads their keys again.
	for _, m := range members {
		t.steps += 1 + len(m.key.Value)/keyBytesPerStep
	}
	return members, err
}
