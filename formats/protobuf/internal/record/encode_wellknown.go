package record

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const nullValue = "google.protobuf.NullValue"

// holdsNull reports whether null is a value of the field, and not its absence.
func holdsNull(f *tree.Field) bool {
	name, _ := f.Type.Definition()
	return !f.IsRepeated() && (name == nullValue || name == "google.protobuf.Value")
}

// valueFields holds the number of the field that a google.protobuf.Value has for each kind of JSON.
var valueFields = map[jsontree.Kind]int32{
	jsontree.Null:   1,
	jsontree.Number: 2,
	jsontree.String: 3,
	jsontree.Bool:   4,
	jsontree.Object: 5,
	jsontree.Array:  6,
}

// wellKnown fills a well-known message from its special form, and reports whether the JSON
// is in that form. A type whose special form is no object may also be a plain message.
func (e *encoder) wellKnown(into target, v jsontree.Value, at *jsonrecord.Path) (bool, *jsonrecord.Refusal) {
	m := into.declared
	isObject := v.Kind() == jsontree.Object
	switch {
	case m.FullName == "google.protobuf.FieldMask" && v.Kind() == jsontree.String && m.Wire.Get(1) != nil:
		return true, e.field(into, m.Wire.Get(1), maskPaths(v.Str()), at)
	case !hasSpecialForm(m):
		return false, nil
	case isAny(m) && v.Get(typeKey).Exists():
		return true, e.any(into, v, at)
	case m.Name == "Value" && m.Wire.Get(valueFields[v.Kind()]) != nil:
		return true, e.field(into, m.Wire.Get(valueFields[v.Kind()]), v, at)
	case isItsOnlyField(m) && (!isObject || m.Name == "Struct"):
		return true, e.field(into, m.Wire[0], v, at)
	case !isObject && hasScalars(m, tree.Int64, tree.Int32):
		return true, setTime(into, v, at)
	default:
		return false, nil
	}
}

var upperCase = regexp.MustCompile(`[A-Z]`)

// maskPaths turns a FieldMask such as "user.displayName,photo" into an array of declared names.
func maskPaths(mask string) jsontree.Value {
	declared := upperCase.ReplaceAllStringFunc(mask, func(letter string) string { return "_" + strings.ToLower(letter) })
	paths := strings.FieldsFunc(declared, func(r rune) bool { return r == ',' })
	array, _ := jsontree.Parse(jsontree.QuoteAll(paths), jsontree.Options{}) // It was just printed as JSON.
	return array
}

// any fills an Any from "@type" and the message that it holds.
func (e *encoder) any(into target, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	url := v.Get(typeKey)
	held := e.types.find(url.Str())
	if held == nil {
		return at.Member(typeKey).Refuse(`%.200s names no message of the schema or its imports; `+
			`give "type_url", and "value" in base64`, url.Raw())
	}
	e.depth++
	defer func() { e.depth-- }()
	members := slices.DeleteFunc(v.Sorted(), func(member jsontree.Member) bool { return member.Key == typeKey })
	// Other printers also put an Empty and a FieldMask under "value".
	onlyValue := len(members) == 1 && members[0].Key == "value"
	mayBeWrapped := held.FullName == "google.protobuf.Empty" || held.FullName == "google.protobuf.FieldMask"
	isWrapped := hasSpecialForm(held) || onlyValue && mayBeWrapped
	if isWrapped && !onlyValue {
		return at.Refuse(`an Any that holds a %s has just "@type" and "value"`, held.Name)
	}
	data, refusal := e.marshal(held, at, func(body target) *jsonrecord.Refusal {
		if isWrapped {
			return e.message(body, members[0].Value, at.Member("value"))
		}
		return e.members(body, members, at)
	})
	if refusal != nil {
		return refusal
	}
	fields := into.Descriptor().Fields()
	into.Set(fields.ByNumber(anyURL), protoreflect.ValueOfString(url.Str()))
	into.Set(fields.ByNumber(anyValue), protoreflect.ValueOfBytes(data))
	return nil
}

// setTime fills a Timestamp or a Duration from a string.
func setTime(into target, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.String {
		return at.Mismatch("a string for "+into.declared.Name, v)
	}
	parse := parseDuration
	if into.declared.Name == "Timestamp" {
		parse = parseTimestamp
	}
	seconds, nanos, err := parse(v.Str())
	if err != nil {
		return at.Refuse("%v", err)
	}
	fields := into.Descriptor().Fields()
	into.Set(fields.ByNumber(1), protoreflect.ValueOfInt64(seconds))
	into.Set(fields.ByNumber(2), protoreflect.ValueOfInt32(nanos))
	return nil
}

func parseTimestamp(text string) (seconds int64, nanos int32, err error) {
	instant, err := jsonrecord.Time(text, time.RFC3339, 9)
	if err != nil {
		return 0, 0, err
	}
	if instant.Unix() < year1 || instant.Unix() >= year10000 {
		return 0, 0, fmt.Errorf("%.60q is not in the years 1 to 9999", text)
	}
	return instant.Unix(), int32(instant.Nanosecond()), nil
}

// durationPattern has the sign, the seconds and the fraction as its groups.
var durationPattern = regexp.MustCompile(`^(-?)(\d{1,12})(?:\.(\d{1,9}))?s$`)

func parseDuration(text string) (seconds int64, nanos int32, err error) {
	match := durationPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, 0, fmt.Errorf(`%.60q is not a duration such as "1.5s", with at most 9 digits after the point`, text)
	}
	// The pattern allows only digits that fit.
	sign := match[1]
	seconds, _ = strconv.ParseInt(sign+match[2], 10, 64)
	fraction, _ := strconv.ParseInt(sign+(match[3] + "000000000")[:9], 10, 32)
	if seconds < -tenMillennia || seconds > tenMillennia {
		return 0, 0, fmt.Errorf("%q is longer than 10,000 years", text)
	}
	return seconds, int32(fraction), nil
}
