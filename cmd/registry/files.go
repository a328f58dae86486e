package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// schemaFiles is the flags of every command that reads schema files.
type schemaFiles struct {
	Type    string   `placeholder:"TYPE" help:"${schema_types}, where the extension does not tell."`
	Include []string `short:"I" placeholder:"DIR" sep:"none" help:"A folder to look for imports in, besides the file's own."`
}

func (s schemaFiles) loader() files.Loader { return files.Loader{Type: s.Type, Include: s.Include} }

// parseReferences reads the values of --reference, each of which is NAME=SUBJECT[@VERSION].
func parseReferences(texts []string) ([]model.Reference, error) {
	var references []model.Reference
	for _, text := range texts {
		name, target, _ := strings.Cut(text, "=")
		subject, version := cutVersion(target)
		if name == "" || subject == "" {
			return nil, fmt.Errorf("%.200q is not a reference; write it like --reference money.proto=money@2", text)
		}
		references = append(references, model.Reference{Name: name, Subject: subject, Version: version})
	}
	return references, nil
}

// cutVersion splits SUBJECT[@VERSION]. An @ that no number follows is part of the subject.
func cutVersion(text string) (subject string, version int32) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return text, registry.Latest
	}
	number, err := strconv.ParseInt(text[at+1:], 10, 32)
	if err != nil {
		return text, registry.Latest
	}
	return text[:at], int32(number)
}
