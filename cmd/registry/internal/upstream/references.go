package upstream

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

func named(name string) func(model.Reference) bool {
	return func(r model.Reference) bool { return r.Name == name }
}

// references finds a version for each name that the file needs: the one given,
// else the one with the text of the file of that name, else the one that the
// subject's latest version uses.
func (c *checking) references(ctx context.Context) ([]model.Reference, error) {
	references := slices.Clone(c.References)
	if err := c.link(references); err != nil {
		for _, inherited := range c.latest.References {
			if !slices.ContainsFunc(references, named(inherited.Name)) {
				references = append(references, inherited)
			}
		}
		// An Avro reference may have any name, so only a parse tells what it covers.
		if c.link(references) != nil {
			c.File.References = nil
			if c.parses(ctx, references) != nil {
				return nil, err
			}
		}
		if len(references) > len(c.References) {
			c.note("Not all imported files are in reach, so the references of version %d are used.", c.latest.Version)
		}
	}
	inferred, err := c.pinAll(ctx, c.File, c.latest)
	for _, file := range c.unregistered {
		c.note("%s is not registered as it is, so the check was made here, with the file. Register it first, or name its version with --reference.", file)
	}
	return append(references, inferred...), err
}

// link finds the files for the names that have no reference yet.
func (c *checking) link(references []model.Reference) error {
	outline := c.File.Outline
	defer func() { c.File.Outline = outline }()
	c.File.Outline.Needs = slices.DeleteFunc(slices.Clone(outline.Needs), func(name string) bool {
		return slices.ContainsFunc(references, named(name))
	})
	return files.Link(c.File, c.Search)
}

// pinAll finds those of a file's imports that the registry has. earlier is a
// version of the file, whose references tell under which subjects to look.
func (c *checking) pinAll(ctx context.Context, f *files.File, earlier api.Schema) ([]model.Reference, error) {
	var references []model.Reference
	for _, r := range f.References {
		reference, known := c.pinned[r]
		if !known {
			var err error
			if reference, err = c.pin(ctx, r, earlier); err != nil {
				return nil, err
			}
			if c.pinned[r] = reference; reference == nil {
				c.unregistered = append(c.unregistered, r.File.Path)
			}
		}
		if reference != nil {
			references = append(references, *reference)
		}
	}
	return references, nil
}

// pin looks an imported file up, and gives nil if the registry lacks it.
func (c *checking) pin(ctx context.Context, r files.Reference, earlier api.Schema) (*model.Reference, error) {
	for _, subject := range likelySubjects(r, earlier) {
		qualified := beside(c.Subject, subject)
		latest, err := c.version(ctx, qualified, registry.Latest)
		if absent(err) || errcode.Of(err) == errcode.Forbidden {
			continue
		}
		if err != nil {
			return nil, err
		}
		content := model.Content{Type: r.File.Format.Name(), Text: r.File.Text}
		if content.References, err = c.pinAll(ctx, r.File, latest); err != nil || len(content.References) < len(r.File.References) {
			return nil, err
		}
		if number, err := c.lookUp(ctx, qualified, content); number != 0 || err != nil {
			return &model.Reference{Name: r.Name, Subject: subject, Version: number}, err
		}
	}
	return nil, nil
}

// likelySubjects starts with the subject used before, then the name itself,
// which is what Confluent's serializers use.
func likelySubjects(r files.Reference, earlier api.Schema) []string {
	var subjects []string
	if i := slices.IndexFunc(earlier.References, named(r.Name)); i >= 0 {
		subjects = append(subjects, earlier.References[i].Subject)
	}
	base := path.Base(strings.ReplaceAll(r.File.Path, `\`, "/"))
	for _, subject := range []string{r.Name, base, strings.TrimSuffix(base, path.Ext(base))} {
		if !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// lookUp gives the version of a subject that has some content, or 0.
func (c *checking) lookUp(ctx context.Context, subject string, content model.Content) (int32, error) {
	found, err := client.Send[api.Schema](ctx, c.client, http.MethodPost, client.Path("subjects", subject)+c.query(), content)
	if absent(err) || errcode.Of(err) == errcode.InvalidSchema {
		return 0, nil
	}
	return found.Version, err
}
