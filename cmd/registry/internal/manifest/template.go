package manifest

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
)

// place is a schema with the paths that a template can name. They have slashes.
type place struct {
	schema *files.File
	// file starts at the manifest's folder, and path at the deepest include root that holds the file.
	file, path string
}

func (l *loader) placeOf(schema *files.File) place {
	p := place{schema: schema, file: l.folder.Name(schema.Path)}
	p.path = p.file
	for _, root := range l.roots {
		if rest, ok := strings.CutPrefix(p.file, l.folder.Name(root)+"/"); ok && len(rest) < len(p.path) {
			p.path = rest
		}
	}
	return p
}

var placeholderPattern = regexp.MustCompile(`\{\w*\}`)

// value gives what a placeholder stands for. It is empty if the schema has no such thing.
func (p place) value(placeholder string) (value string, known bool) {
	switch placeholder {
	case "{file}":
		return p.file, true
	case "{path}":
		return p.path, true
	case "{dir}":
		return path.Dir(p.path), true
	case "{folder}":
		return path.Base(path.Dir(p.file)), true
	case "{stem}":
		return p.schema.Stem(), true
	case "{type}":
		if types := p.schema.Types(); len(types) > 0 {
			return types[0], true
		}
		return "", true
	default:
		return "", false
	}
}

// fill replaces the placeholders of a template with their values, each passed through escape.
func (p place) fill(template string, escape func(string) string) (string, error) {
	var failure error
	filled := placeholderPattern.ReplaceAllStringFunc(template, func(placeholder string) string {
		value, known := p.value(placeholder)
		switch {
		case !known:
			failure = fmt.Errorf("%.80q is no placeholder; use {type}, {path}, {file}, {dir}, {folder} or {stem}", placeholder)
		case value == "":
			failure = fmt.Errorf("%.300q has no %s; use {stem} or {path}, or give the file an entry of its own", p.file, placeholder)
		}
		return escape(value)
	})
	return strings.TrimPrefix(filled, "./"), failure
}

// subjectName fills in a template. Without one, a subject has the name by which others import its schema.
func (p place) subjectName(template string) (string, error) {
	if template == "" {
		template = defaultTemplate(p.schema)
	}
	return p.fill(template, func(value string) string { return value })
}

func defaultTemplate(schema *files.File) string {
	if schema.Naming() == compat.TypeNames && len(schema.Types()) > 0 {
		return "{type}"
	}
	return "{path}"
}
