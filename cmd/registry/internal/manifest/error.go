package manifest

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Error says what is wrong on a line of a manifest.
type Error struct {
	Path  string
	Line  int
	Cause error
}

// Error starts with the place, as compilers write it.
func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Cause) }

// Unwrap leads to a *files.Error if the cause is in the schema file that the line names.
func (e *Error) Unwrap() error { return e.Cause }

// line returns the line of the value at a JSON pointer. For a value that is missing, it
// is the line of the nearest value around it.
func (y *yamlFile) line(pointer string) int {
	for pointer != "" && y.lines[pointer] == 0 {
		pointer = string(jsontext.Pointer(pointer).Parent())
	}
	return max(y.lines[pointer], 1)
}

func (y *yamlFile) errorAt(pointer, format string, args ...any) error {
	return y.errorOnLine(y.line(pointer), format, args...)
}

func (y *yamlFile) errorOnLine(line int, format string, args ...any) error {
	return &Error{Path: y.path, Line: line, Cause: fmt.Errorf(format, args...)}
}

// yamlErrorPattern takes the line and the cause out of an error of the YAML library,
// which offers them only as text. It matches every text.
var yamlErrorPattern = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// syntaxError rewords an error of the YAML library.
func (y *yamlFile) syntaxError(err error) error {
	parts := yamlErrorPattern.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	const advice = "the YAML is malformed: %s; check the indentation (spaces, no tabs) and the quotes"
	return y.errorOnLine(max(line, 1), advice, parts[2])
}

// decodeError rewords an error of decoding the JSON in terms of the YAML that the user wrote.
func (y *yamlFile) decodeError(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return y.errorAt("", "%v", err)
	}
	pointer := string(semantic.JSONPointer)
	key := semantic.JSONPointer.LastToken()
	var expected reflect.Kind
	if semantic.GoType != nil {
		expected = semantic.GoType.Kind()
	}
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return y.errorAt(pointer, "unknown key %.80q; the keys here are %s", key, strings.Join(keysOf(semantic.GoType), ", "))
	case semantic.Err != nil:
		return y.errorAt(pointer, "%v", semantic.Err)
	case expected == reflect.Slice:
		return y.errorAt(pointer, `%.80q must be a list, with "- " before each entry`, key)
	case expected == reflect.String || semantic.JSONKind == '{':
		return y.errorAt(pointer, "%.80q must be a single value; put it in quotes if it holds brackets or a colon", key)
	default:
		return y.errorAt(pointer, `keys with values are expected here, such as "subjects:" at the top or "name:" in a subject`)
	}
}

// keysOf lists the JSON keys of a struct.
func keysOf(t reflect.Type) []string {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for field := range t.Fields() {
		if field.Anonymous {
			keys = append(keys, keysOf(field.Type)...)
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, name)
	}
	return keys
}
