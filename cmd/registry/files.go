package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// schemaFiles is the flags of every command that reads schema files.
type schemaFiles struct {
	Type    string   `placeholder:"TYPE" help:"avro, protobuf or json, where the extension does not tell."`
	Include []string `short:"I" placeholder:"DIR" sep:"none" help:"A folder to look for imports in, besides the file's own."`
}

// read takes a file's format from --type, else its extension, else the fallback.
func (s schemaFiles) read(path string, fallback compat.Format) (_ *files.File, err error) {
	format := files.FormatOf(path)
	if s.Type != "" {
		if format, err = files.Named(s.Type); err != nil {
			return nil, err
		}
	} else if format == nil {
		format = fallback
	}
	file, err := files.Read(path, format)
	if errors.Is(err, files.ErrUnknownFormat) {
		err = fmt.Errorf("%w; add --type", err)
	}
	return file, err
}

// link finds a file's imports. An old version that was copied out of its folder
// finds them beside the newest.
func (s schemaFiles) link(file, newest *files.File) error {
	return files.Link(file, files.Search{Under: s.Include, Beside: []string{filepath.Dir(newest.Path)}})
}

// parse links and parses a file.
func (s schemaFiles) parse(ctx context.Context, file, newest *files.File, lenient bool) (compat.Schema, error) {
	if err := s.link(file, newest); err != nil {
		return nil, err
	}
	return file.Parse(ctx, lenient)
}

// readOld reads an earlier version of a file, as leniently as a registry does.
func (s schemaFiles) readOld(ctx context.Context, path string, newest *files.File) (compat.Schema, error) {
	file, err := s.read(path, newest.Format)
	if err != nil {
		return nil, err
	}
	return s.parse(ctx, file, newest, true)
}

// parseReferences reads the values of --reference.
func parseReferences(texts []string) (references []model.Reference, err error) {
	for _, text := range texts {
		name, subject, _ := strings.Cut(text, "=")
		reference := model.Reference{Name: name, Subject: subject, Version: registry.Latest}
		if at := strings.LastIndexByte(subject, '@'); at >= 0 {
			if number, err := strconv.ParseInt(subject[at+1:], 10, 32); err == nil {
				reference.Subject, reference.Version = subject[:at], int32(number)
			}
		}
		if reference.Name == "" || reference.Subject == "" {
			return nil, fmt.Errorf("%.200q is not a reference; write it like --reference money.proto=money@2", text)
		}
		references = append(references, reference)
	}
	return references, nil
}
