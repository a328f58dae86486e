package yamljson

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// The numbers of YAML 1.2's core schema. The library's own reading is not used, because it
// rounds long numbers and keeps parts of YAML 1.1, such as dates.
var (
	decimalPattern   = regexp.MustCompile(`^(?:\+|(-))?([0-9]*)(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)
	otherBasePattern = regexp.MustCompile(`^(?:0x[[:xdigit:]]+|0o[0-7]+)$`)
	nonFinitePattern = regexp.MustCompile(`^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
)

func (t *translator) scalar(n *yaml.Node) error {
	text, err := scalarJSON(n)
	if err != nil {
		return jsonmap.Errorf(t.origin(n), "%v", err)
	}
	return t.out.Literal(t.origin(n), text)
}

func scalarJSON(n *yaml.Node) (string, error) {
	if n.Style == 0 { // It has neither quotes nor a tag.
		return plainJSON(n.Value)
	}
	switch n.Tag {
	case "!!str", "!!timestamp":
		return jsontree.Quote(n.Value), nil
	case "!!null", "!!bool", "!!int", "!!float":
		return plainJSON(n.Value)
	default:
		return "", fmt.Errorf("JSON has nothing for the tag %.80q; remove it", n.Tag)
	}
}

// plainJSON converts a scalar whose type only its text tells.
func plainJSON(text string) (string, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "null", nil
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text), nil
	}
	if number, ok := decimalJSON(text); ok {
		return number, nil
	}
	switch {
	case nonFinitePattern.MatchString(text):
		return "", fmt.Errorf("JSON has no number for %s; remove it, or put it in quotes for a string", text)
	case otherBasePattern.MatchString(text):
		n, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			return "", fmt.Errorf("%.80s has over 64 bits; write it in decimal, or put it in quotes for a string", text)
		}
		return strconv.FormatUint(n, 10), nil
	default:
		return jsontree.Quote(text), nil
	}
}

// decimalJSON keeps the digits of a number, and changes only what JSON does not allow: a plus
// sign, leading zeros, and a point without a digit on one side.
func decimalJSON(text string) (string, bool) {
	parts := decimalPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	sign, whole, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
	if whole == "" && fraction == "" {
		return "", false
	}
	number := sign + cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if strings.Contains(text, ".") {
		number += "." + cmp.Or(fraction, "0")
	}
	return number + exponent, true
}

// YAML 1.2 has JSON's escape \/, which the library refuses. So it is given two noncharacters
// in its place, which keeps the columns.
const hiddenSlash = "\uFDD0\uFDD1"

var hideSlashes = strings.NewReplacer(`\\`, `\\`, `\/`, hiddenSlash)

// restoreSlashes undoes hideSlashes in a node and all below it. Only between double quotes
// is \/ an escape.
func restoreSlashes(n *yaml.Node) {
	slash := `\/`
	if n.Style&yaml.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	n.Value = strings.ReplaceAll(n.Value, hiddenSlash, slash)
	for _, child := range n.Content {
		restoreSlashes(child)
	}
}
