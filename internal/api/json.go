// Package api holds the shapes of requests and answers, and reads and writes
// them as JSON. The server and the clients share it, so the two cannot drift.
//
// Shapes of Confluent's routes carry Confluent's keys and no others, because
// strict clients fail on a key that they do not know.
package api

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// MediaType is the preferred content type of Confluent's API.
const MediaType = "application/vnd.schemaregistry.v1+json"

// writeOptions sort the keys of maps, so that equal values give equal bytes.
var writeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Marshal writes a value as compact JSON, with the keys of maps sorted.
func Marshal[T any](value T) ([]byte, error) {
	return json.Marshal(&value, writeOptions)
}

// readOptions are as lenient as Confluent's JSON library. An unmarshaler that returns
// [errors.ErrUnsupported] leaves the value to the default decoding.
var readOptions = json.JoinOptions(
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(coerceString),
		json.UnmarshalFromFunc(coerceInt),
		json.UnmarshalFromFunc(coerceBool),
		json.UnmarshalFromFunc(readProperties),
		json.UnmarshalFromFunc(readSchemaRequest),
		json.UnmarshalFromFunc(readPolicy),
		json.UnmarshalFromFunc(resetFirst[model.Metadata]),
		json.UnmarshalFromFunc(resetFirst[model.RuleSet]),
		json.UnmarshalFromFunc(resetFirst[map[string][]string]),
	)),
)

// Unmarshal reads JSON as Confluent does: keys are case-sensitive, unknown ones
// are ignored, a repeated one keeps its last value, and scalars are coerced.
func Unmarshal[T any](data []byte, target *T) error {
	return reword(json.Unmarshal(data, target, readOptions))
}

// reword describes an error of decoding by the JSON, not by our Go types.
func reword(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		place := fmt.Sprintf("the value at %.200q", semantic.JSONPointer)
		if semantic.JSONPointer == "" {
			place = "the whole value"
		}
		if semantic.Err != nil {
			return fmt.Errorf("%s does not fit: %w", place, semantic.Err)
		}
		return fmt.Errorf("%s is of the wrong kind", place)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the JSON is malformed at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

// scalar reads the next value as text if it is of one of the kinds. For any other
// value it reads nothing, and returns the error that selects the default decoding.
func scalar(decoder *jsontext.Decoder, kinds ...jsontext.Kind) (string, error) {
	if !slices.Contains(kinds, decoder.PeekKind()) {
		return "", errors.ErrUnsupported
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return "", err
	}
	return token.String(), nil
}

// coerceString takes a number or a boolean where a string is expected.
func coerceString(decoder *jsontext.Decoder, target *string) (err error) {
	*target, err = scalar(decoder, jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse)
	return err
}

// coerceInt takes a number in quotes, and drops a fraction.
func coerceInt(decoder *jsontext.Decoder, target *int32) error {
	text, err := scalar(decoder, jsontext.KindNumber, jsontext.KindString)
	if err != nil {
		return err
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	inRange := math.MinInt32 <= number && number <= math.MaxInt32 // False for NaN too.
	if err != nil || !inRange {
		return fmt.Errorf("%.80q is not a 32-bit integer", text)
	}
	*target = int32(number)
	return nil
}

// coerceBool takes a boolean in quotes, and the numbers 0 and 1.
func coerceBool(decoder *jsontext.Decoder, target *bool) error {
	text, err := scalar(decoder, jsontext.KindNumber, jsontext.KindString)
	if err != nil {
		return err
	}
	*target, err = strconv.ParseBool(strings.TrimSpace(text))
	if err != nil {
		return fmt.Errorf("%.80q is neither true nor false", text)
	}
	return nil
}

// resetFirst clears the target before the default decoding fills it. The object of
// a repeated key then replaces the earlier one, instead of being merged into it.
func resetFirst[T any](_ *jsontext.Decoder, target *T) error {
	var none T
	*target = none
	return errors.ErrUnsupported
}

// readProperties refuses a null value, which would otherwise become an empty string.
func readProperties(decoder *jsontext.Decoder, target *model.Properties) error {
	var given map[string]*string
	if err := json.UnmarshalDecode(decoder, &given); err != nil {
		return err
	}
	*target = make(model.Properties, len(given))
	for name, value := range given {
		if value == nil {
			return fmt.Errorf("the property %.80q is null; give it a text or leave it out", name)
		}
		(*target)[name] = *value
	}
	return nil
}

// readSchemaRequest tells an empty schemaType, which is invalid, from an absent
// one, which means Avro. An empty one becomes a space, which no format is called.
func readSchemaRequest(decoder *jsontext.Decoder, target *SchemaRequest) error {
	var request struct {
		SchemaRequest
		Type *string `json:"schemaType"`
	}
	err := json.UnmarshalDecode(decoder, &request)
	*target = request.SchemaRequest
	if request.Type != nil {
		target.Type = cmp.Or(*request.Type, " ")
	}
	return err
}

// readPolicy refuses an unknown key. If a typo were ignored, the policy would enforce
// less than its author believes.
func readPolicy(decoder *jsontext.Decoder, target *model.Policy) error {
	type members model.Policy // A type of its own, so that this unmarshaler does not call itself.
	err := json.UnmarshalDecode(decoder, (*members)(target), json.RejectUnknownMembers(true))
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("a policy has no key %.80q", decoder.StackPointer().LastToken())
	}
	return err
}
