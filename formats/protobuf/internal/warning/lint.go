package warning

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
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

// Linted is a file to lint.
type Linted struct {
	*tree.File
	// FromDescriptor says that the file was sent as a descriptor, which a compiler has made
	// and which has no text to compile.
	FromDescriptor bool
}

// Lint lists the warnings about a file on its own that the previous version, which
// o.Previous was parsed to, did not have.
func Lint(f, previous Linted, o compat.LintOptions) []compat.Warning {
	lintPrevious := func() []compat.Warning { return allLint(previous.File, false, previous.FromDescriptor) }
	fresh := lint.Fresh(allLint(f.File, o.Normalize, f.FromDescriptor), o, lintPrevious, causeOf)
	return lint.Cap(oncePerDeclaration(fresh), maxWarnings)
}

// placeInReason matches the line and column by which a compiler's reason points to another declaration.
var placeInReason = regexp.MustCompile(`:\d+:\d+`)

// causeOf identifies a warning after the lines of its file have moved.
func causeOf(w compat.Warning) string {
	return w.Path + " " + placeInReason.ReplaceAllString(w.Message, "")
}

// oncePerDeclaration keeps the first of the compiler's objections to one declaration or import.
func oncePerDeclaration(warnings []compat.Warning) []compat.Warning {
	seen := map[string]bool{}
	return slices.DeleteFunc(warnings, func(w compat.Warning) bool {
		if w.ID != notCompiled.ID {
			return false
		}
		repeated := seen[w.Path]
		seen[w.Path] = true
		return repeated
	})
}

// allLint lists every instance of every warning. If normalize is set, they include what
// normalizing would change.
func allLint(f *tree.File, normalize, fromDescriptor bool) []compat.Warning {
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

// compilerWarnings lists what a real compiler objects to.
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
		warnings = append(warnings, warning)
	}
	if len(problems) == compile.MaxProblems {
		message := fmt.Sprintf("The compiler was stopped after %d errors, so the schema may have more.", compile.MaxProblems)
		warnings = append(warnings, compat.Warning{ID: compileSkipped.ID, Path: wholeFile, Message: message})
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
