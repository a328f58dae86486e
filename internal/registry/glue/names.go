package glue

import (
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// DefaultRegistry is Glue's name for the default context.
const DefaultRegistry = "default-registry"

const maxNameLength = 255

// Scope is the scope of the context that a registry's name stands for.
func Scope(registryName string) (registry.Subject, error) {
	if registryName == DefaultRegistry {
		return "", nil
	}
	if err := checkName("registry", registryName); err != nil {
		return "", err
	}
	scope := storage.NewSubject("."+registryName, "")
	if scope == registry.Everywhere {
		return "", errcode.InvalidSubject.Errorf("The name %q is reserved. Choose another.", registryName)
	}
	return scope, nil
}

// Subject is the subject that the names of a registry and a schema stand for.
func Subject(registryName, schemaName string) (registry.Subject, error) {
	scope, err := Scope(registryName)
	if err != nil {
		return "", err
	}
	return storage.NewSubject(scope.Context(), schemaName), checkName("schema", schemaName)
}

// RegistryName names the registry of a subject or a scope.
func RegistryName(subject registry.Subject) string {
	if context := subject.Context(); context != storage.DefaultContext {
		return context[1:]
	}
	return DefaultRegistry
}

// hasGlueName reports whether a request can name a subject. Lists leave out the others.
func hasGlueName(subject registry.Subject) bool {
	named, err := Subject(RegistryName(subject), subject.Name())
	return err == nil && named == subject
}

func checkName(noun, name string) error {
	if !isWord(name, maxNameLength, "-_$#.") {
		return errcode.InvalidSubject.Errorf("%.300q cannot name a %s. Use 1 to %d letters, digits and - _ $ # .", name, noun, maxNameLength)
	}
	return nil
}

// isWord reports whether a text has from 1 to most characters, all of them ASCII letters, digits or among some signs.
func isWord(text string, most int, signs string) bool {
	isOther := func(c rune) bool {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		isDigit := '0' <= c && c <= '9'
		return !isLetter && !isDigit && !strings.ContainsRune(signs, c)
	}
	return text != "" && len(text) <= most && !strings.ContainsFunc(text, isOther)
}

// isText reports whether a text is valid UTF-8 of at most so many characters.
func isText(text string, most int) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= most
}

// AWS's serializers look for the first sentences of the next two errors. After the one they
// create a schema, after the other they register a version, and after anything else they give up.

func schemaNotFound(subject registry.Subject) error {
	return errcode.SubjectNotFound.Errorf(
		"Schema is not found. The registry %q has none named %.300q.", RegistryName(subject), subject.Name())
}

func versionNotFound(format string, args ...any) error {
	return errcode.VersionNotFound.Errorf("Schema version is not found. "+format, args...)
}

func registryNotFound(scope registry.Subject) error {
	return errcode.SubjectNotFound.Errorf("Registry is not found. Create %q first, or leave its name out.", RegistryName(scope))
}
