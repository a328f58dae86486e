package confluent

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// How many differences a message describes, and how much it quotes of each.
const (
	maxDifferences = 3
	maxQuoted      = 80
)

// tree is a schema's text taken apart for comparing, whatever its format: JSON
// by its members, and anything else as a set of lines.
type tree struct {
	isJSON bool
	// value is a leaf's text.
	value    string
	children map[string]*tree
}

// readTree takes any text: one that is no JSON is read as lines.
func readTree(text string) *tree {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if t, err := readJSON(decoder); err == nil {
		return t
	}
	t := &tree{children: map[string]*tree{}}
	for line := range strings.Lines(text) {
		t.children[strings.TrimSpace(line)] = &tree{}
	}
	return t
}

// readJSON reads one value. In an array, an object's key is its "name" and a scalar's
// key is its text, not their index, so that one insertion is one difference.
func readJSON(decoder *jsontext.Decoder) (*tree, error) {
	kind := decoder.PeekKind()
	if kind != '{' && kind != '[' {
		value, err := decoder.ReadValue()
		return &tree{isJSON: true, value: string(value)}, err
	}
	t := &tree{isJSON: true, children: map[string]*tree{}}
	_, _ = decoder.ReadToken() // It was peeked at.
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		key := strconv.Itoa(len(t.children))
		if kind == '{' {
			name, err := decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = name.String()
		}
		child, err := readJSON(decoder)
		if err != nil {
			return nil, err
		}
		if name := child.name(); kind == '[' && name != "" {
			key = name
		}
		t.children[key] = child
	}
	_, err := decoder.ReadToken()
	return t, err
}

// name is the "name" member of an object, or the text of a scalar.
func (t *tree) name() string {
	if name := t.children["name"]; name != nil {
		t = name
	}
	return strings.Trim(t.value, `"`)
}

// differences counts the places where two trees differ, and describes the first few.
type differences struct {
	count     int
	described []string
}

// against compares a request's tree, "here", with a stored one, "there".
func (t *tree) against(stored *tree) differences {
	var d differences
	d.walk(nil, t, stored)
	return d
}

func (d *differences) walk(path []string, here, there *tree) {
	here, there = here.expandedLike(there), there.expandedLike(here)
	bothPresent := here != nil && there != nil
	switch {
	case bothPresent && here.children != nil && there.children != nil:
		both := maps.Clone(here.children)
		maps.Copy(both, there.children)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			d.walk(append(path, key), here.children[key], there.children[key])
		}
	case !bothPresent || here.value != there.value:
		d.count++
		if d.count <= maxDifferences {
			d.described = append(d.described, describeDifference(path, here, there))
		}
	}
}

// expandedLike reads "string" as {"type": "string"} where the other side has that long form.
func (t *tree) expandedLike(other *tree) *tree {
	isLeaf := t != nil && t.children == nil
	otherHasType := other != nil && other.children["type"] != nil
	if !isLeaf || !otherHasType {
		return t
	}
	return &tree{isJSON: true, children: map[string]*tree{"type": t}}
}

func describeDifference(path []string, here, there *tree) string {
	place := strings.Join(path, "/")
	switch {
	case here == nil && !there.isJSON:
		return fmt.Sprintf("the line `%s` is only there", phrase.Clip(place, maxQuoted))
	case there == nil && !here.isJSON:
		return fmt.Sprintf("the line `%s` is only here", phrase.Clip(place, maxQuoted))
	default:
		return fmt.Sprintf("/%s is %s here and %s there", phrase.Clip(place, 2*maxQuoted), here.brief(), there.brief())
	}
}

// brief is a leaf's text, or else says whether the node exists.
func (t *tree) brief() string {
	switch {
	case t == nil:
		return "absent"
	case t.children != nil:
		return "present"
	default:
		return phrase.Clip(t.value, maxQuoted)
	}
}

// String completes "it differs ...".
func (d differences) String() string {
	if d.count == 0 {
		return "in the order of its parts"
	}
	words := fmt.Sprintf("in %s: %s", phrase.Count(d.count, "place"), strings.Join(d.described, "; "))
	if d.count > len(d.described) {
		words += "; …"
	}
	return words
}
