package warning

import (
	"errors"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/compile"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/descriptor"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/rewrite"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// quirkWarnings gives each kind of quirk its warning, and a message that takes the quirk's
// text.
var quirkWarnings = map[tree.QuirkKind]struct {
	rule    *compat.Rule
	message string
}{
	tree.OctalNumber: {
		rule:    octalNumber,
		message: "The number %.60s is stored as decimal, but protoc reads it as octal.",
	},
	tree.StringEscape: {
		rule:    stringEscape,
		message: "The string %.60q has an escape that is stored with another meaning than protoc gives it.",
	},
	tree.BytesDefault: {
		rule:    bytesDefault,
		message: "The option %.60q is stored without the quotes around its value, which protoc refuses.",
	},
	tree.OptionPath: {
		rule:    optionPath,
		message: "Confluent's Java clients cannot parse the option name %.120s.",
	},
	tree.RoundedNumber: {
		rule:    roundedNumber,
		message: "Normalizing rounds %.120s.",
	},
	tree.DroppedGroup: {
		rule:    droppedGroup,
		message: "Normalizing drops the oneof %.200s, because it holds only groups.",
	},
	tree.SplitOption: {
		rule:    splitOption,
		message: "Normalizing turns %.200s into a list, although it takes one value.",
	},
}

// Lint lists the warnings about a file on its own. If normalize is set, they include what
// normalizing would change. fromDescriptor says that the file was sent as a descriptor, which
// a compiler has made and which has no text to compile.
func Lint(f *tree.File, normalize, fromDescriptor bool) []compat.Warning {
	found := f.Quirks
	if normalize {
		_, fromNormalizing, _ := rewrite.Normalize(f) // Whoever stores the text reports the error.
		found = slices.Concat(found, fromNormalizing)
	}
	var warnings []compat.Warning
	for _, quirk := range found {
		kind := quirkWarnings[quirk.Kind]
		warnings = append(warnings, compat.Warning{
			ID:       kind.rule.ID,
			Path:     locate(f, quirk.Start),
			Position: quirk.Position(),
			Message:  fmt.Sprintf(kind.message, quirk.Text),
		})
	}
	if refusal, ok := errors.AsType[*compat.ParseError](descriptor.Check(f)); ok {
		warnings = append(warnings, compat.Warning{
			ID:       noDescriptor.ID,
			Path:     locate(f, text.Offset(f.Source, refusal.Position)),
			Position: refusal.Position,
			Message:  "Consumers cannot build a descriptor: " + refusal.Message + ".",
		})
	} else if !fromDescriptor {
		warnings = append(warnings, compilerWarnings(f)...)
	}
	return warnings
}

// compilerWarnings lists what a real compiler objects to, once for each declaration or import.
func compilerWarnings(f *tree.File) []compat.Warning {
	problems, err := compile.Check(f)
	if err != nil {
		message := fmt.Sprintf("The schema was not compiled, because it has more than %d MiB with its imports.", compile.MaxBytes>>20)
		return []compat.Warning{{ID: compileSkipped.ID, Path: wholeFile, Message: message}}
	}
	var warnings []compat.Warning
	for _, problem := range problems {
		warning := compat.Warning{ID: notCompiled.ID}
		if problem.Import == "" {
			warning.Path = locate(f, problem.Offset)
			warning.Position = text.PositionAt(f.Source, problem.Offset)
			warning.Message = fmt.Sprintf("A Protobuf compiler refuses the schema: %.300s.", problem.Reason)
		} else {
			warning.Path = diff.Shorten(problem.Import)
			warning.Message = fmt.Sprintf("A Protobuf compiler refuses the import %.120q: %.300s.", problem.Import, problem.Reason)
		}
		if !slices.ContainsFunc(warnings, func(other compat.Warning) bool { return other.Path == warning.Path }) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// locate names the innermost declaration around an offset, or else the file.
func locate(f *tree.File, offset int32) string {
	around := func(p tree.Place) bool { return p.Start <= offset && offset < p.End }
	name, scope := wholeFile, &f.Scope
	for {
		if i := slices.IndexFunc(scope.Enums, func(e *tree.Enum) bool { return around(e.Place) }); i >= 0 {
			return diff.Shorten(scope.Enums[i].Path())
		}
		i := slices.IndexFunc(scope.Messages, func(m *tree.Message) bool { return around(m.Place) })
		if i < 0 {
			return diff.Shorten(name)
		}
		m := scope.Messages[i]
		for _, field := range m.Declared() {
			if around(field.Place) {
				return diff.Shorten(m.Path() + "." + field.Name)
			}
		}
		name, scope = m.Path(), &m.Scope
	}
}
