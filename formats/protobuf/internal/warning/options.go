package warning

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/schemaregistry/schema-registry/formats/internal/connect"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// checkOptions compares the options that decide what the values of a field mean.
func (w *walker) checkOptions(step diff.Step) {
	old, changed := diff.OldNew(w.sides, step.WriterField, step.ReaderField)
	w.checkDefaults(step, old, changed)
	if len(old.Options)+len(changed.Options) == 0 {
		return
	}
	if before, after := old.JSONName(), changed.JSONName(); before != after && old.Name == changed.Name {
		message := fmt.Sprintf("%s was %.80q in JSON and is now %.80q.", w.sides.Name(step), before, after)
		w.warn(jsonNameChanged, step, nil, message)
	}
	before, after := connect.TimeUnit(connectName(old)), connect.TimeUnit(connectName(changed))
	if before != "" && after != "" && before != after {
		message := fmt.Sprintf("%s counted %s and now counts %s, by its connect.name.", w.sides.Name(step), before, after)
		w.warn(timeUnitChanged, step, nil, message)
	}
}

// checkDefaults warns if the two schemas read a record that lacks the field differently.
func (w *walker) checkDefaults(step diff.Step, old, changed *tree.Field) {
	if old.IsRepeated() || changed.IsRepeated() || old.Type.Encoding() == 0 {
		return
	}
	before, after := w.defaultOf(old), w.defaultOf(changed)
	if before.value != after.value {
		message := fmt.Sprintf("The default of %s changed from %s to %s, so a record without the field is read with another value.",
			w.sides.Name(step), diff.Shorten(before.shown), diff.Shorten(after.shown))
		w.warn(defaultChanged, step, nil, message)
	}
}

// defaultValue is what a reader sees in a field that a record lacks.
type defaultValue struct {
	// value is equal for equal defaults, however they are spelled. shown is for messages.
	value, shown string
}

// defaultOf returns the declared default of a scalar or enum field, or else that of its type.
func (w *walker) defaultOf(f *tree.Field) defaultValue {
	declared, isDeclared := tree.Standard(f.Options, "default")
	if f.Type.Enum != nil {
		// An enum's default is its first value.
		for _, value := range f.Type.Enum.Values {
			if !isDeclared || value.Name == declared || !w.budget.Spend(1) {
				return defaultValue{value: strconv.Itoa(int(value.Number)), shown: value.Name}
			}
		}
	}
	switch f.Type.Scalar {
	case tree.String, tree.Bytes:
		return defaultValue{value: declared, shown: strconv.Quote(declared)}
	case tree.Bool:
		if declared == "true" {
			return defaultValue{value: "1", shown: "true"}
		}
		return defaultValue{value: "0", shown: "false"}
	}
	shown := cmp.Or(declared, "0")
	if integer, err := strconv.ParseInt(shown, 0, 64); err == nil {
		return defaultValue{value: strconv.FormatInt(integer, 10), shown: shown}
	}
	if integer, err := strconv.ParseUint(shown, 0, 64); err == nil {
		return defaultValue{value: strconv.FormatUint(integer, 10), shown: shown}
	}
	if number, err := strconv.ParseFloat(shown, 64); err == nil {
		return defaultValue{value: strconv.FormatFloat(number, 'f', -1, 64), shown: shown}
	}
	return defaultValue{value: shown, shown: shown}
}

// connectName is the logical type that Kafka Connect notes among a field's parameters, if any.
func connectName(f *tree.Field) string {
	for _, param := range tree.Meta(f.Options, tree.FieldMeta).Get("params") {
		if param.GetText("key") == "connect.name" {
			return param.GetText("value")
		}
	}
	return ""
}
