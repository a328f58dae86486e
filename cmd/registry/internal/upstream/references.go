package upstream

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// missingImport is an imported file that none of the searched subjects has. Another may have it.
type missingImport struct {
	files.Reference
	searched []string
}

func (m missingImport) String() string {
	return fmt.Sprintf("%s is not registered as it is under the subject %s (no other was searched)", m.File.Path, phrase.List(m.searched, "or"))
}

// references finds a version for each name that the file needs. In order of preference
// that is the version that the author gave, the one with the text of the imported file,
// and the one that the subject's latest version refers to.
func (c *checker) references(ctx context.Context) ([]model.Reference, error) {
	references := slices.Clone(c.References)
	if linkErr := c.link(references); linkErr != nil {
		references = c.withInherited(references)
		if !c.suffice(ctx, references) {
			return nil, linkErr
		}
		if len(references) > len(c.References) {
			c.note("Not all imported files are in reach, so the references of version %d are used.", c.latest.Version)
		}
	}
	inferred, err := c.resolveImports(ctx, c.File, c.latest)
	for _, missing := range c.unregistered {
		c.note("%s, so the check was made here, with the file. "+
			"If another subject has it, add --reference %s=SUBJECT. Otherwise register it first.", missing, missing.Name)
	}
	return append(references, inferred...), err
}

// withInherited adds the references of the latest version, for the names that have none yet.
func (c *checker) withInherited(references []model.Reference) []model.Reference {
	for _, inherited := range c.latest.References {
		if !slices.ContainsFunc(references, named(inherited.Name)) {
			references = append(references, inherited)
		}
	}
	return references
}

// suffice reports whether some references, with the files on the disk, cover every
// name that the file needs.
func (c *checker) suffice(ctx context.Context, references []model.Reference) bool {
	if c.link(references) == nil {
		return true
	}
	// An Avro reference may have any name, so only a parse shows which types it covers.
	c.File.References = nil
	return c.tryParse(ctx, references) == nil
}

func named(name string) func(model.Reference) bool {
	return func(r model.Reference) bool { return r.Name == name }
}

// link finds the files for the names that have no reference yet.
func (c *checker) link(references []model.Reference) error {
	outline := c.File.Outline
	defer func() { c.File.Outline = outline }()
	c.File.Outline.Needs = slices.DeleteFunc(slices.Clone(outline.Needs), func(name string) bool {
		return slices.ContainsFunc(references, named(name))
	})
	return files.Link(c.File, c.Search)
}

// resolveImports returns references for those of a file's imports that the registry has,
// and adds the others to c.unregistered. earlier is a registered version of the file,
// whose references suggest which subjects to look in.
func (c *checker) resolveImports(ctx context.Context, f *files.File, earlier api.Schema) ([]model.Reference, error) {
	var references []model.Reference
	for _, imported := range f.References {
		if _, done := c.resolved[imported]; !done {
			reference, err := c.findVersion(ctx, imported, earlier)
			if err != nil {
				return nil, err
			}
			c.resolved[imported] = reference
			if reference == nil {
				c.unregistered = append(c.unregistered, missingImport{Reference: imported, searched: likelySubjects(imported, earlier)})
			}
		}
		if reference := c.resolved[imported]; reference != nil {
			references = append(references, *reference)
		}
	}
	return references, nil
}

// findVersion looks for a version with an imported file's text. It returns nil if there is none.
func (c *checker) findVersion(ctx context.Context, imported files.Reference, earlier api.Schema) (*model.Reference, error) {
	file := imported.File
	for _, subject := range likelySubjects(imported, earlier) {
		qualified := inContextOf(c.target(), subject)
		latest, err := c.version(ctx, qualified, registry.Latest)
		if notFound(err) || errcode.Of(err) == errcode.Forbidden {
			continue
		}
		if err != nil {
			return nil, err
		}
		references, err := c.resolveImports(ctx, file, latest)
		if err != nil {
			return nil, err
		}
		if len(references) < len(file.References) { // It cannot be registered before its own imports.
			return nil, nil
		}
		number, err := c.lookUp(ctx, qualified, model.Content{Type: file.Format.Name(), Text: file.Text, References: references})
		if err != nil {
			return nil, err
		}
		if number != 0 {
			return &model.Reference{Name: imported.Name, Subject: subject, Version: number}, nil
		}
	}
	return nil, nil
}

// likelySubjects lists where an import may be registered: the subject that the earlier
// version used, the import's name, as Confluent's serializers have it, and the file's
// name with and without its extension.
func likelySubjects(imported files.Reference, earlier api.Schema) []string {
	var subjects []string
	if i := slices.IndexFunc(earlier.References, named(imported.Name)); i >= 0 {
		subjects = append(subjects, earlier.References[i].Subject)
	}
	base := path.Base(strings.ReplaceAll(imported.File.Path, `\`, "/"))
	for _, subject := range []string{imported.Name, base, strings.TrimSuffix(base, path.Ext(base))} {
		if !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// lookUp returns the number of the subject's version that has the content, or 0.
func (c *checker) lookUp(ctx context.Context, subject string, content model.Content) (int32, error) {
	found, err := c.client.LookUp(ctx, subject, content, c.Normalize)
	if notFound(err) || errcode.Of(err) == errcode.InvalidSchema {
		return 0, nil
	}
	return found.Version, err
}
