package idl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// literal reads a default or the value of an annotation. That is JSON, but with Java's
// numbers and escapes.
func (p *parser) literal() *value {
	defer p.nest()()
	t := p.take()
	switch {
	case t.text == "[":
		array := arrayAt(t.at)
		p.list("]", func() { array.elements = append(array.elements, p.literal()) })
		return array
	case t.text == "{":
		object := &value{at: t.at, kind: jsontree.Object}
		p.list("}", func() {
			key := p.quoted("a key in quotes")
			p.expect(":")
			object.members = append(object.members, member{at: key.at, key: key.text, value: p.literal()})
		})
		return object
	case t.text == "null":
		return &value{at: t.at, kind: jsontree.Null, text: t.text}
	case t.text == "true" || t.text == "false":
		return &value{at: t.at, kind: jsontree.Bool, text: t.text}
	case t.kind == numberToken || t.text == "NaN" || t.text == "Infinity":
		return p.number(t)
	case t.kind == stringToken:
		return p.unquote(t)
	case t.kind == wordToken:
		p.fail(t.at, "%s is not a value; a string or an enum's symbol is written in quotes", t)
	default:
		p.fail(t.at, "expected a value, not %s", t)
	}
	return stringAt(t.at, "")
}

var integerPattern = regexp.MustCompile(`^-?(?:0[xX][[:xdigit:]_]+|0[bB][01_]+|[0-9][0-9_]*)[lL]?$`)

// number converts a number to JSON. What JSON has no number for, such as NaN, becomes a string.
func (p *parser) number(t token) *value {
	if integerPattern.MatchString(t.text) {
		n, err := strconv.ParseInt(strings.TrimRight(t.text, "lL"), 0, 64)
		if err != nil {
			p.fail(t.at, "%s is not an integer of up to 64 bits; after a leading 0 the digits are octal", t)
		}
		return &value{at: t.at, kind: jsontree.Number, text: strconv.FormatInt(n, 10)}
	}
	digits := t.text
	if strings.ContainsAny(digits[len(digits)-1:], "fFdD") {
		digits = digits[:len(digits)-1]
	}
	f, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		p.fail(t.at, "%s is not a number that fits a double", t)
	}
	text := string(jsontree.AppendFloat(nil, f, 64))
	if strings.HasPrefix(text, `"`) {
		return stringAt(t.at, strings.Trim(text, `"`))
	}
	return &value{at: t.at, kind: jsontree.Number, text: text}
}

// integer reads a whole number. what names it for an error.
func (p *parser) integer(what string) *value {
	t := p.take()
	if !integerPattern.MatchString(t.text) {
		p.fail(t.at, "expected %s, not %s", what, t)
		return nil
	}
	return p.number(t)
}

// quoted reads a string. what names it for an error.
func (p *parser) quoted(what string) *value {
	t := p.take()
	if t.kind != stringToken {
		p.fail(t.at, "expected %s, not %s", what, t)
		return stringAt(t.at, "")
	}
	return p.unquote(t)
}

// escapePattern matches each escape, and each control character, which JSON would refuse.
var escapePattern = regexp.MustCompile(`\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.)|[\x00-\x1f]`)

// unquote reads a string by turning the escapes that only Java has into those of JSON.
func (p *parser) unquote(t token) *value {
	asJSON := escapePattern.ReplaceAllStringFunc(t.text, func(escape string) string {
		code, err := strconv.ParseUint(escape[1:], 8, 8)
		switch {
		case len(escape) == 1:
			return strings.Trim(jsontree.Quote(escape), `"`)
		case err == nil:
			return fmt.Sprintf(`\u%04x`, code)
		case escape == `\'`:
			return "'"
		default:
			return escape
		}
	})
	parsed, err := jsontree.Parse(asJSON, jsontree.Options{})
	if err != nil {
		p.fail(t.at, `this string has an unknown escape; write a backslash as \\`)
	}
	return stringAt(t.at, parsed.Str())
}
