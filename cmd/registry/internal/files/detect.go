package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
)

// ErrNoSchema is wrapped by the error of [Reader.Detect] for a file that holds something else.
var ErrNoSchema = errors.New("it is no schema")

// sharedExtensions are those that schemas share with all kinds of other files.
var sharedExtensions = []string{".json", ".yaml", ".yml"}

// Detect tells the format of a file that may or may not be a schema. An extension that only
// schemas have settles it. JSON, YAML and a file without an extension are judged by their text,
// so Avro in a .json file is found too. Detect does not check that the schema is valid.
func (r Reader) Detect(path string) (compat.Format, error) {
	noSchema := fmt.Errorf("%s: %w", path, ErrNoSchema)
	if hasAnyExtension(path) && !slices.Contains(sharedExtensions, extensionOf(path)) {
		if format := formatByExtension(path); format != nil {
			return format, nil
		}
		return nil, noSchema
	}
	info, err := r.stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, noSchema
	}
	data, err := r.readBounded(path)
	if err != nil {
		return nil, err
	}
	f, err := decode(path, data)
	if err != nil {
		return nil, fmt.Errorf("%w, or is not saved as UTF-8", noSchema)
	}
	if format := formatByText(path, f.Written); format != nil {
		return format, nil
	}
	return nil, noSchema
}

// formatByText returns the first format that recognizes a file's text, or nil.
func formatByText(path, text string) compat.Format {
	for _, format := range formats.All() {
		language, translated := languageOf(format, path, text)
		if translated && language.Recognize(text) || !translated && recognizes(format, text) {
			return format
		}
	}
	return nil
}

func recognizes(format compat.Format, text string) bool {
	recognizer, ok := format.(compat.Recognizer)
	return ok && recognizer.Recognize(text)
}

// languageOf finds the language that a file of a format is written in, by its extension or
// else by its text. It reports false for the format's own language.
func languageOf(format compat.Format, path, text string) (compat.Language, bool) {
	if language, ok := languageByExtension(format, path); ok {
		return language, true
	}
	if hasExtension(format, path) || recognizes(format, text) {
		return compat.Language{}, false
	}
	for _, language := range languages(format) {
		if language.Recognize(text) {
			return language, true
		}
	}
	return compat.Language{}, false
}

func languageByExtension(format compat.Format, path string) (compat.Language, bool) {
	for _, language := range languages(format) {
		if slices.Contains(language.Extensions, extensionOf(path)) {
			return language, true
		}
	}
	return compat.Language{}, false
}

func languages(format compat.Format) []compat.Language {
	if translator, ok := format.(compat.Translator); ok {
		return translator.Languages()
	}
	return nil
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// hasAnyExtension does not take the end of a version number, as in "1.0.0", for an extension.
func hasAnyExtension(path string) bool {
	return strings.ContainsFunc(filepath.Ext(path), unicode.IsLetter)
}
